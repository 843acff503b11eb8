#include "nvbio/output/format.h"

#include "nvbio/base/error.h"
#include "nvbio/output/format_kernels.h"
#include "nvbio/parallel/groups.h"

static nvb_model_name share_model(nvb_stream *stream, nvb_format_args args,
                                  nvb_shared_model *model) {
    pthread_mutex_lock(&model->lock);
    if (!model->is_set) {
        args.text = nvb_scratch(stream, sizeof model->name);
        nvb_copy_model_byte_each(stream, &args, sizeof model->name);
        nvb_fetch(stream, &model->name, args.text, sizeof model->name);
        model->is_set = nvb_stream_ok(stream);
    }
    const nvb_model_name name = model->name;
    pthread_mutex_unlock(&model->lock);
    return name;
}

/* Returns the total. */
static uint64_t measure(nvb_stream *stream, nvb_format_args *args,
                        const nvb_alignment_batch *alignments, nvb_format_request request) {
    enum { MAX_BYTES = 256 << 20 };
    args->sizes = NVB_SCRATCH(stream, uint32_t, alignments->count);
    if (request.model) args->model = share_model(stream, *args, request.model);
    (request.model ? nvb_measure_packed_each : nvb_measure_record_each)(stream, args,
                                                                        alignments->count);
    const nvb_groups bytes = nvb_scan(stream, args->sizes, alignments->count);
    if (bytes.total > request.room || (bytes.total > MAX_BYTES && alignments->templates != 1))
        nvb_stream_fail(stream, NVB_ERR_MEMORY,
                        "out of memory: one read has %.1fM of records, and there is room for "
                        "%.1fM; raise --memory, or lower -k",
                        (double)bytes.total / (1 << 20), (double)request.room / (1 << 20));
    args->offsets = bytes.offsets;
    return bytes.total;
}

void nvb_format_batch(nvb_stream *stream, const nvb_record_context *context,
                      const nvb_alignment_batch *alignments, nvb_format_request request,
                      nvb_formatted *out) {
    const uint64_t count = alignments->count;
    nvb_format_args args = {*context, .records = alignments->d_records, alignments->d_kept,
                            .count = count};
    const uint64_t size = measure(stream, &args, alignments, request);
    const size_t padded = nvb_round_up(size, sizeof(uint64_t));
    const size_t text_bytes = request.stays_on_device ? 0 : padded;
    const size_t entry_bytes = request.wants_entries ? count * sizeof(nvb_index_entry) : 0;
    const size_t outcome_bytes = alignments->templates * sizeof(nvb_outcome);
    char *staged =
        nvb_stream_stage(stream, text_bytes + entry_bytes + outcome_bytes, &out->staging);
    args.text = request.stays_on_device
                    ? nvb_reserve(stream, padded + count * sizeof *args.sizes, &out->kept)
                : nvb_stream_on_gpu(stream) ? nvb_scratch(stream, size)
                                            : staged;
    if (!nvb_stream_ok(stream)) return;

    nvb_records records = {staged, size, count,
                           .form = request.model           ? NVB_SORT_ITEMS
                                   : context->style.is_bam ? NVB_BAM_RECORDS
                                                           : NVB_SAM_LINES};
    args.per_warp = NVB_MIN(1 + sizeof(nvb_staged_text) / 8 * 7 * count / (size + 1), 32);
    if (request.model)
        nvb_write_packed_each(stream, &args, count);
    else
        nvb_write_records_each(stream, &args, nvb_divide_up(count, args.per_warp));
    if (request.stays_on_device) {
        records.bytes = args.text;
        records.d_sizes = (const uint32_t *)(args.text + padded);
        nvb_fill(stream, args.text + size, 0, padded - size); /* Kernels load whole words. */
        nvb_copy(stream, args.text + padded, args.sizes, count * sizeof *args.sizes);
    } else if (args.text != staged) {
        nvb_copy(stream, staged, args.text, size);
    }
    if (request.wants_entries) {
        records.entries = (nvb_index_entry *)(staged + text_bytes);
        args.entries = nvb_scratch(stream, entry_bytes);
        nvb_list_for_index_each(stream, &args, count);
        nvb_copy(stream, records.entries, args.entries, entry_bytes);
    }
    nvb_outcome *outcomes = (nvb_outcome *)(staged + text_bytes + entry_bytes);
    nvb_fetch(stream, outcomes, alignments->d_outcomes, outcome_bytes);
    *out =
        (nvb_formatted){alignments->templates, records,           outcomes,
                        out->staging,          .kept = out->kept, .item_memory = out->item_memory};
}

void nvb_formatted_free(nvb_formatted *formatted) {
    nvb_buffer_free(&formatted->staging);
    nvb_buffer_free(&formatted->kept);
    nvb_buffer_free(&formatted->item_memory);
}

size_t nvb_record_size(const nvb_records *records, size_t at) {
    const char *start = records->bytes + at;
    if (records->form == NVB_SORT_ITEMS) return 4 * nvb_item_words((const uint32_t *)start);
    if (records->form == NVB_BAM_RECORDS)
        return sizeof(uint32_t) + nvb_load_bytes(start, sizeof(uint32_t));
    return (size_t)((const char *)memchr(start, '\n', records->size - at) + 1 - start);
}

nvb_status nvb_interleave(nvb_formatted *by_kind, const bool **is_pair, const bool *end,
                          nvb_device *device, nvb_buffer *staging, nvb_records *interleaved,
                          nvb_error *err) {
    const size_t max = by_kind[0].records.size + by_kind[1].records.size;
    NVB_TRY(nvb_buffer_stage(device, nvb_round_up(max + 1, sizeof(uint64_t)), 0, staging, err));
    *interleaved = (nvb_records){.bytes = staging->data, .form = by_kind[**is_pair].records.form};
    for (; *is_pair < end; ++*is_pair) {
        nvb_formatted *cursor = &by_kind[**is_pair];
        if (cursor->taken == cursor->templates) break;
        const nvb_records *records = &cursor->records;
        const nvb_outcome *outcome = &cursor->outcomes[cursor->taken++];
        const uint32_t count = outcome->records - outcome->filtered;
        const size_t start = cursor->taken_bytes;
        for (uint32_t i = 0; i < count; i++)
            cursor->taken_bytes += nvb_record_size(records, cursor->taken_bytes);
        memcpy(interleaved->bytes + interleaved->size, records->bytes + start,
               cursor->taken_bytes - start);
        interleaved->size += cursor->taken_bytes - start;
        interleaved->count += count;
    }
    return NVB_OK;
}
