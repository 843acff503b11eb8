/* The CPU's banded kernel: one band in each lane of a vector. Include it after lanes_vector.h. */
#pragma once
#include "nvbio/align/band_cells.h"
#include "nvbio/align/lanes_trace.h"
#include "nvbio/base/threads.h"

/* Under every true score of a read, and of a pair. */
enum { FORBIDDEN = 2 * NVB_VECTOR_SCORE_RANGE + 1, OUT_OF_BAND = -NVB_STRIP_RANGE - 1000 };

/* Constants where a band is filled, so that each variety is compiled on its own. */
typedef struct {
    bool is_pair, has_matrix, local;
    bool has_specials; /* Some read's band meets an N or a wall. */
} band_variety;

/* A symbol of the text. A read's score is held to [min, max], which is how Ns and walls count. */
typedef struct {
    lanes base, min, max;
} text_column;

typedef struct {
    lanes base, cost;
} pattern_row;

/* A diagonal's latest cell, and the insertion into the cell below it. `cap` keeps a pair that is
 * narrower than its neighbours out of their further diagonals. */
typedef struct {
    lanes best, insertion, cap;
} diagonal_state;

typedef struct {
    uint64_t index[LANES];
    lanes lengths, first_ends, past_last_ends;
    uint32_t rows, width;
    bool has_specials;
    pattern_row *patterns;
    text_column *texts;
    diagonal_state *diagonals;
    lanes *trace;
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

/* Without losses, a read's costs come from its qualities, a base at a time. */
SELDOM void load_costs(const nvb_scoring *scoring, const nvb_string *string, lane_group *group,
                       int l) {
    for (uint32_t row = 0; row < string->length; row++)
        group->patterns[row].cost[l] =
            (int16_t)(nvb_dna_at(string->unknown, row)
                          ? scoring->unknown
                          : nvb_mismatch_cost(scoring, nvb_string_quality(string, row)));
}

INLINE void load_reads(const nvb_align_problem *problem, const nvb_string *strings,
                       lane_group *group) {
    const lanes match = splat(problem->scoring.match);
    for (uint32_t first = 0; first < group->rows; first += NVB_BASES_PER_WORD) {
        lane_words bases = {0}, unknown = {0}, low = {0}, high = {0};
        for (int l = 0; l < LANES; l++) {
            if (first >= strings[l].length) continue;
            set_word(&bases, l, strings[l].bases[first / NVB_BASES_PER_WORD]);
            set_word(&unknown, l, strings[l].unknown[first / NVB_BASES_PER_WORD]);
            if (!problem->losses) continue;
            const nvb_losses losses =
                nvb_losses_of(problem, &strings[l])[first / NVB_BASES_PER_WORD];
            set_word(&low, l, losses.low);
            set_word(&high, l, losses.high);
        }
        for (uint32_t i = 0; i < NVB_MIN(group->rows - first, NVB_BASES_PER_WORD); i++)
            group->patterns[first + i] =
                (pattern_row){choose(base_in(&unknown, i) != 0, splat(NVB_N), base_in(&bases, i)),
                              larger(base_in(&low, i) + 4 * base_in(&high, i) - match, splat(0))};
    }
    for (int l = 0; l < LANES && !problem->losses; l++)
        load_costs(&problem->scoring, &strings[l], group, l);
}

INLINE void load_genome(const nvb_band_batch *batch, lane_group *group) {
    const nvb_genome_view *genome = &batch->problem.genome;
    const lanes unknown_score = splat(-batch->problem.scoring.unknown);
    const uint32_t columns = group->rows + batch->width;
    bool known[LANES];
    group->has_specials = false;
    for (int l = 0; l < LANES; l++) {
        const nvb_band *band = &batch->bands[group->index[l]];
        known[l] = nvb_genome_is_known(genome, band->diagonal, band->diagonal + columns);
        group->has_specials |=
            !known[l] || band->diagonal < band->low || band->diagonal + columns > band->high;
    }
    for (uint32_t first = 0; first < columns; first += NVB_BASES_PER_WORD) {
        lane_words bases, specials = {0}; /* A special is 1 for an N, and 2 or 3 for a wall. */
        for (int l = 0; l < LANES; l++) {
            const nvb_band *band = &batch->bands[group->index[l]];
            const uint64_t position = band->diagonal + first;
            set_word(&bases, l, nvb_dna_window(genome->bases, position));
            if (!group->has_specials) continue;
            const nvb_run bounds = {.begin = band->low, .end = band->high};
            const uint64_t walls = NVB_EACH_BASE & ~nvb_run_marks(&bounds, position);
            set_word(&specials, l,
                     walls << 1 | (known[l] ? 0 : nvb_genome_unknown(genome, position)));
        }
        for (uint32_t i = 0; i < NVB_BASES_PER_WORD; i++) {
            group->texts[first + i].base = base_in(&bases, i);
            if (!group->has_specials) continue;
            const lanes special = base_in(&specials, i);
            const lanes fixed = choose(special == 1, unknown_score, splat(-NVB_WALL_COST));
            group->texts[first + i].min = choose(special == 0, splat(INT8_MIN), fixed);
            group->texts[first + i].max = choose(special == 0, splat(INT8_MAX), fixed);
        }
    }
}

/* Past either end of a string, nothing matches. */
SELDOM void load_pair(const nvb_pair_batch *pairs, lane_group *group, int l) {
    const uint64_t p = group->index[l];
    const nvb_frame frame = pairs->frames[p];
    const nvb_text pattern = nvb_pattern_of(pairs, p), text = nvb_text_of(pairs, p);
    for (uint32_t r = 0; r < group->rows; r++) {
        const uint32_t symbol = r < frame.rows ? nvb_text_at(pattern, r) : NVB_NO_ROW;
        group->patterns[r].base[l] =
            (int16_t)(pairs->matrix ? nvb_matrix_row(pairs, symbol) : symbol);
        group->patterns[r].cost[l] = (int16_t)(r < frame.rows ? nvb_pair_mismatch(pairs, p, r) : 0);
    }
    for (uint32_t c = 0, at = (uint32_t)frame.low; c < group->rows + group->width; c++, at++) {
        const uint32_t symbol = at < frame.columns ? nvb_text_at(text, at) : NVB_NO_COLUMN;
        group->texts[c].base[l] =
            (int16_t)(pairs->matrix ? nvb_matrix_column(pairs, symbol) : symbol);
    }
    for (int32_t k = 0, d = frame.low; k <= (int32_t)group->width; k++, d++) {
        const bool starts = d <= frame.high && (d >= 0 || pairs->scoring.local);
        const int32_t edge = starts ? nvb_edge_score(pairs, d) : OUT_OF_BAND;
        group->diagonals[k].best[l] = (int16_t)edge;
        group->diagonals[k].insertion[l] =
            (int16_t)(edge - nvb_cost_of_gap(pairs->scoring.insertion, 1));
        group->diagonals[k].cap[l] = d <= frame.high ? INT16_MAX : OUT_OF_BAND;
    }
}

/* Spare lanes repeat the last band. */
INLINE void load_group(const nvb_band_batch *batch, uint64_t first, lane_group *group,
                       bool is_pair) {
    nvb_string strings[LANES];
    lanes first_starts = splat(0);
    group->rows = group->width = 0;
    for (int l = 0; l < LANES; l++) {
        const uint64_t b = group->index[l] = batch->chosen[NVB_MIN(first + l, batch->count - 1)];
        const nvb_frame frame = nvb_band_frame(batch, b, is_pair);
        if (!is_pair) strings[l] = nvb_string_at(&batch->problem.strings, batch->bands[b].string);
        first_starts[l] = (int16_t)NVB_MIN(-frame.low, INT16_MAX);
        group->lengths[l] = (int16_t)frame.rows;
        group->first_ends[l] = (int16_t)nvb_first_band_end(batch, &frame, is_pair);
        group->past_last_ends[l] = (int16_t)nvb_past_last_end(&frame);
        group->rows = NVB_MAX(group->rows, frame.rows);
        group->width = NVB_MAX(group->width, nvb_frame_width(&frame));
    }
    if (batch->tracing) group->width = (uint32_t)nvb_round_up(group->width, NVB_CELLS_PER_UNIT);
    for (int l = 0; l < LANES && is_pair; l++) load_pair(&batch->pairs, group, l);
    if (is_pair) return;
    load_reads(&batch->problem, strings, group);
    load_genome(batch, group);
    const lanes barred = splat(batch->problem.scoring.local ? 0 : -FORBIDDEN);
    for (uint32_t k = 0; k <= group->width; k++)
        group->diagonals[k] = (diagonal_state){(splat((int32_t)k) < first_starts) & barred,
                                               splat(-FORBIDDEN), splat(0)};
}

INLINE lanes extension(const nvb_scoring *scoring, nvb_gap_cost gap, uint32_t row, lanes lengths,
                       bool is_pair) {
    if (is_pair) return splat(gap.extend);
    if (row < scoring->gap_barrier) return splat(FORBIDDEN);
    return choose(splat((int32_t)(row + scoring->gap_barrier)) < lengths, splat(gap.extend),
                  splat(FORBIDDEN));
}

/* Returns the row's highest scores. A barred gap is only made dear, which needs no branch. */
INLINE lanes fill_row(const nvb_band_batch *batch, const lane_group *group, uint32_t row,
                      band_variety v, lanes *trace) {
    const nvb_scoring *scoring = &batch->problem.scoring;
    const lanes deletion_open = splat(scoring->deletion.open);
    const lanes insertion_open = splat(scoring->insertion.open);
    const lanes deletion_extend =
        extension(scoring, scoring->deletion, row, group->lengths, v.is_pair);
    const lanes insertion_extend =
        extension(scoring, scoring->insertion, row + 1, group->lengths, v.is_pair);
    pattern_row pattern = group->patterns[row];
    const lanes reward = pattern.cost + splat(scoring->match);
    if (v.local && !v.is_pair) /* As nvb_end_bonus. */
        pattern.cost -= splat(row ? 0 : scoring->clip) +
                        ((group->lengths == splat((int32_t)row + 1)) & splat(scoring->clip));
    const int8_t *matrix = batch->pairs.matrix;
    const text_column *text = group->texts + row;
    diagonal_state *state = group->diagonals;
    const uint32_t width = group->width;
    lanes deletion = splat(v.is_pair ? OUT_OF_BAND : -FORBIDDEN), highest = splat(0),
          unit = splat(0);
#pragma GCC unroll 4
    for (uint32_t k = 0; k < width; k++) {
        lanes score = v.has_matrix ? gather(matrix, pattern.base + text[k].base)
                                   : ((text[k].base == pattern.base) & reward) - pattern.cost;
        if (v.has_specials) score = smaller(larger(score, text[k].min), text[k].max);
        const lanes diagonal = state[k].best + score, insertion = state[k + 1].insertion;
        lanes best = larger(diagonal, insertion);
        if (v.local || v.is_pair) best = larger(best, splat(v.local ? 0 : OUT_OF_BAND));
        /* A deletion gains nothing from closing and opening again, so its chain can skip `best`. */
        const lanes next_deletion = larger(deletion, best - deletion_open) - deletion_extend;
        best = larger(best, deletion);
        if (v.is_pair) best = smaller(best, state[k].cap);
        const lanes new_insertion = best - insertion_open;
        if (trace) {
            unit = push_cell(
                unit, cell_origin(best, state[k].best, diagonal, deletion, insertion, v.local) |
                          open_gaps(deletion, best - deletion_open, insertion, new_insertion));
            trace[k / NVB_CELLS_PER_UNIT] = unit;
        }
        state[k].best = best;
        state[k].insertion = larger(insertion, new_insertion) - insertion_extend;
        deletion = next_deletion;
        if (v.local) highest = larger(highest, best);
    }
    return highest;
}

typedef struct {
    lanes score, row, column;
} lane_ends;

/* As nvb_replaces_end. */
INLINE lanes replaces(lanes later, lanes earlier, bool is_pair) {
    return is_pair ? later > earlier : later >= earlier;
}

/* Considers the row's cells as ends, in the lanes of `wanted`. */
INLINE void consider_ends(const lane_group *group, uint32_t row, lanes wanted, band_variety v,
                          lane_ends *ends) {
    if (!any(wanted)) return;
    const lanes past = wanted & (v.local ? splat((int32_t)group->width) : group->past_last_ends);
    lanes score = ends->score, column = splat(-1), at = splat(0);
    for (uint32_t k = 0; k < group->width; k++, at += 1) {
        const lanes may_end =
            v.is_pair && !v.local ? (at < past) & (at >= group->first_ends) : at < past;
        const lanes here = choose(may_end, group->diagonals[k].best, splat(INT16_MIN));
        column = choose(replaces(here, score, v.is_pair), at, column);
        score = larger(score, here);
    }
    ends->score = score;
    ends->row = choose(column < 0, ends->row, splat((int32_t)row));
    ends->column = choose(column < 0, ends->column, column);
}

INLINE void score_group(const nvb_band_batch *batch, const lane_group *group, uint64_t used,
                        band_variety v) {
    lane_ends ends = {splat(v.is_pair ? OUT_OF_BAND : -FORBIDDEN), splat(0), splat(0)};
    for (uint32_t row = 0; row < group->rows; row++) {
        const lanes highest = fill_row(batch, group, row, v, NULL);
        const lanes rows_left = group->lengths - splat((int32_t)row + 1);
        consider_ends(group, row,
                      v.local ? replaces(highest, ends.score, v.is_pair) & (rows_left >= 0)
                              : rows_left == 0,
                      v, &ends);
    }
    for (uint64_t l = 0; l < used; l++) {
        const nvb_band_end end = {ends.score[l], (uint32_t)ends.row[l], (uint32_t)ends.column[l]};
        nvb_keep_end(batch, group->index[l], end, -NVB_VECTOR_SCORE_RANGE, v.is_pair);
    }
}

INLINE void trace_group(const nvb_band_batch *batch, const lane_group *group, uint64_t used,
                        band_variety v) {
    const size_t units = group->width / NVB_CELLS_PER_UNIT;
    for (uint32_t row = 0; row < group->rows; row++)
        fill_row(batch, group, row, v, group->trace + row * units);
    __asm__ volatile("" ::: "memory"); /* The trace is written in lanes and read in units. */
    for (uint64_t l = 0; l < used; l++) {
        const nvb_trace trace = {(uint16_t *)group->trace + l, units * LANES, LANES,
                                 NVB_BY_DIAGONAL, 0};
        nvb_trace_back(batch, group->index[l], trace, v.is_pair);
    }
    __asm__ volatile("" ::: "memory");
}

typedef struct {
    const nvb_band_batch *batch;
    lanes *room;
    size_t rows, width, vectors; /* That each worker has room for. */
    uint64_t workers, bands;     /* Claimed so far. */
} band_job;

INLINE void fill_group(const nvb_band_batch *batch, const lane_group *group, uint64_t used,
                       bool is_pair, bool has_matrix, bool has_specials) {
    const band_variety local = {is_pair, has_matrix, true, has_specials},
                       whole = {is_pair, has_matrix, false, has_specials};
    if (batch->problem.scoring.local)
        batch->tracing ? trace_group(batch, group, used, local)
                       : score_group(batch, group, used, local);
    else
        batch->tracing ? trace_group(batch, group, used, whole)
                       : score_group(batch, group, used, whole);
}

static inline void work_on_bands(void *context) {
    band_job *job = context;
    const nvb_band_batch batch = *job->batch; /* Which no store can then change. */
    lane_group group = {
        .patterns = (pattern_row *)(job->room + nvb_atomic_add(&job->workers, 1) * job->vectors)};
    group.texts = (text_column *)(group.patterns + job->rows);
    group.diagonals = (diagonal_state *)(group.texts + job->rows + job->width);
    group.trace = (lanes *)(group.diagonals + job->width + 1);
    for (uint64_t first; (first = nvb_atomic_add(&job->bands, LANES)) < batch.count;) {
        const uint64_t used = NVB_MIN(batch.count - first, LANES);
        load_group(&batch, first, &group, !batch.bands);
        if (batch.bands)
            group.has_specials ? fill_group(&batch, &group, used, false, false, true)
                               : fill_group(&batch, &group, used, false, false, false);
        else
            batch.pairs.matrix ? fill_group(&batch, &group, used, true, true, false)
                               : fill_group(&batch, &group, used, true, false, false);
    }
}

static inline void align_in_lanes(nvb_stream *stream, const nvb_band_batch *batch) {
    const size_t rows = batch->rows + NVB_BASES_PER_WORD,
                 width = nvb_round_up(batch->width, NVB_CELLS_PER_UNIT);
    const size_t bytes = rows * sizeof(pattern_row) + (rows + width) * sizeof(text_column) +
                         (width + 1) * sizeof(diagonal_state);
    const size_t vectors =
        bytes / sizeof(lanes) + (batch->tracing ? batch->rows * width / NVB_CELLS_PER_UNIT : 0);
    const uint64_t affordable = nvb_affordable_workers(stream, vectors * sizeof(lanes));
    const uint64_t workers =
        NVB_MIN(NVB_MIN(stream->threads, affordable), nvb_divide_up(batch->count, LANES));
    band_job job = {batch, NVB_SCRATCH(stream, lanes, workers * vectors), rows, width,
                    .vectors = vectors};
    if (job.room) nvb_run_threads((unsigned)workers, work_on_bands, &job);
}
