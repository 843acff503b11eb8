#include "nvbio/primitives.h"
#include "nvbio/device/backend.h"
#include "nvbio/parallel/call.h"
#include "nvbio/parallel/groups.h"
#include "nvbio/parallel/kernels.h"
#include "nvbio/parallel/sort.h"

nvb_groups nvb_scan(nvb_stream *stream, const uint32_t *d_sizes, uint64_t n) {
    uint64_t *d_offsets = NVB_SCRATCH(stream, uint64_t, n + 1);
    nvb_groups groups = {.offsets = d_offsets};
    if (!d_offsets) return groups;
    stream->device->backend->prefix_sum(stream, d_sizes, n, d_offsets);
    nvb_fetch(stream, &groups.total, d_offsets + n, sizeof groups.total);
    return groups;
}

nvb_groups nvb_expand(nvb_stream *stream, const uint32_t *d_sizes, uint64_t n) {
    nvb_groups groups = nvb_scan(stream, d_sizes, n);
    const nvb_owner_args args = {groups.offsets, NVB_SCRATCH(stream, uint32_t, groups.total), n};
    if (groups.total) nvb_claim_items_each(stream, &args, nvb_divide_up(n, NVB_CLAIMED_GROUPS));
    groups.owners = args.owners;
    return groups;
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
    if (nvb_stream_ok(stream)) stream->device->backend->prefix_sum(stream, d_sizes, count, d_sums);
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
