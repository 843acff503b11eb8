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

inline __device__ uint64_t nvb_thread_index() {
    return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

inline __device__ uint64_t nvb_thread_count() { return uint64_t{gridDim.x} * blockDim.x; }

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
