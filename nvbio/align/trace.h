/* What a cell of any recurrence records, and how a traceback reads it. */
#pragma once
#include "nvbio/align.h"
#include "nvbio/align/scoring.h"
#include "nvbio/base/bits.h"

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

/* The cells that a pass fills. Cell (i, j) follows i symbols of the pattern and j of the text, and
 * lies on diagonal j - i. Row 0 and column 0 are the edge. */
typedef struct {
    uint32_t rows, columns;
    uint32_t skipped;  /* Symbols of the text before column 1. */
    int32_t low, high; /* Diagonals, with low <= 0. */
} nvb_frame;

NVB_HD uint32_t nvb_frame_width(const nvb_frame *frame) {
    return (uint32_t)(frame->high - frame->low) + 1;
}

/* The first column off the edge in row i. */
NVB_HD uint32_t nvb_first_column(uint32_t i, int32_t low) {
    return i > (uint32_t)-low ? i + (uint32_t)low : 1;
}

enum { NVB_STRIP = 32 }; /* Columns. */

/* A line of a trace holds a row's diagonals, or those of them that are off the edge, or its columns
 * in one strip. */
typedef enum { NVB_BY_DIAGONAL, NVB_FROM_FIRST_COLUMN, NVB_BY_STRIP } nvb_trace_layout;

/* The strides let neighbouring threads or lanes interleave their traces. */
typedef struct {
    uint16_t *units;
    size_t line_stride, unit_stride;
    nvb_trace_layout layout;
    uint32_t strip_rows;
} nvb_trace;

NVB_HD uint16_t *nvb_trace_unit(nvb_trace trace, uint32_t line, uint32_t cell) {
    return trace.units + line * trace.line_stride + cell / NVB_CELLS_PER_UNIT * trace.unit_stride;
}

NVB_HD uint32_t nvb_trace_at(nvb_trace trace, int32_t low, uint32_t i, uint32_t j) {
    const uint32_t line =
        i - 1 + (trace.layout == NVB_BY_STRIP ? (j - 1) / NVB_STRIP * trace.strip_rows : 0);
    const uint32_t cell = trace.layout == NVB_BY_STRIP      ? (j - 1) % NVB_STRIP
                          : trace.layout == NVB_BY_DIAGONAL ? j - i - (uint32_t)low
                                                            : j - nvb_first_column(i, low);
    return (uint32_t)*nvb_trace_unit(trace, line, cell) >> (4 * (cell % NVB_CELLS_PER_UNIT)) & 15;
}

/* A CIGAR that grows backwards, and the cell that it has reached. */
typedef struct {
    uint32_t i, j, *cigar;
    uint32_t op; /* In hand: it is stored once another operation comes. */
} nvb_path;

NVB_HD void nvb_prepend_op(nvb_path *path, uint32_t operation, uint32_t length) {
    if (length == 0) return;
    if (path->op && operation != nvb_edit_operation(path->op)) {
        *--path->cigar = path->op;
        path->op = 0;
    }
    path->op = nvb_cigar_op(operation, nvb_edit_length(path->op) + length);
    path->i -= operation == NVB_EDIT_DELETE ? 0 : length;
    path->j -= operation == NVB_EDIT_INSERT ? 0 : length;
}

/* Follows a trace to the edge or to a local start, and then along the edge as the mode asks. Most
 * steps are diagonal, so it loads several cells of the diagonal at once. */
NVB_HD nvb_path nvb_walk_back(nvb_trace trace, int32_t low, nvb_align_mode mode, nvb_path path) {
    for (uint32_t step = NVB_FROM_DIAGONAL; path.i > 0 && path.j > 0;) {
        const uint32_t reach = NVB_MIN(NVB_MIN(path.i, path.j), 8);
        uint32_t cells = 0;
        NVB_UNROLL
        for (uint32_t k = 0; k < 8; k++)
            if (k < reach) cells |= nvb_trace_at(trace, low, path.i - k, path.j - k) << 4 * k;
        const uint32_t extends = step * NVB_DELETION_EXTENDS; /* The flag of this kind of gap. */
        if (!(cells & extends)) step = cells & NVB_FROM_MASK;
        if (step == NVB_FROM_NOTHING) break;
        const uint32_t diagonals = nvb_lowest_bit((cells & 0x33333333) | 1ULL << 4 * reach) / 4;
        if (step == NVB_FROM_DIAGONAL)
            nvb_prepend_op(&path, NVB_EDIT_MATCH, diagonals);
        else
            nvb_prepend_op(&path, step == NVB_FROM_DELETION ? NVB_EDIT_DELETE : NVB_EDIT_INSERT, 1);
    }
    if (mode != NVB_ALIGN_LOCAL) nvb_prepend_op(&path, NVB_EDIT_INSERT, path.i);
    if (mode == NVB_ALIGN_GLOBAL) nvb_prepend_op(&path, NVB_EDIT_DELETE, path.j);
    if (path.op) *--path.cigar = path.op;
    return path;
}
