/* Locates every row of some variants, and keeps those that span no join. */
#pragma once
#include "nvbio/fmindex/find_kernels.h"
#include "nvbio/fmindex/search.h"

typedef struct {
    nvb_index_view index;
    const nvb_variant *variants;
    const uint64_t *first_variants; /* Of each list; NULL if each has one. */
    uint32_t *sizes;
    uint64_t *fault;
    nvb_groups by_variant;
    nvb_occurrence *located, *listed;
    uint32_t *is_kept;
    const uint64_t *positions;
    uint64_t *list_offsets;
} nvb_locate_rows_args;

NVB_HD void nvb_size_variant(const nvb_locate_rows_args *args, uint64_t i) {
    args->sizes[i] = nvb_list_size(nvb_row_count(args->variants[i].rows), args->fault, i);
}
NVB_KERNEL(nvb_size_variant, nvb_locate_rows_args)

NVB_HD void nvb_locate_rows(const nvb_locate_rows_args *args, uint64_t batch) {
    const nvb_groups *groups = &args->by_variant;
    const uint64_t first = batch * NVB_PREFETCH_BATCH;
    const uint32_t count = (uint32_t)NVB_MIN(groups->total - first, (uint64_t)NVB_PREFETCH_BATCH);
    uint64_t rows[NVB_PREFETCH_BATCH] = {0};
    for (uint32_t k = 0; k < NVB_PREFETCH_BATCH && k < count; k++) {
        const uint32_t owner = groups->owners[first + k];
        rows[k] = args->variants[owner].rows.begin + (first + k - groups->offsets[owner]);
    }
    nvb_fm_locate_batch(&args->index.fm, rows, count);
    for (uint32_t k = 0; k < NVB_PREFETCH_BATCH && k < count; k++) {
        const nvb_variant *variant = &args->variants[groups->owners[first + k]];
        const nvb_row_site site = nvb_site_of_text(&args->index, rows[k]);
        const nvb_occurrence found = {nvb_offset_of_site(&args->index, site), site.contig,
                                      variant->mismatches};
        args->located[first + k] = found;
        args->is_kept[first + k] = site.after >= variant->length;
    }
}
NVB_KERNEL(nvb_locate_rows, nvb_locate_rows_args)

NVB_HD void nvb_offset_list(const nvb_locate_rows_args *args, uint64_t list) {
    const uint64_t variant = args->first_variants ? args->first_variants[list] : list;
    args->list_offsets[list] = args->positions[args->by_variant.offsets[variant]];
}
NVB_KERNEL(nvb_offset_list, nvb_locate_rows_args)

NVB_HD void nvb_keep_occurrence(const nvb_locate_rows_args *args, uint64_t i) {
    if (args->is_kept[i]) args->listed[args->positions[i]] = args->located[i];
}
NVB_KERNEL(nvb_keep_occurrence, nvb_locate_rows_args)
