/* Aligns any band in 32 bits, row by row, with a warp to the band. */
#pragma once
#include "nvbio/align/band_cells.h"
#include "nvbio/device/warp.h"

/* Of the diagonal's latest cell. The second is for the cell below it. */
typedef struct {
    int32_t best, insertion;
} nvb_diagonal;

/* A band in its workspace. */
typedef struct {
    uint64_t index;
    bool is_pair;
    nvb_frame frame;
    nvb_diagonal *diagonals; /* With one past the band, which stays out of reach. */
    uint8_t *genome;         /* A read's columns. */
    nvb_trace trace;
} nvb_row_band;

NVB_HD uint32_t nvb_line_cells(const nvb_frame *frame) {
    return (uint32_t)nvb_round_up(NVB_MIN(nvb_frame_width(frame), frame->columns),
                                  NVB_CELLS_PER_UNIT);
}

NVB_HD uint64_t nvb_bytes_for_rows(const nvb_band_batch *batch, const nvb_frame *frame) {
    return (nvb_frame_width(frame) + 1) * sizeof(nvb_diagonal) +
           (batch->bands ? frame->columns : 0) +
           (batch->tracing ? (uint64_t)frame->rows * nvb_line_cells(frame) / 2 : 0);
}

/* A symbol of the pattern, ready to be set against the text. */
typedef struct {
    uint32_t symbol;
    int32_t mismatch, bonus;
    nvb_text text;
} nvb_row;

NVB_HD nvb_row nvb_row_of(const nvb_band_batch *batch, const nvb_row_band *band, uint32_t r) {
    const nvb_pair_batch *pairs = &batch->pairs;
    if (band->is_pair) {
        const nvb_row row = {nvb_text_at(nvb_pattern_of(pairs, band->index), r),
                             nvb_pair_mismatch(pairs, band->index, r), 0,
                             nvb_text_of(pairs, band->index)};
        return row;
    }
    const nvb_string read =
        nvb_string_at(&batch->problem.strings, batch->bands[band->index].string);
    const nvb_row row = {nvb_string_base(&read, r),
                         nvb_mismatch_cost(&batch->problem.scoring, nvb_string_quality(&read, r)),
                         nvb_end_bonus(&batch->problem.scoring, r, read.length),
                         {NULL, 0, 0, 0, NVB_DNA}};
    return row;
}

NVB_HD int32_t nvb_cell_score(const nvb_band_batch *batch, const nvb_row_band *band,
                              const nvb_row *row, uint32_t j) {
    const nvb_pair_batch *pairs = &batch->pairs;
    const uint32_t other = band->is_pair ? nvb_text_at(row->text, j - 1) : band->genome[j - 1];
    if (pairs->matrix)
        return pairs->matrix[nvb_matrix_row(pairs, row->symbol) + nvb_matrix_column(pairs, other)];
    if (!band->is_pair && (other == NVB_N || row->symbol == NVB_N))
        return (other == NVB_N ? 0 : row->bonus) - batch->problem.scoring.unknown;
    return row->bonus + (other == row->symbol ? batch->problem.scoring.match : -row->mismatch);
}

/* A deletion gains nothing from closing and opening again, so the best one into a cell is a running
 * maximum over the row, which a warp can find together. A lane keeps its own best end. */
NVB_HD void nvb_fill_row(const nvb_band_batch *batch, const nvb_row_band *band, uint32_t i,
                         nvb_band_end *end) {
    const nvb_scoring scoring = batch->problem.scoring;
    const nvb_frame frame = band->frame;
    const uint32_t first = nvb_first_column(i, frame.low);
    const int32_t last = NVB_MIN((int32_t)frame.columns, (int32_t)i + frame.high);
    if (last < (int32_t)first) return;
    const uint32_t cells = (uint32_t)last + 1 - first,
                   width = (uint32_t)nvb_round_up(cells, NVB_CELLS_PER_UNIT);
    const nvb_row row = nvb_row_of(batch, band, i - 1);
    const bool may_delete = nvb_gaps_allowed(&scoring, i - 1, frame.rows);
    const bool may_insert_next = nvb_gaps_allowed(&scoring, i, frame.rows);
    const int32_t first_end = scoring.local     ? 0
                              : i == frame.rows ? nvb_first_band_end(batch, &frame, band->is_pair)
                                                : INT32_MAX;
    int32_t best_opening = NVB_NO_SCORE;
    if (band->is_pair && i <= (uint32_t)-frame.low)
        best_opening =
            nvb_band_edge(batch, -(int32_t)i, true) - nvb_cost_of_gap(scoring.deletion, 1);
    uint32_t unit = 0; /* On the CPU, it holds the earlier cells of a unit of the trace. */
    NVB_WARP_ROUNDS(n, width) {
        const uint32_t j = first + NVB_MIN(n, cells - 1), column = j - i - (uint32_t)frame.low;
        nvb_diagonal *here = &band->diagonals[column];
        const int32_t previous = here->best, insertion = here[1].insertion;
        const int32_t diagonal = previous + nvb_cell_score(batch, band, &row, j);
        nvb_warp_sync();
        int32_t best = NVB_MAX(NVB_MAX(diagonal, insertion), scoring.local ? 0 : NVB_NO_SCORE);
        const int32_t slope = (int32_t)n * scoring.deletion.extend;
        const int32_t opening =
            nvb_warp_max_before(best - scoring.deletion.open + slope, &best_opening);
        const int32_t deletion = may_delete ? opening - slope : NVB_NO_SCORE;
        best = NVB_MAX(best, deletion);
        if (batch->tracing) {
            const uint32_t nth = n % NVB_CELLS_PER_UNIT;
            const uint32_t cell =
                nvb_cell_origin(best, previous, diagonal, deletion, insertion, scoring.local) |
                nvb_open_gaps(&scoring, best, deletion, insertion);
            unit =
                nvb_warp_join_fours((NVB_WARP_SIZE == 1 && nth > 0 ? unit : 0) | cell << (4 * nth));
            if (nth == NVB_CELLS_PER_UNIT - 1 && n < width)
                *nvb_trace_unit(band->trace, i - 1, n) = (uint16_t)unit;
        }
        if (n >= cells) continue;
        here->best = best;
        here->insertion = may_insert_next ? NVB_MAX(insertion, best - scoring.insertion.open) -
                                                scoring.insertion.extend
                                          : NVB_NO_SCORE;
        const nvb_band_end own = {best, i - 1, column};
        if ((int32_t)column >= first_end && nvb_replaces_end(best, end->score, band->is_pair))
            *end = own;
    }
    nvb_warp_sync();
}

NVB_HD nvb_band_end nvb_warp_best_end(nvb_band_end own, bool is_pair) {
    const uint32_t flip = is_pair ? UINT32_MAX : 0; /* Makes the first the greatest. */
    nvb_band_end best;
    best.score = nvb_warp_max_signed(own.score);
    best.row = flip ^ nvb_warp_max(own.score == best.score ? flip ^ own.row : 0);
    best.column =
        flip ^ nvb_warp_max(own.score == best.score && own.row == best.row ? flip ^ own.column : 0);
    return best;
}

NVB_HD void nvb_align_by_rows(const nvb_band_batch *batch, uint64_t b, void *workspace) {
    const nvb_scoring *scoring = &batch->problem.scoring;
    const bool is_pair = !batch->bands;
    const nvb_frame frame = nvb_band_frame(batch, b, is_pair);
    const uint32_t width = nvb_frame_width(&frame);
    nvb_diagonal *diagonals = (nvb_diagonal *)workspace;
    const nvb_trace trace = {(uint16_t *)(diagonals + width + 1),
                             nvb_line_cells(&frame) / NVB_CELLS_PER_UNIT, 1, NVB_FROM_FIRST_COLUMN,
                             0};
    const nvb_row_band band = {b,
                               is_pair,
                               frame,
                               diagonals,
                               (uint8_t *)nvb_trace_unit(trace, batch->tracing ? frame.rows : 0, 0),
                               trace};
    NVB_WARP_FOR(k, width + 1) {
        const int32_t edge =
            k < width ? nvb_band_edge(batch, frame.low + (int32_t)k, is_pair) : NVB_NO_SCORE;
        diagonals[k].best = edge;
        diagonals[k].insertion =
            is_pair ? edge - nvb_cost_of_gap(scoring->insertion, 1) : NVB_NO_SCORE;
    }
    NVB_WARP_FOR(j, is_pair ? 0 : frame.columns) {
        const uint64_t position = batch->bands[b].diagonal + (uint32_t)-frame.low + j;
        band.genome[j] = (uint8_t)nvb_genome_base(&batch->problem.genome, position);
    }
    nvb_warp_sync();
    nvb_band_end end = {NVB_NO_SCORE, 0, 0};
    for (uint32_t i = 1; i <= frame.rows; i++) nvb_fill_row(batch, &band, i, &end);
    end = nvb_warp_best_end(end, is_pair);
    if (nvb_warp_lane() > 0) return;
    if (batch->tracing)
        nvb_trace_back(batch, b, trace, is_pair);
    else if (!is_pair || end.score > NVB_NO_SCORE) /* An empty pair ends on the edge. */
        nvb_keep_end(batch, b, end, NVB_NO_SCORE / 2, is_pair);
}
