/* How the host waits for a stream, or for a few bytes from it. */
#include <cstring>
#include <ctime>
#include <sched.h>

#include "nvbio/base/threads.h"
#include "nvbio/device/cuda_backend.cuh"

namespace {

__global__ void post_kernel(nvb_mailbox *mailbox, const char *from) {
    mailbox->bytes[threadIdx.x] = from[threadIdx.x];
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0) mailbox->posted = 1;
}

/* Short sleeps take less of a core than the driver's blocking wait, whose interrupts also slow all
 * other streams. They grow with the wait. */
template <typename Test> void sleep_until(const nvb_stream *stream, Test is_done) {
    constexpr long shortest = 20000, longest = 500000, overshoot = 50000; /* Nanoseconds. */
    constexpr double polling = 150e-6;
    for (const double start = nvb_seconds();
         stream->kind == NVB_STREAM_POLLS && nvb_seconds() < start + polling; sched_yield())
        if (is_done(0)) return;
    for (long slept = 0; !is_done(slept);) {
        const timespec pause = {0, NVB_MIN(NVB_MAX(slept / 8, shortest), longest)};
        nanosleep(&pause, nullptr);
        slept += pause.tv_nsec + overshoot;
    }
}

bool is_idle(const nvb_stream *stream) {
    const bool is_busy =
        cudaStreamQuery(static_cast<cudaStream_t>(stream->cuda)) == cudaErrorNotReady;
    cudaGetLastError();
    return !is_busy;
}

} // namespace

void nvb_cuda_wait(nvb_stream *stream) {
    const cudaStream_t cuda = nvb_cuda_stream(stream);
    if (stream->kind != NVB_STREAM_SPINS)
        sleep_until(stream, [&](long) { return is_idle(stream); });
    nvb_cuda_check(stream, cudaStreamSynchronize(cuda), "running kernels");
}

nvb_mailbox *nvb_cuda_empty_mailbox(nvb_stream *stream) {
    auto *mailbox = static_cast<nvb_mailbox *>(stream->mailbox);
    if (mailbox) mailbox->posted = 0;
    return mailbox;
}

/* Only the driver knows of a kernel's failure, so a long wait asks it too. */
bool nvb_cuda_await_post(nvb_stream *stream) {
    constexpr long long_sleep = 4000000, polls_per_query = 1 << 16;
    const auto *mailbox = static_cast<const nvb_mailbox *>(stream->mailbox);
    const auto is_over = [&](bool asks) {
        return __atomic_load_n(&mailbox->posted, __ATOMIC_ACQUIRE) || (asks && is_idle(stream));
    };
    if (stream->kind != NVB_STREAM_SPINS)
        sleep_until(stream, [&](long slept) { return is_over(slept > long_sleep); });
    else
        for (long polls = 1; !is_over(polls % polls_per_query == 0);) polls++;
    if (!mailbox->posted || !nvb_stream_ok(stream)) nvb_cuda_wait(stream);
    return nvb_stream_ok(stream);
}

/* A kernel posts a few bytes at once, where a copy would queue behind other streams' large ones. */
void nvb_cuda_fetch(nvb_stream *stream, void *to, const void *from, size_t bytes) {
    nvb_mailbox *mailbox = nvb_cuda_empty_mailbox(stream);
    if (!mailbox || bytes > sizeof mailbox->bytes) {
        nvb_copy(stream, to, from, bytes);
        return nvb_cuda_wait(stream);
    }
    post_kernel<<<1, unsigned(bytes), 0, nvb_cuda_stream(stream)>>>(
        mailbox, static_cast<const char *>(from));
    nvb_cuda_check(stream, cudaGetLastError(), "fetching");
    if (nvb_cuda_await_post(stream)) memcpy(to, mailbox->bytes, bytes);
}
