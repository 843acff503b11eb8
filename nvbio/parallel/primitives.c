#include "nvbio/primitives.h"
#include "nvbio/device/backend.h"
#include "nvbio/parallel/call.h"
#include "nvbio/parallel/groups.h"
#include "nvbio/parallel/kernels.h"
#include "nvbio/parallel/sort.h"

static uint64_t scan(nvb_stream *stream, const uint32_t *d_sizes, uint64_t n, uint64_t *d_offsets,
                     uint32_t *d_owners, uint64_t room) {
    if (!nvb_stream_ok(stream)) return 0;
    return stream->device->backend->scan(stream, d_sizes, n, d_offsets, d_owners, room);
}

nvb_groups nvb_scan(nvb_stream *stream, const uint32_t *d_sizes, uint64_t n) {
    uint64_t *d_offsets = NVB_SCRATCH(stream, uint64_t, n + 1);
    return (nvb_groups){d_offsets, NULL, scan(stream, d_sizes, n, d_offsets, NULL, 0)};
}

/* The owners are written before their number is known, where they are all but sure to go. */
nvb_groups nvb_expand(nvb_stream *stream, const uint32_t *d_sizes, uint64_t n) {
    uint64_t *d_offsets = NVB_SCRATCH(stream, uint64_t, n + 1);
    size_t room = 0;
    uint32_t *d_next = nvb_next_scratch(stream, &room);
    const uint64_t total = scan(stream, d_sizes, n, d_offsets, d_next, room / sizeof *d_next);
    uint32_t *d_owners = NVB_SCRATCH(stream, uint32_t, total);
    if (total > room / sizeof *d_next) scan(stream, d_sizes, n, d_offsets, d_owners, total);
    return (nvb_groups){d_offsets, d_owners, total};
}

void nvb_sort_groups(nvb_stream *stream, uint64_t *d_keys, const uint64_t *d_offsets, uint64_t n) {
    if (n && nvb_stream_ok(stream))
        stream->device->backend->sort_groups(stream, d_keys, d_offsets, n);
}

nvb_status nvb_sort(nvb_stream *stream, uint64_t *d_keys, uint64_t *d_values, uint64_t count,
                    nvb_error *err) {
    nvb_sort_keys(stream, d_keys, d_values, count, 64);
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_exclusive_scan(nvb_stream *stream, const uint32_t *d_sizes, uint64_t count,
                              uint64_t *d_sums, nvb_error *err) {
    scan(stream, d_sizes, count, d_sums, NULL, 0);
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_compact(nvb_stream *stream, const uint64_t *d_values, const uint8_t *d_flags,
                       uint64_t count, uint64_t *d_out, uint64_t *kept, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_compact_args args = {d_values, d_flags, NVB_SCRATCH(stream, uint32_t, count), NULL, d_out};
    nvb_size_flagged_each(stream, &args, count);
    const nvb_groups flagged = nvb_scan(stream, args.sizes, count);
    args.positions = flagged.offsets;
    nvb_copy_flagged_each(stream, &args, count);
    *kept = flagged.total;
    return nvb_end_call(stream, mark, err);
}
