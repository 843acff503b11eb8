#pragma once
#include "nvbio/device/block.h"
#include "nvbio/output/bam.h"
#include "nvbio/output/format.h"
#include "nvbio/output/sam.h"

typedef struct {
    nvb_record_context context;
    const nvb_record *records;
    const uint32_t *kept;
    uint32_t *sizes;
    const uint64_t *offsets;
    char *text;
    nvb_index_entry *entries;
    nvb_model_name model;
    uint64_t count, per_warp;
} nvb_format_args;

NVB_HD const nvb_record *nvb_kept_record(const nvb_format_args *args, uint64_t r) {
    return &args->records[args->kept ? args->kept[r] : r];
}

NVB_HD uint32_t nvb_format_record(const nvb_format_args *args, uint64_t r, uint32_t size,
                                  char *to) {
    const nvb_record_context *context = &args->context;
    return (uint32_t)(context->style.is_bam
                          ? nvb_format_bam(context, nvb_kept_record(args, r), size, to)
                          : nvb_format_sam(context, nvb_kept_record(args, r), to));
}

NVB_HD void nvb_measure_record(const nvb_format_args *args, uint64_t r) {
    enum { AHEAD = 4 };
    const uint64_t soon = nvb_kept_record(args, NVB_MIN(r + AHEAD, args->count - 1))->core.begin;
    const uint64_t *bases = args->context.genome.bases + soon / NVB_BASES_PER_WORD;
    nvb_prefetch(bases), nvb_prefetch(bases + 5);
    args->sizes[r] = nvb_format_record(args, r, 0, NULL);
}
NVB_KERNEL(nvb_measure_record, nvb_format_args)

enum { NVB_STAGED_WORDS = 1000 };

typedef struct {
    uint64_t words[NVB_STAGED_WORDS];
} nvb_staged_text;

/* A GPU is slow to store a word here and a word there, so a warp gathers its records first. */
NVB_HD void nvb_write_records(const nvb_format_args *args, uint64_t share) {
    NVB_WARP_LOCAL(nvb_staged_text, staged);
    const uint64_t first = share * args->per_warp;
    const uint32_t count = (uint32_t)NVB_MIN(args->count - first, args->per_warp);
    const uint64_t begin = args->offsets[first], start = begin / 8 * 8,
                   size = args->offsets[first + count] - start;
    const bool is_staged = size <= sizeof staged->words && NVB_HAS_WARPS;
    char *to = args->text + start, *bytes = is_staged ? (char *)staged->words : to;
    NVB_WARP_FOR(i, count) {
        nvb_format_record(args, first + i, args->sizes[first + i],
                          bytes + (args->offsets[first + i] - start));
    }
    nvb_warp_sync();
    if (!is_staged) return;
    const uint32_t skipped = (uint32_t)(begin - start),
                   head = skipped ? (uint32_t)NVB_MIN(size, 8) : 0;
    const uint32_t tail = NVB_MAX((uint32_t)size / 8 * 8, head);
    NVB_WARP_FOR(i, head - skipped) to[skipped + i] = bytes[skipped + i];
    NVB_WARP_FOR(i, (tail - head) / 8)
        ((uint64_t *)(void *)(to + head))[i] = staged->words[head / 8 + i];
    NVB_WARP_FOR(i, size - tail) to[tail + i] = bytes[tail + i];
    nvb_warp_sync();
}
NVB_WARP_KERNEL(nvb_write_records, nvb_format_args)

NVB_HD void nvb_measure_packed(const nvb_format_args *args, uint64_t r) {
    args->sizes[r] =
        4 * nvb_pack_record(&args->context, &args->model, nvb_kept_record(args, r), 0, NULL);
}
NVB_KERNEL(nvb_measure_packed, nvb_format_args)

NVB_HD void nvb_write_packed(const nvb_format_args *args, uint64_t r) {
    nvb_pack_record(&args->context, &args->model, nvb_kept_record(args, r), args->sizes[r] / 4,
                    (uint32_t *)(void *)(args->text + args->offsets[r]));
}
NVB_KERNEL(nvb_write_packed, nvb_format_args)

/* Makes a model of the first read's name, at `text`. */
NVB_HD void nvb_copy_model_byte(const nvb_format_args *args, uint64_t i) {
    const nvb_read_info *info = args->context.reads.info;
    const uint32_t length = NVB_MIN(info->full_name_length, NVB_MODEL_NAME_BYTES);
    args->text[i] = i < length ? info->full_name[i] : (char)length;
}
NVB_KERNEL(nvb_copy_model_byte, nvb_format_args)

NVB_HD void nvb_list_for_index(const nvb_format_args *args, uint64_t r) {
    const nvb_record *record = nvb_kept_record(args, r);
    const uint64_t locus = nvb_bam_locus(&args->context.genome, nvb_own_locus(record));
    const nvb_index_entry entry = {(int32_t)locus, (int32_t)(locus >> 32), record->core.span,
                                   args->sizes[r]};
    args->entries[r] = entry;
}
NVB_KERNEL(nvb_list_for_index, nvb_format_args)
