/* A block of suffixes on a device, and the one step that each back end does its own way: sorting
 * it. */
#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/sufsort/order.h"
NVB_BEGIN_DECLS

/* Sorting needs a workspace of this many bytes for each suffix, and this many besides. */
enum { NVB_WORKSPACE_PER_SUFFIX = 19, NVB_WORKSPACE_EXTRA = 4096 };

#define NVB_LARGEST_BLOCK (UINT64_C(1) << 31)

typedef struct {
    nvb_suffix *suffixes;
    void *workspace;
    uint64_t capacity;
    uint64_t *counter; /* For the kernel that is running to count with. */
} nvb_suffix_block;

NVB_HD uint64_t nvb_workspace_bytes(uint64_t capacity) {
    return NVB_WORKSPACE_PER_SUFFIX * capacity + NVB_WORKSPACE_EXTRA;
}

/* Sorts the block's first `count` suffixes. Equal ones end in no set order. */
void nvb_sort_block(nvb_stream *stream, const nvb_suffix_order *order, nvb_suffix_block block,
                    uint64_t count);
void nvb_sort_block_on_gpu(nvb_stream *stream, const nvb_suffix_order *order,
                           nvb_suffix_block block, uint64_t count);

NVB_END_DECLS

/* Sorts fewer than 2^32 suffixes on this thread. `spare` has room for as many. */
void nvb_sort_bucket(const nvb_suffix_order *order, nvb_suffix *suffixes, nvb_suffix *spare,
                     uint64_t count);
