/* For items that need tables of their own: memory that is private to a warp, and blocks, which are
 * warps of a whole thread block. On the CPU the memory is the stack and a block is one thread. */
#pragma once
#include "nvbio/device/warp.h"

/* Both declare `name`, a pointer to an uninitialised `type`. A warp may have up to 12 KiB, and a
 * block 48 KiB. It is the next item's too, so a step must sync before it returns. */
#ifdef __CUDA_ARCH__
#define NVB_BLOCK_SIZE NVB_BLOCK_THREADS
#define NVB_LOCAL(type, name, members)                                                             \
    __shared__ type name##_memory[NVB_BLOCK_THREADS / (members)];                                  \
    type *const name = &name##_memory[threadIdx.x / (members)]
#else
#define NVB_BLOCK_SIZE 1U
#define NVB_LOCAL(type, name, members)                                                             \
    type name##_memory;                                                                            \
    __typeof__(type) *const name = &name##_memory
#endif
#define NVB_WARP_LOCAL(type, name) NVB_LOCAL(type, name, NVB_WARP_SIZE)
#define NVB_BLOCK_LOCAL(type, name) NVB_LOCAL(type, name, NVB_BLOCK_SIZE)

#ifdef __CUDACC__
#define NVB_BLOCK_KERNEL(step, args_type) NVB_SHARED_KERNEL(step, args_type, NVB_BLOCK_THREADS, )
#else
#define NVB_BLOCK_KERNEL(step, args_type) NVB_KERNEL(step, args_type)
#endif

NVB_HD uint32_t nvb_block_thread(void) {
#ifdef __CUDA_ARCH__
    return threadIdx.x;
#else
    return 0;
#endif
}

NVB_HD void nvb_block_sync(void) {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
}

/* These two are atomic within a warp or a block. */
NVB_HD void nvb_local_count(uint32_t *counter) {
#ifdef __CUDA_ARCH__
    atomicAdd(counter, 1U);
#else
    ++*counter;
#endif
}

NVB_HD void nvb_local_raise(uint32_t *target, uint32_t value) {
#ifdef __CUDA_ARCH__
    atomicMax(target, value);
#else
    *target = NVB_MAX(*target, value);
#endif
}

/* The sum of *total and the earlier lanes' values. Adds all the values to *total. */
NVB_HD uint32_t nvb_warp_sum_before(uint32_t value, uint32_t *total) {
    uint32_t sum = value;
#if NVB_HAS_WARPS
    for (uint32_t step = 1; step < NVB_WARP_SIZE; step *= 2) {
        const uint32_t earlier = __shfl_up_sync(~0U, sum, step);
        if (nvb_warp_lane() >= step) sum += earlier;
    }
#endif
    const uint32_t before = *total + sum - value;
#if NVB_HAS_WARPS
    sum = __shfl_sync(~0U, sum, NVB_WARP_SIZE - 1);
#endif
    *total += sum;
    return before;
}

/* Adds each lane's counts to totals that all warps share. */
NVB_HD void nvb_warp_add_to(uint64_t *totals, const uint32_t *counts, uint32_t kinds) {
    for (uint32_t kind = 0; kind < kinds; kind++) {
        uint32_t sum = 0;
        nvb_warp_sum_before(counts[kind], &sum);
        if (sum && nvb_warp_lane() == 0) nvb_atomic_add(&totals[kind], sum);
    }
}

NVB_HD uint32_t nvb_warp_xor(uint32_t value) {
#if NVB_HAS_WARPS
    for (uint32_t step = 1; step < NVB_WARP_SIZE; step *= 2)
        value ^= __shfl_xor_sync(~0U, value, step);
#endif
    return value;
}
