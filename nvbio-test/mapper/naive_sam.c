#include "nvbio-test/mapper/naive_sam.h"

#include <stdlib.h>
#include <string.h>

static long column_score(const nvb_scoring *s, const sam_line *line, size_t row, char base) {
    if (line->letters[row] == 'N' || base == 'N') return -s->unknown;
    if (line->letters[row] == base) return s->match;
    const long quality = NVB_MIN(line->qualities[row] - '!', 40);
    return -(s->mismatch_min + (s->mismatch_max - s->mismatch_min) * quality / 40);
}

long naive_best_score(test_run *t, const nvb_scoring *scoring, const sam_line *line,
                      const char *window, size_t width) {
    const size_t length = strlen(line->letters), barrier = scoring->gap_barrier;
    const nvb_gap_cost down = scoring->insertion, across = scoring->deletion;
    long *scores = TEST_ARRAY(t, long, width + 1), *inserted = TEST_ARRAY(t, long, width + 1);
    for (size_t column = 0; column <= width; column++) inserted[column] = NVB_NO_SCORE;
    long best = NVB_NO_SCORE;
    for (size_t row = 0; row < length; row++) {
        const bool may_gap = row >= barrier && row + barrier < length;
        long diagonal = scores[0], deleted = NVB_NO_SCORE;
        scores[0] = scoring->local ? 0 : NVB_NO_SCORE;
        for (size_t column = 1; column <= width; column++) {
            long score = diagonal + column_score(scoring, line, row, window[column - 1]);
            inserted[column] = NVB_MAX(inserted[column], scores[column] - down.open) - down.extend;
            deleted = NVB_MAX(deleted, scores[column - 1] - across.open) - across.extend;
            if (!may_gap) inserted[column] = deleted = NVB_NO_SCORE;
            score = NVB_MAX(score, NVB_MAX(inserted[column], deleted));
            diagonal = scores[column];
            scores[column] = scoring->local ? NVB_MAX(score, 0) : score;
            if (scoring->local || row + 1 == length) best = NVB_MAX(best, score);
        }
    }
    return best;
}

static bool reaches(long value, long range, float share) {
    return (double)value >= (double)range * share;
}

static long mapq_alone(long over, long range, bool local) {
    static const struct {
        float share;
        long mapq[2];
    } rows[] = {{0.8F, {42, 44}}, {0.7F, {40, 42}}, {0.6F, {24, 41}}, {0.5F, {23, 36}},
                {0.4F, {8, 28}},  {0.3F, {3, 24}},  {0, {0, 22}}};
    size_t row = 0;
    while (!reaches(over, range, rows[row].share)) row++;
    return rows[row].mapq[local];
}

long naive_mapq(long best, long second, long min, long perfect, bool local) {
    /* By the lead over the second; the last two rows are for any lead and for none. */
    static const struct {
        float lead, high_share, middle_share;
        int full, high, middle, low, local_full, local_half, local_low;
    } rows[] = {
        {0.9F, 0, 0, 39, 33, 33, 33, 40, 40, 40},
        {0.8F, 0, 0, 38, 27, 27, 27, 39, 39, 39},
        {0.7F, 0, 0, 37, 26, 26, 26, 38, 38, 38},
        {0.6F, 0, 0, 36, 22, 22, 22, 37, 37, 37},
        {0.5F, 0.84F, 0.68F, 35, 25, 16, 5, 35, 25, 20},
        {0.4F, 0.84F, 0.68F, 34, 21, 14, 4, 34, 21, 19},
        {0.3F, 0.88F, 0.67F, 32, 18, 15, 3, 33, 18, 16},
        {0.2F, 0.88F, 0.67F, 31, 17, 11, 0, 32, 17, 12},
        {0.1F, 0.88F, 0.67F, 30, 12, 7, 0, 31, 14, 9},
        {0, 0.67F, 0.67F, 6, 6, 6, 2, 11, 11, 2},
        {0, 0.67F, 0.67F, 1, 1, 1, 0, 1, 1, 0},
    };
    const long range = NVB_MAX(perfect - min, 1), over = best - min;
    if (second == NVB_NO_SCORE) return mapq_alone(over, range, local);
    size_t r = best == second ? NVB_COUNT_OF(rows) - 1 : 0;
    while (!reaches(best - second, range, rows[r].lead)) r++;
    if (over == range) return local ? rows[r].local_full : rows[r].full;
    if (local) return reaches(over, range, 0.5F) ? rows[r].local_half : rows[r].local_low;
    if (reaches(over, range, rows[r].high_share)) return rows[r].high;
    return reaches(over, range, rows[r].middle_share) ? rows[r].middle : rows[r].low;
}

typedef struct {
    const char *base; /* The next one of the contig. */
    size_t row;
    long score, unknown, mismatches, gaps, gap_bases, matches_in_a_row;
    text_buffer md;
} cigar_walk;

static void walk_column(test_run *t, const nvb_scoring *scoring, const sam_line *line,
                        cigar_walk *w) {
    const char base = *w->base++;
    w->score += column_score(scoring, line, w->row, base);
    w->unknown += base == 'N';
    if (line->letters[w->row++] == base && base != 'N') {
        w->matches_in_a_row++;
        return;
    }
    append(t, &w->md, "%ld%c", w->matches_in_a_row, base);
    w->matches_in_a_row = 0;
    w->mismatches++;
}

static void walk_gap(test_run *t, const nvb_scoring *scoring, bool deletes, long length,
                     cigar_walk *w) {
    const nvb_gap_cost cost = deletes ? scoring->deletion : scoring->insertion;
    w->score -= cost.open + length * cost.extend;
    w->gaps++;
    w->gap_bases += length;
    if (!deletes) return;
    append(t, &w->md, "%ld^%.*s", w->matches_in_a_row, (int)length, w->base);
    w->matches_in_a_row = 0;
    while (length-- > 0) w->unknown += *w->base++ == 'N';
}

void check_record(test_run *t, const naive_reference *reference, const nvb_scoring *scoring,
                  const sam_line *line) {
    CHECK_THAT(t, !(line->flags & NVB_SAM_UNMAPPED), "%s is unaligned", line->name);
    const char *contig = reference->letters[line->contig], *end = contig + strlen(contig);
    cigar_walk w = {.base = contig + line->position};
    for (char *at = (char *)line->cigar; *at; at++) {
        const long length = strtol(at, &at, 10);
        const bool covers = *at == 'M' || *at == 'D';
        CHECK_THAT(t, line->position >= 0 && (!covers || length <= end - w.base),
                   "%s leaves its contig", line->name);
        CHECK(t, covers || *at == 'I' || (*at == 'S' && scoring->local));
        for (long i = 0; *at == 'M' && i < length; i++) walk_column(t, scoring, line, &w);
        if (*at == 'I' || *at == 'D') walk_gap(t, scoring, *at == 'D', length, &w);
        if (!covers) w.row += (size_t)length;
    }
    CHECK_EQUAL(t, w.row, strlen(line->letters));

    text_buffer tags = {0};
    const long second = integer_tag(line, "XS");
    append(t, &tags, "AS:i:%ld\t", w.score);
    if (second != NVB_NO_SCORE) append(t, &tags, "XS:i:%ld\t", second);
    append(t, &w.md, "%ld", w.matches_in_a_row);
    append(t, &tags, "XN:i:%ld\tXM:i:%ld\tXO:i:%ld\tXG:i:%ld\tNM:i:%ld\tMD:Z:%s\tY", w.unknown,
           w.mismatches, w.gaps, w.gap_bases, w.mismatches + w.gap_bases, w.md.bytes);
    CHECK_THAT(t, strncmp(line->tags, tags.bytes, tags.size) == 0, "%s has %.400s, not %.400s",
               line->name, line->tags, tags.bytes);
}
