#include "nvbio/parallel/groups.h"

#include "nvbio/device/backend.h"
#include "nvbio/parallel/groups_kernels.h"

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
    const nvb_owner_args args = {groups.offsets, NVB_SCRATCH(stream, uint32_t, groups.total)};
    if (groups.total) nvb_claim_items_each(stream, &args, n);
    groups.owners = args.owners;
    return groups;
}

void nvb_sort_groups(nvb_stream *stream, uint64_t *d_keys, const uint64_t *d_offsets, uint64_t n) {
    if (n && nvb_stream_ok(stream))
        stream->device->backend->sort_groups(stream, d_keys, d_offsets, n);
}
