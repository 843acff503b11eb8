#include <cub/device/device_merge_sort.cuh>

#include "nvbio/device/cuda.cuh"
#include "nvbio/sufsort/block.h"

namespace {

struct suffix_less {
    nvb_suffix_order order;
    __device__ bool operator()(nvb_suffix a, nvb_suffix b) const {
        return nvb_suffix_before(&order, a, b);
    }
};

} // namespace

extern "C" void nvb_sort_block_on_card(nvb_stream *stream, const nvb_suffix_order *order,
                                       nvb_suffix_block block, uint64_t count) {
    size_t bytes = nvb_workspace_bytes(block.capacity);
    nvb_cuda_check(stream,
                   cub::DeviceMergeSort::SortKeys(block.workspace, bytes, block.suffixes, count,
                                                  suffix_less{*order}, nvb_cuda_stream(stream)),
                   "sorting suffixes");
}
