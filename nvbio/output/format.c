#include "nvbio/output/format.h"

#include "nvbio/output/format_kernels.h"
#include "nvbio/parallel/groups.h"

void nvb_format_batch(nvb_stream *stream, const nvb_record_context *context,
                      const nvb_alignment_batch *alignments, uint64_t room, nvb_formatted *out) {
    enum { MAX_STAGED_BYTES = 256 << 20 };
    const uint64_t templates = alignments->templates, count = alignments->count;
    nvb_format_args args = {*context, alignments->d_records,
                            .sizes = NVB_SCRATCH(stream, uint32_t, count)};
    nvb_measure_record_each(stream, &args, count);
    const nvb_groups bytes = nvb_scan(stream, args.sizes, count);
    if (bytes.total > room || (bytes.total > MAX_STAGED_BYTES && templates > 1))
        nvb_stream_fail(stream, NVB_ERR_MEMORY,
                        "out of memory: one read has %.1fM of records, and there is room for "
                        "%.1fM; raise --memory, or lower -k",
                        (double)bytes.total / (1 << 20), (double)room / (1 << 20));
    if (!nvb_stream_ok(stream)) return;

    const size_t end = nvb_round_up(bytes.total, sizeof(uint64_t));
    const size_t outcome_bytes = templates * sizeof(nvb_outcome);
    nvb_error err;
    const nvb_status status =
        nvb_buffer_stage(nvb_stream_device(stream), end + outcome_bytes, 0, &out->staging, &err);
    if (status != NVB_OK) {
        nvb_stream_fail(stream, status, "%s", err.message);
        return;
    }
    char *staged = out->staging.data;
    const bool is_copied = nvb_stream_on_gpu(stream);
    args.offsets = bytes.offsets;
    args.text = is_copied ? nvb_scratch(stream, bytes.total) : staged;
    nvb_write_record_each(stream, &args, count);
    if (is_copied) nvb_copy(stream, staged, args.text, bytes.total);
    nvb_fetch(stream, staged + end, alignments->d_outcomes, outcome_bytes);
    *out = (nvb_formatted){templates,
                           {staged, bytes.total, count, context->style.is_bam},
                           (const nvb_outcome *)(staged + end),
                           .staging = out->staging};
}

static size_t record_size(const nvb_records *records, size_t at) {
    const char *start = records->bytes + at;
    if (records->is_bam) return sizeof(uint32_t) + nvb_load_bytes(start, sizeof(uint32_t));
    return (size_t)((const char *)memchr(start, '\n', records->size - at) + 1 - start);
}

nvb_status nvb_interleave(nvb_formatted *by_kind, const bool **is_pair, const bool *end,
                          nvb_device *device, nvb_buffer *staging, nvb_records *interleaved,
                          nvb_error *err) {
    const size_t max = by_kind[0].records.size + by_kind[1].records.size;
    NVB_TRY(nvb_buffer_stage(device, nvb_round_up(max + 1, sizeof(uint64_t)), 0, staging, err));
    *interleaved =
        (nvb_records){.bytes = staging->data, .is_bam = by_kind[**is_pair].records.is_bam};
    for (; *is_pair < end; ++*is_pair) {
        nvb_formatted *cursor = &by_kind[**is_pair];
        if (cursor->taken == cursor->templates) break;
        const nvb_records *records = &cursor->records;
        const uint32_t count = cursor->outcomes[cursor->taken++].records;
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
