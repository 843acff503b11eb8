#include <cstdio>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "nvbio/base/error.h"
#include "nvbio/device/backend.h"
#include "nvbio/device/cuda.cuh"
#include "nvbio/device/groups_kernels.h"

cudaStream_t nvb_cuda_stream(const nvb_stream *stream) {
    cudaSetDevice(stream->device->which); /* A failure shows again in the call that follows. */
    return static_cast<cudaStream_t>(stream->cuda);
}

bool nvb_cuda_check(nvb_stream *stream, cudaError_t result, const char *doing) {
    if (result == cudaSuccess) return true;
    cudaGetLastError(); /* Or the next launch would be blamed for it. */
    nvb_stream_fail(stream, result == cudaErrorMemoryAllocation ? NVB_ERR_MEMORY : NVB_ERR_DEVICE,
                    "%s failed (%s): %s", stream->device->name, doing, cudaGetErrorString(result));
    return false;
}

extern "C" nvb_status nvb_cuda_count_cards(int *count, nvb_error *err) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
        return nvb_fail(err, NVB_ERR_DEVICE, "no GPU: no NVIDIA driver is installed");
    const cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaSuccess) return NVB_OK;
    return nvb_fail(err, NVB_ERR_DEVICE, "no GPU: %s", cudaGetErrorString(result));
}

namespace {

nvb_status open_card(nvb_device *device, nvb_error *err) {
    constexpr size_t runtime_reserve = size_t{384} << 20; /* Kernels' code and stacks. */
    cudaDeviceProp properties;
    size_t unused = 0, total = 0;
    cudaError_t result = cudaSetDevice(device->which);
    if (result == cudaSuccess) result = cudaGetDeviceProperties(&properties, device->which);
    if (result == cudaSuccess) result = cudaMemGetInfo(&unused, &total);
    if (result != cudaSuccess)
        return nvb_fail(err, NVB_ERR_DEVICE, "cannot use GPU %d: %s", device->which,
                        cudaGetErrorString(result));
    snprintf(device->name, sizeof device->name, "GPU %d (%.200s)", device->which, properties.name);
    device->budget = unused - NVB_MIN(unused / 2, runtime_reserve);
    return NVB_OK;
}

void *allocate(const nvb_device *device, size_t bytes, bool staging) {
    void *memory = nullptr;
    bytes = NVB_MAX(bytes, 1);
    cudaSetDevice(device->which);
    if ((staging ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes)) == cudaSuccess)
        return memory;
    cudaGetLastError();
    return nullptr;
}

void release(const nvb_device *device, void *memory, bool staging) {
    cudaSetDevice(device->which);
    staging ? cudaFreeHost(memory) : cudaFree(memory);
}

void open_stream(nvb_stream *stream) {
    cudaStream_t cuda = nvb_cuda_stream(stream);
    if (nvb_cuda_check(stream, cudaStreamCreateWithFlags(&cuda, cudaStreamNonBlocking),
                       "creating a stream"))
        stream->cuda = cuda;
}

void close_stream(nvb_stream *stream) {
    if (!stream->cuda) return;
    cudaStreamSynchronize(nvb_cuda_stream(stream));
    cudaStreamDestroy(nvb_cuda_stream(stream));
}

void copy(nvb_stream *stream, void *to, const void *from, size_t bytes) {
    nvb_cuda_check(stream,
                   cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, nvb_cuda_stream(stream)),
                   "copying");
}

void fill(nvb_stream *stream, void *to, uint8_t value, size_t bytes) {
    nvb_cuda_check(stream, cudaMemsetAsync(to, value, bytes, nvb_cuda_stream(stream)), "filling");
}

void wait(nvb_stream *stream) {
    nvb_cuda_check(stream, cudaStreamSynchronize(nvb_cuda_stream(stream)), "running kernels");
}

/* The counts as 64-bit values, with a zero after them so that the scan also yields the total. */
struct widened_count {
    const uint32_t *counts;
    uint64_t n;
    __host__ __device__ uint64_t operator()(uint64_t i) const { return i < n ? counts[i] : 0; }
};

void prefix_sum(nvb_stream *stream, const uint32_t *counts, uint64_t n, uint64_t *offsets) {
    const auto input = thrust::make_transform_iterator(thrust::counting_iterator<uint64_t>(0),
                                                       widened_count{counts, n});
    nvb_cub_run(stream, "summing", [&](void *temporary, size_t &bytes, cudaStream_t cuda) {
        return cub::DeviceScan::ExclusiveSum(temporary, bytes, input, offsets, n + 1, cuda);
    });
}

uint64_t *sort_groups(nvb_stream *stream, uint64_t *keys, uint64_t total, const uint64_t *offsets,
                      uint64_t groups) {
    cub::DoubleBuffer<uint64_t> buffers(keys, NVB_SCRATCH(stream, uint64_t, total));
    nvb_cub_run(stream, "sorting", [&](void *temporary, size_t &bytes, cudaStream_t cuda) {
        return cub::DeviceSegmentedSort::SortKeys(temporary, bytes, buffers, total, groups, offsets,
                                                  offsets + 1, cuda);
    });
    return buffers.Current();
}

} // namespace

extern "C" const nvb_backend *nvb_cuda_backend(void) {
    static const nvb_backend backend = {open_card, allocate, release, open_stream, close_stream,
                                        copy,      fill,     wait,    prefix_sum,  sort_groups};
    return &backend;
}
