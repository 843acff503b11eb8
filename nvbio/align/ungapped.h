/* Scores a string along one diagonal, visiting only its mismatches. */
#pragma once
#include "nvbio/align/alignment.h"

typedef struct {
    int32_t score;       /* NVB_NO_SCORE if the string overhangs its bounds end to end. */
    uint32_t begin, end; /* The rows aligned: all of them, or in local mode the best stretch. */
    uint32_t unknown_columns; /* Over all rows. */
    /* What a gapped alignment here may be expected to lose against a perfect one: the loss over the
     * best stretch, and for each side left over, a gap and a little for every base. */
    int32_t expected_loss;
    bool suggests_gap; /* Whether leaving a side over gave the lowest loss. */
} nvb_ungapped;

/* The best stretch of a running total that falls at mismatches and rises between them. */
typedef struct {
    int32_t current, best;
    uint32_t from, begin, end;
} nvb_stretch;

/* Ties go to the later start and the later end. */
NVB_HD void nvb_stretch_close(nvb_stretch *s, int32_t value, uint32_t row) {
    if (value < s->best) return;
    s->best = value;
    s->begin = s->from;
    s->end = row;
}

NVB_HD void nvb_stretch_fall(nvb_stretch *s, int32_t cost, int32_t restart, uint32_t row) {
    s->current -= cost;
    if (s->current > restart) return;
    s->current = restart;
    s->from = row + 1;
}

/* Row 0 faces position `diagonal`. Only positions in [low, high) may be used. */
NVB_HD nvb_ungapped nvb_score_ungapped(const nvb_align_problem *problem, const nvb_string *string,
                                       uint64_t diagonal, uint64_t low, uint64_t high) {
    enum { SCALE = 8 }; /* The expected loss is reckoned in eighths. */
    const nvb_scoring *scoring = &problem->scoring;
    const uint32_t length = string->length;
    const uint32_t first = (uint32_t)NVB_MIN(NVB_MAX(low, diagonal) - diagonal, length);
    const uint32_t last = (uint32_t)NVB_MIN(NVB_MAX(high, diagonal + first) - diagonal, length);
    const bool known = nvb_genome_is_known(&problem->genome, diagonal + first, diagonal + last);
    const int32_t gap = SCALE * nvb_cheapest_gap(scoring, 1);
    const int32_t per_base = (scoring->mismatch_most + scoring->match + 1) / 2;

    nvb_stretch clipped = {0, 0, first, first, first};
    nvb_stretch explained = {first ? -gap : 0, NVB_NO_SCORE, first, first, first};
    nvb_ungapped result = {0, 0, length, 0, 0, false};
    uint32_t done = first;
    for (uint32_t at = first; at < last; at += NVB_BASES_PER_WORD) {
        const nvb_columns columns =
            nvb_compare_columns(&problem->genome, string, at, diagonal + at, last - at, known);
        result.unknown_columns += nvb_popcount64(columns.unknown);
        for (uint64_t marks = columns.mismatches; marks; marks &= marks - 1) {
            const uint32_t bit = nvb_lowest_bit(marks), row = at + bit / 2;
            const int32_t cost = columns.unknown >> bit & 1
                                     ? scoring->unknown
                                     : nvb_mismatch_cost(scoring, nvb_string_quality(string, row));
            const int32_t matches = (int32_t)(row - done);
            done = row + 1;
            result.score += matches * scoring->match - cost;
            if (scoring->local) {
                clipped.current += matches * scoring->match;
                nvb_stretch_close(&clipped, clipped.current, row);
                nvb_stretch_fall(&clipped, cost, 0, row);
                nvb_stretch_close(&clipped, clipped.current, row + 1); /* It may have been free. */
            }
            explained.current += matches * per_base;
            nvb_stretch_close(&explained, explained.current - gap, row);
            nvb_stretch_fall(&explained, SCALE * (cost + scoring->match) - per_base, -gap, row);
        }
    }
    const int32_t matches = (int32_t)(last - done);
    result.score += matches * scoring->match;
    nvb_stretch_close(&explained,
                      explained.current + matches * per_base - (last < length ? gap : 0), last);
    result.expected_loss = ((int32_t)length * per_base - explained.best) / SCALE;
    result.suggests_gap = explained.end - explained.begin < length;
    if (scoring->local) {
        nvb_stretch_close(&clipped, clipped.current + matches * scoring->match, last);
        result.score = clipped.best;
        result.begin = clipped.begin;
        result.end = clipped.end;
    } else if (last - first < length) {
        result.score = NVB_NO_SCORE;
    }
    return result;
}
