#include "nvbio/output/merge.h"

#include <stdlib.h>

#include "nvbio/output/sort_kernels.h"

/* What a slice takes: for any item, more for a record and each of its bases, or for another kind.
 */
enum { LISTING_BYTES = 64, RECORD_BYTES = 800, BASE_BYTES = 9, OTHER_BYTES = 200 };

/* A run's first segment that no slice has claimed. */
struct nvb_run_head {
    uint64_t key;
    size_t segment;
};

struct nvb_run_range {
    size_t begin, end;
    uint64_t min_key, end_key;
};

static uint64_t listing_memory(const nvb_segment *s) {
    return s->bytes + (uint64_t)LISTING_BYTES * s->count;
}

uint64_t nvb_merging_memory(const nvb_sort_run *run) {
    uint64_t most = 0;
    for (size_t i = 0; i < run->segment_count; i++)
        most = NVB_MAX(most, listing_memory(&run->segments[i]));
    return most;
}

static void move_head(nvb_merger *m, size_t run, size_t segment) {
    const nvb_sort_run *r = &m->runs[run];
    const uint64_t key = segment < r->segment_count ? r->segments[segment].first_key : NVB_LAST_KEY;
    m->heads[run] =
        (struct nvb_run_head){m->kinds >> nvb_kind_of_key(key) & 1 ? key : NVB_LAST_KEY, segment};
}

static void start_head(nvb_merger *m, size_t run) {
    const nvb_sort_run *r = &m->runs[run];
    size_t first = 0;
    while (first < r->segment_count &&
           nvb_kind_of_key(r->segments[first].first_key) < nvb_lowest_bit(m->kinds))
        first++;
    move_head(m, run, first);
}

static uint64_t working_memory(const nvb_segment *s) {
    const uint64_t each = nvb_kind_of_key(s->first_key) == NVB_PACKED ? RECORD_BYTES : OTHER_BYTES;
    return listing_memory(s) + each * s->count + (uint64_t)BASE_BYTES * s->bases;
}

static size_t first_head(const nvb_merger *m) {
    size_t first = 0;
    for (size_t run = 1; run < m->count; run++)
        if (m->heads[run].key < m->heads[first].key) first = run;
    return first;
}

static void count_segments(const nvb_merger *m, nvb_slice *slice) {
    slice->segments = slice->records = slice->loaded_bytes = 0;
    for (size_t run = 0; run < m->count; run++) {
        const nvb_sort_run *r = &m->runs[run];
        for (size_t i = slice->ranges[run].begin; i < slice->ranges[run].end; i++) {
            slice->segments++;
            slice->records += r->segments[i].count;
            slice->loaded_bytes += r->on_device.data ? 0 : r->segments[i].bytes;
        }
    }
}

bool nvb_claim_slice(nvb_merger *m, nvb_stream *stream, nvb_slice *slice) {
    if (m->count == 0) return false;
    if (!m->heads && (m->heads = nvb_host_alloc(stream, m->count * sizeof *m->heads)))
        for (size_t run = 0; run < m->count; run++) start_head(m, run);
    if (!slice->ranges) slice->ranges = nvb_host_alloc(stream, m->count * sizeof *slice->ranges);
    if (!m->heads || !slice->ranges) return false;

    size_t first = first_head(m);
    if (m->heads[first].key == NVB_LAST_KEY) return false;
    const bool splits = !m->keeps_keys_whole;
    for (size_t run = 0; run < m->count; run++) {
        const size_t next = m->heads[run].segment;
        const uint64_t min_key = m->heads[first].key + (splits && run < first);
        const bool reaches_in = !(splits && run == first) && next > 0 &&
                                m->runs[run].segments[next - 1].last_key >= min_key;
        slice->ranges[run] = (struct nvb_run_range){next - reaches_in, next, min_key, 0};
    }
    for (uint64_t memory = 0, key = 0; m->heads[first].key < NVB_LAST_KEY; first = first_head(m)) {
        if (memory > m->slice_memory && (splits || m->heads[first].key > key)) break;
        key = m->heads[first].key;
        memory += working_memory(&m->runs[first].segments[slice->ranges[first].end++]);
        move_head(m, first, slice->ranges[first].end);
    }
    for (size_t run = 0; run < m->count; run++)
        slice->ranges[run].end_key = m->heads[first].key + (splits && run <= first);
    count_segments(m, slice);
    return true;
}

/* Run by run, so that a stable sort gives ties their order. */
static void gather_segments(const nvb_merger *m, nvb_stream *stream, const nvb_slice *slice,
                            nvb_slice_segment *list, char *loaded, const char *d_loaded) {
    uint32_t records = 0;
    for (size_t run = 0, at = 0; run < m->count; run++) {
        const nvb_sort_run *r = &m->runs[run];
        const struct nvb_run_range range = slice->ranges[run];
        const char *held = r->on_device.data;
        if (!held && range.begin < range.end)
            nvb_read_segments(m->store, stream, r, range.begin, range.end, loaded + at);
        for (const nvb_segment *s = r->segments + range.begin; s < r->segments + range.end; s++) {
            *list++ =
                (nvb_slice_segment){(const uint32_t *)(held ? held + s->offset : d_loaded + at),
                                    range.min_key, range.end_key, records, s->count};
            records += s->count;
            at += held ? 0 : s->bytes;
        }
    }
}

nvb_item_list nvb_load_slice(const nvb_merger *m, nvb_stream *stream, nvb_slice *slice) {
    const size_t list_bytes = slice->segments * sizeof(nvb_slice_segment);
    const size_t bytes = list_bytes + slice->loaded_bytes + NVB_ITEM_SLACK;
    char *staged = nvb_stream_stage(stream, bytes, &slice->staging);
    char *d_staged = nvb_stream_on_gpu(stream) ? nvb_scratch(stream, bytes) : staged;
    if (!nvb_stream_ok(stream)) return (nvb_item_list){0};
    gather_segments(m, stream, slice, (nvb_slice_segment *)staged, staged + list_bytes,
                    d_staged + list_bytes);
    if (d_staged != staged) nvb_copy(stream, d_staged, staged, bytes);

    const nvb_slice_args args = {
        (const nvb_slice_segment *)d_staged, NVB_SCRATCH(stream, uint64_t, slice->records),
        NVB_ZEROED(stream, uint64_t, 1), NVB_SCRATCH(stream, const uint32_t *, slice->records)};
    nvb_list_segment_each(stream, &args, slice->segments);
    nvb_sort_keys(stream, args.keys, (uint64_t *)args.records, slice->records, NVB_KEY_BITS);
    nvb_item_list list = {args.keys, args.records, 0};
    nvb_fetch(stream, &list.count, args.wanted, sizeof list.count);
    return list;
}

void nvb_slice_free(nvb_slice *slice) {
    free(slice->ranges);
    nvb_buffer_free(&slice->staging);
}

void nvb_merger_free(nvb_merger *m) { free(m->heads); }
