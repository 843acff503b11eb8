#include "nvbio/mapper/rounds.h"

#include "nvbio/mapper/collect.h"
#include "nvbio/mapper/gather.h"
#include "nvbio/mapper/pair.h"
#include "nvbio/mapper/rescue.h"
#include "nvbio/parallel/multipass.h"

typedef struct {
    nvb_worker *worker;
    const nvb_batch *batch;
} batch_run;

static void settle(nvb_worker *worker, const nvb_pass *pass, const nvb_candidates *candidates) {
    const nvb_traced traced = nvb_score_candidates(worker, pass, candidates);
    nvb_collect(worker, pass, candidates, &traced);
    nvb_choose_alignments_each(worker->stream, pass, pass->unit_count);
    nvb_end_lap(worker, NVB_STAGE_PAIR);
}

static void run_round(void *context, nvb_stream *stream, void *d_units, uint64_t count,
                      uint32_t *d_goes_on) {
    const batch_run *run = context;
    const nvb_pass pass = {*run->batch, d_units, count, count * run->batch->mates};
    const nvb_seeding seeding = nvb_find_seeds(run->worker, &pass);
    const nvb_candidates seeded = nvb_gather(run->worker, &pass, &seeding);
    settle(run->worker, &pass, &seeded);
    if (pass.batch.mates == 2) {
        const nvb_candidates rescued = nvb_rescue(run->worker, &pass);
        if (rescued.total) settle(run->worker, &pass, &rescued);
    }
    const nvb_review_args args = {pass, d_goes_on};
    nvb_review_unit_each(stream, &args, count);
}

static void load_units(void *context, nvb_stream *stream, void *d_units, uint64_t first,
                       uint64_t count) {
    (void)context;
    const nvb_load_args args = {d_units, first};
    nvb_load_unit_each(stream, &args, count);
}

void nvb_run_rounds(nvb_worker *worker, const nvb_batch *batch, uint64_t templates) {
    batch_run run = {worker, batch};
    const nvb_multipass_work work = {.units = templates,
                                     .capacity = templates,
                                     .unit_bytes = sizeof(nvb_unit),
                                     .context = &run,
                                     .load = load_units,
                                     .step = run_round};
    const nvb_queue_counts counts = nvb_queue_multipass(worker->stream, &work);
    worker->stats->passes += counts.passes;
    worker->stats->second_rounds += (counts.steps - templates) * batch->mates;
}
