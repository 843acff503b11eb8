/* Scores a string along one diagonal, visiting only its mismatches. */
#pragma once
#include "nvbio/align/alignment.h"
#include "nvbio/base/bytes.h"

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

/* A string against one diagonal. Most of a read's bases have one cost for a mismatch, so that their
 * mismatches need only be counted. */
typedef struct {
    nvb_string string;
    const uint64_t *unusual; /* Marks the bases that have another cost. */
    int32_t usual_cost;
    uint64_t diagonal;    /* The position that row 0 faces. */
    uint32_t first, last; /* Only these rows, less the last, may be used. */
    bool known;           /* The genome has no N there. */
} nvb_diagonal_view;

/* Takes a read as sequenced. Writes its marks and then its other strand's, and returns its usual
 * cost. */
NVB_HD int32_t nvb_mark_unusual(const nvb_scoring *scoring, const nvb_string *string,
                                uint64_t *marks) {
    if (string->length == 0) return 0;
    uint32_t low = NVB_MAX(nvb_string_quality(string, string->length / 4),
                           nvb_string_quality(string, string->length / 2));
    const int32_t cost = nvb_mismatch_cost(scoring, low);
    uint32_t high = low = NVB_MIN(low, 40);
    while (low > 0 && nvb_mismatch_cost(scoring, low - 1) == cost) low--;
    while (high < 40 && nvb_mismatch_cost(scoring, high + 1) == cost) high++;
    for (uint32_t first = 0; first < string->length; first += NVB_BASES_PER_WORD) {
        const uint32_t count = NVB_MIN(string->length - first, (uint32_t)NVB_BASES_PER_WORD);
        uint64_t usual = 0;
        for (uint32_t at = 0; at < count; at += 8) {
            const uint64_t qualities =
                nvb_load_bytes(string->qualities + first + at, NVB_MIN(count - at, 8));
            usual |= nvb_join_pairs(nvb_bytes_within(qualities, NVB_PHRED_OFFSET + low,
                                                     high < 40 ? NVB_PHRED_OFFSET + high : '~') >>
                                    7)
                     << (2 * at);
        }
        marks[first / NVB_BASES_PER_WORD] = ~usual & NVB_EACH_BASE;
    }
    uint64_t *mirrored = marks + nvb_divide_up(string->length, NVB_BASES_PER_WORD);
    for (int32_t end = (int32_t)string->length; end > 0; end -= NVB_BASES_PER_WORD)
        *mirrored++ =
            nvb_reversed_before(marks, (uint32_t)end, (uint32_t)NVB_MIN(end, NVB_BASES_PER_WORD));
    return cost;
}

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
        const uint64_t unusual = nvb_dna_window(view->unusual, at) | columns.unknown;
        uint64_t marks = columns.mismatches;
        if (!scoring->local) {
            const int32_t usual = (int32_t)nvb_popcount64(marks & ~unusual);
            score = NVB_MAX(score - usual * (view->usual_cost + scoring->match), NVB_NO_SCORE);
            marks &= unusual;
        }
        for (; marks; marks &= marks - 1) {
            const uint32_t bit = nvb_lowest_bit(marks), row = at + bit / 2;
            const int32_t cost = !(unusual >> bit & 1) ? view->usual_cost
                                 : columns.unknown >> bit & 1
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
