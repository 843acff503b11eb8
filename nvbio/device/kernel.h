/* One definition of a data-parallel step for both back ends. Given
 *
 *     NVB_HD void step(const step_args *args, uint64_t i);
 *
 * NVB_KERNEL(step, step_args) defines step_each(stream, &args, count), which runs the step for
 * every i below `count`, in no set order: as a loop on the CPU, as a kernel on a GPU. The
 * arguments are copied at the call. Exactly one .cu file must include the header that says so. */
#pragma once
#include "nvbio/base/threads.h"
#include "nvbio/device/stream.h"

/* Compiles a host function, and all it inlines, once per instruction set; the loader picks. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#if __GNUC__ >= 12 && !defined(NVB_FOR_OLD_LIBGCC) /* Which cannot tell this level. */
#define NVB_HOST_TUNED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define NVB_HOST_TUNED __attribute__((target_clones("avx2", "default"), flatten))
#endif
#else
#define NVB_HOST_TUNED
#endif

/* A core hides the latency of memory by keeping a *prefetch batch* of this many searches going,
 * each prefetching its next step. A GPU has threads for that. */
enum { NVB_HOST_PREFETCH_BATCH = 32 };
#ifdef __CUDA_ARCH__
#define NVB_PREFETCH_BATCH 1U
#else
#define NVB_PREFETCH_BATCH ((uint32_t)NVB_HOST_PREFETCH_BATCH)
#endif

static inline uint64_t nvb_prefetch_batches(const nvb_stream *stream, uint64_t items) {
    return nvb_stream_on_gpu(stream)
               ? items
               : (items + NVB_HOST_PREFETCH_BATCH - 1) / NVB_HOST_PREFETCH_BATCH;
}

NVB_BEGIN_DECLS
typedef void nvb_launch_fn(nvb_stream *stream, const void *args, uint64_t count);

/* Runs `on_host` over [0, count) or calls `on_gpu`, whichever suits the stream. */
void nvb_dispatch(nvb_stream *stream, nvb_range_fn *on_host, nvb_launch_fn *on_gpu,
                  const void *args, uint64_t count);
NVB_END_DECLS

#ifdef __CUDACC__
#include "nvbio/device/cuda.cuh"

/* Lets a kernel point at its parameter, of which each thread on Pascal must make a copy. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define NVB_GRID_CONSTANT
#else
#define NVB_GRID_CONSTANT __grid_constant__
#endif

/* `threads` neighbours call the step for each item. */
#define NVB_SHARED_KERNEL(step, args_type, threads, bounds)                                        \
    static __global__ void bounds step##_kernel(const NVB_GRID_CONSTANT args_type args,            \
                                                uint64_t count) {                                  \
        for (uint64_t i = nvb_thread_index() / threads; i < count;                                 \
             i += nvb_thread_count() / threads)                                                    \
            step(&args, i);                                                                        \
    }                                                                                              \
    extern "C" void step##_launch(nvb_stream *stream, const void *args, uint64_t count) {          \
        step##_kernel<<<nvb_grid_on(stream, count *threads), NVB_BLOCK_THREADS, 0,                 \
                        nvb_cuda_stream(stream)>>>(*static_cast<const args_type *>(args), count);  \
        nvb_cuda_check(stream, cudaGetLastError(), #step);                                         \
    }
#define NVB_KERNEL(step, args_type) NVB_SHARED_KERNEL(step, args_type, 1, )
#define NVB_LEAN_KERNEL(step, args_type)                                                           \
    NVB_SHARED_KERNEL(step, args_type, 1, __launch_bounds__(NVB_BLOCK_THREADS, 8))
#else

/* For a step that mostly waits for memory, and so gains more from threads than from registers. */
#define NVB_LEAN_KERNEL(step, args_type) NVB_KERNEL(step, args_type)

/* Names a launcher that exists only in builds with CUDA. */
#if NVB_CUDA
#define NVB_ON_GPU(launcher) launcher
#else
#define NVB_ON_GPU(launcher) NULL
#endif

#define NVB_KERNEL(step, args_type)                                                                \
    nvb_launch_fn step##_launch;                                                                   \
    NVB_HOST_TUNED static inline void step##_loop(const void *args, uint64_t i, uint64_t end) {    \
        const args_type own = *(const args_type *)args; /* Which no store can then change. */      \
        for (; i < end; i++) step(&own, i);                                                        \
    }                                                                                              \
    static inline void step##_each(nvb_stream *stream, const args_type *args, uint64_t count) {    \
        nvb_dispatch(stream, step##_loop, NVB_ON_GPU(step##_launch), args, count);                 \
    }
#endif
