/* For items that own a list, such as a read's candidates. A warp shares the list: a warp on a GPU,
 * where one thread on a long list would hold up the batch, and one thread on the CPU.
 *
 * NVB_WARP_KERNEL is NVB_KERNEL with a warp to an item. All of a warp must make the calls below
 * together.
 *
 * NVB_LIST_KERNEL is the same where most lists are short: those get one thread each, as on the CPU.
 * `length(args, i)` measures a list, and the step must not change what it says. A second .cu file
 * must include the header, after defining NVB_FOR_SHORT_LISTS. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/device/kernel.h"

#if defined(__CUDA_ARCH__) && !defined(NVB_FOR_SHORT_LISTS)
#define NVB_HAS_WARPS 1
#define NVB_WARP_SIZE 32U
#else
#define NVB_HAS_WARPS 0
#define NVB_WARP_SIZE 1U
#endif

#ifdef __CUDACC__
#define NVB_WARP_KERNEL(step, args_type) NVB_SHARED_KERNEL(step, args_type, 32, )
#else
#define NVB_WARP_KERNEL(step, args_type) NVB_KERNEL(step, args_type)
#endif

enum { NVB_SHORT_LIST = 8 };

#ifndef __CUDACC__
#define NVB_LIST_KERNEL(step, args_type, length) NVB_KERNEL(step, args_type)
#elif defined(NVB_FOR_SHORT_LISTS)
#undef NVB_SHARED_KERNEL
#define NVB_SHARED_KERNEL(step, args_type, threads, bounds)
#define NVB_LIST_KERNEL(step, args_type, length)                                                   \
    static __global__ void step##_short_kernel(const NVB_GRID_CONSTANT args_type args,             \
                                               uint64_t count) {                                   \
        for (uint64_t i = nvb_thread_index(); i < count; i += nvb_thread_count())                  \
            if (length(&args, i) <= NVB_SHORT_LIST) step(&args, i);                                \
    }                                                                                              \
    void step##_launch_short(nvb_stream *stream, const args_type &args, uint64_t count) {          \
        step##_short_kernel<<<nvb_grid_on(stream, count), NVB_BLOCK_THREADS, 0,                    \
                              nvb_cuda_stream(stream)>>>(args, count);                             \
    }
#else
#define NVB_LIST_KERNEL(step, args_type, length)                                                   \
    static __global__ void step##_kernel(const NVB_GRID_CONSTANT args_type args, uint64_t count,   \
                                         uint32_t share) {                                         \
        nvb_for_each_wanted(                                                                       \
            count, share, [&](uint64_t i) { return length(&args, i) > NVB_SHORT_LIST; },           \
            [&](uint64_t i) { step(&args, i); });                                                  \
    }                                                                                              \
    void step##_launch_short(nvb_stream *stream, const args_type &args, uint64_t count);           \
    extern "C" void step##_launch(nvb_stream *stream, const void *args, uint64_t count) {          \
        const uint32_t share = nvb_items_per_warp(count);                                          \
        step##_launch_short(stream, *static_cast<const args_type *>(args), count);                 \
        if (!nvb_cuda_check(stream, cudaGetLastError(), #step)) return;                            \
        step##_kernel<<<nvb_grid_on(stream, 32 * nvb_divide_up(count, share)), NVB_BLOCK_THREADS,  \
                        0, nvb_cuda_stream(stream)>>>(*static_cast<const args_type *>(args),       \
                                                      count, share);                               \
        nvb_cuda_check(stream, cudaGetLastError(), #step);                                         \
    }
#endif

NVB_HD uint32_t nvb_warp_lane(void) {
#if NVB_HAS_WARPS
    return threadIdx.x % NVB_WARP_SIZE;
#else
    return 0;
#endif
}

/* Makes each lane's writes visible to the others. */
NVB_HD void nvb_warp_sync(void) {
#if NVB_HAS_WARPS
    __syncwarp();
#endif
}

/* A bit for each lane that says yes. */
NVB_HD uint32_t nvb_warp_ballot(bool yes) {
#if NVB_HAS_WARPS
    return __ballot_sync(~0U, yes);
#else
    return yes;
#endif
}

/* How many say yes of the threads that happen to be at this call together. */
NVB_HD uint32_t nvb_count_in_step(bool yes) {
#ifdef __CUDA_ARCH__
    return nvb_popcount32(__ballot_sync(__activemask(), yes));
#else
    return yes;
#endif
}

/* Another lane's value. Lanes count round. */
NVB_HD uint32_t nvb_warp_read(uint32_t value, uint32_t lane) {
#if NVB_HAS_WARPS
    return __shfl_sync(~0U, value, (int)(lane % NVB_WARP_SIZE));
#else
    (void)lane;
    return value;
#endif
}

NVB_HD uint32_t nvb_warp_or(uint32_t bits) {
#if NVB_HAS_WARPS && __CUDA_ARCH__ >= 800
    bits = __reduce_or_sync(~0U, bits);
#elif NVB_HAS_WARPS
    for (uint32_t step = 1; step < NVB_WARP_SIZE; step *= 2)
        bits |= __shfl_xor_sync(~0U, bits, step);
#endif
    return bits;
}

NVB_HD uint32_t nvb_warp_min(uint32_t value) {
#if NVB_HAS_WARPS && __CUDA_ARCH__ >= 800
    value = __reduce_min_sync(~0U, value);
#elif NVB_HAS_WARPS
    for (uint32_t step = 1; step < NVB_WARP_SIZE; step *= 2)
        value = min(value, __shfl_xor_sync(~0U, value, step));
#endif
    return value;
}

NVB_HD uint32_t nvb_warp_max(uint32_t value) { return ~nvb_warp_min(~value); }

NVB_HD int32_t nvb_warp_max_signed(int32_t value) {
    const uint32_t sign = UINT32_C(1) << 31;
    return (int32_t)(nvb_warp_max((uint32_t)value ^ sign) ^ sign);
}

/* The highest of *running and the earlier lanes' values. Raises *running to the highest. */
NVB_HD int32_t nvb_warp_max_before(int32_t value, int32_t *running) {
    int32_t before = *running;
    value = NVB_MAX(value, before);
#if NVB_HAS_WARPS
    for (uint32_t step = 1; step < NVB_WARP_SIZE; step *= 2)
        value = max(value, __shfl_up_sync(~0U, value, step));
    const int32_t earlier = __shfl_up_sync(~0U, value, 1);
    if (nvb_warp_lane() > 0) before = earlier;
    value = __shfl_sync(~0U, value, NVB_WARP_SIZE - 1);
#endif
    *running = value;
    return before;
}

/* The union of the bits of each four neighbouring lanes. */
NVB_HD uint32_t nvb_warp_join_fours(uint32_t bits) {
#if NVB_HAS_WARPS
    bits |= __shfl_xor_sync(~0U, bits, 1);
    bits |= __shfl_xor_sync(~0U, bits, 2);
#endif
    return bits;
}

/* Numbers the lanes that `count` themselves in, from *total on, and adds them to it. */
NVB_HD uint32_t nvb_warp_compact(bool counts, uint32_t *total) {
    const uint32_t members = nvb_warp_ballot(counts);
    const uint32_t number = *total + nvb_popcount32(members & ((1U << nvb_warp_lane()) - 1));
    *total += nvb_popcount32(members);
    return number;
}

/* Shares [0, count) among the warp. */
#define NVB_WARP_FOR(i, count)                                                                     \
    for (uint32_t i = nvb_warp_lane(); (i) < (count); (i) += NVB_WARP_SIZE)

/* The same, but every lane makes every round, so `i` may pass `count`. */
#define NVB_WARP_ROUNDS(i, count)                                                                  \
    for (uint32_t i = nvb_warp_lane(); (i)-nvb_warp_lane() < (count); (i) += NVB_WARP_SIZE)
