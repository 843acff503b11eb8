#include "nvbio/parallel/sort.h"

#include "nvbio/device/backend.h"
#include "nvbio/parallel/entries.h"

static void sort_on_host(nvb_stream *stream, uint64_t *keys, uint64_t *values, uint64_t count) {
    nvb_sort_entry *entries = NVB_SCRATCH(stream, nvb_sort_entry, 2 * count);
    if (!entries) return;
    for (uint64_t i = 0; i < count; i++)
        entries[i] = (nvb_sort_entry){.key = keys[i], .size = values ? values[i] : 0};
    entries = nvb_sort_entries(entries, entries + count, count, stream->threads);
    if (!entries) nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
    for (uint64_t i = 0; entries && i < count; i++) {
        keys[i] = entries[i].key;
        if (values) values[i] = entries[i].size;
    }
}

void nvb_sort_keys(nvb_stream *stream, uint64_t *d_keys, uint64_t *d_values, uint64_t count,
                   uint32_t bits) {
    if (count < 2 || !nvb_stream_ok(stream)) return;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    if (!nvb_stream_on_gpu(stream)) sort_on_host(stream, d_keys, d_values, count);
#if NVB_CUDA
    if (nvb_stream_on_gpu(stream)) nvb_sort_keys_on_gpu(stream, d_keys, d_values, count, bits);
#else
    (void)bits;
#endif
    nvb_scratch_release(stream, mark);
}
