/* Scores a string along one diagonal, visiting only its mismatches. */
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

/* Row 0 faces position `diagonal`. Only positions in [low, high) may be used. */
NVB_HD nvb_ungapped nvb_score_ungapped(const nvb_align_problem *problem, const nvb_string *string,
                                       uint64_t diagonal, uint64_t low, uint64_t high) {
    const nvb_scoring *scoring = &problem->scoring;
    const uint32_t first = nvb_rows_before(low, diagonal, string->length);
    const uint32_t last = nvb_rows_before(high, diagonal, string->length);
    const bool known = nvb_genome_is_known(&problem->genome, diagonal + first, diagonal + last);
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
