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

void nvb_report_batch(nvb_worker *worker, const nvb_batch *batch, const nvb_report_request *request,
                      nvb_mapped *mapped) {
    nvb_stream *stream = worker->stream;
    const uint64_t reads = request->templates * batch->mates;
    nvb_report_args args = {
        .batch = *batch,
        .sam = {batch->problem.strings, batch->problem.genome, request->d_read_group,
                request->read_group_length},
        .first_number = request->first_number,
        .records = NVB_SCRATCH(stream, nvb_sam_record, reads),
        .outcomes = NVB_SCRATCH(stream, nvb_outcome, request->templates),
        .sizes = NVB_SCRATCH(stream, uint32_t, reads),
    };
    nvb_describe_read_each(stream, &args, reads);
    const nvb_groups lines = nvb_scan(stream, args.sizes, reads);
    args.offsets = lines.offsets;

    const size_t end = nvb_round_up(lines.total, sizeof(uint64_t));
    const size_t outcome_bytes = request->templates * sizeof(nvb_outcome);
    nvb_error err;
    const nvb_status status =
        nvb_buffer_stage(nvb_stream_device(stream), end + outcome_bytes, 0, &mapped->staging, &err);
    if (status != NVB_OK) {
        nvb_stream_fail(stream, status, "%s", err.message);
        return;
    }
    char *staged = mapped->staging.data;
    const bool is_copied = nvb_stream_on_card(stream);
    args.text = is_copied ? nvb_scratch(stream, lines.total) : staged;
    nvb_spell_line_each(stream, &args, reads);
    if (is_copied) nvb_copy(stream, staged, args.text, lines.total);
    nvb_fetch(stream, staged + end, args.outcomes, outcome_bytes);
    if (!nvb_stream_ok(stream)) return;

    mapped->templates = request->templates;
    mapped->outcomes = (const nvb_outcome *)(staged + end);
    mapped->records =
        (nvb_records){staged, lines.total,
                      count_outcomes(mapped->outcomes, request->templates, worker->stats), false};
    nvb_end_lap(worker, NVB_STAGE_REPORT);
}
