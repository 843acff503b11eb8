/* What a cell of any recurrence records, and how a traceback reads it. */
#pragma once
#include "nvbio/align.h"
#include "nvbio/align/scoring.h"

NVB_HD uint32_t nvb_cigar_op(uint32_t operation, uint32_t length) {
    return length << 4 | operation;
}

/* Each gap loses at least the cheapest gap's cost, which bounds their number. */
NVB_HD uint32_t nvb_max_cigar_ops(const nvb_scoring *scoring, uint32_t length, int32_t score) {
    const int32_t loss = (int32_t)length * scoring->match - score;
    return 2 * NVB_MIN((uint32_t)(loss / nvb_cheapest_gap(scoring, 1)), length) + 1;
}

/* A cell's trace is four bits: where its best score came from, and for each kind of gap that leaves
 * it, whether that gap was already open. */
enum { NVB_FROM_DIAGONAL, NVB_FROM_DELETION, NVB_FROM_INSERTION, NVB_FROM_NOTHING };
enum { NVB_FROM_MASK = 3, NVB_DELETION_EXTENDS = 4, NVB_INSERTION_EXTENDS = 8 };
enum { NVB_CELLS_PER_UNIT = 4 };

/* `previous` is the score on the diagonal before the cell. A local alignment never keeps a piece
 * worth 0, but takes a gap rather than start afresh for the same score. */
NVB_HD uint32_t nvb_cell_origin(int32_t best, int32_t previous, int32_t diagonal, int32_t deletion,
                                int32_t insertion, bool local) {
    if (local && best == 0) return NVB_FROM_NOTHING;
    if (best == diagonal && (!local || previous > 0)) return NVB_FROM_DIAGONAL;
    if (best == deletion) return NVB_FROM_DELETION;
    return !local || best == insertion ? NVB_FROM_INSERTION : NVB_FROM_DIAGONAL;
}

/* The rest of a cell's trace. */
NVB_HD uint32_t nvb_open_gaps(const nvb_scoring *scoring, int32_t best, int32_t deletion,
                              int32_t insertion) {
    return (deletion > best - scoring->deletion.open ? NVB_DELETION_EXTENDS : 0) |
           (insertion > best - scoring->insertion.open ? NVB_INSERTION_EXTENDS : 0);
}

/* The strides let neighbouring threads or lanes interleave their traces. */
typedef struct {
    uint16_t *units;
    size_t row_stride, unit_stride;
} nvb_trace;

NVB_HD uint16_t *nvb_trace_unit(nvb_trace trace, uint32_t row, uint32_t column) {
    return trace.units + row * trace.row_stride + column / NVB_CELLS_PER_UNIT * trace.unit_stride;
}

NVB_HD uint32_t nvb_trace_at(nvb_trace trace, uint32_t row, uint32_t column) {
    return (uint32_t)*nvb_trace_unit(trace, row, column) >> (4 * (column % NVB_CELLS_PER_UNIT)) &
           15;
}

/* The step back from a cell that `step` has led to. */
NVB_HD uint32_t nvb_next_step(uint32_t step, uint32_t cell) {
    const uint32_t extends = step == NVB_FROM_DELETION    ? NVB_DELETION_EXTENDS
                             : step == NVB_FROM_INSERTION ? NVB_INSERTION_EXTENDS
                                                          : 0;
    return cell & extends ? step : cell & NVB_FROM_MASK;
}

NVB_HD uint32_t nvb_operation_of(uint32_t step) {
    return step == NVB_FROM_DIAGONAL   ? NVB_EDIT_MATCH
           : step == NVB_FROM_DELETION ? NVB_EDIT_DELETE
                                       : NVB_EDIT_INSERT;
}
