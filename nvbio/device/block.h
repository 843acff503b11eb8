/* For items that need tables of their own: memory that is private to a team, and crews, which are
 * teams of a whole thread block. On the CPU the memory is the stack and a crew is one thread. */
#pragma once
#include "nvbio/device/warp.h"

/* Both declare `name`, a pointer to an uninitialised `type`. A team may have up to 12 KiB, and a
 * crew 48 KiB. It is the next item's too, so a step must sync before it returns. */
#ifdef __CUDA_ARCH__
#define NVB_CREW NVB_BLOCK_THREADS
#define NVB_LOCAL(type, name, members)                                                             \
    __shared__ type name##_memory[NVB_BLOCK_THREADS / (members)];                                  \
    type *const name = &name##_memory[threadIdx.x / (members)]
#else
#define NVB_CREW 1U
#define NVB_LOCAL(type, name, members)                                                             \
    type name##_memory;                                                                            \
    __typeof__(type) *const name = &name##_memory
#endif
#define NVB_TEAM_LOCAL(type, name) NVB_LOCAL(type, name, NVB_TEAM)
#define NVB_CREW_LOCAL(type, name) NVB_LOCAL(type, name, NVB_CREW)

#ifdef __CUDACC__
#define NVB_CREW_KERNEL(step, args_type) NVB_SHARED_KERNEL(step, args_type, NVB_BLOCK_THREADS)
#else
#define NVB_CREW_KERNEL(step, args_type) NVB_KERNEL(step, args_type)
#endif

NVB_HD uint32_t nvb_crew_lane(void) {
#ifdef __CUDA_ARCH__
    return threadIdx.x;
#else
    return 0;
#endif
}

NVB_HD void nvb_crew_sync(void) {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
}

/* These two are atomic within a team or a crew. */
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

/* The sum of *total and the earlier members' values. Adds all the values to *total. */
NVB_HD uint32_t nvb_team_sum_before(uint32_t value, uint32_t *total) {
    uint32_t sum = value;
#ifdef __CUDA_ARCH__
    for (uint32_t step = 1; step < NVB_TEAM; step *= 2) {
        const uint32_t earlier = __shfl_up_sync(~0U, sum, step);
        if (nvb_team_lane() >= step) sum += earlier;
    }
#endif
    const uint32_t before = *total + sum - value;
#ifdef __CUDA_ARCH__
    sum = __shfl_sync(~0U, sum, NVB_TEAM - 1);
#endif
    *total += sum;
    return before;
}

NVB_HD uint32_t nvb_team_xor(uint32_t value) {
#ifdef __CUDA_ARCH__
    for (uint32_t step = 1; step < NVB_TEAM; step *= 2) value ^= __shfl_xor_sync(~0U, value, step);
#endif
    return value;
}
