/* Aligns any pair, in 32 bits and row by row, with a warp to the pair. */
#pragma once
#include "nvbio/align/pairs.h"
#include "nvbio/align/warp_cells.h"

/* Of the diagonal's latest cell. The second is for the cell below it. */
typedef struct {
    int32_t best, insertion;
} nvb_diagonal;

/* With one past the band, which stays out of reach. */
NVB_HD uint32_t nvb_frame_diagonals(const nvb_frame *frame) {
    return (uint32_t)(frame->high - frame->low) + 2;
}

/* The cells in a line of the trace. */
NVB_HD uint32_t nvb_frame_width(const nvb_frame *frame) {
    return (uint32_t)nvb_round_up(NVB_MIN(nvb_frame_diagonals(frame) - 1, frame->columns),
                                  NVB_CELLS_PER_UNIT);
}

NVB_HD uint64_t nvb_bytes_for_rows(const nvb_frame *frame, bool tracing) {
    return nvb_frame_diagonals(frame) * sizeof(nvb_diagonal) +
           (tracing ? (uint64_t)frame->rows * nvb_frame_width(frame) / 2 : 0);
}

/* `diagonals` points at diagonal 0. A lane keeps the best of its own cells in `end`. */
NVB_HD void nvb_fill_pair_row(const nvb_pair_batch *batch, uint64_t p, uint32_t i,
                              nvb_diagonal *diagonals, nvb_trace trace, nvb_align_result *end) {
    const nvb_scoring scoring = batch->scoring;
    const nvb_frame frame = batch->frames[p];
    const nvb_text text = nvb_text_of(batch, p);
    const uint32_t symbol = nvb_text_at(nvb_pattern_of(batch, p), i - 1);
    const int8_t *scores = batch->matrix ? batch->matrix + nvb_matrix_row(batch, symbol) : NULL;
    const int32_t mismatch = nvb_pair_mismatch(batch, p, i - 1);
    const uint32_t first = nvb_first_within(i, (uint32_t)-frame.low);
    const uint32_t cells = NVB_MIN(frame.columns, i + (uint32_t)frame.high) + 1 - first;
    const uint32_t width = (uint32_t)nvb_round_up(cells, NVB_CELLS_PER_UNIT);
    const uint32_t first_end = scoring.local     ? 0
                               : i == frame.rows ? nvb_first_end(batch, &frame)
                                                 : UINT32_MAX;
    int32_t best_opening = NVB_NO_SCORE;
    if (i <= (uint32_t)-frame.low)
        best_opening = nvb_edge_score(batch, -(int32_t)i) - nvb_cost_of_gap(scoring.deletion, 1);
    uint32_t unit = 0;
    NVB_WARP_ROUNDS(k, width) {
        const uint32_t j = first + NVB_MIN(k, cells - 1), other = nvb_text_at(text, j - 1);
        nvb_diagonal *here = diagonals + ((int32_t)j - (int32_t)i);
        const int32_t previous = here->best, insertion = here[1].insertion;
        const int32_t score = scores            ? scores[nvb_matrix_column(batch, other)]
                              : symbol == other ? scoring.match
                                                : -mismatch;
        nvb_warp_sync();
        const nvb_cell cell =
            nvb_warp_cell(&scoring, previous, previous + score, insertion, k, true, &best_opening);
        if (trace.units) nvb_warp_record(trace, i - 1, k, width, cell.trace, &unit);
        if (k >= cells) continue;
        here->best = cell.best;
        here->insertion = cell.next_insertion;
        if (j >= first_end) nvb_consider_end(end, cell.best, i, j);
    }
    nvb_warp_sync();
}

NVB_HD void nvb_align_by_rows(const nvb_pair_batch *batch, uint64_t p, void *workspace) {
    const nvb_frame frame = batch->frames[p];
    nvb_diagonal *diagonals = (nvb_diagonal *)workspace;
    const uint32_t count = nvb_frame_diagonals(&frame);
    NVB_WARP_FOR(k, count) {
        const int32_t edge =
            k + 1 < count ? nvb_edge_score(batch, frame.low + (int32_t)k) : NVB_NO_SCORE;
        diagonals[k].best = edge;
        diagonals[k].insertion = edge - nvb_cost_of_gap(batch->scoring.insertion, 1);
    }
    const nvb_frame_trace trace = {{batch->tracing ? (uint16_t *)(diagonals + count) : NULL,
                                    nvb_frame_width(&frame) / NVB_CELLS_PER_UNIT, 1},
                                   0,
                                   (uint32_t)-frame.low};
    nvb_align_result end = batch->results[p];
    nvb_warp_sync();
    for (uint32_t i = 1; i <= frame.rows && frame.columns > 0; i++)
        nvb_fill_pair_row(batch, p, i, diagonals - frame.low, trace.lines, &end);

    const int32_t score = nvb_warp_max_signed((int32_t)end.score);
    const uint32_t row = nvb_warp_min(end.score == score ? (uint32_t)end.pattern_end : UINT32_MAX);
    const uint32_t column = nvb_warp_min(
        end.score == score && end.pattern_end == row ? (uint32_t)end.text_end : UINT32_MAX);
    if (nvb_warp_lane() > 0) return;
    if (batch->tracing)
        nvb_trace_pair(batch, p, &trace);
    else
        nvb_consider_end(&batch->results[p], score, row, column);
}
