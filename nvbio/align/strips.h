/* Aligns one pair in each 16-bit lane. Include it after lanes_vector.h or lanes_halves.h.
 *
 * A whole matrix is cut into strips of columns, each filled from the top with its row in registers.
 * Where a lane's strings are shorter than its neighbours', its cells score at most 0, so they never
 * make a better local end, and no true cell depends on them. */
#pragma once
#include "nvbio/align/lanes_trace.h"
#include "nvbio/align/strip_group.h"

/* A strip's best end so far, with a mark for each column of its row that has that score. */
typedef struct {
    lanes score, row, marks[2];
} strip_end;

/* A strip's end must at least equal the pair's. */
SELDOM strip_end end_to_beat(const nvb_pair_batch *batch, const strip_group *group) {
    strip_end end = {splat(0), splat(0), {splat(0), splat(0)}};
    NVB_UNROLL
    for (int l = 0; l < LANES; l++) {
        const int32_t score = (int32_t)batch->results[group->pairs[l]].score;
        set_lane(&end.score, l, NVB_MAX(score - 1, -1));
    }
    return end;
}

INLINE void consider_row(const strip_row *row, uint32_t i, lanes highest, strip_end *end) {
    const lanes better = exceeds(highest, end->score);
    if (!any(better)) return;
    end->score = larger(end->score, highest);
    const lanes lift = plus(~end->score, splat(2)); /* Takes the highest to 1. */
    lanes left = splat(0), right = splat(0);
    LANES_UNROLL
    for (int j = NVB_STRIP / 2 - 1; j >= 0; j--) {
        left = push_bit(left, sum_or(row->best[j], lift, splat(0)));
        right = push_bit(right, sum_or(row->best[j + NVB_STRIP / 2], lift, splat(0)));
    }
    end->row = choose(better, splat((int32_t)i), end->row);
    end->marks[0] = choose(better, left, end->marks[0]);
    end->marks[1] = choose(better, right, end->marks[1]);
}

/* For the lanes whose last row this is. */
SELDOM void consider_last_row(const nvb_pair_batch *batch, const strip_group *group,
                              const strip_row *row, uint32_t i, uint32_t before) {
    const lanes here = splat((int32_t)i);
    if (!any(~(exceeds(group->lengths, here) | exceeds(here, group->lengths)))) return;
    NVB_UNROLL
    for (int l = 0; l < LANES; l++) {
        const nvb_frame *frame = &batch->frames[group->pairs[l]];
        if (frame->rows != i) continue;
        const uint32_t first = nvb_first_end(batch, frame), last = frame->columns;
        int32_t score = NVB_NO_SCORE;
        uint32_t column = 0;
        LANES_UNROLL
        for (uint32_t j = 0; j < NVB_STRIP; j++) {
            const uint32_t at = before + j + 1;
            if (at < first || at > last || lane_at(row->best[j], l) <= score) continue;
            score = lane_at(row->best[j], l);
            column = at;
        }
        if (column) nvb_consider_end(&batch->results[group->pairs[l]], score, i, column);
    }
}

SELDOM void consider_strip(const nvb_pair_batch *batch, const strip_group *group, uint32_t before,
                           const strip_end *end) {
    NVB_UNROLL
    for (int l = 0; l < LANES; l++) {
        const uint32_t marks =
            (uint16_t)lane_at(end->marks[0], l) | (uint32_t)lane_at(end->marks[1], l) << 16;
        if (marks)
            nvb_consider_end(&batch->results[group->pairs[l]], lane_at(end->score, l),
                             (uint32_t)lane_at(end->row, l), before + 1 + nvb_lowest_bit(marks));
    }
}

typedef struct {
    lanes key, other_key, best, deletion;
} row_start;

INLINE row_start read_row_start(lanes *words) {
    const row_start start = {*word_at(words, ROW_KEY), *word_at(words, ROW_OTHER_KEY),
                             *word_at(words, ROW_BEST), *word_at(words, ROW_DELETION)};
    return start;
}

/* What moves along a row. */
typedef struct {
    lanes previous, unit;
    lanes extend, open, first_gap, past_match; /* Constant, and all but the last negative. */
} row_sweep;

/* Returns the score along the diagonal. */
INLINE lanes fill_cell(const nvb_pair_batch *batch, strip_row *row, int j, row_start *start,
                       row_sweep *sweep, strip_variety variety) {
    const lanes score = score_of(batch, start->key, start->other_key, row->keys[j],
                                 sweep->past_match, variety.lookup);
    const lanes diagonal = plus(sweep->previous, score);
    const lanes deletion = start->deletion, insertion = row->insertions[j];
    lanes best = variety.local ? largest_or_zero(deletion, diagonal, insertion)
                               : largest(deletion, diagonal, insertion);
    if (variety.tracing) {
        const lanes opened = plus(best, sweep->open);
        sweep->unit = push_cell(sweep->unit, cell_origin(best, sweep->previous, diagonal, deletion,
                                                         insertion, variety.local) |
                                                 open_gaps(deletion, opened, insertion, opened));
    }
    sweep->previous = row->best[j];
    const lanes new_gap = plus(best, sweep->first_gap);
    row->best[j] = start->best = best;
    row->insertions[j] = sum_or(insertion, sweep->extend, new_gap);
    start->deletion = sum_or(deletion, sweep->extend, new_gap);
    return diagonal;
}

/* `previous` lies before the row's first cell. Leaves in `start` what enters the next strip, and
 * returns the row's highest scores along a diagonal, since no local alignment ends in a gap. That
 * second use also keeps ptxas from fusing the sum into a maximum, on the busier pipe. */
INLINE lanes fill_strip_row(const nvb_pair_batch *batch, strip_row *row, row_start *start,
                            lanes previous, lanes *trace, strip_variety variety) {
    const nvb_gap_cost gap = batch->scoring.deletion;
    row_sweep sweep = {previous,         splat(0),         splat(-gap.extend),
                       splat(-gap.open), first_gap(batch), splat(batch->scoring.match + 1)};
    lanes highest = splat(0), left = splat(0);
    NVB_UNROLL
    for (int j = 0; j < NVB_STRIP; j += NVB_CELLS_PER_UNIT) {
        LANES_UNROLL
        for (int nth = 0; nth < NVB_CELLS_PER_UNIT; nth++) {
            const lanes diagonal = fill_cell(batch, row, j + nth, start, &sweep, variety);
            if (nth % 2) highest = largest(highest, left, diagonal);
            left = diagonal;
        }
        if (variety.tracing) *word_at(trace, j / NVB_CELLS_PER_UNIT) = sweep.unit;
    }
    return highest;
}

INLINE void fill_strip(const nvb_pair_batch *batch, const strip_group *group, uint32_t before,
                       lanes *trace, strip_variety variety) {
    strip_row row;
    load_columns(batch, group, before, &row, variety.lookup);
#if !LANES_PERMUTE
    if (variety.lookup == BY_MATRIX) make_profiles(batch, group, &row);
#endif
    LANES_UNROLL
    for (int j = 0; j < NVB_STRIP; j++) {
        row.best[j] = splat(nvb_edge_score(batch, (int32_t)before + 1 + j));
        row.insertions[j] = plus(row.best[j], first_gap(batch));
    }
    lanes previous = splat(nvb_edge_score(batch, (int32_t)before));
    strip_end end = end_to_beat(batch, group);
    lanes *words = row_at(group, 1);
    row_start next = read_row_start(words);
    for (uint32_t i = 1, rows = group->rows; i <= rows; i++, words = word_at(words, ROW_WORDS)) {
        row_start start = next;
        next = read_row_start(word_at(words, ROW_WORDS)); /* A GPU waits long for memory. */
#if !LANES_PERMUTE
        if (variety.lookup == BY_MATRIX) load_scores(group, word_at(words, ROW_KEY), &row);
#endif
        const lanes entering = start.best;
        const lanes highest =
            fill_strip_row(batch, &row, &start, previous,
                           variety.tracing ? word_at(trace, (i - 1) * STRIP_UNITS) : NULL, variety);
        previous = entering;
        *word_at(words, ROW_BEST) = start.best;
        *word_at(words, ROW_DELETION) = start.deletion;
        if (variety.tracing) continue;
        variety.local ? consider_row(&row, i, highest, &end)
                      : consider_last_row(batch, group, &row, i, before);
    }
    if (variety.local && !variety.tracing) consider_strip(batch, group, before, &end);
}

SELDOM void trace_pairs(const nvb_pair_batch *batch, const strip_group *group, uint64_t used) {
    const size_t unit_stride = (size_t)LANES * LANES_INTERLEAVED;
    __asm__ volatile("" ::: "memory"); /* The trace is written in lanes and read in units. */
    NVB_UNROLL
    for (uint32_t l = 0; l < LANES; l++) {
        const nvb_trace trace = {(uint16_t *)group->trace + l, STRIP_UNITS * unit_stride,
                                 unit_stride, NVB_BY_STRIP, group->rows};
        if (l < used) nvb_trace_pair(batch, group->pairs[l], trace);
    }
    __asm__ volatile("" ::: "memory");
}

/* Aligns the chosen pairs from `first` on, in a worker's part of the room. */
INLINE void align_group(const nvb_pair_batch *batch, const strip_layout *layout, lanes *room,
                        uint64_t worker, uint64_t first, strip_variety variety) {
    const uint64_t position = worker % LANES_INTERLEAVED;
    strip_group group;
    group.row_words = room + (worker - position) * layout->words + position;
    group.profile = word_at(group.row_words, (int64_t)layout->profile);
    group.trace = word_at(group.row_words, (int64_t)layout->trace);
    load_pairs(batch, first, &group, variety);
    for (uint32_t before = 0; before < group.columns; before += NVB_STRIP) {
        const int64_t line = variety.tracing ? before / NVB_STRIP * group.rows : 0;
        fill_strip(batch, &group, before, word_at(group.trace, line * STRIP_UNITS), variety);
    }
    if (variety.tracing) trace_pairs(batch, &group, batch->totals.count - first);
}
