#include <ctime>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>
#include <nvtx3/nvToolsExt.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/memory.h"
#include "nvbio/device/cuda_backend.cuh"
#include "nvbio/device/kernel.h"

cudaStream_t nvb_cuda_stream(const nvb_stream *stream) {
    cudaSetDevice(stream->device->which); /* A failure shows again in the call that follows. */
    return static_cast<cudaStream_t>(stream->cuda);
}

unsigned nvb_grid_on(const nvb_stream *stream, uint64_t count) {
    constexpr unsigned blocks_per_multiprocessor = 8;
    const unsigned all = nvb_grid_for(count);
    if (stream->kind != NVB_STREAM_SLEEPS) return all;
    return NVB_MIN(all, blocks_per_multiprocessor * stream->device->multiprocessors);
}

namespace {

constexpr size_t PAGE_BYTES = 4096;
constexpr size_t MAILBOX_BYTES = 256; /* It holds whatever the mapper's stages wait for. */

/* Staging is mapped first, on huge pages, so that the driver has few pages to pin. If it may pin no
 * more, copies are only slower. */
void *allocate(const nvb_device *device, size_t bytes, bool staging) {
    bytes = NVB_MAX(bytes, 1);
    cudaSetDevice(device->which);
    void *memory = staging ? nvb_aligned_alloc(nvb_round_up(bytes, PAGE_BYTES)) : nullptr;
    for (size_t at = 0; memory && at < bytes; at += PAGE_BYTES) static_cast<char *>(memory)[at] = 0;
    if (memory) cudaHostRegister(memory, bytes, cudaHostRegisterPortable);
    if (!staging && cudaMalloc(&memory, bytes) != cudaSuccess) memory = nullptr;
    cudaGetLastError();
    return memory;
}

void release(const nvb_device *device, void *memory, bool staging) {
    cudaSetDevice(device->which);
    staging ? cudaHostUnregister(memory) : cudaFree(memory);
    if (!staging) return;
    cudaGetLastError(); /* It may not have been pinned. */
    free(memory);
}

int priority_of(const nvb_stream *stream, bool hurries) {
    return hurries || stream->kind == NVB_STREAM_URGENT ? -1 : 0;
}

void open_stream(nvb_stream *stream) {
    cudaStream_t cuda = nvb_cuda_stream(stream);
    const int priority = priority_of(stream, false);
    if (nvb_cuda_check(stream, cudaStreamCreateWithPriority(&cuda, cudaStreamNonBlocking, priority),
                       "creating a stream"))
        stream->cuda = cuda;
    if (cudaMallocHost(&stream->mailbox, MAILBOX_BYTES) == cudaSuccess) return;
    stream->mailbox = nullptr;
    cudaGetLastError();
}

void close_stream(nvb_stream *stream) {
    if (stream->cuda) {
        cudaStreamSynchronize(nvb_cuda_stream(stream));
        cudaStreamDestroy(nvb_cuda_stream(stream));
    }
    cudaFreeHost(stream->mailbox);
}

void copy(nvb_stream *stream, void *to, const void *from, size_t bytes) {
    const cudaStream_t cuda = nvb_cuda_stream(stream);
    if (!nvb_cuda_upload_on_threads(stream, to, from, bytes))
        nvb_cuda_check(stream, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda),
                       "copying");
}

__global__ void post_kernel(char *mailbox, const char *from) {
    mailbox[threadIdx.x] = from[threadIdx.x];
}

/* A kernel posts a few bytes at once, where a copy would queue behind other streams' large ones. */
void fetch(nvb_stream *stream, void *to, const void *from, size_t bytes) {
    if (bytes > MAILBOX_BYTES || !stream->mailbox) return copy(stream, to, from, bytes);
    post_kernel<<<1, unsigned(bytes), 0, nvb_cuda_stream(stream)>>>(
        static_cast<char *>(stream->mailbox), static_cast<const char *>(from));
    nvb_cuda_check(stream, cudaGetLastError(), "fetching");
    nvb_stream_wait(stream);
    memcpy(to, stream->mailbox, bytes);
}

void fill(nvb_stream *stream, void *to, uint8_t value, size_t bytes) {
    nvb_cuda_check(stream, cudaMemsetAsync(to, value, bytes, nvb_cuda_stream(stream)), "filling");
}

/* Short sleeps take less of a core than the driver's blocking wait, whose interrupts also slow all
 * other streams. They grow with the wait. */
void sleep_until_idle(cudaStream_t cuda) {
    constexpr long shortest = 20000, longest = 500000, overshoot = 50000; /* Nanoseconds. */
    for (long slept = 0; cudaStreamQuery(cuda) == cudaErrorNotReady;) {
        const timespec pause = {0, NVB_MIN(NVB_MAX(slept / 8, shortest), longest)};
        nanosleep(&pause, nullptr);
        slept += pause.tv_nsec + overshoot;
    }
    cudaGetLastError();
}

void wait(nvb_stream *stream) {
    const cudaStream_t cuda = nvb_cuda_stream(stream);
    if (stream->kind != NVB_STREAM_SPINS) sleep_until_idle(cuda);
    nvb_cuda_check(stream, cudaStreamSynchronize(cuda), "running kernels");
}

/* The counts as 64-bit values, with a zero after them so that the scan also yields the total. */
struct widened_count {
    const uint32_t *counts;
    uint64_t n;
    __host__ __device__ uint64_t operator()(uint64_t i) const { return i < n ? counts[i] : 0; }
};

void prefix_sum(nvb_stream *stream, const uint32_t *counts, uint64_t n, uint64_t *offsets) {
    if (CUB_VERSION < 200800 && n >= INT32_MAX) /* It would cut the count to an int. */
        nvb_stream_fail(stream, NVB_ERR_DEVICE, "summing 2^31 items needs a build with CUDA 12.9");
    const auto input = thrust::make_transform_iterator(thrust::counting_iterator<uint64_t>(0),
                                                       widened_count{counts, n});
    nvb_cub_run(stream, "summing", [&](void *temporary, size_t &bytes, cudaStream_t cuda) {
        return cub::DeviceScan::ExclusiveSum(temporary, bytes, input, offsets, n + 1, cuda);
    });
}

/* A bitonic network in which every exchange ascends, so that missing keys count as infinite. */
__device__ void sort_in_warp(uint64_t *keys, uint32_t n) {
    for (uint32_t half = 1; half < n; half *= 2) {
        for (uint32_t stride = half; stride > 0; stride /= 2) {
            for (uint32_t pair = threadIdx.x % 32;; pair += 32) {
                const uint32_t low = 2 * pair - (pair & (stride - 1));
                if (low >= n) break;
                const uint32_t high = stride == half ? low ^ (2 * half - 1) : low + stride;
                if (high >= n) continue;
                const uint64_t a = keys[low], b = keys[high];
                if (a > b) keys[low] = b, keys[high] = a;
            }
            __syncwarp();
        }
    }
}

/* The same network on KEYS neighbours in each lane's registers. */
template <int KEYS> __device__ void sort_in_registers(uint64_t *keys, uint32_t n) {
    const uint32_t lane = threadIdx.x % 32;
    uint64_t own[KEYS];
#pragma unroll
    for (int k = 0; k < KEYS; k++) own[k] = 32 * k + lane < n ? keys[32 * k + lane] : UINT64_MAX;
#pragma unroll
    for (int half = 1; half < 32 * KEYS; half *= 2) {
#pragma unroll
        for (int stride = half; stride > 0; stride /= 2) {
            const int flip = stride == half ? 2 * half - 1 : stride;
            uint64_t others[KEYS];
#pragma unroll
            for (int k = 0; k < KEYS; k++)
                others[k] = flip < KEYS ? own[k ^ flip % KEYS]
                                        : __shfl_xor_sync(~0U, own[k ^ flip % KEYS], flip / KEYS);
#pragma unroll
            for (int k = 0; k < KEYS; k++)
                if ((others[k] < own[k]) != ((lane * KEYS + k & stride) != 0)) own[k] = others[k];
        }
    }
#pragma unroll
    for (int k = 0; k < KEYS; k++)
        if (lane * KEYS + k < n) keys[lane * KEYS + k] = own[k];
}

/* A warp to a group: CUB's segmented sort spends a block on each group past a few hundred keys.
 * Most short groups are in order already. */
__global__ void sort_groups_kernel(uint64_t *all_keys, const uint64_t *offsets, uint64_t groups,
                                   uint32_t share) {
    constexpr uint32_t max_checked = 16, max_shared = 384;
    __shared__ uint64_t shared[NVB_BLOCK_THREADS / 32][max_shared];
    const auto may_be_unsorted = [&](uint64_t g) {
        const uint64_t begin = offsets[g], end = offsets[g + 1];
        if (end - begin > max_checked) return true;
        bool descends = false;
        for (uint64_t i = begin + 1; i < end; i++) descends |= all_keys[i] < all_keys[i - 1];
        return descends;
    };
    nvb_for_each_wanted(groups, share, may_be_unsorted, [&](uint64_t g) {
        uint64_t *keys = all_keys + offsets[g], *copy = shared[threadIdx.x / 32];
        const auto n = static_cast<uint32_t>(offsets[g + 1] - offsets[g]);
        if (n <= 32) return sort_in_registers<1>(keys, n);
        if (n <= 64) return sort_in_registers<2>(keys, n);
        if (n <= 128) return sort_in_registers<4>(keys, n);
        if (n <= 256) return sort_in_registers<8>(keys, n);
        if (n > max_shared) return sort_in_warp(keys, n);
        for (uint32_t i = threadIdx.x % 32; i < n; i += 32) copy[i] = keys[i];
        __syncwarp();
        sort_in_warp(copy, n);
        for (uint32_t i = threadIdx.x % 32; i < n; i += 32) keys[i] = copy[i];
    });
}

void sort_groups(nvb_stream *stream, uint64_t *keys, const uint64_t *offsets, uint64_t groups) {
    const uint32_t share = nvb_items_per_warp(groups);
    sort_groups_kernel<<<nvb_grid_on(stream, 32 * nvb_divide_up(groups, share)), NVB_BLOCK_THREADS,
                         0, nvb_cuda_stream(stream)>>>(keys, offsets, groups, share);
    nvb_cuda_check(stream, cudaGetLastError(), "sorting");
}

void hurry(nvb_stream *stream, bool is_urgent) {
    cudaStreamAttrValue value{};
    value.priority = priority_of(stream, is_urgent);
    cudaStreamSetAttribute(nvb_cuda_stream(stream), cudaLaunchAttributePriority, &value);
    cudaGetLastError(); /* It is only a hint. */
}

void name_range(const char *name) { name ? nvtxRangePushA(name) : nvtxRangePop(); }

} // namespace

extern "C" const nvb_backend *nvb_cuda_backend(void) {
    static const nvb_backend backend = {nvb_cuda_count,
                                        nvb_cuda_identify,
                                        nvb_cuda_start,
                                        nvb_cuda_measure,
                                        allocate,
                                        release,
                                        nvb_cuda_create_shared,
                                        nvb_cuda_map,
                                        nvb_cuda_unmap,
                                        open_stream,
                                        close_stream,
                                        copy,
                                        fetch,
                                        fill,
                                        wait,
                                        prefix_sum,
                                        sort_groups,
                                        name_range,
                                        hurry};
    return &backend;
}
