/* Wraps the CUDA calls that our objects make, CUB's included. nvbio-test/cli/faults.sh checks that
 * none is missing. */
#include <atomic>
#include <cstring>
#include <cuda.h>
#include <cuda_runtime.h>
#include <type_traits>

#include "nvbio-test/faults/injector.h"

namespace {

/* The runtime is linked statically, so its own allocations and threads come through the wrappers.
 */
struct paused {
    paused() { fault_pause(); }
    ~paused() { fault_resume(); }
};

/* The runtime keeps each thread's last error, which is how a launch reports. */
thread_local cudaError_t last_error;
thread_local uint32_t last_error_run;

cudaError_t fail(cudaError_t error) {
    last_error_run = fault_run();
    return last_error = error;
}

cudaError_t last_or(cudaError_t real) {
    return last_error != cudaSuccess && last_error_run == fault_run() ? last_error : real;
}

} // namespace

/* Begins a wrapper, whose type the compiler checks against the function's. Some names are macros.
 */
#define WRAP(name, type, parameters) WRAP_EXPANDED(name, type, parameters)
#define WRAP_EXPANDED(name, type, parameters)                                                      \
    static_assert(sizeof(static_cast<type(*) parameters>(name)));                                  \
    extern "C" type __real_##name parameters;                                                      \
    extern "C" type __wrap_##name parameters
#define REAL(name, arguments) REAL_EXPANDED(name, arguments)
#define REAL_EXPANDED(name, arguments) (paused(), __real_##name arguments)

/* A call that does nothing when it fails. */
#define WRAP_CALL(name, parameters, arguments)                                                     \
    WRAP(name, cudaError_t, parameters) {                                                          \
        if (fault_strikes(FAULT_DEVICE, #name)) return fail(cudaErrorLaunchFailure);               \
        return REAL(name, arguments);                                                              \
    }

/* One that does its work all the same: a GPU that has really failed runs and holds nothing more.
 */
#define WRAP_ENDING(name, thing, parameters, arguments)                                            \
    WRAP(name, cudaError_t, parameters) {                                                          \
        fault_drop((uintptr_t)(thing));                                                            \
        const cudaError_t result = REAL(name, arguments);                                          \
        return fault_strikes(FAULT_DEVICE, #name) ? fail(cudaErrorLaunchFailure) : result;         \
    }

#define WRAP_MAKER(name, thing, parameters, arguments)                                             \
    WRAP(name, cudaError_t, parameters) {                                                          \
        if (fault_strikes(FAULT_DEVICE_MEMORY, #name) ||                                           \
            (fault_pins_nothing && strstr(#name, "Host")))                                         \
            return fail(cudaErrorMemoryAllocation);                                                \
        if (fault_strikes(FAULT_DEVICE, #name)) return fail(cudaErrorLaunchFailure);               \
        const cudaError_t result = REAL(name, arguments);                                          \
        if (result == cudaSuccess) FAULT_HOLD(thing, name);                                        \
        return result;                                                                             \
    }

/* One that has no failure of its own. */
#define WRAP_SURE(name, type, parameters, arguments)                                               \
    WRAP(name, type, parameters) { return REAL(name, arguments); }

/* Pinning and mapping hold an address that is held already. */
#define AGAIN(address) ((uintptr_t)(address) + 1)

/* clang-format off */
WRAP_MAKER(cudaMalloc, *out, (void **out, size_t size), (out, size))
WRAP_MAKER(cudaMallocHost, *out, (void **out, size_t size), (out, size))
WRAP_MAKER(cudaHostRegister, AGAIN(memory), (void *memory, size_t size, unsigned flags),
           (memory, size, flags))
WRAP_MAKER(cudaStreamCreateWithPriority, *out, (cudaStream_t *out, unsigned flags, int priority),
           (out, flags, priority))

WRAP_ENDING(cudaFree, memory, (void *memory), (memory))
WRAP_ENDING(cudaFreeHost, memory, (void *memory), (memory))
WRAP_ENDING(cudaHostUnregister, AGAIN(memory), (void *memory), (memory))
WRAP_ENDING(cudaStreamDestroy, stream, (cudaStream_t stream), (stream))
WRAP_ENDING(cudaStreamSynchronize, 0, (cudaStream_t stream), (stream))
WRAP_ENDING(cudaDeviceSynchronize, 0, (), ())
WRAP_ENDING(cudaSetDevice, 0, (int gpu), (gpu))

WRAP_CALL(cudaDriverGetVersion, (int *version), (version))
WRAP_CALL(cudaGetDeviceCount, (int *count), (count))
WRAP_CALL(cudaGetDevice, (int *gpu), (gpu))
WRAP_CALL(cudaGetDeviceProperties, (cudaDeviceProp *properties, int gpu), (properties, gpu))
WRAP_CALL(cudaDeviceGetAttribute, (int *value, cudaDeviceAttr which, int gpu),
          (value, which, gpu))
WRAP_CALL(cudaMemGetInfo, (size_t *unused, size_t *total), (unused, total))
WRAP_CALL(cudaPointerGetAttributes, (cudaPointerAttributes *out, const void *memory), (out, memory))
WRAP_CALL(cudaFuncGetAttributes, (cudaFuncAttributes *out, const void *kernel), (out, kernel))
WRAP_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          (int *blocks, const void *kernel, int threads, size_t shared, unsigned flags),
          (blocks, kernel, threads, shared, flags))
WRAP_CALL(cudaMemcpyAsync,
          (void *to, const void *from, size_t size, cudaMemcpyKind kind, cudaStream_t stream),
          (to, from, size, kind, stream))
WRAP_CALL(cudaMemsetAsync, (void *to, int value, size_t size, cudaStream_t stream),
          (to, value, size, stream))
WRAP_CALL(cudaLaunchKernel,
          (const void *kernel, dim3 grid, dim3 block, void **args, size_t shared, cudaStream_t on),
          (kernel, grid, block, args, shared, on))
WRAP_CALL(cudaLaunchKernelExC, (const cudaLaunchConfig_t *how, const void *kernel, void **args),
          (how, kernel, args))
#if CUDART_VERSION >= 13000
WRAP_CALL(__cudaLaunchKernel,
          (cudaKernel_t kernel, dim3 grid, dim3 block, void **args, size_t shared, cudaStream_t on),
          (kernel, grid, block, args, shared, on))
WRAP_SURE(__cudaGetKernel, cudaError_t, (cudaKernel_t *out, const void *kernel), (out, kernel))
#endif
WRAP_SURE(__cudaPushCallConfiguration, unsigned,
          (dim3 grid, dim3 block, size_t shared, cudaStream_t on), (grid, block, shared, on))
WRAP_SURE(cudaStreamQuery, cudaError_t, (cudaStream_t stream), (stream))
WRAP_SURE(cudaStreamSetAttribute, cudaError_t,
          (cudaStream_t stream, cudaStreamAttrID which, const cudaStreamAttrValue *value),
          (stream, which, value))
WRAP_SURE(cudaGetErrorString, const char *, (cudaError_t error), (error))
/* clang-format on */

WRAP(cudaPeekAtLastError, cudaError_t, ()) { return last_or(REAL(cudaPeekAtLastError, ())); }

WRAP(cudaGetLastError, cudaError_t, ()) {
    const cudaError_t error = last_or(REAL(cudaGetLastError, ()));
    last_error = cudaSuccess;
    return error;
}

/* The driver's functions are looked up for each call, so a failed search stands for a failed call.
 * Those that take or release something are swapped for ones that count it. */
#define COUNTED(name, taken, released, parameters, arguments)                                      \
    static std::atomic<void *> real_##name;                                                        \
    static CUresult counted_##name parameters {                                                    \
        fault_drop(released);                                                                      \
        const CUresult result = reinterpret_cast<decltype(&name)>(real_##name.load()) arguments;   \
        FAULT_HOLD(result == CUDA_SUCCESS ? (taken) : (released), name);                           \
        return result;                                                                             \
    }                                                                                              \
    static_assert(std::is_same_v<decltype(counted_##name), decltype(name)>);

using handle = CUmemGenericAllocationHandle;
using bits = unsigned long long;

/* clang-format off */
COUNTED(cuMemCreate, *out, 0, (handle *out, size_t size, const CUmemAllocationProp *how, bits flags),
        (out, size, how, flags))
COUNTED(cuMemImportFromShareableHandle, *out, 0,
        (handle *out, void *from, CUmemAllocationHandleType type), (out, from, type))
COUNTED(cuMemAddressReserve, *out, 0,
        (CUdeviceptr *out, size_t size, size_t alignment, CUdeviceptr at, bits flags),
        (out, size, alignment, at, flags))
COUNTED(cuMemMap, AGAIN(at), 0, (CUdeviceptr at, size_t size, size_t skip, handle of, bits flags),
        (at, size, skip, of, flags))
COUNTED(cuMemRelease, 0, memory, (handle memory), (memory))
COUNTED(cuMemUnmap, 0, AGAIN(at), (CUdeviceptr at, size_t size), (at, size))
COUNTED(cuMemAddressFree, 0, at, (CUdeviceptr at, size_t size), (at, size))
/* clang-format on */

/* Returns whether the function may fail: one that releases may not, as nothing could make up for
 * it. */
static bool swap_in_counter(const char *name, void **function) {
#define ENTRY(name, takes)                                                                         \
    { #name, &real_##name, reinterpret_cast < void *>(counted_##name), takes }
    static const struct {
        const char *name;
        std::atomic<void *> *real;
        void *counted;
        bool takes;
    } entries[] = {ENTRY(cuMemCreate, true),         ENTRY(cuMemImportFromShareableHandle, true),
                   ENTRY(cuMemAddressReserve, true), ENTRY(cuMemMap, true),
                   ENTRY(cuMemRelease, false),       ENTRY(cuMemUnmap, false),
                   ENTRY(cuMemAddressFree, false)};
    for (const auto &entry : entries) {
        if (strcmp(entry.name, name) != 0) continue;
        *entry.real = *function;
        *function = entry.counted;
        return entry.takes;
    }
    return true;
}

/* The driver plays one that is older than the toolkit, as CUDA allows. */
#define WRAP_SEARCH(search, asked_version, parameters, arguments)                                  \
    WRAP(search, cudaError_t, parameters) {                                                        \
        if ((asked_version) >= CUDART_VERSION) return fail(cudaErrorInvalidValue);                 \
        const cudaError_t result = REAL(search, arguments);                                        \
        if (result != cudaSuccess || !*function || !fault_run()) return result;                    \
        return swap_in_counter(name, function) && fault_strikes(FAULT_DEVICE, name)                \
                   ? fail(cudaErrorLaunchFailure)                                                  \
                   : result;                                                                       \
    }

/* clang-format off */
#if CUDART_VERSION >= 13000
WRAP_SEARCH(cudaGetDriverEntryPointByVersion, version,
            (const char *name, void **function, unsigned version, bits flags,
             cudaDriverEntryPointQueryResult *found),
            (name, function, version, flags, found))
#else
WRAP_SEARCH(cudaGetDriverEntryPoint, 0,
            (const char *name, void **function, bits flags, cudaDriverEntryPointQueryResult *found),
            (name, function, flags, found))
#endif
/* clang-format on */
