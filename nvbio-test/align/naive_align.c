#include "nvbio-test/align/naive_align.h"

#include <string.h>

static const int64_t IMPOSSIBLE = INT64_MIN / 2;

static bool is_known(const naive_task *task, uint64_t position) {
    return naive_letter_at(task->genome, position) != 'N';
}

static bool is_unknown(const naive_task *task, uint64_t row, uint64_t position) {
    return task->read.letters[row] == 'N' || !is_known(task, position);
}

static bool is_match(const naive_task *task, uint64_t row, uint64_t position) {
    return !is_unknown(task, row, position) &&
           task->read.letters[row] == naive_letter_at(task->genome, position);
}

static int32_t column_score(const naive_task *task, uint64_t row, uint64_t position) {
    const nvb_scoring *s = task->scoring;
    if (is_unknown(task, row, position)) return -s->unknown;
    if (is_match(task, row, position)) return s->match;
    const int32_t quality = NVB_MIN(task->read.qualities[row] - '!', 40);
    return -(s->mismatch_min + (s->mismatch_max - s->mismatch_min) * quality / 40);
}

/* Given how many of the read's bases lie on each side of the gap, clipped ones included. */
static bool clears_barrier(const naive_task *task, bool is_deletion, uint64_t left,
                           uint64_t right) {
    const uint64_t barrier = task->scoring->gap_barrier;
    return left >= barrier + is_deletion && right >= barrier;
}

/* The best scores up to a read base and a position: of all, and of those that end in each gap. */
typedef struct {
    int64_t best, deletion, insertion;
} cell;

static int64_t gap_score(int64_t best, int64_t in_gap, nvb_gap_cost cost) {
    return NVB_MAX(best - cost.open, in_gap) - cost.extend;
}

/* The matrix has a row for each read base and a column for each position. Two rows are kept, and
 * a cell outside the band or the bounds is impossible. */
nvb_band_end naive_best_end(test_run *t, const naive_task *task) {
    const nvb_scoring *s = task->scoring;
    const nvb_band band = task->band;
    const uint32_t length = strlen(task->read.letters), columns = length + band.width + 1;
    const cell outside = {IMPOSSIBLE, IMPOSSIBLE, IMPOSSIBLE};
    cell *matrix = TEST_ARRAY(t, cell, 2 * columns);
    for (uint32_t i = 0; i < 2 * columns; i++) matrix[i] = outside;

    nvb_band_end end = {NVB_NO_SCORE, 0, 0};
    for (uint32_t row = 0; row < length; row++) {
        cell *here = matrix + row % 2 * columns;
        const cell *above = matrix + (row + 1) % 2 * columns;
        const uint32_t right = length - 1 - row;
        here[row] = outside;
        for (uint32_t x = row + 1; x <= row + band.width; x++) {
            const uint64_t position = band.diagonal + x - 1;
            cell *c = &here[x];
            *c = outside;
            if (position < band.low || position >= band.high) continue;
            if (clears_barrier(task, true, row + 1, right))
                c->deletion = gap_score(here[x - 1].best, here[x - 1].deletion, s->deletion);
            if (clears_barrier(task, false, row, right))
                c->insertion = gap_score(above[x].best, above[x].insertion, s->insertion);
            const int64_t afresh = row == 0 && is_known(task, position) ? 0 : -s->clip;
            const int64_t before =
                row == 0 || s->local ? NVB_MAX(above[x - 1].best, afresh) : above[x - 1].best;
            const int64_t diagonal = before + column_score(task, row, position);
            c->best = NVB_MAX(diagonal, NVB_MAX(c->deletion, c->insertion));
            const int64_t score = c->best - (right == 0 && is_known(task, position) ? 0 : s->clip);
            if ((s->local ? score > 0 : right == 0) && score >= end.score)
                end = (nvb_band_end){(int32_t)score, row, x - 1 - row};
        }
    }
    return end;
}

/* An edit, with where it starts and how many bases of the read and of the genome it takes. */
typedef struct {
    uint32_t operation, row, rows, span;
    uint64_t position;
} positioned_op;

static const positioned_op *position_ops(test_run *t, const nvb_alignment *a) {
    positioned_op *cigar = TEST_ARRAY(t, positioned_op, a->cigar_count);
    positioned_op op = {.row = a->clip_left, .position = a->begin};
    for (uint32_t e = 0; e < a->cigar_count; e++) {
        const uint32_t length = nvb_edit_length(nvb_cigar_op_at(a, e));
        op.operation = nvb_edit_operation(nvb_cigar_op_at(a, e));
        CHECK(t, length > 0 && op.operation <= NVB_EDIT_DELETE);
        CHECK(t, e == 0 || op.operation != cigar[e - 1].operation);
        op.rows = op.operation == NVB_EDIT_DELETE ? 0 : length;
        op.span = op.operation == NVB_EDIT_INSERT ? 0 : length;
        cigar[e] = op;
        op.row += op.rows;
        op.position += op.span;
    }
    return cigar;
}

/* Whether the base at (row, position) matches whichever side of it the gap lies. */
static bool gap_can_cross(const naive_task *task, positioned_op gap, uint32_t row,
                          uint64_t position) {
    return is_match(task, row, position) && is_match(task, row + gap.rows, position + gap.span);
}

/* Gaps lie as far left as matches let them, so it is further right that they clear the barrier. */
static void check_gaps(test_run *t, const naive_task *task, const positioned_op *cigar,
                       uint32_t count) {
    const uint32_t length = strlen(task->read.letters);
    uint32_t limit = length - NVB_MIN(task->scoring->gap_barrier, length);
    for (uint32_t e = count - 1; e > 0; e--) {
        positioned_op gap = cigar[e];
        if (gap.operation == NVB_EDIT_MATCH) continue;
        if (cigar[e - 1].operation == NVB_EDIT_MATCH && cigar[e - 1].rows > 1 &&
            cigar[e + 1].operation == NVB_EDIT_MATCH)
            CHECK(t, !gap_can_cross(task, gap, gap.row - 1, gap.position - 1));
        while (gap.row + gap.rows < limit && gap_can_cross(task, gap, gap.row, gap.position))
            gap.row++, gap.position++;
        CHECK(t, clears_barrier(task, gap.operation == NVB_EDIT_DELETE, gap.row,
                                length - gap.row - gap.rows));
        limit = gap.row;
    }
}

nvb_alignment_counts check_alignment(test_run *t, const naive_task *task, nvb_band_end end,
                                     const nvb_alignment *a) {
    const nvb_scoring *s = task->scoring;
    const nvb_band band = task->band;
    CHECK(t, a->cigar_count > 0 && (a->cigar != NULL) == (a->cigar_count > 1));
    const positioned_op *cigar = position_ops(t, a), last = cigar[a->cigar_count - 1];
    CHECK(t, cigar[0].operation == NVB_EDIT_MATCH && last.operation == NVB_EDIT_MATCH);
    CHECK_EQUAL(t, last.row + last.rows, end.row + 1);
    CHECK_EQUAL(t, last.row + last.rows + a->clip_right, strlen(task->read.letters));
    CHECK_EQUAL(t, last.position + last.span, band.diagonal + end.row + end.column + 1);
    CHECK_EQUAL(t, last.position + last.span, nvb_alignment_end(a));
    CHECK(t, band.low <= a->begin && nvb_alignment_end(a) <= band.high);
    CHECK(t, s->local || (a->clip_left == 0 && a->clip_right == 0));

    nvb_alignment_counts counts = {.low_diagonal = UINT64_MAX};
    int32_t score = a->clip_left ? -s->clip : 0;
    for (uint32_t e = 0; e < a->cigar_count; e++) {
        const positioned_op op = cigar[e];
        const uint64_t diagonal = op.position - op.row;
        CHECK(t, band.diagonal <= diagonal && diagonal < band.diagonal + band.width);
        if (op.operation != NVB_EDIT_MATCH) {
            const nvb_gap_cost cost = op.span ? s->deletion : s->insertion;
            score -= cost.open + (int32_t)(op.rows + op.span) * cost.extend;
            counts.gaps++;
            counts.gap_bases += op.rows + op.span;
            continue;
        }
        counts.low_diagonal = NVB_MIN(counts.low_diagonal, diagonal);
        counts.high_diagonal = NVB_MAX(counts.high_diagonal, diagonal);
        for (uint32_t row = op.row; row < op.row + op.rows; row++) {
            score += column_score(task, row, diagonal + row);
            counts.mismatches += !is_match(task, row, diagonal + row);
            counts.unknown_columns += is_unknown(task, row, diagonal + row);
            CHECK_THAT(t, !s->local || e > 0 || score > -s->clip || (row == end.row && s->clip),
                       "a worthless left end was kept");
        }
    }
    CHECK_EQUAL(t, score - (a->clip_right ? s->clip : 0), end.score);
    CHECK_EQUAL(t, a->score, end.score);
    check_gaps(t, task, cigar, a->cigar_count);
    return counts;
}
