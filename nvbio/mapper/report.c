#include "nvbio/mapper/report.h"

static uint64_t count_outcomes(const nvb_outcome *outcomes, uint64_t count, nvb_map_stats *stats) {
    uint64_t records = 0;
    for (const nvb_outcome *o = outcomes; o < outcomes + count; o++) {
        records += o->records;
        if (o->pairing == NVB_UNPAIRED) {
            stats->unpaired[o->times[0]]++;
            continue;
        }
        stats->concordant[o->pairing == NVB_CONCORDANT ? o->times[0] : 0]++;
        stats->discordant += o->pairing == NVB_DISCORDANT;
        for (int mate = 0; mate < 2 && o->pairing == NVB_MATES_APART; mate++)
            stats->mates[o->times[mate]]++;
    }
    return records;
}

/* Returns how many there are, those that will be left out included. */
static uint64_t describe_lines(nvb_stream *stream, nvb_report_args *args, uint64_t templates) {
    uint64_t lines = templates * args->batch.mates;
    const bool has_secondaries = args->batch.plan.max_reported > 1;
    if (has_secondaries) {
        args->secondaries = nvb_list_secondaries(stream, &args->batch, lines);
        args->line_counts = NVB_SCRATCH(stream, uint32_t, templates);
    }
    args->outcomes = NVB_SCRATCH(stream, nvb_outcome, templates);
    nvb_judge_template_each(stream, args, templates);
    if (has_secondaries) {
        args->lines_by_template = nvb_expand(stream, args->line_counts, templates);
        lines = args->lines_by_template.total;
    }
    args->records = NVB_SCRATCH(stream, nvb_record, lines);
    args->sizes = NVB_SCRATCH(stream, uint32_t, lines);
    nvb_describe_line_each(stream, args, lines);
    return lines;
}

static void count_lines(nvb_stream *stream, const nvb_report_args *report, uint64_t lines,
                        const nvb_report_request *request) {
    const nvb_histogram_args args = {*request->templates,
                                     report->context.strings,
                                     report->context.genome,
                                     report->records,
                                     lines,
                                     request->d_histograms};
    nvb_count_records_each(stream, &args, nvb_divide_up(lines, NVB_BLOCK_RECORDS));
}

static void check_room(const nvb_worker *worker, uint64_t templates, uint64_t bytes) {
    enum { MAX_STAGED_BYTES = 256 << 20 };
    const uint64_t lent = worker->lends_scratch ? nvb_scratch_room(worker->stream) : 0;
    const uint64_t room = worker->record_bytes + lent / NVB_COPIES_OF_RECORDS;
    if (bytes > room || (bytes > MAX_STAGED_BYTES && templates > 1))
        nvb_stream_fail(worker->stream, NVB_ERR_MEMORY,
                        "out of memory: one read has %.1fM of records, and there is room for "
                        "%.1fM; raise --memory, or lower -k",
                        (double)bytes / (1 << 20), (double)room / (1 << 20));
}

void nvb_report_batch(nvb_worker *worker, const nvb_batch *batch, const nvb_report_request *request,
                      nvb_mapped *mapped) {
    nvb_stream *stream = worker->stream;
    const uint64_t templates = request->templates->count;
    nvb_report_args args = {
        .batch = *batch,
        .context = {batch->problem.strings, batch->problem.genome, batch->plan.style,
                    request->d_read_group, request->read_group_length},
        .first_number = request->templates->first_number,
    };
    const uint64_t line_count = describe_lines(stream, &args, templates);
    const nvb_groups lines = nvb_scan(stream, args.sizes, line_count);
    args.offsets = lines.offsets;
    check_room(worker, templates, lines.total);
    if (!nvb_stream_ok(stream)) return;

    const size_t end = nvb_round_up(lines.total, sizeof(uint64_t));
    const size_t outcome_bytes = templates * sizeof(nvb_outcome);
    nvb_error err;
    const nvb_status status =
        nvb_buffer_stage(nvb_stream_device(stream), end + outcome_bytes, 0, &mapped->staging, &err);
    if (status != NVB_OK) {
        nvb_stream_fail(stream, status, "%s", err.message);
        return;
    }
    char *staged = mapped->staging.data;
    const bool is_copied = nvb_stream_on_gpu(stream);
    args.text = is_copied ? nvb_scratch(stream, lines.total) : staged;
    nvb_format_line_each(stream, &args, line_count);
    if (is_copied) nvb_copy(stream, staged, args.text, lines.total);
    nvb_fetch(stream, staged + end, args.outcomes, outcome_bytes);
    /* Last of all, since a batch that runs out of memory comes again. */
    if (request->d_histograms) count_lines(stream, &args, line_count, request);
    if (!nvb_stream_ok(stream)) return;

    mapped->templates = templates;
    mapped->outcomes = (const nvb_outcome *)(staged + end);
    mapped->records = (nvb_records){staged, lines.total,
                                    count_outcomes(mapped->outcomes, templates, worker->stats),
                                    batch->plan.style.is_bam};
    nvb_end_lap(worker, NVB_STAGE_REPORT);
}
