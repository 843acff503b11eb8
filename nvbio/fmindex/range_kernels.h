#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/match.h"

typedef struct {
    nvb_index_view index;
    const uint64_t *rows;
    uint64_t *ranks, *fault;
} nvb_rank_row_args;

NVB_HD void nvb_rank_row(const nvb_rank_row_args *args, uint64_t i) {
    const nvb_fm_view *fm = &args->index.fm;
    const uint64_t row = args->rows[i];
    if (row > fm->length + 1) {
        nvb_note_fault(args->fault, i);
        return;
    }
    NVB_UNROLL
    for (uint32_t base = 0; base < 4; base++)
        args->ranks[4 * i + base] = nvb_fm_lf(fm, row, base) - fm->superblocks[base];
}
NVB_KERNEL(nvb_rank_row, nvb_rank_row_args)

typedef struct {
    const nvb_index_range *ranges;
    uint64_t rows, *fault;
} nvb_check_range_args;

NVB_HD void nvb_check_range(const nvb_check_range_args *args, uint64_t i) {
    const nvb_index_range range = args->ranges[i];
    if (range.rows > args->rows ||
        (range.rows > 0 && NVB_MAX(range.row, range.reverse_row) > args->rows - range.rows))
        nvb_note_fault(args->fault, i);
}
NVB_KERNEL(nvb_check_range, nvb_check_range_args)

typedef struct {
    nvb_index_view index;
    nvb_extension side;
    const uint8_t *bases;
    nvb_index_range *ranges;
} nvb_add_base_args;

NVB_HD void nvb_add_base(const nvb_add_base_args *args, uint64_t i) {
    nvb_index_range range =
        nvb_extend_range(&args->index, args->ranges[i], args->side, args->bases[i]);
    range.count =
        nvb_count_occurrences(&args->index, nvb_range_rows(range), range.length, UINT64_MAX);
    args->ranges[i] = range;
}
NVB_KERNEL(nvb_add_base, nvb_add_base_args)
