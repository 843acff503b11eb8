#include "nvbio/output/sorter.h"

#include <inttypes.h>
#include <stdlib.h>

#include "nvbio/base/threads.h"
#include "nvbio/parallel/call.h"

/* The working memory holds two open runs, and twice as much to sort one. */
enum { RUNS_IN_WORKING_MEMORY = 5, MIN_RUN_BYTES = 64 << 10, BYTES_PER_RECORD = 64 };

/* Records in their order of arrival. */
typedef struct {
    nvb_buffer words, sizes;
    uint64_t bytes, count;
} open_run;

struct nvb_sorter {
    uint64_t run_bytes;
    open_run filling;
    nvb_buffer host_sizes;

    nvb_task task; /* It has the rest while it runs. */
    open_run full;
    nvb_stream *stream;
    nvb_run_store store;
    nvb_sort_run *runs;
    size_t run_count;
};

static void free_open_run(open_run *run) {
    nvb_buffer_free(&run->words);
    nvb_buffer_free(&run->sizes);
}

static nvb_status size_open_run(const nvb_sorter *s, open_run *run, uint64_t bytes, uint64_t count,
                                nvb_error *err) {
    nvb_device *device = nvb_stream_device(s->stream);
    free_open_run(run);
    count = NVB_MAX(s->run_bytes / BYTES_PER_RECORD, count);
    NVB_TRY(nvb_buffer_alloc(device, NVB_MAX(s->run_bytes, bytes), &run->words, err));
    return nvb_buffer_alloc(device, count * sizeof(uint32_t), &run->sizes, err);
}

/* The working memory is taken now, before batches can. */
nvb_status nvb_sorter_create(nvb_device *device, const char *folder, nvb_sort_memory memory,
                             nvb_sorter **out, nvb_error *err) {
    nvb_sorter *s = *out = calloc(1, sizeof *s);
    if (!s) return nvb_out_of_memory(err);
    s->run_bytes = NVB_MAX(memory.working / RUNS_IN_WORKING_MEMORY, MIN_RUN_BYTES);
    NVB_TRY(nvb_run_store_open(folder, &s->store, err));
    s->store.device_room = memory.on_device;
    s->store.host_room = memory.on_host;
    NVB_TRY(nvb_stream_open(device, 1, NVB_STREAM_URGENT, &s->stream, err));
    NVB_TRY(size_open_run(s, &s->filling, 0, 0, err));
    NVB_TRY(size_open_run(s, &s->full, 0, 0, err));
    nvb_scratch(s->stream, 2 * s->run_bytes);
    return nvb_end_call(s->stream, (nvb_scratch_level){0}, err);
}

void nvb_sorter_free(nvb_sorter *s) {
    if (!s) return;
    nvb_task_wait(&s->task);
    nvb_stream_free(s->stream);
    free_open_run(&s->filling);
    free_open_run(&s->full);
    nvb_buffer_free(&s->host_sizes);
    for (size_t i = 0; i < s->run_count; i++) nvb_sort_run_free(&s->store, &s->runs[i]);
    nvb_run_store_close(&s->store);
    free(s->runs);
    free(s);
}

static void sort_full_run(void *context) {
    nvb_sorter *s = context;
    const nvb_item_list sorted =
        nvb_sort_packed(s->stream, s->full.words.data, s->full.sizes.data, s->full.count);
    nvb_store_records(&s->store, s->stream, sorted, true, &s->runs[s->run_count - 1]);
    nvb_scratch_release(s->stream, (nvb_scratch_level){0});
    s->full.bytes = s->full.count = 0;
}

static nvb_status await_sorting(nvb_sorter *s, nvb_error *err) {
    nvb_task_wait(&s->task);
    return nvb_stream_finish(s->stream, err);
}

static nvb_status close_run(nvb_sorter *s, nvb_error *err) {
    NVB_TRY(await_sorting(s, err));
    nvb_sort_run *runs = reallocarray(s->runs, s->run_count + 1, sizeof *runs);
    if (!runs) return nvb_out_of_memory(err);
    s->runs = runs;
    runs[s->run_count++] = (nvb_sort_run){0};
    const open_run empty = s->full;
    s->full = s->filling;
    s->filling = empty;
    if (nvb_task_start(&s->task, sort_full_run, s) != 0) sort_full_run(s);
    return NVB_OK;
}

static bool fits(const open_run *run, nvb_records records) {
    return run->bytes + records.size <= run->words.bytes &&
           (run->count + records.count) * sizeof(uint32_t) <= run->sizes.bytes;
}

/* A batch that is larger than a run becomes one. */
static nvb_status make_room(nvb_sorter *s, nvb_records records, nvb_error *err) {
    open_run *run = &s->filling;
    if (run->count && !fits(run, records)) NVB_TRY(close_run(s, err));
    return fits(run, records) ? NVB_OK : size_open_run(s, run, records.size, records.count, err);
}

static const uint32_t *list_sizes(nvb_sorter *s, nvb_stream *stream, const nvb_records *records) {
    uint32_t *sizes = nvb_stream_stage(stream, records->count * sizeof *sizes, &s->host_sizes);
    for (size_t i = 0, at = 0; sizes && i < records->count; at += sizes[i++])
        sizes[i] = (uint32_t)nvb_record_size(records, at);
    return sizes;
}

nvb_status nvb_sorter_add(nvb_sorter *s, nvb_stream *stream, nvb_records records, nvb_error *err) {
    NVB_TRY(make_room(s, records, err));
    open_run *run = &s->filling;
    nvb_copy(stream, (char *)run->words.data + run->bytes, records.bytes, records.size);
    nvb_copy(stream, (uint32_t *)run->sizes.data + run->count,
             records.d_sizes ? records.d_sizes : list_sizes(s, stream, &records),
             records.count * sizeof(uint32_t));
    run->bytes += records.size;
    run->count += records.count;
    return nvb_stream_finish(stream, err);
}

static nvb_sort_totals add_up(const nvb_sorter *s) {
    nvb_sort_totals totals = {0};
    uint64_t bytes[3] = {0};
    for (const nvb_sort_run *run = s->runs; run < s->runs + s->run_count; run++) {
        for (size_t i = 0; i < run->segment_count; i++) {
            if (nvb_kind_of_key(run->segments[i].first_key) == NVB_PACKED)
                totals.records += run->segments[i].count;
            totals.bases += run->segments[i].bases;
            bytes[run->on_device.data ? 0 : run->on_host ? 1 : 2] += run->segments[i].bytes;
        }
    }
    nvb_debug("%" PRIu64 " packed records take %" PRIu64 "K on the device, %" PRIu64
              "K on the host and %" PRIu64 "K in the temporary file",
              totals.records, bytes[0] >> 10, bytes[1] >> 10, bytes[2] >> 10);
    return totals;
}

nvb_status nvb_sorter_end(nvb_sorter *s, nvb_sort_totals *totals, nvb_error *err) {
    if (s->filling.count) NVB_TRY(close_run(s, err));
    NVB_TRY(await_sorting(s, err));
    *totals = add_up(s);
    free_open_run(&s->filling);
    free_open_run(&s->full);
    nvb_scratch_trim(s->stream);
    return nvb_stream_finish(s->stream, err);
}

/* A third of a slice's memory is for the runs' earlier segments, and half for its own. */
static nvb_merger plan_merge(const nvb_sorter *s, size_t first, uint64_t memory) {
    nvb_merger merger = {&s->store, s->runs + first, .slice_memory = memory / 2,
                         .kinds = (1 << NVB_ITEM_KINDS) - 1};
    for (uint64_t earlier = 0; first + merger.count < s->run_count; merger.count++)
        if ((earlier += nvb_merging_memory(&merger.runs[merger.count])) > memory / 3 &&
            merger.count >= 2)
            break;
    return merger;
}

static nvb_status merge_into_file(nvb_sorter *s, nvb_merger merger, const nvb_listener *listener,
                                  nvb_sort_run *merged, nvb_error *err) {
    nvb_slice slice = {0};
    nvb_status status = NVB_OK;
    for (bool goes_on = true; goes_on && status == NVB_OK;) {
        if ((goes_on = nvb_claim_slice(&merger, s->stream, &slice)))
            nvb_store_records(&s->store, s->stream, nvb_load_slice(&merger, s->stream, &slice),
                              false, merged);
        status = nvb_end_call(s->stream, (nvb_scratch_level){0}, err);
        if (status == NVB_OK) status = nvb_check_cancelled(listener, err);
    }
    nvb_slice_free(&slice);
    nvb_merger_free(&merger);
    return status;
}

/* Only neighbours are merged, to keep the order of ties. */
nvb_status nvb_sorter_merger(nvb_sorter *s, uint64_t memory, const nvb_listener *listener,
                             nvb_merger *out, nvb_error *err) {
    for (size_t first = 0; (*out = plan_merge(s, 0, memory)).count < s->run_count; first++) {
        if (first + 1 >= s->run_count) first = 0;
        const nvb_merger merger = plan_merge(s, first, memory);
        nvb_sort_run merged = {0}, *runs = s->runs + first;
        const nvb_status status = merge_into_file(s, merger, listener, &merged, err);
        for (size_t i = 0; i < merger.count; i++) nvb_sort_run_free(&s->store, &runs[i]);
        runs[0] = merged;
        s->run_count -= merger.count - 1;
        memmove(runs + 1, runs + merger.count, (s->run_count - first - 1) * sizeof *runs);
        NVB_TRY(status);
    }
    nvb_scratch_trim(s->stream);
    return nvb_stream_finish(s->stream, err);
}
