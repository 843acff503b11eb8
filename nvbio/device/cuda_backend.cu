#include <nvtx3/nvToolsExt.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/memory.h"
#include "nvbio/device/cuda_backend.cuh"
#include "nvbio/device/kernel.h"

cudaStream_t nvb_cuda_stream(const nvb_stream *stream) {
    cudaSetDevice(stream->device->which); /* A failure shows again in the call that follows. */
    return static_cast<cudaStream_t>(stream->cuda);
}

unsigned nvb_grid_on(const nvb_stream *stream, uint64_t count) {
    constexpr unsigned blocks_per_multiprocessor = 6;
    const unsigned all = nvb_grid_for(count);
    if (stream->kind == NVB_STREAM_SPINS || stream->kind == NVB_STREAM_URGENT) return all;
    return NVB_MIN(all, blocks_per_multiprocessor * stream->device->multiprocessors);
}

namespace {

constexpr size_t PAGE_BYTES = 4096;

struct fresh_memory {
    char *start;
    size_t bytes;
};

void touch_huge_pages(const void *context, uint64_t first, uint64_t past) {
    const auto *memory = static_cast<const fresh_memory *>(context);
    const size_t end = NVB_MIN(past * NVB_HUGE_PAGE, memory->bytes);
    for (size_t at = first * NVB_HUGE_PAGE; at < end; at += PAGE_BYTES) memory->start[at] = 0;
}

/* Linux clears each page as it is first touched, which takes ten times as long as pinning it. */
void pin(fresh_memory memory) {
    const uint64_t pages = nvb_divide_up(memory.bytes, NVB_HUGE_PAGE);
    nvb_parallel_for(pages > 4 ? nvb_usable_cores() : 1, pages, touch_huge_pages, &memory);
    cudaHostRegister(memory.start, memory.bytes, cudaHostRegisterPortable);
}

/* Staging is mapped first, on huge pages, so that the driver has few pages to pin. If it may pin no
 * more, copies are only slower. */
void *allocate(const nvb_device *device, size_t bytes, bool staging) {
    bytes = NVB_MAX(bytes, 1);
    cudaSetDevice(device->which);
    void *memory = staging ? nvb_aligned_alloc(nvb_round_up(bytes, PAGE_BYTES)) : nullptr;
    if (memory) pin({static_cast<char *>(memory), bytes});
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
    return stream->kind == NVB_STREAM_URGENT ? -2 : hurries ? -1 : 0;
}

void open_stream(nvb_stream *stream) {
    cudaStream_t cuda = nvb_cuda_stream(stream);
    const int priority = priority_of(stream, false);
    if (nvb_cuda_check(stream, cudaStreamCreateWithPriority(&cuda, cudaStreamNonBlocking, priority),
                       "creating a stream"))
        stream->cuda = cuda;
    if (nvb_cuda_check(stream, cudaMalloc(&stream->scan_state, sizeof(nvb_scan_state)),
                       "creating a stream"))
        nvb_fill(stream, stream->scan_state, 0, sizeof(nvb_scan_state));
    else
        stream->scan_state = nullptr;
    if (cudaMallocHost(&stream->mailbox, sizeof(nvb_mailbox)) == cudaSuccess) return;
    stream->mailbox = nullptr;
    cudaGetLastError();
}

void close_stream(nvb_stream *stream) {
    if (stream->cuda) {
        cudaStreamSynchronize(nvb_cuda_stream(stream));
        cudaStreamDestroy(nvb_cuda_stream(stream));
    }
    cudaFree(stream->scan_state);
    cudaFreeHost(stream->mailbox);
}

void copy(nvb_stream *stream, void *to, const void *from, size_t bytes) {
    const cudaStream_t cuda = nvb_cuda_stream(stream);
    if (!nvb_cuda_upload_on_threads(stream, to, from, bytes))
        nvb_cuda_check(stream, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda),
                       "copying");
}

void fill(nvb_stream *stream, void *to, uint8_t value, size_t bytes) {
    nvb_cuda_check(stream, cudaMemsetAsync(to, value, bytes, nvb_cuda_stream(stream)), "filling");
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
                                        nvb_cuda_fetch,
                                        fill,
                                        nvb_cuda_wait,
                                        nvb_cuda_scan,
                                        sort_groups,
                                        name_range,
                                        hurry};
    return &backend;
}
