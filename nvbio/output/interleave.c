#include "nvbio/output/interleave.h"

#include "nvbio/base/error.h"

static size_t record_size(const nvb_records *records, size_t at) {
    const char *start = records->bytes + at;
    if (records->is_bam) return sizeof(uint32_t) + nvb_load_bytes(start, sizeof(uint32_t));
    return (size_t)((const char *)memchr(start, '\n', records->size - at) + 1 - start);
}

nvb_status nvb_interleave(nvb_cursor *cursors, const bool **is_pair, const bool *end,
                          nvb_device *device, nvb_buffer *staging, nvb_records *interleaved,
                          nvb_error *err) {
    const size_t max = cursors[0].mapped.records.size + cursors[1].mapped.records.size;
    NVB_TRY(nvb_buffer_stage(device, nvb_round_up(max + 1, sizeof(uint64_t)), 0, staging, err));
    *interleaved =
        (nvb_records){.bytes = staging->data, .is_bam = cursors[**is_pair].mapped.records.is_bam};
    for (; *is_pair < end; ++*is_pair) {
        nvb_cursor *cursor = &cursors[**is_pair];
        if (cursor->taken == cursor->mapped.templates) break;
        const nvb_records *records = &cursor->mapped.records;
        const uint32_t count = cursor->mapped.outcomes[cursor->taken++].records;
        const size_t start = cursor->taken_bytes;
        for (uint32_t i = 0; i < count; i++)
            cursor->taken_bytes += record_size(records, cursor->taken_bytes);
        memcpy(interleaved->bytes + interleaved->size, records->bytes + start,
               cursor->taken_bytes - start);
        interleaved->size += cursor->taken_bytes - start;
        interleaved->count += count;
    }
    return NVB_OK;
}
