/* For items that own a list, such as a read's candidates. A warp shares the list: a warp on a GPU,
 * where one thread on a long list would hold up the batch, and one thread on the CPU.
 *
 * NVB_WARP_KERNEL is NVB_KERNEL with a warp to an item. All of a warp must make the calls below
 * together. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/device/kernel.h"

#ifdef __CUDA_ARCH__
#define NVB_WARP_SIZE 32U
#else
#define NVB_WARP_SIZE 1U
#endif

#ifdef __CUDACC__
#define NVB_WARP_KERNEL(step, args_type) NVB_SHARED_KERNEL(step, args_type, 32)
#else
#define NVB_WARP_KERNEL(step, args_type) NVB_KERNEL(step, args_type)
#endif

NVB_HD uint32_t nvb_warp_lane(void) {
#ifdef __CUDA_ARCH__
    return threadIdx.x % NVB_WARP_SIZE;
#else
    return 0;
#endif
}

/* Makes each lane's writes visible to the others. */
NVB_HD void nvb_warp_sync(void) {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
}

/* A bit for each lane that says yes. */
NVB_HD uint32_t nvb_warp_ballot(bool yes) {
#ifdef __CUDA_ARCH__
    return __ballot_sync(~0U, yes);
#else
    return yes;
#endif
}

/* Another lane's value. Lanes count round. */
NVB_HD uint32_t nvb_warp_read(uint32_t value, uint32_t lane) {
#ifdef __CUDA_ARCH__
    return __shfl_sync(~0U, value, (int)(lane % NVB_WARP_SIZE));
#else
    (void)lane;
    return value;
#endif
}

NVB_HD uint32_t nvb_warp_or(uint32_t bits) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    bits = __reduce_or_sync(~0U, bits);
#elif defined(__CUDA_ARCH__)
    for (uint32_t step = 1; step < NVB_WARP_SIZE; step *= 2)
        bits |= __shfl_xor_sync(~0U, bits, step);
#endif
    return bits;
}

NVB_HD uint32_t nvb_warp_min(uint32_t value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    value = __reduce_min_sync(~0U, value);
#elif defined(__CUDA_ARCH__)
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
#ifdef __CUDA_ARCH__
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
#ifdef __CUDA_ARCH__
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
