#include "nvbio/mapper/mapper.h"

#include <inttypes.h>
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/mapper/collect.h"
#include "nvbio/mapper/gather.h"
#include "nvbio/mapper/long_gaps.h"
#include "nvbio/mapper/pack.h"
#include "nvbio/mapper/report.h"
#include "nvbio/mapper/rescue.h"
#include "nvbio/mapper/rounds.h"
#include "nvbio/parallel/call.h"
#include "nvbio/parallel/multipass.h"

nvb_status nvb_mapper_create(const nvb_index *index, const nvb_map_options *options,
                             nvb_stream *stream, nvb_mapper **out, nvb_error *err) {
    *out = NULL;
    NVB_TRY(nvb_check_owner(stream, &index->genome.bases, "index", err));
    NVB_TRY(nvb_map_options_check(options, err));
    const size_t table_bytes = (NVB_MAX_READ_BASES + 1) * sizeof(nvb_length_rules);
    nvb_length_rules *table = nvb_host_alloc(stream, table_bytes);
    nvb_mapper *mapper = nvb_host_alloc(stream, sizeof *mapper);
    if (table && mapper) {
        *mapper = (nvb_mapper){*options, index, .device = nvb_stream_device(stream)};
        mapper->blank = (nvb_batch){.plan = nvb_make_plan(options, table),
                                    .problem = {.scoring = nvb_plan_scoring(options->scoring),
                                                .genome = index->genome.view},
                                    .fm = index->fm.view,
                                    .keys = nvb_fm_keys(&index->fm)};
        mapper->blank.plan.by_length = nvb_upload(stream, table, table_bytes, &mapper->by_length);
    }
    const nvb_status status = nvb_stream_finish(stream, err);
    free(table);
    return NVB_HAND_OVER(status, mapper, out, nvb_mapper_free);
}

void nvb_mapper_free(nvb_mapper *mapper) {
    if (mapper) nvb_buffer_free(&mapper->by_length);
    free(mapper);
}

uint32_t nvb_mapper_weight(const nvb_mapper *mapper) {
    enum { HEAVIEST = 32, VARIED_SEEDS = 4 };
    const nvb_map_plan *plan = &mapper->blank.plan;
    return NVB_MAX(NVB_MIN(plan->max_reported, HEAVIEST), plan->varies_seeds ? VARIED_SEEDS : 1);
}

void nvb_end_lap(nvb_worker *worker) {
    if (!worker->is_in_lap) return;
    worker->is_in_lap = false;
    if (worker->is_timed) {
        nvb_stream_wait(worker->stream);
        worker->stats->seconds[worker->stage] += nvb_seconds() - worker->lap_start;
    }
    nvb_name_range(worker->stream, NULL);
}

void nvb_start_lap(nvb_worker *worker, nvb_stage stage) {
    nvb_end_lap(worker);
    nvb_name_range(worker->stream, NVB_STAGE_NAMES[stage]);
    worker->is_in_lap = true;
    worker->stage = stage;
    if (worker->is_timed) worker->lap_start = nvb_seconds();
}

typedef struct {
    nvb_worker *worker;
    const nvb_batch *batch;
} batch_run;

static void settle(nvb_worker *worker, const nvb_pass *pass, const nvb_candidates *candidates,
                   bool has_choices) {
    const nvb_scored scored = nvb_score_candidates(worker, pass, candidates);
    const uint32_t *d_has_changed = nvb_collect(worker, pass, candidates, &scored);
    const nvb_choice_args args = {*pass, has_choices ? d_has_changed : NULL};
    nvb_start_lap(worker, NVB_STAGE_PAIR);
    nvb_choose_alignments_each(worker->stream, &args, pass->unit_count);
}

static void run_round(void *context, nvb_stream *stream, void *d_units, uint64_t count,
                      uint32_t *d_goes_on) {
    const batch_run *run = context;
    const nvb_pass pass = {*run->batch, d_units, count, count * run->batch->mates};
    const nvb_seeding seeding = nvb_find_seeds(run->worker, &pass);
    const nvb_candidates seeded = nvb_gather(run->worker, &pass, &seeding);
    settle(run->worker, &pass, &seeded, false);
    if (pass.batch.mates == 2) {
        const nvb_candidates rescued = nvb_rescue(run->worker, &pass);
        if (rescued.total) settle(run->worker, &pass, &rescued, true);
    }
    if (pass.batch.plan.calls_variants) {
        const nvb_candidates joins = nvb_find_long_gaps(run->worker, &pass);
        if (joins.total) settle(run->worker, &pass, &joins, true);
    }
    /* What is left is many small kernels, and later batches cannot be written before them. */
    nvb_hurry(stream, true);
    const nvb_review_args args = {pass, d_goes_on};
    nvb_review_unit_each(stream, &args, count);
}

static void load_units(void *context, nvb_stream *stream, void *d_units, uint64_t first,
                       uint64_t count) {
    (void)context;
    const nvb_load_args args = {d_units, first};
    nvb_load_unit_each(stream, &args, count);
}

void nvb_map_batch(const nvb_mapper *mapper, nvb_worker *worker, const nvb_read_batch *reads,
                   nvb_alignment_batch *out) {
    nvb_stream *stream = worker->stream;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const uint64_t templates = reads->templates;
    nvb_batch batch = mapper->blank;
    batch.problem.strings = reads->strings;
    batch.info = reads->info;
    batch.first_number = reads->first_number;
    batch.mates = reads->mates;
    batch.reads = NVB_SCRATCH(stream, nvb_read, templates * reads->mates);
    batch.problem.losses = nvb_list_losses(stream, batch.problem.scoring, reads->strings);
    batch.choices = NVB_SCRATCH(stream, nvb_choice, templates);
    nvb_assess_read_each(stream, &batch, templates * reads->mates);

    const nvb_multipass_work work = {.units = templates,
                                     .capacity = templates,
                                     .unit_bytes = sizeof(nvb_unit),
                                     .context = &(batch_run){worker, &batch},
                                     .load = load_units,
                                     .step = run_round};
    const nvb_queue_counts counts = nvb_queue_multipass(stream, &work);
    worker->stats->batches++;
    worker->stats->passes += counts.passes;
    worker->stats->second_rounds += (counts.steps - templates) * reads->mates;
    nvb_start_lap(worker, NVB_STAGE_REPORT);
    nvb_report(stream, &batch, templates, out);
    nvb_scratch_release(stream, mark);
}

nvb_status nvb_map_some(const nvb_mapper *mapper, nvb_worker *worker, nvb_templates part,
                        nvb_alignment_batch *out, nvb_batch_fn *next, void *context,
                        nvb_error *err) {
    nvb_stream *stream = worker->stream;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_map_stats before = *worker->stats;
    if (worker->part_size) part.count = NVB_MIN(part.count, worker->part_size);
    for (;; worker->part_size = part.count = nvb_divide_up(part.count, 2)) {
        nvb_start_lap(worker, NVB_STAGE_PACK);
        const nvb_read_batch reads = nvb_pack_reads(stream, &part, mapper->options.trimming);
        nvb_map_batch(mapper, worker, &reads, out);
        if (nvb_stream_ok(stream)) next(context, &reads, out);
        nvb_hurry(stream, false);
        nvb_end_lap(worker);
        const nvb_status status = nvb_end_call(stream, mark, err);
        /* The next reads may need less. But to run out again and again would stall a GPU. */
        const bool has_room = !nvb_scratch_was_nearly_full(stream);
        if (status == NVB_OK && has_room && part.count == worker->part_size)
            worker->part_size += part.count / 4 + 1;
        if (status != NVB_ERR_MEMORY) return status;
        *worker->stats = before;
        nvb_alignment_batch_free(out);
        if (part.count == 1) return status;
        nvb_debug("halving a batch of %" PRIu64 " for want of memory", part.count);
        nvb_scratch_trim(stream);
    }
}
