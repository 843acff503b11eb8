#include "nvbio/output/interleave.h"

#include "nvbio/base/error.h"

static size_t record_size(const nvb_records *records, size_t at) {
    const char *start = records->bytes + at;
    if (records->is_bam) return sizeof(uint32_t) + nvb_load_bytes(start, sizeof(uint32_t));
    return (size_t)((const char *)memchr(start, '\n', records->size - at) + 1 - start);
}

nvb_status nvb_weave(nvb_yarn *yarns, const bool **is_pair, const bool *end, nvb_device *device,
                     nvb_buffer *staging, nvb_records *woven, nvb_error *err) {
    const size_t most = yarns[0].mapped.records.size + yarns[1].mapped.records.size;
    NVB_TRY(nvb_buffer_stage(device, nvb_round_up(most + 1, sizeof(uint64_t)), 0, staging, err));
    *woven =
        (nvb_records){.bytes = staging->data, .is_bam = yarns[**is_pair].mapped.records.is_bam};
    for (; *is_pair < end; ++*is_pair) {
        nvb_yarn *yarn = &yarns[**is_pair];
        if (yarn->taken == yarn->mapped.templates) break;
        const nvb_records *records = &yarn->mapped.records;
        const uint32_t count = yarn->mapped.outcomes[yarn->taken++].records;
        const size_t start = yarn->taken_bytes;
        for (uint32_t i = 0; i < count; i++)
            yarn->taken_bytes += record_size(records, yarn->taken_bytes);
        memcpy(woven->bytes + woven->size, records->bytes + start, yarn->taken_bytes - start);
        woven->size += yarn->taken_bytes - start;
        woven->count += count;
    }
    return NVB_OK;
}
