#include "nvbio/output/slices.h"

#include <inttypes.h>

#include "nvbio/base/threads.h"
#include "nvbio/stages.h"

/* A GPU needs large slices, and a few in flight so that the file never waits. Less memory goes to
 * fewer threads. */
enum { GPU_THREADS = 4, GPU_THREAD_MEMORY = 1536 << 20, MIN_GPU_THREAD_MEMORY = 64 << 20 };
enum { CORE_MEMORY = 64 << 20, MIN_CORE_MEMORY = 12 << 20 };
enum { MIN_RECORD_BYTES = 4 << 20 }; /* Enough for any one record. */

enum { PREPARE, USE, INDEX };

typedef struct {
    const nvb_slicing *slicing;
    const nvb_slice_work *work;
    nvb_merger merger;
} pipeline;

/* A quarter of a thread's memory is for the records that it has formatted. */
nvb_status nvb_plan_slices(nvb_sorter *sorter, uint64_t host_memory, nvb_slicing *s,
                           nvb_error *err) {
    const bool on_gpu = nvb_device_is_card(s->device);
    const uint64_t least = on_gpu ? MIN_GPU_THREAD_MEMORY : MIN_CORE_MEMORY;
    const uint64_t all =
        NVB_MIN(nvb_device_unspent(s->device), NVB_MAX(host_memory << on_gpu, least));
    s->threads = (unsigned)NVB_MAX(NVB_MIN(on_gpu ? GPU_THREADS : s->threads, all / least), 1);
    const uint64_t ample = on_gpu ? GPU_THREAD_MEMORY : CORE_MEMORY;
    s->overlaps_tracks &= s->threads > 1 && all / s->threads >= ample;
    const uint64_t share = all / s->threads >> s->overlaps_tracks;
    const uint64_t memory = NVB_MIN(share, ample);
    s->scratch = share / 4 * 3;
    s->record_bytes = NVB_MAX(memory / 8, MIN_RECORD_BYTES);
    NVB_TRY(nvb_sorter_merger(sorter, NVB_MIN(memory, host_memory), s->listener, &s->merger, err));
    nvb_debug("merging %zu runs on %u threads, with %" PRIu64 "M each", s->merger.count, s->threads,
              memory >> 20);
    return NVB_OK;
}

nvb_status nvb_fetch_results(nvb_slice_worker *w, const void *d_results, uint64_t count,
                             size_t each, nvb_error *err) {
    w->result_count = count;
    nvb_copy(w->stream, nvb_stream_stage(w->stream, count * each, &w->results), d_results,
             count * each);
    return nvb_stream_finish(w->stream, err);
}

static nvb_status claim(void *context, void *item, bool *has_ended, nvb_error *err) {
    pipeline *p = context;
    nvb_slice_worker *w = item;
    NVB_TRY(nvb_check_cancelled(p->slicing->listener, err));
    if (!w->stream) {
        NVB_TRY(nvb_stream_open(p->slicing->device, 1, NVB_STREAM_SLEEPS, &w->stream, err));
        if (!p->work->keeps_keys_whole) nvb_scratch_limit(w->stream, p->slicing->scratch);
    }
    *has_ended = !nvb_claim_slice(&p->merger, w->stream, &w->slice);
    return nvb_stream_ok(w->stream) ? NVB_OK : nvb_stream_finish(w->stream, err);
}

static nvb_status prepare(void *context, void *item, nvb_error *err) {
    const pipeline *p = context;
    nvb_slice_worker *w = item;
    nvb_scratch_release(w->stream, (nvb_scratch_level){0});
    const nvb_item_list items = nvb_load_slice(&p->merger, w->stream, &w->slice);
    NVB_TRY(nvb_stream_finish(w->stream, err));
    return p->work->prepare(p->work->context, w, items, err);
}

static nvb_status use(void *context, void *item, nvb_error *err) {
    const nvb_slice_work *work = ((const pipeline *)context)->work;
    return work->use(work->context, item, err);
}

static nvb_status add_to_index(void *context, void *item, nvb_error *err) {
    const nvb_slice_work *work = ((const pipeline *)context)->work;
    return work->index ? work->index(work->context, item, err) : NVB_OK;
}

nvb_status nvb_use_early(const nvb_slice_work *work, nvb_slice_worker *w, nvb_error *err) {
    pipeline p = {.work = work};
    NVB_TRY(nvb_enter_stage(w, USE));
    NVB_TRY(use(&p, w, err));
    NVB_TRY(nvb_enter_stage(w, INDEX));
    return add_to_index(&p, w, err);
}

static void release(void *context, void *item) {
    (void)context;
    nvb_slice_worker *w = item;
    nvb_stream_free(w->stream);
    nvb_slice_free(&w->slice);
    nvb_formatted_free(&w->formatted);
    nvb_encoded_free(&w->encoded);
    nvb_buffer_free(&w->results);
}

nvb_status nvb_run_slices(const nvb_slicing *slicing, const nvb_slice_work *work, nvb_error *err) {
    static const nvb_host_stage stages[] = {
        [PREPARE] = {prepare, false}, [USE] = {use, true}, [INDEX] = {add_to_index, true}};
    pipeline p = {slicing, work, slicing->merger};
    p.merger.kinds = 1U << work->kind;
    p.merger.keeps_keys_whole = work->keeps_keys_whole;
    const nvb_host_pipeline host = {
        sizeof host, &p,     slicing->threads,     sizeof(nvb_slice_worker),
        claim,       stages, NVB_COUNT_OF(stages), release};
    const nvb_status status = nvb_run_stages(&host, err);
    nvb_merger_free(&p.merger);
    return status;
}
