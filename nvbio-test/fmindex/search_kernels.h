#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/search.h"

typedef struct {
    nvb_fm_view fm;
    const uint64_t *rows;           /* To rank. */
    const uint64_t *bases, *starts; /* Patterns, back to back. */
    uint64_t *numbers;
    nvb_rows *found;
} fm_query_args;

NVB_HD void rank_row(const fm_query_args *args, uint64_t i) {
    for (uint32_t base = 0; base < 4; base++)
        args->numbers[4 * i + base] = nvb_fm_lf(&args->fm, args->rows[i], base);
}
NVB_KERNEL(rank_row, fm_query_args)

NVB_HD void locate_row(const fm_query_args *args, uint64_t row) {
    args->numbers[row] = nvb_fm_locate(&args->fm, row);
}
NVB_KERNEL(locate_row, fm_query_args)

NVB_HD void locate_batch(const fm_query_args *args, uint64_t flight) {
    const uint64_t first = flight * NVB_PREFETCH_BATCH;
    const uint32_t count =
        (uint32_t)NVB_MIN(args->fm.length + 1 - first, (uint64_t)NVB_PREFETCH_BATCH);
    for (uint32_t k = 0; k < count; k++) args->numbers[first + k] = first + k;
    nvb_fm_locate_batch(&args->fm, args->numbers + first, count);
}
NVB_KERNEL(locate_batch, fm_query_args)

NVB_HD void search_pattern(const fm_query_args *args, uint64_t i) {
    args->found[i] = nvb_fm_search(&args->fm, args->bases, args->starts[i], args->starts[i + 1]);
}
NVB_KERNEL(search_pattern, fm_query_args)
