/* What every path of nvb_align shares. Cell (i, j) follows i symbols of the pattern and j of the
 * text, and lies on diagonal j - i. Row 0 and column 0 are the matrix's edge.
 *
 * A first pass finds each score and end. For CIGARs, a second fills and traces only the diagonals
 * that an alignment of that score can reach. */
#pragma once
#include "nvbio/align/trace.h"
#include "nvbio/base/bits.h"
#include "nvbio/device/stream.h"
NVB_BEGIN_DECLS

/* The cells of a pair that a pass fills. The text's first `skipped` symbols are left out. */
typedef struct {
    uint32_t rows, columns, skipped;
    int32_t low, high; /* Diagonals, with -rows <= low <= 0 <= high <= columns. */
} nvb_frame;

/* How many frames there are of a kind, and what none exceeds. */
typedef struct {
    uint64_t count, rows, columns, below, above;
    uint64_t shape, inverted_shape; /* Each other's inverse if all are alike. */
} nvb_frame_totals;

typedef struct {
    nvb_strings patterns, texts, qualities; /* The last may have no bounds. */
    const nvb_align_pair *pairs;
    nvb_align_mode mode;
    nvb_scoring scoring;  /* With a matrix, its extremes. */
    const int8_t *matrix; /* With one more row and column, of zeros. */
    uint32_t pattern_symbols, text_symbols;
    bool banded, tracing;
    nvb_frame *frames;
    nvb_align_result *results;

    const uint64_t *chosen; /* Of one kind: each pair, with its shape in the high half. */
    nvb_frame_totals totals;

    uint32_t *cigar, *cigar_counts; /* A pair's CIGAR grows backwards from the end of its room. */
    const uint64_t *room_offsets;
} nvb_pair_batch;

typedef void nvb_pair_aligner(nvb_stream *stream, const nvb_pair_batch *batch);

/* nvb_align, with `aligner` in place of the stream's own fast path unless it is NULL. */
NVB_NODISCARD nvb_status nvb_align_with(nvb_pair_aligner *aligner, nvb_stream *stream,
                                        const nvb_strings *patterns, const nvb_strings *texts,
                                        const nvb_align_pair *d_pairs, uint64_t count,
                                        const nvb_align_options *options,
                                        nvb_align_result *d_results, nvb_lists *cigars,
                                        nvb_error *err);

/* The fast paths take scores within this of 0, and columns by the strip. They can compare symbols
 * while a match and a mismatch are at most NVB_STRIP_SPREAD apart. */
enum { NVB_STRIP_RANGE = 14000, NVB_STRIP = 32, NVB_STRIP_SPREAD = 64 };

NVB_HD nvb_align_pair nvb_pair_at(const nvb_pair_batch *batch, uint64_t p) {
    const nvb_align_pair plain = {p, p};
    return batch->pairs ? batch->pairs[p] : plain;
}

NVB_HD nvb_text nvb_pattern_of(const nvb_pair_batch *batch, uint64_t p) {
    return nvb_strings_at(&batch->patterns, nvb_pair_at(batch, p).pattern);
}

NVB_HD nvb_text nvb_text_of(const nvb_pair_batch *batch, uint64_t p) {
    const nvb_frame *frame = &batch->frames[p];
    return nvb_text_infix(nvb_strings_at(&batch->texts, nvb_pair_at(batch, p).text), frame->skipped,
                          frame->skipped + frame->columns);
}

/* Of symbol `i` of a pair's pattern. */
NVB_HD int32_t nvb_pair_mismatch(const nvb_pair_batch *batch, uint64_t p, uint32_t i) {
    if (!batch->qualities.d_bounds) return batch->scoring.mismatch_max;
    const uint32_t letter =
        nvb_text_at(nvb_strings_at(&batch->qualities, nvb_pair_at(batch, p).pattern), i);
    return nvb_mismatch_cost(&batch->scoring, NVB_MAX(letter, (uint32_t)'!') - '!');
}

/* A symbol's row and column add up to its position in the matrix. */
NVB_HD uint32_t nvb_matrix_row(const nvb_pair_batch *batch, uint32_t symbol) {
    return NVB_MIN(symbol, batch->pattern_symbols) * (batch->text_symbols + 1);
}

NVB_HD uint32_t nvb_matrix_column(const nvb_pair_batch *batch, uint32_t symbol) {
    return NVB_MIN(symbol, batch->text_symbols);
}

/* The score where a diagonal meets the edge. */
NVB_HD int32_t nvb_edge_score(const nvb_pair_batch *batch, int32_t diagonal) {
    if (diagonal < 0 && batch->mode != NVB_ALIGN_LOCAL)
        return -nvb_cost_of_gap(batch->scoring.insertion, (uint32_t)-diagonal);
    if (diagonal > 0 && batch->mode == NVB_ALIGN_GLOBAL)
        return -nvb_cost_of_gap(batch->scoring.deletion, (uint32_t)diagonal);
    return 0;
}

/* In the last row, an alignment that is not local may end in columns from this one on. */
NVB_HD uint32_t nvb_first_end(const nvb_pair_batch *batch, const nvb_frame *frame) {
    return batch->mode == NVB_ALIGN_GLOBAL ? frame->columns : frame->rows + (uint32_t)frame->low;
}

/* Keeps the better end. Those of one row must come from left to right. */
NVB_HD void nvb_consider_end(nvb_align_result *result, int32_t score, uint32_t row,
                             uint32_t column) {
    if (score < result->score || (score == result->score && row >= result->pattern_end)) return;
    result->score = score;
    result->pattern_end = row;
    result->text_end = column;
}

/* The first row in which a column, or the first column in which a row, has a cell off the edge.
 * `reach` is how far the diagonals go the other way. */
NVB_HD uint32_t nvb_first_within(uint32_t line, uint32_t reach) {
    return line > reach ? line - reach : 1;
}

/* A trace whose lines are the frame's rows, or with `strip_rows` those of each strip in turn.
 * Either way it starts where the diagonals do, by `reach`. */
typedef struct {
    nvb_trace lines;
    uint32_t strip_rows, reach;
} nvb_frame_trace;

NVB_HD uint32_t nvb_frame_trace_at(const nvb_frame_trace *trace, uint32_t i, uint32_t j) {
    if (!trace->strip_rows)
        return nvb_trace_at(trace->lines, i - 1, j - nvb_first_within(i, trace->reach));
    const uint32_t strip = (j - 1) / NVB_STRIP;
    const uint32_t first_row = nvb_first_within(strip * NVB_STRIP + 1, trace->reach);
    return nvb_trace_at(trace->lines, strip * trace->strip_rows + i - first_row,
                        (j - 1) % NVB_STRIP);
}

/* Puts symbols before the operation in hand, which is stored once another operation comes. */
NVB_HD void nvb_prepend_op(uint32_t **cigar, uint32_t *op, uint32_t operation, uint32_t length) {
    if (length == 0) return;
    if (*op && operation != nvb_edit_operation(*op)) {
        *--*cigar = *op;
        *op = 0;
    }
    *op = nvb_cigar_op(operation, nvb_edit_length(*op) + length);
}

/* From the frame's last cell, writes a pair's CIGAR and begins. */
NVB_HD void nvb_trace_pair(const nvb_pair_batch *batch, uint64_t p, const nvb_frame_trace *trace) {
    const nvb_frame frame = batch->frames[p];
    uint32_t *const cigar_end = batch->cigar + batch->room_offsets[p + 1], *cigar = cigar_end;
    uint32_t i = frame.rows, j = frame.columns, op = 0;
    for (uint32_t step = NVB_FROM_DIAGONAL; i > 0 && j > 0;) {
        step = nvb_next_step(step, nvb_frame_trace_at(trace, i, j));
        if (step == NVB_FROM_NOTHING) break;
        nvb_prepend_op(&cigar, &op, nvb_operation_of(step), 1);
        i -= step != NVB_FROM_DELETION;
        j -= step != NVB_FROM_INSERTION;
    }
    const uint32_t inserted = batch->mode == NVB_ALIGN_LOCAL ? 0 : i;
    const uint32_t deleted = batch->mode == NVB_ALIGN_GLOBAL ? j : 0;
    nvb_prepend_op(&cigar, &op, NVB_EDIT_INSERT, inserted);
    nvb_prepend_op(&cigar, &op, NVB_EDIT_DELETE, deleted);
    if (op) *--cigar = op;
    batch->cigar_counts[p] = (uint32_t)(cigar_end - cigar);
    batch->results[p].pattern_begin = i - inserted;
    batch->results[p].text_begin = frame.skipped + j - deleted;
}

NVB_END_DECLS
