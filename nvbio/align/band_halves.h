/* Scores or traces two bands in the halves of a GPU's registers. Include it after lanes_halves.h.
 *
 * It takes reads whose bands meet no N and no wall, and pairs of DNA that are not local. Scores are
 * held above a bias, so that a cost can be taken off both halves by one plain subtraction. */
#pragma once
#include <string.h>

#include "nvbio/align/band_cells.h"

enum { HALVES_BIAS = 27000, HALVES_BARRED = 2 * NVB_HALVES_RANGE + 1, HALVES_WIDEST = 72 };

/* Constants where it is called. */
typedef struct {
    int width;
    bool is_pair, local;
} halves_variety;

/* One band's strings, as they stream past. */
typedef struct {
    nvb_frame frame;
    uint64_t index, diagonal;
    nvb_string read;
    uint64_t text, pattern, unknown;
    uint32_t quality; /* Loaded a row ahead. */
} half_source;

/* A pair's text from a column on, with any bases before and after it. */
INLINE uint64_t pair_window(nvb_text text, int32_t at) {
    if (at <= -NVB_BASES_PER_WORD || at >= (int32_t)text.length) return 0;
    return nvb_text_window(text, (uint32_t)NVB_MAX(at, 0)) << 2 * NVB_MAX(-at, 0);
}

INLINE uint32_t next_base(const nvb_band_batch *batch, half_source *s, uint32_t column,
                          bool is_pair) {
    if (column % NVB_BASES_PER_WORD == 0)
        s->text = is_pair ? pair_window(nvb_text_of(&batch->pairs, s->index),
                                        s->frame.low + (int32_t)column)
                          : nvb_dna_window(batch->problem.genome.bases, s->diagonal + column);
    const uint32_t base = s->text & 3;
    s->text >>= 2;
    return base;
}

/* What `permute` needs to pick each half's score, with its sign, from the rows' bytes. */
INLINE lanes next_picks(const nvb_band_batch *batch, half_source s[2], uint32_t column,
                        bool is_pair) {
    return 0xc480 + 0x11 * next_base(batch, &s[0], column, is_pair) +
           0x1100 * next_base(batch, &s[1], column, is_pair);
}

/* The row's score against each base, a byte each. Past the last row, nothing matches. */
INLINE uint32_t next_pair_scores(const nvb_band_batch *batch, half_source *s, uint32_t row) {
    const nvb_scoring *scoring = &batch->problem.scoring;
    if (row >= s->frame.rows) return UINT32_MAX;
    if (row % NVB_BASES_PER_WORD == 0)
        s->pattern = nvb_text_window(nvb_pattern_of(&batch->pairs, s->index), row);
    const uint32_t change = (uint8_t)(-scoring->mismatch_max ^ scoring->match);
    const uint32_t scores =
        (uint8_t)-scoring->mismatch_max * 0x01010101U ^ change << 8 * (s->pattern & 3);
    s->pattern >>= 2;
    return scores;
}

INLINE void load_read_words(half_source *s, uint32_t row) {
    if (row >= s->frame.rows) return;
    s->pattern = s->read.bases[row / NVB_BASES_PER_WORD];
    s->unknown = s->read.unknown[row / NVB_BASES_PER_WORD];
}

/* The same for a read, with no branch, so that its load overlaps the row's cells. */
INLINE uint32_t next_read_scores(const nvb_scoring *scoring, half_source *s, uint32_t row,
                                 bool local) {
    const int32_t bonus = local ? nvb_end_bonus(scoring, row, s->frame.rows) : 0;
    const int32_t other = bonus - nvb_mismatch_cost(scoring, s->quality);
    const uint32_t known = permute((lanes)other, (lanes)(bonus + scoring->match),
                                   4U << 4 * ((uint32_t)s->pattern & 3));
    const uint32_t scores =
        (uint32_t)s->unknown & 1 ? permute((lanes)(bonus - scoring->unknown), 0, 0) : known;
    s->quality = nvb_string_quality(&s->read, NVB_MIN(row + 1, s->frame.rows - 1));
    s->pattern >>= 2, s->unknown >>= 2;
    return row >= s->frame.rows ? UINT32_MAX : scores;
}

/* The cost of extending a gap in each half. A barred one is only made dear. */
INLINE lanes gap_extensions(const nvb_scoring *scoring, const half_source s[2], nvb_gap_cost gap,
                            uint32_t row, bool is_pair) {
    return halves(
        is_pair || nvb_gaps_allowed(scoring, row, s[0].frame.rows) ? gap.extend : HALVES_BARRED,
        is_pair || nvb_gaps_allowed(scoring, row, s[1].frame.rows) ? gap.extend : HALVES_BARRED);
}

INLINE lanes negated(lanes costs) { return 0x10000 - costs; } /* Neither half is 0. */

typedef struct {
    lanes best[HALVES_WIDEST], insertions[HALVES_WIDEST];
    lanes picks[HALVES_WIDEST / 2];       /* Two columns each. */
    lanes openings[NVB_THREAD_DIAGONALS]; /* Of insertions from a pair's last diagonals. */
} halves_row;

/* No insertion may come from beyond a pair's band, so that opening is made dear there. */
INLINE void start_row(const nvb_band_batch *batch, half_source s[2], halves_row *r,
                      halves_variety v) {
    const int32_t opening = nvb_cost_of_gap(batch->problem.scoring.insertion, 1);
    NVB_UNROLL
    for (int k = 0; k < v.width; k++) {
        int32_t edges[2] = {0, 0}, costs[2] = {HALVES_BARRED, HALVES_BARRED};
        NVB_UNROLL
        for (int h = 0; h < 2 && v.is_pair; h++) {
            const int32_t diagonal = s[h].frame.low + k;
            edges[h] = diagonal < 0 ? -HALVES_BARRED : nvb_edge_score(&batch->pairs, diagonal);
            if (diagonal <= s[h].frame.high) costs[h] = opening;
        }
        r->best[k] = halves(HALVES_BIAS + edges[0], HALVES_BIAS + edges[1]);
        r->insertions[k] = r->best[k] - halves(costs[0], costs[1]);
        if (v.is_pair && k >= v.width - NVB_THREAD_DIAGONALS)
            r->openings[k % NVB_THREAD_DIAGONALS] = halves(costs[0], costs[1]);
    }
    NVB_UNROLL
    for (int k = 0; k < v.width; k += 2) {
        const lanes even = next_picks(batch, s, (uint32_t)k, v.is_pair);
        r->picks[k / 2] = even | next_picks(batch, s, (uint32_t)k + 1, v.is_pair) << 16;
    }
}

/* Moving two picks on by one brings the odd column's into the low half. */
INLINE lanes picks_for(halves_row *r, int k, lanes entering, int width) {
    lanes *picks = &r->picks[k / 2];
    if (k % 2) *picks = *picks >> 16 | (k + 1 < width ? picks[1] : entering) << 16;
    return *picks;
}

/* For a local band, returns each half's highest score times the width, plus its last column. */
INLINE lanes fill_halves(const nvb_band_batch *batch, half_source s[2], halves_row *r, uint32_t row,
                         halves_variety v) {
    const nvb_scoring *scoring = &batch->problem.scoring;
    const lanes deleting = gap_extensions(scoring, s, scoring->deletion, row, v.is_pair);
    const lanes inserting = gap_extensions(scoring, s, scoring->insertion, row + 1, v.is_pair);
    const lanes deletion_opening = deleting + splat(scoring->deletion.open);
    const lanes insertion_opening = inserting + splat(scoring->insertion.open);
    if (!v.is_pair && row % NVB_BASES_PER_WORD == 0)
        load_read_words(&s[0], row), load_read_words(&s[1], row);
    const lanes low = v.is_pair ? next_pair_scores(batch, &s[0], row)
                                : next_read_scores(scoring, &s[0], row, v.local);
    const lanes high = v.is_pair ? next_pair_scores(batch, &s[1], row)
                                 : next_read_scores(scoring, &s[1], row, v.local);
    const lanes entering = next_picks(batch, s, row + (uint32_t)v.width, v.is_pair);
    lanes deletion = splat(1000), highest = 0, key = 0;
    NVB_UNROLL
    for (int k = 0; k < v.width; k++) {
        const lanes picks = picks_for(r, k, entering, v.width);
        const lanes insertion = k + 1 < v.width ? r->insertions[k + 1] : splat(1000);
        const lanes undeleted = sum_or(r->best[k], permute(low, high, picks), insertion);
        const lanes best = v.local ? largest(undeleted, deletion, splat(HALVES_BIAS))
                                   : larger(undeleted, deletion);
        const bool is_last = v.is_pair && k >= v.width - NVB_THREAD_DIAGONALS;
        r->best[k] = best;
        deletion = sum_or(deletion, negated(deleting), undeleted - deletion_opening);
        r->insertions[k] =
            sum_or(insertion, negated(inserting),
                   best - (is_last ? r->openings[k % NVB_THREAD_DIAGONALS] : insertion_opening));
        if (!v.local) continue;
        const lanes before = key;
        key = best * (uint32_t)v.width + (splat(k) - splat(HALVES_BIAS) * (uint32_t)v.width);
        if (k % 2) highest = largest_unsigned(highest, before, key);
    }
    return highest;
}

INLINE nvb_band_end end_in_row(const nvb_band_batch *batch, const half_source *s,
                               const halves_row *r, int half, halves_variety v) {
    const int first = nvb_first_band_end(batch, &s->frame, v.is_pair),
              past = nvb_past_last_end(&s->frame);
    nvb_band_end end = {NVB_NO_SCORE, s->frame.rows - 1, 0};
    NVB_UNROLL
    for (int k = 0; k < v.width; k++) {
        const int32_t score = lane_at(r->best[k], half) - HALVES_BIAS;
        if (k < first || k >= past || !nvb_replaces_end(score, end.score, v.is_pair)) continue;
        end.score = score;
        end.column = (uint32_t)k;
    }
    return end;
}

/* Takes the chosen bands `first` and the next, or if there is none, the first twice. */
INLINE void open_sources(const nvb_band_batch *batch, uint64_t first, half_source s[2],
                         bool is_pair) {
    memset(s, 0, 2 * sizeof *s);
    NVB_UNROLL
    for (int h = 0; h < 2; h++) {
        const uint64_t b = s[h].index = batch->chosen[NVB_MIN(first + h, batch->count - 1)];
        s[h].frame = nvb_band_frame(batch, b, is_pair);
        if (is_pair) continue;
        s[h].diagonal = batch->bands[b].diagonal;
        s[h].read = nvb_string_at(&batch->problem.strings, batch->bands[b].string);
        s[h].quality = nvb_string_quality(&s[h].read, 0);
    }
}

INLINE void score_in_halves(const nvb_band_batch *batch, uint64_t first, halves_variety v) {
    half_source s[2];
    nvb_band_end ends[2] = {{NVB_NO_SCORE, 0, 0}, {NVB_NO_SCORE, 0, 0}};
    open_sources(batch, first, s, v.is_pair);
    halves_row r;
    start_row(batch, s, &r, v);
    for (uint32_t row = 0; row < NVB_MAX(s[0].frame.rows, s[1].frame.rows); row++) {
        const lanes highest = fill_halves(batch, s, &r, row, v);
        NVB_UNROLL
        for (int h = 0; h < 2; h++) {
            const uint32_t key = (uint16_t)lane_at(highest, h);
            const nvb_band_end here = {(int32_t)key / v.width, row, key % (uint32_t)v.width};
            if (v.local && here.score >= ends[h].score && row < s[h].frame.rows) ends[h] = here;
            if (!v.local && row + 1 == s[h].frame.rows)
                ends[h] = end_in_row(batch, &s[h], &r, h, v);
        }
    }
    NVB_UNROLL
    for (int h = 0; h < 2; h++)
        if (first + h < batch->count)
            nvb_keep_end(batch, s[h].index, ends[h], NVB_NO_SCORE, v.is_pair);
}

/* Four units of both bands' traces. */
typedef struct __attribute__((aligned(16))) {
    lanes units[4];
} halves_line_part;

enum { HALVES_PART_CELLS = 4 * NVB_CELLS_PER_UNIT };

/* 1 in each half in which `a` is the larger; it is never the smaller. */
INLINE lanes surpasses(lanes a, lanes b) { return smaller(a - b, splat(1)); }

/* As `larger`, and sets a flag in each half in which `b` is strictly the larger. A comparison's own
 * result would take more instructions to keep. */
INLINE lanes larger_noting(lanes a, lanes b, uint32_t flag, lanes *flags) {
    const lanes result = larger(a, b);
    *flags += surpasses(result, a) * flag;
    return result;
}

/* Turns each cell's first two flags, "a gap" and "an insertion rather", into its origin. */
INLINE lanes with_origins(lanes flags) {
    const lanes gaps = flags & 0x11111111;
    return (flags & 0xcccccccc) + gaps + (flags >> 1 & gaps);
}

/* As fill_halves, for reads. Ties go as in nvb_cell_origin. */
INLINE void trace_row(const nvb_band_batch *batch, half_source s[2], halves_row *r, uint32_t row,
                      halves_variety v, halves_line_part *line) {
    const int width = v.width;
    const nvb_scoring *scoring = &batch->problem.scoring;
    const lanes deleting = gap_extensions(scoring, s, scoring->deletion, row, false);
    const lanes inserting = gap_extensions(scoring, s, scoring->insertion, row + 1, false);
    const lanes deletion_open = splat(scoring->deletion.open);
    const lanes insertion_open = splat(scoring->insertion.open);
    if (row % NVB_BASES_PER_WORD == 0) load_read_words(&s[0], row), load_read_words(&s[1], row);
    const lanes low = next_read_scores(scoring, &s[0], row, v.local);
    const lanes high = next_read_scores(scoring, &s[1], row, v.local);
    const lanes entering = next_picks(batch, s, row + (uint32_t)width, false);
    lanes deletion = splat(1000), flags = 0, begun = 0;
    halves_line_part part;
    NVB_UNROLL
    for (int k = 0; k < width; k++) {
        const int shift = 4 * (k % NVB_CELLS_PER_UNIT);
        const lanes insertion = k + 1 < width ? r->insertions[k + 1] : splat(1000);
        const lanes diagonal =
            plus(r->best[k], permute(low, high, picks_for(r, k, entering, width)));
        const lanes gap = larger_noting(deletion, insertion, 2U << shift, &flags);
        const lanes zero = splat(HALVES_BIAS);
        const lanes afresh = v.local ? splat(1) - surpasses(r->best[k], zero) : 0;
        lanes best = larger_noting(diagonal - afresh, gap, 1U << shift, &flags);
        if (v.local) best = largest(diagonal, gap, zero), begun += surpasses(best, zero) << shift;
        r->best[k] = best;
        deletion =
            larger_noting(best - deletion_open, deletion, NVB_DELETION_EXTENDS << shift, &flags) -
            deleting;
        r->insertions[k] = larger_noting(best - insertion_open, insertion,
                                         NVB_INSERTION_EXTENDS << shift, &flags) -
                           inserting;
        if ((k + 1) % NVB_CELLS_PER_UNIT) continue;
        part.units[k % HALVES_PART_CELLS / NVB_CELLS_PER_UNIT] =
            with_origins(flags) | (v.local ? (0x11111111 - begun) * NVB_FROM_NOTHING : 0);
        flags = begun = 0;
        if ((k + 1) % HALVES_PART_CELLS == 0) line[k / HALVES_PART_CELLS] = part;
    }
}

/* Each row's line starts `stride` parts after the last. */
INLINE void trace_in_halves(const nvb_band_batch *batch, uint64_t first, halves_variety v,
                            halves_line_part *lines, size_t stride) {
    half_source s[2];
    open_sources(batch, first, s, false);
    halves_row r;
    start_row(batch, s, &r, v);
    const uint32_t last = NVB_MAX(batch->ends[s[0].index].row, batch->ends[s[1].index].row);
    for (uint32_t row = 0; row <= last; row++)
        trace_row(batch, s, &r, row, v, lines + row * stride);
    __asm__ volatile("" ::: "memory"); /* The trace is written in parts and read in units. */
    for (uint64_t h = 0; h < 2 && first + h < batch->count; h++) {
        const nvb_trace trace = {(uint16_t *)lines + h, stride * sizeof *lines / sizeof(uint16_t),
                                 2, NVB_BY_DIAGONAL, 0};
        nvb_trace_back(batch, batch->chosen[first + h], trace, false);
    }
    __asm__ volatile("" ::: "memory");
}
