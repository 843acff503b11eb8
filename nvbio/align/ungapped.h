/* Scores a string along one diagonal. */
#pragma once
#include "nvbio/align/alignment.h"

typedef struct {
    int32_t score;       /* NVB_NO_SCORE if the string overhangs its bounds end to end. */
    uint32_t begin, end; /* The rows aligned: all of them, or in local mode the best stretch. */
    uint32_t unknown_columns; /* Over all rows within the bounds. */
} nvb_ungapped;

/* How many of a string's rows lie before a position, when row 0 faces `diagonal`. */
NVB_HD uint32_t nvb_rows_before(uint64_t position, uint64_t diagonal, uint32_t length) {
    return (uint32_t)NVB_MIN(NVB_MAX(position, diagonal) - diagonal, length);
}

/* Ties go to the later end. */
NVB_HD void nvb_consider_stretch(nvb_ungapped *best, int32_t score, uint32_t begin, uint32_t end) {
    if (score < best->score) return;
    best->score = score;
    best->begin = begin;
    best->end = end;
}

typedef struct {
    nvb_string string;
    uint64_t diagonal;    /* The position that row 0 faces. */
    uint32_t first, last; /* Only these rows, less the last, may be used. */
    bool known;           /* The genome has no N there. */
} nvb_diagonal_view;

/* Takes any view, and visits only its mismatches. */
NVB_HD nvb_ungapped nvb_score_ungapped(const nvb_align_problem *problem,
                                       const nvb_diagonal_view *view) {
    const nvb_scoring *scoring = &problem->scoring;
    const nvb_string *string = &view->string;
    const uint64_t diagonal = view->diagonal;
    const uint32_t first = view->first, last = view->last;
    const bool known = view->known;
    nvb_ungapped best = {0, first, first, 0};
    int32_t score = 0, last_bonus = 0;
    if (scoring->clip && first == 0 &&
        (known || nvb_genome_base(&problem->genome, diagonal) != NVB_N))
        score = scoring->clip;
    if (scoring->clip && last == string->length &&
        (known || nvb_genome_base(&problem->genome, diagonal + last - 1) != NVB_N))
        last_bonus = scoring->clip;
    uint32_t from = first, done = first;
    for (uint32_t at = first; at < last; at += NVB_BASES_PER_WORD) {
        const nvb_columns columns =
            nvb_compare_columns(&problem->genome, string, at, diagonal + at, last - at, known);
        best.unknown_columns += nvb_popcount64(columns.unknown);
        for (uint64_t marks = columns.mismatches; marks; marks &= marks - 1) {
            const uint32_t bit = nvb_lowest_bit(marks), row = at + bit / 2;
            const int32_t cost = columns.unknown >> bit & 1
                                     ? scoring->unknown
                                     : nvb_mismatch_cost(scoring, nvb_string_quality(string, row));
            score = NVB_MAX(score + (int32_t)(row - done) * scoring->match - cost, NVB_NO_SCORE);
            done = row + 1;
            if (!scoring->local) continue;
            nvb_consider_stretch(&best, score + cost, from, cost ? row : done);
            if (done == last) continue; /* Its bonus may yet make up for it. */
            from = score > 0 ? from : done;
            score = NVB_MAX(score, 0);
        }
    }
    score += (int32_t)(last - done) * scoring->match;
    if (scoring->local) {
        nvb_consider_stretch(&best, score + last_bonus, from, last);
        best.score = NVB_MAX(best.score - 2 * scoring->clip, 0);
    } else {
        best.score = last - first == string->length ? score : NVB_NO_SCORE;
        best.begin = 0;
        best.end = string->length;
    }
    return best;
}

/* A stretch as one number, which orders by score, then by end, then by begin. */
enum { NVB_ROW_BITS = 9, NVB_STRETCH_SHIFT = 2 * NVB_ROW_BITS };

typedef struct {
    int32_t open, best; /* The best that ends here, without its end, and the best so far. */
} nvb_stretches;

NVB_HD bool nvb_stretches_fit(const nvb_scoring *scoring, uint32_t length) {
    return length >> NVB_ROW_BITS == 0 && scoring->match > 0 &&
           ((int32_t)length * scoring->match + 2 * scoring->clip) >> (31 - NVB_STRETCH_SHIFT) == 0;
}

NVB_HD void nvb_extend_stretch(nvb_stretches *s, int32_t gain, int32_t end) {
    s->open = NVB_MAX(s->open + gain * (1 << NVB_STRETCH_SHIFT), end);
    s->best = NVB_MAX(s->best, s->open + (end << NVB_ROW_BITS));
}

/* As nvb_score_ungapped in local mode, for a whole string with losses, on a genome with no N, if
 * nvb_stretches_fit. It takes every base alike, so a warp's threads keep in step. */
NVB_HD nvb_ungapped nvb_score_stretches(const nvb_align_problem *problem,
                                        const nvb_diagonal_view *view) {
    enum { BLOCK = 8 };
    const nvb_scoring *scoring = &problem->scoring;
    const nvb_losses *losses = nvb_losses_of(problem, &view->string);
    const uint32_t last = view->string.length - 1, pairs = 0x33333333;
    nvb_stretches s = {scoring->clip << NVB_STRETCH_SHIFT, scoring->clip << NVB_STRETCH_SHIFT};
    uint32_t unknown = 0, row = 0, low = 0, high = 0;
    for (uint64_t lows = 0, highs = 0;; row += BLOCK, lows >>= 2 * BLOCK, highs >>= 2 * BLOCK) {
        if (row % NVB_BASES_PER_WORD == 0) {
            const nvb_columns columns = nvb_compare_columns(
                &problem->genome, &view->string, row & -(uint32_t)NVB_BASES_PER_WORD,
                view->diagonal + row, NVB_BASES_PER_WORD, true);
            const nvb_losses word = losses[row / NVB_BASES_PER_WORD];
            unknown += nvb_count_marks(columns.unknown & nvb_first_bases(last + 1 - row));
            lows = word.low & 3 * columns.mismatches, highs = word.high & 3 * columns.mismatches;
        }
        low = (uint32_t)lows, high = (uint32_t)highs;
        if (row + BLOCK > last) break;
        const uint32_t even = (low & pairs) | (high << 2 & ~pairs);
        const uint32_t odd = (low >> 2 & pairs) | (high & ~pairs);
        /* Rows count from the block's start meanwhile, which makes them constants. */
        s.open -= (int32_t)row, s.best -= (int32_t)(row + (row << NVB_ROW_BITS));
        NVB_UNROLL_EVERYWHERE
        for (int32_t k = 0; k < BLOCK; k++)
            nvb_extend_stretch(
                &s, scoring->match - (int32_t)((k % 2 ? odd : even) >> k / 2 * 4 & 15), k + 1);
        s.open += (int32_t)row, s.best += (int32_t)(row + (row << NVB_ROW_BITS));
    }
    for (; row < last; low >>= 2, high >>= 2)
        nvb_extend_stretch(&s, scoring->match - (int32_t)((low & 3) + 4 * (high & 3)),
                           (int32_t)++row);
    const int32_t gain = scoring->match - (int32_t)((low & 3) + 4 * (high & 3)) + scoring->clip;
    const int32_t best = NVB_MAX(s.best, s.open + gain * (1 << NVB_STRETCH_SHIFT) +
                                             (int32_t)((last + 1) << NVB_ROW_BITS));
    const nvb_ungapped found = {NVB_MAX((best >> NVB_STRETCH_SHIFT) - 2 * scoring->clip, 0),
                                (uint32_t)best % (1 << NVB_ROW_BITS),
                                (uint32_t)(best >> NVB_ROW_BITS) % (1 << NVB_ROW_BITS), unknown};
    return found;
}
