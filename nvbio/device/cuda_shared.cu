/* GPU memory that processes share. The driver counts its descriptors and mappings, so it outlasts
 * the process that made it, which memory from cudaIpcGetMemHandle does not. */
#include <cuda.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/device/cuda_backend.cuh"

namespace {

constexpr CUmemAllocationHandleType DESCRIPTOR = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

/* The runtime finds the driver's functions, so that no program needs a driver to start. */
template <typename Function, typename... Arguments>
bool call_driver(const char *name, Arguments... arguments) {
    void *function = nullptr;
#if CUDART_VERSION >= 13000
    constexpr unsigned version = 10020; /* That brought them. A driver refuses any after its own. */
    const cudaError_t found =
        cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault);
#else
    const cudaError_t found = cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
#endif
    if (found != cudaSuccess) cudaGetLastError();
    const CUresult result = found == cudaSuccess && function
                                ? reinterpret_cast<Function>(function)(arguments...)
                                : CUDA_ERROR_NOT_FOUND;
    if (result != CUDA_SUCCESS) nvb_debug("%s failed with CUDA's error %d", name, int{result});
    return result == CUDA_SUCCESS;
}
#define DRIVER(function, ...) call_driver<decltype(&function)>(#function, __VA_ARGS__)

CUmemAllocationProp shareable(const nvb_device *device) {
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.requestedHandleTypes = DESCRIPTOR;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device->which;
    return properties;
}

/* Makes the GPU current too. The page is not asked for, so that unmapping cannot fail on the
 * question; a GPU with larger pages would refuse to share. */
size_t whole_pages(const nvb_device *device, size_t bytes) {
    constexpr size_t page = 2 << 20;
    cudaSetDevice(device->which);
    return nvb_round_up(NVB_MAX(bytes, 1), page);
}

} // namespace

int nvb_cuda_create_shared(const nvb_device *device, size_t bytes) {
    const CUmemAllocationProp properties = shareable(device);
    CUmemGenericAllocationHandle handle = 0;
    int descriptor = -1;
    bytes = whole_pages(device, bytes);
    if (!DRIVER(cuMemCreate, &handle, bytes, &properties, 0)) return -1;
    if (!DRIVER(cuMemExportToShareableHandle, &descriptor, handle, DESCRIPTOR, 0)) descriptor = -1;
    DRIVER(cuMemRelease, handle);
    return descriptor;
}

void *nvb_cuda_map(const nvb_device *device, int descriptor, size_t bytes, bool is_writable) {
    const CUmemAccessDesc access = {shareable(device).location,
                                    is_writable ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE
                                                : CU_MEM_ACCESS_FLAGS_PROT_READ};
    CUmemGenericAllocationHandle handle = 0;
    CUdeviceptr address = 0;
    bytes = whole_pages(device, bytes);
    if (!DRIVER(cuMemImportFromShareableHandle, &handle,
                reinterpret_cast<void *>(intptr_t{descriptor}), DESCRIPTOR))
        return nullptr;
    const bool is_reserved = DRIVER(cuMemAddressReserve, &address, bytes, 0, 0, 0);
    const bool is_mapped = is_reserved && DRIVER(cuMemMap, address, bytes, 0, handle, 0);
    DRIVER(cuMemRelease, handle);
    if (is_mapped && DRIVER(cuMemSetAccess, address, bytes, &access, 1))
        return reinterpret_cast<void *>(address);
    if (is_mapped) DRIVER(cuMemUnmap, address, bytes);
    if (is_reserved) DRIVER(cuMemAddressFree, address, bytes);
    return nullptr;
}

/* Unlike cudaFree, unmapping need not wait for kernels. */
void nvb_cuda_unmap(const nvb_device *device, void *memory, size_t bytes) {
    bytes = whole_pages(device, bytes);
    cudaDeviceSynchronize();
    DRIVER(cuMemUnmap, reinterpret_cast<CUdeviceptr>(memory), bytes);
    DRIVER(cuMemAddressFree, reinterpret_cast<CUdeviceptr>(memory), bytes);
}
