/* The recurrence in 32 bits, for a warp that shares a row. */
#pragma once
#include "nvbio/align/trace.h"
#include "nvbio/device/warp.h"

typedef struct {
    int32_t best, next_insertion;
    uint32_t trace;
} nvb_cell;

/* The row's cell `j`. A deletion gains nothing from closing and opening again, so the best one into
 * a cell is a running maximum over the row, which a warp can find together. */
NVB_HD nvb_cell nvb_warp_cell(const nvb_scoring *scoring, int32_t previous, int32_t diagonal,
                              int32_t insertion, uint32_t j, bool may_delete,
                              int32_t *best_opening) {
    int32_t best = NVB_MAX(diagonal, insertion);
    if (scoring->local) best = NVB_MAX(best, 0);
    const int32_t slope = (int32_t)j * scoring->deletion.extend;
    const int32_t opening =
        nvb_warp_max_before(best - scoring->deletion.open + slope, best_opening);
    const int32_t deletion = may_delete ? opening - slope : NVB_NO_SCORE;
    best = NVB_MAX(best, deletion);
    const nvb_cell cell = {
        best, NVB_MAX(insertion, best - scoring->insertion.open) - scoring->insertion.extend,
        nvb_cell_origin(best, previous, diagonal, deletion, insertion, scoring->local) |
            nvb_open_gaps(scoring, best, deletion, insertion)};
    return cell;
}

/* Records a cell's trace if `j` is under `width`, a whole number of units. On the CPU, `unit` holds
 * the cells before it. */
NVB_HD void nvb_warp_record(nvb_trace trace, uint32_t row, uint32_t j, uint32_t width,
                            uint32_t cell, uint32_t *unit) {
    const uint32_t nth = j % NVB_CELLS_PER_UNIT;
    *unit = nvb_warp_join_fours((NVB_WARP_SIZE == 1 && nth > 0 ? *unit : 0) | cell << (4 * nth));
    if (nth == NVB_CELLS_PER_UNIT - 1 && j < width)
        *nvb_trace_unit(trace, row, j) = (uint16_t)*unit;
}
