/* Scan, expansion, compaction and sorting: the joints between data-parallel steps. Every array
 * here is in the stream's scratch memory. */
#pragma once
#include "nvbio/device/stream.h"
NVB_BEGIN_DECLS

/* Items in consecutive groups: group g has items offsets[g] up to offsets[g + 1]. */
typedef struct {
    const uint64_t *offsets;
    const uint32_t *owners; /* Each item's group. */
    uint64_t total;
} nvb_groups;

/* Lays out n groups of the given sizes, leaving `owners` NULL. Waits for the stream's earlier work.
 */
nvb_groups nvb_scan(nvb_stream *stream, const uint32_t *d_sizes, uint64_t n);

/* The same with `owners`, for n up to 2^32. Sizes of 0 and 1 make it a compaction in order:
 * `owners` lists what was kept, and `offsets` gives the new positions. */
nvb_groups nvb_expand(nvb_stream *stream, const uint32_t *d_sizes, uint64_t n);

/* Sorts the keys within each of n groups, in place. It is meant for groups of up to thousands. */
void nvb_sort_groups(nvb_stream *stream, uint64_t *d_keys, const uint64_t *d_offsets, uint64_t n);

NVB_END_DECLS
