/* Sorts bands by kind, and aligns those that no vectorised kind takes, a warp to each. */
#pragma once
#include "nvbio/align/traceback.h"
#include "nvbio/align/warp_cells.h"
#include "nvbio/align/workspace.h"

enum { NVB_ROW_CLASS = 16 };
enum { NVB_BAND_NARROW, NVB_BAND_WIDE, NVB_BAND_ANY, NVB_BAND_KINDS };

typedef struct {
    uint64_t counts[NVB_BAND_KINDS];
    uint64_t row_classes; /* Bit k: a vectorised string has up to (k + 1) * NVB_ROW_CLASS bases. */
} nvb_band_totals;

typedef struct {
    nvb_band_batch batch;
    uint32_t max_rows; /* That the vectorised kinds take under this scoring. */
    uint32_t *lists[NVB_BAND_KINDS];
    nvb_band_totals *totals;
    uint32_t *sizes;
    nvb_workspace_batch part;
} nvb_banded_args;

NVB_HD uint32_t nvb_band_rows(const nvb_band_batch *batch, const nvb_band *band) {
    return nvb_string_at(&batch->problem.strings, band->string).length;
}

NVB_HD void nvb_sort_band(const nvb_banded_args *args, uint64_t b) {
    const nvb_band *band = &args->batch.bands[b];
    const uint32_t rows = nvb_band_rows(&args->batch, band);
    const uint32_t kind = rows > args->max_rows
                              ? (uint32_t)NVB_BAND_ANY
                              : NVB_MIN(band->width / NVB_BAND_STEP - 1, (uint32_t)NVB_BAND_ANY);
    NVB_UNROLL
    for (uint32_t k = 0; k < NVB_BAND_KINDS; k++) /* A constant k lets a warp share one atomic. */
        if (k == kind) args->lists[k][nvb_atomic_add(&args->totals->counts[k], 1)] = (uint32_t)b;
    if (kind == NVB_BAND_ANY) return;
    const uint64_t row_class = UINT64_C(1) << ((rows - 1) / NVB_ROW_CLASS);
    if (row_class > args->totals->row_classes) nvb_atomic_or(&args->totals->row_classes, row_class);
}
NVB_KERNEL(nvb_sort_band, nvb_banded_args)

NVB_HD void nvb_size_cigar(const nvb_banded_args *args, uint64_t b) {
    const nvb_band_batch *batch = &args->batch;
    args->sizes[b] = nvb_max_cigar_ops(
        &batch->problem.scoring, nvb_band_rows(batch, &batch->bands[b]), batch->ends[b].score);
}
NVB_KERNEL(nvb_size_cigar, nvb_banded_args)

typedef struct {
    int32_t best, insertion; /* The second is for the cell below and to the left. */
    uint32_t base;           /* A ring: the band slides one base along with each row. */
} nvb_band_column;

NVB_HD void nvb_size_workspace(const nvb_banded_args *args, uint64_t i) {
    const nvb_band_batch *batch = &args->batch;
    const nvb_band *band = &batch->bands[batch->chosen[i]];
    const uint64_t cells =
        batch->alignments ? (uint64_t)nvb_band_rows(batch, band) * band->width : 0;
    args->sizes[i] =
        (uint32_t)((band->width * sizeof(nvb_band_column) + cells / 2) / NVB_WORKSPACE_UNIT);
}
NVB_KERNEL(nvb_size_workspace, nvb_banded_args)

NVB_HD int32_t nvb_column_score(const nvb_scoring *scoring, uint32_t read_base, int32_t mismatch,
                                uint32_t genome_base) {
    if (genome_base == NVB_WALL) return -NVB_WALL_COST;
    if (genome_base == NVB_N || read_base == NVB_N) return -scoring->unknown;
    return genome_base == read_base ? scoring->match : -mismatch;
}

NVB_HD void nvb_fill_row(const nvb_scoring *scoring, const nvb_string *string, uint32_t row,
                         nvb_band_column *columns, uint32_t width, nvb_trace trace) {
    const uint32_t base = nvb_string_base(string, row), part = row % width;
    const int32_t mismatch = nvb_mismatch_cost(scoring, nvb_string_quality(string, row));
    const bool may_delete = nvb_gaps_allowed(scoring, row, string->length);
    const bool may_insert_next = nvb_gaps_allowed(scoring, row + 1, string->length);
    int32_t best_opening = NVB_NO_SCORE;
    uint32_t unit = 0;
    NVB_WARP_FOR(j, width) {
        const uint32_t genome_base = columns[part + j - (part + j < width ? 0 : width)].base;
        const int32_t previous = columns[j].best;
        const int32_t diagonal = previous + nvb_column_score(scoring, base, mismatch, genome_base);
        const int32_t insertion = j + 1 < width ? columns[j + 1].insertion : NVB_NO_SCORE;
        nvb_warp_sync();
        const nvb_cell cell =
            nvb_warp_cell(scoring, previous, diagonal, insertion, j, may_delete, &best_opening);
        columns[j].best = cell.best;
        columns[j].insertion = may_insert_next ? cell.next_insertion : NVB_NO_SCORE;
        if (trace.units) nvb_warp_record(trace, row, j, width, cell.trace, &unit);
    }
    nvb_warp_sync();
}

NVB_HD nvb_band_end nvb_warp_best_end(nvb_band_end own) {
    nvb_band_end best;
    best.score = nvb_warp_max_signed(own.score);
    best.row = nvb_warp_max(own.score == best.score ? own.row : 0);
    best.column = nvb_warp_max(own.score == best.score && own.row == best.row ? own.column : 0);
    return best;
}

NVB_HD void nvb_align_any_band(const nvb_banded_args *args, uint64_t item) {
    const nvb_band_batch *batch = &args->batch;
    const nvb_align_problem *problem = &batch->problem;
    const uint64_t i = args->part.first + item;
    const uint32_t b = batch->chosen[i];
    const nvb_band band = batch->bands[b];
    const nvb_string string = nvb_string_at(&problem->strings, band.string);
    const bool local = problem->scoring.local;
    nvb_band_column *columns = (nvb_band_column *)nvb_workspace_of(&args->part, i);
    const nvb_trace trace = {batch->alignments ? (uint16_t *)(columns + band.width) : NULL,
                             band.width / NVB_CELLS_PER_UNIT, 1};

    nvb_band_reader reader = nvb_read_band(&band);
    for (uint32_t j = 0; j < band.width; j++) {
        const nvb_band_column column = {local || j >= nvb_first_start(&band) ? 0 : NVB_NO_SCORE,
                                        NVB_NO_SCORE,
                                        nvb_next_base(&reader, &problem->genome, &band)};
        if (nvb_warp_lane() == 0) columns[j] = column;
    }
    nvb_band_end end = {NVB_NO_SCORE, 0, 0};
    const uint32_t ends = local ? band.width : nvb_past_last_end(&band, string.length);
    for (uint32_t row = 0; row < string.length; row++) {
        nvb_warp_sync();
        nvb_fill_row(&problem->scoring, &string, row, columns, band.width, trace);
        const uint32_t entering = nvb_next_base(&reader, &problem->genome, &band);
        if (nvb_warp_lane() == 0) columns[row % band.width].base = entering;
        if (trace.units || (!local && row + 1 < string.length)) continue;
        NVB_WARP_FOR(j, ends) {
            const nvb_band_end here = {columns[j].best, row, j};
            if (here.score >= end.score) end = here;
        }
    }
    end = nvb_warp_best_end(end);
    if (nvb_warp_lane() > 0) return;
    if (batch->alignments)
        nvb_trace_back(batch, b, trace);
    else
        batch->ends[b] = nvb_checked_end(end, local, NVB_NO_SCORE / 2);
}
NVB_WARP_KERNEL(nvb_align_any_band, nvb_banded_args)
