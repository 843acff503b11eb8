#include "nvbio/parallel/kernels.h"

#include <cub/device/device_radix_sort.cuh>

#include "nvbio/parallel/sort.h"

extern "C" void nvb_sort_keys_on_gpu(nvb_stream *stream, uint64_t *d_keys, uint64_t *d_values,
                                     uint64_t count, uint32_t bits) {
    cub::DoubleBuffer<uint64_t> keys(d_keys, NVB_SCRATCH(stream, uint64_t, count));
    cub::DoubleBuffer<uint64_t> values(d_values,
                                       d_values ? NVB_SCRATCH(stream, uint64_t, count) : nullptr);
    const int end_bit = static_cast<int>(bits);
    nvb_cub_run(stream, "sorting", [&](void *temporary, size_t &bytes, cudaStream_t cuda) {
        using sort = cub::DeviceRadixSort;
        return d_values ? sort::SortPairs(temporary, bytes, keys, values, count, 0, end_bit, cuda)
                        : sort::SortKeys(temporary, bytes, keys, count, 0, end_bit, cuda);
    });
    if (keys.Current() != d_keys) nvb_copy(stream, d_keys, keys.Current(), count * sizeof *d_keys);
    if (values.Current() != d_values)
        nvb_copy(stream, d_values, values.Current(), count * sizeof *d_values);
}
