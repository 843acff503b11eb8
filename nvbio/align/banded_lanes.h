/* Aligns one band in each lane of a vector. Include it after lanes_vector.h. */
#pragma once
#include "nvbio/align/band_cells.h"
#include "nvbio/align/lanes_trace.h"
#include "nvbio/align/traceback.h"

enum { MAX_WIDTH = 2 * NVB_BAND_STEP, FORBIDDEN = 2 * NVB_VECTOR_SCORE_RANGE + 1 };

/* A position of the genome. Its score is held to [least, most], which is how Ns and walls count. */
typedef struct {
    lanes base, min, max;
} genome_column;

typedef struct {
    lanes base, cost;
} read_row;

typedef struct {
    uint32_t index[LANES];
    lanes lengths, first_starts, past_last_ends;
    uint32_t rows;
    read_row reads[NVB_VECTOR_ROWS + NVB_BASES_PER_WORD];
    genome_column genome[NVB_VECTOR_ROWS + MAX_WIDTH + NVB_BASES_PER_WORD];
} lane_group;

/* One packed word from each lane, cut into four vectors of eight bases. */
typedef struct {
    unsigned_lanes parts[4];
} lane_words;

INLINE void set_word(lane_words *words, int lane, uint64_t word) {
    for (int part = 0; part < 4; part++) words->parts[part][lane] = (uint16_t)(word >> (16 * part));
}

INLINE lanes base_in(const lane_words *words, uint32_t i) {
    return (lanes)(words->parts[i / 8] >> (2 * (i % 8)) & 3);
}

INLINE void load_reads(const nvb_scoring *scoring, const nvb_string *strings, lane_group *group) {
    for (uint32_t row = 0; row < group->rows; row++) group->reads[row].cost = splat(0);
    for (int l = 0; l < LANES; l++)
        for (uint32_t row = 0; row < strings[l].length; row++)
            group->reads[row].cost[l] = (int16_t)nvb_string_quality(&strings[l], row);

    const lanes range = splat(scoring->mismatch_max - scoring->mismatch_min);
    for (uint32_t first = 0; first < group->rows; first += NVB_BASES_PER_WORD) {
        lane_words bases = {0}, unknown = {0};
        for (int l = 0; l < LANES; l++) {
            if (first >= strings[l].length) continue;
            set_word(&bases, l, strings[l].bases[first / NVB_BASES_PER_WORD]);
            set_word(&unknown, l, strings[l].unknown[first / NVB_BASES_PER_WORD]);
        }
        for (uint32_t i = 0; i < NVB_MIN(group->rows - first, NVB_BASES_PER_WORD); i++) {
            read_row *row = &group->reads[first + i];
            const lanes is_unknown = base_in(&unknown, i) != 0;
            const lanes mismatch =
                splat(scoring->mismatch_min) + range * smaller(row->cost, splat(40)) / 40;
            row->base = choose(is_unknown, splat(NVB_N), base_in(&bases, i));
            row->cost = choose(is_unknown, splat(scoring->unknown), mismatch);
        }
    }
}

INLINE void load_genome(const nvb_band_batch *batch, lane_group *group) {
    const nvb_genome_view *genome = &batch->problem.genome;
    const lanes unknown_score = splat(-batch->problem.scoring.unknown);
    const uint32_t columns = group->rows + batch->width;
    bool known[LANES];
    for (int l = 0; l < LANES; l++) {
        const uint64_t diagonal = batch->bands[group->index[l]].diagonal;
        known[l] = nvb_genome_is_known(genome, diagonal, diagonal + columns);
    }
    for (uint32_t first = 0; first < columns; first += NVB_BASES_PER_WORD) {
        lane_words bases, specials; /* A special is 1 for an N, and 2 or 3 for a wall. */
        for (int l = 0; l < LANES; l++) {
            const nvb_band *band = &batch->bands[group->index[l]];
            const uint64_t position = band->diagonal + first;
            const nvb_run bounds = {.begin = band->low, .end = band->high};
            const uint64_t walls = NVB_EACH_BASE & ~nvb_run_marks(&bounds, position);
            set_word(&bases, l, nvb_dna_window(genome->bases, position));
            set_word(&specials, l,
                     walls << 1 | (known[l] ? 0 : nvb_genome_unknown(genome, position)));
        }
        for (uint32_t i = 0; i < NVB_BASES_PER_WORD; i++) {
            const lanes special = base_in(&specials, i);
            const lanes fixed = choose(special == 1, unknown_score, splat(-NVB_WALL_COST));
            group->genome[first + i] =
                (genome_column){base_in(&bases, i), choose(special == 0, splat(INT8_MIN), fixed),
                                choose(special == 0, splat(INT8_MAX), fixed)};
        }
    }
}

/* Spare lanes repeat the last band. */
INLINE void load_group(const nvb_band_batch *batch, uint64_t first, lane_group *group) {
    nvb_string strings[LANES];
    group->rows = 0;
    for (int l = 0; l < LANES; l++) {
        group->index[l] = batch->chosen[NVB_MIN(first + l, batch->count - 1)];
        const nvb_band *band = &batch->bands[group->index[l]];
        strings[l] = nvb_string_at(&batch->problem.strings, band->string);
        group->lengths[l] = (int16_t)strings[l].length;
        group->first_starts[l] = (int16_t)nvb_first_start(band);
        group->past_last_ends[l] = (int16_t)nvb_past_last_end(band, strings[l].length);
        group->rows = NVB_MAX(group->rows, strings[l].length);
    }
    load_reads(&batch->problem.scoring, strings, group);
    load_genome(batch, group);
}

INLINE lanes gaps_allowed(const nvb_scoring *scoring, uint32_t row, lanes lengths) {
    if (row < scoring->gap_barrier) return splat(0);
    return splat((int32_t)(row + scoring->gap_barrier)) < lengths;
}

typedef struct {
    lanes best[MAX_WIDTH], insertion[MAX_WIDTH + 1];
} lane_state;

/* Returns the row's highest scores. A barred gap is only made dear, which needs no branch. */
INLINE lanes fill_row(const nvb_band_batch *batch, const lane_group *group, uint32_t row,
                      lane_state *state, bool local, lanes *trace) {
    const nvb_scoring *scoring = &batch->problem.scoring;
    const lanes deletion_open = splat(scoring->deletion.open);
    const lanes insertion_open = splat(scoring->insertion.open);
    const lanes deletion_extend = choose(gaps_allowed(scoring, row, group->lengths),
                                         splat(scoring->deletion.extend), splat(FORBIDDEN));
    const lanes insertion_extend = choose(gaps_allowed(scoring, row + 1, group->lengths),
                                          splat(scoring->insertion.extend), splat(FORBIDDEN));
    const read_row read = group->reads[row];
    const lanes reward = read.cost + splat(scoring->match);
    const uint32_t width = batch->width;
    lanes deletion = splat(-FORBIDDEN), highest = splat(0), unit = splat(0);
#pragma GCC unroll 4
    for (uint32_t j = 0; j < width; j++) {
        const genome_column *column = &group->genome[row + j];
        const lanes score = ((column->base == read.base) & reward) - read.cost;
        const lanes diagonal = state->best[j] + smaller(larger(score, column->min), column->max);
        const lanes insertion = state->insertion[j + 1];
        lanes best = larger(diagonal, insertion);
        if (local) best = larger(best, splat(0));
        /* A deletion gains nothing from closing and opening again, so its chain can skip `best`. */
        const lanes next_deletion = larger(deletion, best - deletion_open) - deletion_extend;
        best = larger(best, deletion);
        const lanes new_insertion = best - insertion_open;
        if (trace) {
            unit = push_cell(
                unit, cell_origin(best, state->best[j], diagonal, deletion, insertion, local) |
                          open_gaps(deletion, best - deletion_open, insertion, new_insertion));
            trace[j / NVB_CELLS_PER_UNIT] = unit;
        }
        state->best[j] = best;
        state->insertion[j] = larger(insertion, new_insertion) - insertion_extend;
        deletion = next_deletion;
        if (local) highest = larger(highest, best);
    }
    return highest;
}

typedef struct {
    lanes score, row, column;
} lane_ends;

/* Considers the row's cells before `past` as ends, in the lanes of `wanted`. */
INLINE void consider_ends(const lane_state *state, uint32_t row, uint32_t width, lanes wanted,
                          lanes past, lane_ends *ends) {
    if (!any(wanted)) return;
    past &= wanted;
    lanes score = ends->score, column = splat(-1), at = splat(0);
    for (uint32_t j = 0; j < width; j++, at += 1) {
        const lanes score_here = choose(at < past, state->best[j], splat(INT16_MIN));
        column = choose(score_here < score, column, at);
        score = larger(score, score_here);
    }
    ends->score = score;
    ends->row = choose(column < 0, ends->row, splat((int32_t)row));
    ends->column = choose(column < 0, ends->column, column);
}

INLINE lane_ends fill_group(const nvb_band_batch *batch, const lane_group *group, bool local,
                            lanes *trace) {
    const uint32_t width = batch->width;
    lane_state state;
    for (uint32_t j = 0; j < width; j++) {
        state.best[j] = (splat((int32_t)j) < group->first_starts) & splat(local ? 0 : -FORBIDDEN);
        state.insertion[j + 1] = splat(-FORBIDDEN);
    }
    lane_ends ends = {splat(-FORBIDDEN), splat(0), splat(0)};
    for (uint32_t row = 0; row < group->rows; row++) {
        lanes *row_trace = trace ? trace + (size_t)row * (width / NVB_CELLS_PER_UNIT) : NULL;
        const lanes highest = fill_row(batch, group, row, &state, local, row_trace);
        const lanes rows_left = group->lengths - splat((int32_t)row + 1);
        if (trace) continue;
        if (local)
            consider_ends(&state, row, width, (highest >= ends.score) & (rows_left >= 0),
                          splat((int32_t)width), &ends);
        else
            consider_ends(&state, row, width, rows_left == 0, group->past_last_ends, &ends);
    }
    return ends;
}

INLINE void score_group(const nvb_band_batch *batch, const lane_group *group, uint64_t used) {
    const bool local = batch->problem.scoring.local;
    const lane_ends ends =
        local ? fill_group(batch, group, true, NULL) : fill_group(batch, group, false, NULL);
    for (uint64_t l = 0; l < used; l++) {
        const nvb_band_end end = {ends.score[l], (uint32_t)ends.row[l], (uint32_t)ends.column[l]};
        batch->ends[group->index[l]] = nvb_checked_end(end, local, -NVB_VECTOR_SCORE_RANGE);
    }
}

INLINE void trace_group(const nvb_band_batch *batch, const lane_group *group, uint64_t used,
                        uint16_t *units) {

    if (batch->problem.scoring.local)
        fill_group(batch, group, true, (lanes *)units);
    else
        fill_group(batch, group, false, (lanes *)units);
    for (uint64_t l = 0; l < used; l++) {
        const nvb_trace trace = {units + l, (size_t)batch->width / NVB_CELLS_PER_UNIT * LANES,
                                 LANES};
        nvb_trace_back(batch, group->index[l], trace);
    }
}

/* On the calling thread, whatever the stream's count: the groups share one workspace. */
static inline void align_in_lanes(nvb_stream *stream, const nvb_band_batch *batch) {
    const size_t units = (size_t)batch->rows * batch->width / NVB_CELLS_PER_UNIT * LANES;
    lane_group *group = NVB_SCRATCH(stream, lane_group, 1);
    uint16_t *trace = NVB_SCRATCH(stream, uint16_t, batch->alignments ? units : 0);
    for (uint64_t first = 0; first < batch->count && nvb_stream_ok(stream); first += LANES) {
        load_group(batch, first, group);
        const uint64_t used = NVB_MIN(batch->count - first, LANES);
        batch->alignments ? trace_group(batch, group, used, trace)
                          : score_group(batch, group, used);
    }
}
