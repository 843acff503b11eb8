/* What a kernel's launcher needs. */
#pragma once
#include <cuda_runtime.h>

#include "nvbio/device/stream.h"

constexpr unsigned NVB_BLOCK_THREADS = 128;

/* Makes the stream's GPU current on this thread, and returns the CUDA stream. */
cudaStream_t nvb_cuda_stream(const nvb_stream *stream);

/* Turns a CUDA failure into the stream's. Returns whether the call succeeded. */
bool nvb_cuda_check(nvb_stream *stream, cudaError_t result, const char *doing);

/* Blocks for one thread per item. Kernels stride, so the cap loses nothing. */
inline unsigned nvb_grid_for(uint64_t count) {
    constexpr uint64_t max_blocks = 1 << 22;
    const uint64_t blocks = (count + NVB_BLOCK_THREADS - 1) / NVB_BLOCK_THREADS;
    return static_cast<unsigned>(NVB_MIN(blocks, max_blocks));
}

/* The same, but a stream that takes turns with others leaves them room to run beside it. */
unsigned nvb_grid_on(const nvb_stream *stream, uint64_t count);

inline __device__ uint64_t nvb_thread_index() {
    return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

inline __device__ uint64_t nvb_thread_count() { return uint64_t{gridDim.x} * blockDim.x; }

/* For nvb_for_each_wanted: as many as leave enough warps to fill a GPU. */
inline uint32_t nvb_items_per_warp(uint64_t count) {
    return static_cast<uint32_t>(NVB_MIN(1 + count / 16384, 8));
}

/* A warp looks at `share` items at once, one to a lane, and then works on the wanted ones in turn.
 */
template <typename Wants, typename Work>
__device__ void nvb_for_each_wanted(uint64_t count, uint32_t share, Wants wants, Work work) {
    const uint32_t lane = threadIdx.x % 32;
    for (uint64_t first = nvb_thread_index() / 32 * share; first < count;
         first += nvb_thread_count() / 32 * share)
        for (uint32_t left =
                 __ballot_sync(~0U, lane < share && first + lane < count && wants(first + lane));
             left; left &= left - 1) {
            work(first + __ffs(int(left)) - 1);
            __syncwarp();
        }
}

/* Runs a CUB algorithm, given as call(temporary, bytes, cuda_stream), on scratch memory. */
template <typename Call> void nvb_cub_run(nvb_stream *stream, const char *doing, Call call) {
    size_t bytes = 0;
    if (!nvb_stream_ok(stream)) return;
    if (!nvb_cuda_check(stream, call(nullptr, bytes, nvb_cuda_stream(stream)), doing)) return;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    if (void *d_temporary = nvb_scratch(stream, bytes))
        nvb_cuda_check(stream, call(d_temporary, bytes, nvb_cuda_stream(stream)), doing);
    nvb_scratch_release(stream, mark);
}
