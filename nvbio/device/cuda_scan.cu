/* Sums sizes, lists their owners and posts the total, all in one launch. A batch of reads takes
 * dozens of small scans, and CUB's would need four launches for each. */
#include "nvbio/base/bits.h"
#include "nvbio/device/cuda_backend.cuh"
#include "nvbio/device/warp.h"

namespace {

constexpr uint32_t WARP = 32, WARPS = 8, ALL_LANES = ~0U;

struct scan_args {
    const uint32_t *sizes;
    uint64_t n, per_warp; /* The second is a multiple of a warp. */
    uint64_t *offsets;
    uint32_t *owners;
    uint64_t room;
    nvb_scan_state *state;
    volatile uint64_t *posted;
};

__device__ uint64_t warp_sum(uint64_t value) {
    for (uint32_t step = 1; step < WARP; step *= 2)
        value += __shfl_xor_sync(ALL_LANES, value, step);
    return value;
}

/* Lanes take items rather than groups, so that their stores coalesce. */
__device__ void list_owners(const scan_args &a, uint32_t first_group, uint64_t first, uint64_t own,
                            uint64_t past) {
    const uint32_t lane = nvb_warp_lane();
    for (uint64_t start = first; start < past; start += WARP) {
        const auto begin = static_cast<uint32_t>(NVB_MIN(NVB_MAX(own, start) - start, WARP));
        uint32_t owner = 0;
#pragma unroll
        for (uint32_t step = WARP / 2; step > 0; step /= 2)
            if (__shfl_sync(ALL_LANES, begin, owner + step) <= lane) owner += step;
        if (start + lane < past) a.owners[start + lane] = first_group + owner;
    }
}

/* Takes a group in each lane. Returns where the next warp's worth starts. */
__device__ uint64_t lay_out(const scan_args &a, uint64_t group, uint32_t size, uint64_t first) {
    const uint32_t lane = nvb_warp_lane();
    uint64_t own, past;
    if (__all_sync(ALL_LANES, size <= 1)) {
        const uint32_t kept = nvb_warp_ballot(size);
        own = first + __popc(kept & ((1U << lane) - 1)), past = first + __popc(kept);
        if (size && own < a.room) a.owners[own] = static_cast<uint32_t>(group);
    } else {
        uint64_t sum = size;
#pragma unroll
        for (uint32_t step = 1; step < WARP; step *= 2) {
            const uint64_t earlier = __shfl_up_sync(ALL_LANES, sum, step);
            if (lane >= step) sum += earlier;
        }
        own = first + sum - size, past = first + __shfl_sync(ALL_LANES, sum, WARP - 1);
        if (past <= a.room) list_owners(a, static_cast<uint32_t>(group - lane), first, own, past);
    }
    if (group < a.n) a.offsets[group] = own;
    return past;
}

/* For a block's first warp. Tiles are numbered as their blocks start, so a block waits only for
 * ones that are running. The last to have looked clears the state. */
__device__ uint64_t sum_earlier_tiles(nvb_scan_state *state, uint32_t tile, uint64_t own) {
    volatile uint64_t *sums = state->sums;
    if (threadIdx.x == 0) sums[tile] = own + 1;
    uint64_t earlier = 0;
    for (bool is_missing = true; is_missing;) {
        is_missing = false, earlier = 0;
#pragma unroll
        for (uint32_t t = 0; t < NVB_SCAN_TILES; t += WARP) {
            const uint64_t sum = t + threadIdx.x < tile ? sums[t + threadIdx.x] : 1;
            is_missing |= sum == 0, earlier += sum - 1;
        }
    }
    earlier = warp_sum(earlier);
    __threadfence();
    if (__any_sync(ALL_LANES,
                   threadIdx.x == 0 && atomicInc(&state->looked, gridDim.x - 1) == gridDim.x - 1))
        for (uint32_t t = threadIdx.x; t < gridDim.x; t += WARP) sums[t] = 0;
    return earlier;
}

__global__ void __launch_bounds__(WARPS *WARP, 4) scan_kernel(const scan_args a) {
    constexpr uint32_t AHEAD = 4;
    __shared__ uint32_t tile;
    __shared__ uint64_t sums[WARPS], before_tile;
    const uint32_t lane = nvb_warp_lane(), warp = threadIdx.x / WARP;
    if (threadIdx.x == 0) tile = atomicInc(&a.state->started, gridDim.x - 1);
    __syncthreads();
    const uint64_t begin = NVB_MIN((uint64_t{tile} * WARPS + warp) * a.per_warp, a.n);
    const uint64_t end = NVB_MIN(begin + a.per_warp, a.n);
    uint64_t sum = 0;
#pragma unroll 8
    for (uint64_t i = begin + lane; i < end; i += WARP) sum += a.sizes[i];
    sum = warp_sum(sum);
    if (lane == 0) sums[warp] = sum;
    __syncthreads();

    if (warp == 0) {
        const uint64_t own = warp_sum(lane < WARPS ? sums[lane] : 0);
        const uint64_t earlier = sum_earlier_tiles(a.state, tile, own);
        if (lane == 0) before_tile = earlier;
        if (lane == 0 && tile + 1 == gridDim.x) {
            a.offsets[a.n] = earlier + own;
            if (a.posted) *a.posted = earlier + own + 1;
        }
    }
    __syncthreads();

    uint64_t first = before_tile;
    for (uint32_t w = 0; w < warp; w++) first += sums[w];
    for (uint64_t at = begin; at < end; at += AHEAD * WARP) {
        uint32_t sizes[AHEAD];
#pragma unroll
        for (uint32_t k = 0; k < AHEAD; k++)
            sizes[k] = at + k * WARP + lane < end ? a.sizes[at + k * WARP + lane] : 0;
#pragma unroll
        for (uint32_t k = 0; k < AHEAD; k++)
            if (at + k * WARP < end) first = lay_out(a, at + k * WARP + lane, sizes[k], first);
    }
}

} // namespace

uint64_t nvb_cuda_scan(nvb_stream *stream, const uint32_t *sizes, uint64_t n, uint64_t *offsets,
                       uint32_t *owners, uint64_t room) {
    constexpr uint64_t least_per_warp = 2 * WARP;
    const uint64_t per_warp =
        NVB_MAX(nvb_round_up(nvb_divide_up(n, NVB_SCAN_TILES * WARPS), WARP), least_per_warp);
    const auto tiles = static_cast<unsigned>(NVB_MAX(nvb_divide_up(n, per_warp * WARPS), 1));
    nvb_mailbox *mailbox = nvb_cuda_empty_mailbox(stream);
    scan_kernel<<<tiles, WARPS * WARP, 0, nvb_cuda_stream(stream)>>>(
        {sizes, n, per_warp, offsets, owners, room,
         static_cast<nvb_scan_state *>(stream->scan_state), mailbox ? &mailbox->posted : nullptr});
    if (nvb_cuda_check(stream, cudaGetLastError(), "summing") && mailbox)
        return nvb_cuda_await_post(stream) ? mailbox->posted - 1 : 0;
    uint64_t total = 0;
    nvb_fetch(stream, &total, offsets + n, sizeof total);
    return total;
}
