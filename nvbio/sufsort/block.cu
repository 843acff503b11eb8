/* On a GPU, a radix sort orders the keys. The suffixes left tied are then taken out together,
 * merge-sorted by the whole order, and put back in the same positions. */
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "nvbio/device/cuda.cuh"
#include "nvbio/sufsort/block.h"

namespace {

/* What is left of a block's workspace. */
struct workspace {
    char *free;
    size_t bytes;

    template <typename Item> Item *take(uint64_t count) {
        Item *items = reinterpret_cast<Item *>(free);
        const size_t size = nvb_round_up(sizeof(Item) * count, 256);
        free += size;
        bytes -= size;
        return items;
    }
};

struct suffix_less {
    nvb_suffix_order order;
    __device__ bool operator()(nvb_suffix a, nvb_suffix b) const {
        return nvb_suffix_before(&order, a, b);
    }
};

struct is_tied {
    const nvb_suffix *suffixes;
    uint64_t count;
    __device__ bool operator()(uint32_t i) const {
        return (i > 0 && suffixes[i - 1].key == suffixes[i].key) ||
               (i + 1 < count && suffixes[i + 1].key == suffixes[i].key);
    }
};

__global__ void move_ties(nvb_suffix *all, const uint32_t *positions, nvb_suffix *tied,
                          uint64_t count, bool back) {
    for (uint64_t i = nvb_thread_index(); i < count; i += nvb_thread_count()) {
        if (back)
            all[positions[i]] = tied[i];
        else
            tied[i] = all[positions[i]];
    }
}

void merge_sort(nvb_stream *stream, const nvb_suffix_order *order, nvb_suffix *suffixes,
                uint64_t count, workspace space) {
    if (!nvb_stream_ok(stream)) return; /* The suffixes may then be rubbish. */
    nvb_cuda_check(stream,
                   cub::DeviceMergeSort::SortKeys(space.free, space.bytes, suffixes, count,
                                                  suffix_less{*order}, nvb_cuda_stream(stream)),
                   "sorting suffixes");
}

#if CUB_VERSION >= 200200
struct key_of {
    __host__ __device__ cuda::std::tuple<uint64_t &> operator()(nvb_suffix &suffix) const {
        return {suffix.key};
    }
};

void sort_by_key(nvb_stream *stream, nvb_suffix *suffixes, uint64_t count, workspace space) {
    cub::DoubleBuffer<nvb_suffix> buffers(suffixes, space.take<nvb_suffix>(count));
    nvb_cuda_check(stream,
                   cub::DeviceRadixSort::SortKeys(space.free, space.bytes, buffers, count, key_of{},
                                                  nvb_cuda_stream(stream)),
                   "sorting keys");
    if (buffers.Current() != suffixes)
        nvb_copy(stream, suffixes, buffers.Current(), sizeof *suffixes * count);
}
#else /* Before CUDA 12.3, the radix sort takes only plain numbers. */
void sort_by_key(nvb_stream *stream, nvb_suffix *suffixes, uint64_t count, workspace space) {
    nvb_suffix_order by_key = {};
    by_key.kind = NVB_BY_KEY;
    merge_sort(stream, &by_key, suffixes, count, space);
}
#endif

/* Lists their positions at the start of the workspace, and returns how many there are. */
uint64_t list_ties(nvb_stream *stream, nvb_suffix_block block, uint64_t count, workspace space) {
    uint32_t *positions = space.take<uint32_t>(count);
    nvb_cuda_check(stream,
                   cub::DeviceSelect::If(space.free, space.bytes,
                                         thrust::counting_iterator<uint32_t>(0), positions,
                                         block.counter, count, is_tied{block.suffixes, count},
                                         nvb_cuda_stream(stream)),
                   "finding ties");
    uint64_t ties = 0;
    nvb_fetch(stream, &ties, block.counter, sizeof ties);
    return ties;
}

} // namespace

extern "C" void nvb_sort_block_on_gpu(nvb_stream *stream, const nvb_suffix_order *order,
                                      nvb_suffix_block block, uint64_t count) {
    constexpr uint64_t few = 1 << 15; /* For which the radix sort's tables would not fit. */
    const workspace whole = {static_cast<char *>(block.workspace),
                             nvb_workspace_bytes(block.capacity)};
    if (count < few) return merge_sort(stream, order, block.suffixes, count, whole);
    sort_by_key(stream, block.suffixes, count, whole);
    if (order->kind == NVB_BY_KEY || !nvb_stream_ok(stream)) return;

    const uint64_t ties = list_ties(stream, block, count, whole);
    if (ties > block.capacity / 2) return merge_sort(stream, order, block.suffixes, count, whole);
    if (ties == 0) return;
    workspace space = whole;
    const uint32_t *positions = space.take<uint32_t>(ties);
    nvb_suffix *tied = space.take<nvb_suffix>(ties);
    const auto move = [&](bool back) {
        if (!nvb_stream_ok(stream)) return;
        move_ties<<<nvb_grid_for(ties), NVB_BLOCK_THREADS, 0, nvb_cuda_stream(stream)>>>(
            block.suffixes, positions, tied, ties, back);
        nvb_cuda_check(stream, cudaGetLastError(), "moving ties");
    };
    move(false);
    merge_sort(stream, order, tied, ties, space);
    move(true);
}
