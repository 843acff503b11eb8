/* Runs strips.h on the host's threads. */
#pragma once
#include "nvbio/align/strips.h"
#include "nvbio/base/threads.h"

typedef struct {
    const nvb_pair_batch *batch;
    strip_layout layout;
    lanes *room;
    uint64_t workers, pairs; /* Claimed so far. */
} strip_job;

INLINE void work_as(strip_job *job, strip_variety variety) {
    const nvb_pair_batch batch = *job->batch; /* Which no store can then change. */
    const uint64_t worker = nvb_atomic_add(&job->workers, 1);
    for (uint64_t first; (first = nvb_atomic_add(&job->pairs, LANES)) < batch.totals.count;)
        align_group(&batch, &job->layout, job->room, worker, first, variety);
}

INLINE void work_in_mode(strip_job *job, score_lookup lookup, bool local) {
    if (job->batch->tracing)
        work_as(job, (strip_variety){lookup, local, true});
    else
        work_as(job, (strip_variety){lookup, local, false});
}

INLINE void work_by(strip_job *job, score_lookup lookup) {
    job->batch->scoring.local ? work_in_mode(job, lookup, true) : work_in_mode(job, lookup, false);
}

static inline void work_on_strips(void *context) {
    strip_job *job = context;
    const score_lookup lookup = lookup_for(job->batch);
    if (lookup == BY_PERMUTING)
        work_by(job, BY_PERMUTING);
    else
        lookup == BY_MATRIX ? work_by(job, BY_MATRIX) : work_by(job, BY_COMPARING);
}

static inline void align_in_strips(nvb_stream *stream, const nvb_pair_batch *batch) {
    strip_job job = {.batch = batch, .layout = lay_out_strips(batch)};
    uint64_t workers = stream->threads;
    job.room = room_for_strips(stream, batch, &job.layout, &workers);
    if (job.room) nvb_run_threads((unsigned)workers, work_on_strips, &job);
}
