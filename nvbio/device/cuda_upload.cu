/* The driver copies ordinary host memory to a GPU on one thread, through its own small buffers.
 * An index is gigabytes, so several threads share the copy, each with a pinned buffer. */
#include <atomic>
#include <cstring>

#include "nvbio/base/threads.h"
#include "nvbio/device/cuda_backend.cuh"

namespace {

constexpr size_t PIECE_BYTES = size_t{2} << 20;

struct upload {
    nvb_stream *stream;
    char *to, *staging;
    const char *from;
    size_t bytes;
    std::atomic<size_t> next_piece{0}, next_buffer{0};
    std::atomic<cudaError_t> result{cudaSuccess};
};

void send_pieces(void *context) {
    upload &u = *static_cast<upload *>(context);
    char *buffer = u.staging + u.next_buffer++ * PIECE_BYTES;
    cudaError_t result = cudaSetDevice(u.stream->device->which);
    for (size_t at; result == cudaSuccess && (at = u.next_piece++ * PIECE_BYTES) < u.bytes;) {
        const size_t bytes = NVB_MIN(u.bytes - at, PIECE_BYTES);
        memcpy(buffer, u.from + at, bytes);
        result =
            cudaMemcpyAsync(u.to + at, buffer, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread);
        if (result == cudaSuccess) result = cudaStreamSynchronize(cudaStreamPerThread);
    }
    if (result != cudaSuccess) u.result = result;
}

cudaMemoryType kind_of(const void *memory) {
    cudaPointerAttributes attributes{};
    cudaPointerGetAttributes(&attributes, memory);
    return attributes.type;
}

} // namespace

bool nvb_cuda_upload_on_threads(nvb_stream *stream, void *to, const void *from, size_t bytes) {
    const unsigned threads = NVB_MIN(stream->threads, 16U);
    if (threads < 2 || bytes < 32 * PIECE_BYTES || kind_of(to) != cudaMemoryTypeDevice ||
        kind_of(from) != cudaMemoryTypeUnregistered)
        return false;
    nvb_buffer staging{};
    if (nvb_buffer_stage(stream->device, threads * PIECE_BYTES, 0, &staging, nullptr) != NVB_OK)
        return false;
    nvb_stream_wait(stream);
    upload u{stream, static_cast<char *>(to), static_cast<char *>(staging.data),
             static_cast<const char *>(from), bytes};
    nvb_run_threads(threads, send_pieces, &u);
    nvb_cuda_check(stream, u.result, "copying");
    nvb_buffer_free(&staging);
    return true;
}
