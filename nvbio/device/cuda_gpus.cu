/* Finds and starts GPUs, and turns CUDA's failures into a cause and a remedy. */
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/device/backend.h"
#include "nvbio/device/cuda_backend.cuh"

namespace {

__global__ void probe_kernel() {}

int major_of(int version) { return version / 1000; }
int minor_of(int version) { return version % 1000 / 10; }

const char *remedy_for(cudaError_t result) {
    switch (result) {
    case cudaErrorMemoryAllocation: return "free some of the GPU's memory";
    case cudaErrorDevicesUnavailable: return "wait for the program that has the GPU to itself";
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorCallRequiresNewerDriver: return "update the NVIDIA driver";
    case cudaErrorSystemDriverMismatch: return "restart the machine, to load the new driver";
    case cudaErrorStubLibrary: return "take CUDA's stubs folder out of LD_LIBRARY_PATH";
    case cudaErrorLaunchTimeout: return "pick a GPU that does not drive a display";
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorLaunchFailure: return "if other programs work on this GPU, report it as a bug";
    default: return "check the GPU and its driver with nvidia-smi";
    }
}

nvb_status status_of(cudaError_t result) {
    cudaGetLastError(); /* Or the next launch would be blamed for it. */
    return result == cudaErrorMemoryAllocation ? NVB_ERR_MEMORY : NVB_ERR_DEVICE;
}

nvb_status check_usable(const nvb_device *device, cudaError_t result, nvb_error *err) {
    if (result == cudaSuccess) return NVB_OK;
    status_of(result);
    return nvb_fail(err, NVB_ERR_DEVICE, "cannot use %s: %s; %s", device->name,
                    cudaGetErrorString(result), remedy_for(result));
}

nvb_status explain_missing_code(const nvb_device *device, nvb_error *err) {
    constexpr int oldest_in_cuda_13 = 75;
    int major = 0, minor = 0;
    cudaGetLastError();
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device->which);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device->which);
    return nvb_fail(err, NVB_ERR_DEVICE,
                    "cannot use %s: this build has code only for " NVB_ARCHITECTURES
                    "; build it with %s-DCMAKE_CUDA_ARCHITECTURES=%d%d",
                    device->name, 10 * major + minor < oldest_in_cuda_13 ? "CUDA 12 and " : "",
                    major, minor);
}

} // namespace

bool nvb_cuda_check(nvb_stream *stream, cudaError_t result, const char *doing) {
    if (result == cudaSuccess) return true;
    if (result == cudaErrorMemoryAllocation)
        __atomic_store_n(&stream->device->ran_short, true, __ATOMIC_RELAXED);
    nvb_stream_fail(stream, status_of(result), "%s failed (%s): %s; %s", stream->device->name,
                    doing, cudaGetErrorString(result), remedy_for(result));
    return false;
}

nvb_status nvb_cuda_count(int *count, bool *is_present, nvb_error *err) {
    const cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaSuccess) return NVB_OK;
    status_of(result);
    *count = 0;
    int driver = 0;
    cudaDriverGetVersion(&driver);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    const bool is_hidden = result == cudaErrorNoDevice && visible;
    const bool has_no_driver = result == cudaErrorInsufficientDriver && driver == 0;
    const bool seems_absent = has_no_driver || result == cudaErrorNoDevice;
    if (is_present) *is_present = !is_hidden && (!seems_absent || nvb_gpu_is_plugged_in());
    if (is_hidden)
        return nvb_fail(err, NVB_ERR_DEVICE,
                        "no GPU: CUDA_VISIBLE_DEVICES is '%s', which names none; unset it",
                        visible);
    if (has_no_driver)
        return nvb_fail(err, NVB_ERR_DEVICE,
                        "no GPU: there is no NVIDIA driver; install one for CUDA %d, or give the "
                        "container its GPUs",
                        major_of(CUDART_VERSION));
    if (result == cudaErrorInsufficientDriver)
        return nvb_fail(err, NVB_ERR_DEVICE,
                        "no GPU: the NVIDIA driver is for CUDA %d.%d, and this build needs %d; "
                        "update the driver%s",
                        major_of(driver), minor_of(driver), major_of(CUDART_VERSION),
                        major_of(driver) >= 12 ? " or build with its CUDA" : "");
    return nvb_fail(err, NVB_ERR_DEVICE, "no GPU: %s; %s", cudaGetErrorString(result),
                    remedy_for(result));
}

nvb_status nvb_cuda_identify(nvb_device *device, nvb_error *err) {
    cudaDeviceProp gpu;
    int driver = 0;
    snprintf(device->name, sizeof device->name, "GPU %d", device->which);
    NVB_TRY(check_usable(device, cudaGetDeviceProperties(&gpu, device->which), err));
    NVB_TRY(check_usable(device, cudaDriverGetVersion(&driver), err));
    snprintf(device->name, sizeof device->name, "GPU %d (%.200s)", device->which, gpu.name);
    snprintf(device->details, sizeof device->details,
             "compute capability %d.%d, %zuM, driver for CUDA %d.%d", gpu.major, gpu.minor,
             gpu.totalGlobalMem >> 20, major_of(driver), minor_of(driver));
    device->multiprocessors = unsigned(gpu.multiProcessorCount);
    uint64_t halves[2];
    memcpy(halves, gpu.uuid.bytes, sizeof halves);
    device->key = nvb_mix(halves[0] + nvb_mix(halves[1])) | 1;
    return NVB_OK;
}

nvb_status nvb_cuda_start(nvb_device *device, nvb_error *err) {
    cudaFuncAttributes attributes;
    cudaError_t result = cudaSetDevice(device->which);
    if (result == cudaSuccess) result = cudaFuncGetAttributes(&attributes, probe_kernel);
    if (result == cudaErrorMemoryAllocation || result == cudaErrorDevicesUnavailable)
        device->ran_short = true;
    if (result == cudaErrorNoKernelImageForDevice || result == cudaErrorInvalidDeviceFunction ||
        result == cudaErrorJitCompilationDisabled)
        return explain_missing_code(device, err);
    return check_usable(device, result, err);
}

nvb_status nvb_cuda_measure(const nvb_device *device, uint64_t *bytes, nvb_error *err) {
    size_t unused = 0, total = 0;
    NVB_TRY(check_usable(device, cudaMemGetInfo(&unused, &total), err));
    *bytes = unused - NVB_MIN(unused / 2, size_t{NVB_GPU_RESERVE});
    return NVB_OK;
}
