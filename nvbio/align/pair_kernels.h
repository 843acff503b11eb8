/* Frames pairs, sorts them by the path that they take, and gathers their CIGARs. */
#pragma once
#include "nvbio/align/band_rows.h"
#include "nvbio/align/pair_bits.h"
#include "nvbio/align/workspace.h"

/* Strips come in three sizes, so that a few long pairs do not set the memory of many short ones.
 * Bands come in several widths. */
enum {
    NVB_PAIR_SHORT,
    NVB_PAIR_MEDIUM,
    NVB_PAIR_LONG,
    NVB_PAIR_BAND,
    NVB_PAIR_ANY = NVB_PAIR_BAND + 9,
    NVB_PAIR_KINDS
};
enum { NVB_SHAPE_BITS = 28 }; /* A pair's sort key is its kind, and then its shape. */

enum { NVB_PAIR_MISSING, NVB_PAIR_QUALITIES, NVB_PAIR_LENGTH, NVB_PAIR_TRACE, NVB_PAIR_FAULTS };

typedef struct {
    nvb_frame_totals kinds[NVB_PAIR_KINDS];
    uint64_t max_key, inverted_min_key;
    uint64_t first_fault; /* Inverted: the pair times NVB_PAIR_FAULTS, plus the fault. */
} nvb_pair_totals;

typedef struct {
    nvb_pair_batch batch;
    uint64_t band;
    bool by_bits, by_strips; /* Whether the scoring suits them. */
    uint64_t *keys, *order;
    nvb_pair_totals *totals;
    uint32_t *sizes;
    nvb_workspace_batch part;
    const uint64_t *cigar_offsets;
    uint32_t *cigars;
} nvb_pair_args;

NVB_HD void nvb_refuse_pair(const nvb_pair_args *args, uint64_t p, uint32_t fault) {
    nvb_atomic_max(&args->totals->first_fault, ~(p * NVB_PAIR_FAULTS + fault));
}

/* No true score of the frame lies further from 0. */
NVB_HD uint64_t nvb_score_range(const nvb_pair_batch *batch, const nvb_frame *frame) {
    const nvb_scoring *scoring = &batch->scoring;
    const uint32_t shorter = NVB_MIN(frame->rows, frame->columns);
    const int32_t gain = (int32_t)shorter * scoring->match;
    const uint32_t gap =
        batch->mode == NVB_ALIGN_GLOBAL ? NVB_MAX(frame->rows, frame->columns) : frame->rows;
    const int32_t dearer = NVB_MAX(scoring->mismatch_max - scoring->deletion.extend, 0);
    const int32_t loss = nvb_cost_of_gap(scoring->deletion, gap) + (int32_t)shorter * dearer;
    return (uint64_t)(scoring->local ? gain : NVB_MAX(gain, loss));
}

/* Strips fill all of a frame's columns, which a band that the caller set forbids. */
NVB_HD uint32_t nvb_pair_kind(const nvb_pair_args *args, const nvb_frame *frame, bool is_banded) {
    const nvb_pair_batch *batch = &args->batch;
    const uint32_t width = nvb_frame_width(frame), threads = (width - 1) / NVB_THREAD_DIAGONALS + 1;
    const bool takes_band = is_banded || 2 * width <= frame->columns;
    const uint32_t size = NVB_MAX(frame->rows, takes_band       ? width
                                               : batch->tracing ? frame->columns
                                                                : 0);
    if (args->by_bits || !args->by_strips || frame->rows == 0 || frame->columns == 0 ||
        size > (batch->tracing ? 2048 : 8192) || nvb_score_range(batch, frame) > NVB_STRIP_RANGE)
        return NVB_PAIR_ANY;
    if (!takes_band)
        return size <= 320 ? NVB_PAIR_SHORT : size <= 800 ? NVB_PAIR_MEDIUM : NVB_PAIR_LONG;
    return NVB_PAIR_BAND +
           (threads <= 4 ? threads - 1
                         : 4U + (threads > 6) + (threads > 8) + (threads > 16) + (threads > 32));
}

NVB_HD bool nvb_is_banded(const nvb_frame *frame) {
    return nvb_frame_width(frame) <= frame->rows + frame->columns;
}

/* Few get as far as the atomic, provided that a GPU does not answer from a stale cache. */
NVB_HD void nvb_raise_total(uint64_t *max, uint32_t value) {
    if (value > *(volatile uint64_t *)max) nvb_atomic_max(max, value);
}

/* Neighbouring lanes and threads wait for the largest of their pairs, so like goes with like. */
NVB_HD void nvb_enlist_pair(const nvb_pair_args *args, uint64_t p, const nvb_frame *frame,
                            bool is_banded) {
    const uint32_t kind = nvb_pair_kind(args, frame, is_banded), width = nvb_frame_width(frame);
    const uint32_t breadth = kind < NVB_PAIR_BAND || kind == NVB_PAIR_ANY
                                 ? (frame->columns + NVB_STRIP - 1) / NVB_STRIP
                                 : width / 8;
    const uint32_t key =
        kind << NVB_SHAPE_BITS | NVB_MIN(breadth, 0x3fffU) << 14 | NVB_MIN(frame->rows, 0x3fffU);
    args->keys[p] = key;
    args->order[p] = p;
    NVB_UNROLL
    for (uint32_t k = 0; k < NVB_PAIR_KINDS; k++) /* A constant k lets a warp share one atomic. */
        if (k == kind) nvb_atomic_add(&args->totals->kinds[k].count, 1);
    nvb_frame_totals *max = &args->totals->kinds[kind];
    nvb_raise_total(&max->rows, frame->rows);
    nvb_raise_total(&max->columns, frame->columns);
    nvb_raise_total(&max->width, width);
    nvb_raise_total(&args->totals->max_key, key);
    nvb_raise_total(&args->totals->inverted_min_key, ~key);
}

/* The best end on the edge, or none. */
NVB_HD nvb_align_result nvb_end_on_edge(const nvb_pair_batch *batch, const nvb_frame *frame) {
    nvb_align_result end = {0, 0, 0, 0, 0};
    if (batch->scoring.local) return end;
    end.pattern_end = frame->rows;
    end.text_end = nvb_first_end(batch, frame);
    end.score = end.pattern_end && end.text_end
                    ? (int32_t)NVB_NO_SCORE
                    : nvb_edge_score(batch, (int32_t)end.text_end - (int32_t)frame->rows);
    return end;
}

NVB_HD void nvb_frame_pair(const nvb_pair_args *args, uint64_t p) {
    const nvb_pair_batch *batch = &args->batch;
    const nvb_scoring *scoring = &batch->scoring;
    const nvb_align_pair pair = nvb_pair_at(batch, p);
    if (pair.pattern >= batch->patterns.count || pair.text >= batch->texts.count) {
        nvb_refuse_pair(args, p, NVB_PAIR_MISSING);
        return;
    }
    const uint64_t m = nvb_pattern_of(batch, p).length;
    const uint64_t n = nvb_strings_at(&batch->texts, pair.text).length;
    const uint64_t step =
        (uint64_t)NVB_MAX(NVB_MAX(scoring->match, scoring->mismatch_max), scoring->deletion.extend);
    const uint64_t limit = -NVB_NO_SCORE / 2;
    if (batch->qualities.d_bounds && nvb_strings_at(&batch->qualities, pair.pattern).length != m) {
        nvb_refuse_pair(args, p, NVB_PAIR_QUALITIES);
    } else if (NVB_MAX(m, n) >= limit || (m + n) * step >= limit) {
        nvb_refuse_pair(args, p, NVB_PAIR_LENGTH);
    } else {
        const uint64_t stray = NVB_MIN(args->band, NVB_MIN(m, n));
        const nvb_frame frame = {(uint32_t)m, (uint32_t)n, 0, -(int32_t)(m - NVB_MIN(m, n) + stray),
                                 (int32_t)(n - NVB_MIN(m, n) + stray)};
        batch->frames[p] = frame;
        batch->results[p] = nvb_end_on_edge(batch, &frame);
        nvb_enlist_pair(args, p, &frame, nvb_is_banded(&frame));
    }
}
NVB_KERNEL(nvb_frame_pair, nvb_pair_args)

/* What the score falls short of a perfect one bounds the gaps. Every alignment that ties with the
 * best stays within the new frame, so ties break as they would in the whole matrix. */
NVB_HD void nvb_narrow_frame(const nvb_pair_args *args, uint64_t p) {
    const nvb_pair_batch *batch = &args->batch;
    const nvb_scoring *scoring = &batch->scoring;
    const nvb_align_result end = batch->results[p];
    const int32_t rows = (int32_t)end.pattern_end, diagonal = (int32_t)end.text_end - rows;
    const int32_t spare =
        NVB_MAX(rows * scoring->match - (int32_t)end.score - scoring->deletion.open, 0);
    const int32_t deleted = spare / scoring->deletion.extend;
    const int32_t inserted = spare / (scoring->insertion.extend + scoring->match);
    const int32_t low = NVB_MAX(NVB_MAX(batch->frames[p].low, diagonal - deleted), -rows);
    const int32_t high =
        NVB_MIN(NVB_MIN(batch->frames[p].high, diagonal + inserted), (int32_t)end.text_end);
    const int32_t skipped = NVB_MAX(low, 0);
    const nvb_frame frame = {(uint32_t)rows, (uint32_t)end.text_end - (uint32_t)skipped,
                             (uint32_t)skipped, low - skipped, NVB_MAX(high - skipped, 0)};
    const bool is_banded = nvb_is_banded(&batch->frames[p]);
    batch->frames[p] = frame;
    args->sizes[p] = nvb_max_cigar_ops(scoring, frame.rows, (int32_t)end.score);
    if ((uint64_t)frame.rows * nvb_line_cells(&frame) > UINT64_C(1) << 32)
        nvb_refuse_pair(args, p, NVB_PAIR_TRACE);
    else
        nvb_enlist_pair(args, p, &frame, is_banded);
}
NVB_KERNEL(nvb_narrow_frame, nvb_pair_args)

NVB_HD void nvb_size_bits(const nvb_pair_args *args, uint64_t i) {
    const uint64_t bytes = nvb_bytes_for_bits(&args->batch.frames[args->batch.chosen[i]]);
    args->sizes[i] = (uint32_t)nvb_divide_up(bytes, NVB_WORKSPACE_UNIT);
}
NVB_KERNEL(nvb_size_bits, nvb_pair_args)

NVB_HD void nvb_pair_by_bits(const nvb_pair_args *args, uint64_t item) {
    const uint64_t i = args->part.first + item;
    nvb_align_by_bits(&args->batch, (uint32_t)args->batch.chosen[i],
                      nvb_workspace_of(&args->part, i));
}
NVB_KERNEL(nvb_pair_by_bits, nvb_pair_args)

NVB_HD void nvb_copy_cigar(const nvb_pair_args *args, uint64_t p) {
    const uint32_t count = args->batch.cigar_counts[p];
    const uint32_t *cigar = args->batch.cigar + args->batch.room_offsets[p + 1] - count;
    for (uint32_t e = 0; e < count; e++) args->cigars[args->cigar_offsets[p] + e] = cigar[e];
}
NVB_KERNEL(nvb_copy_cigar, nvb_pair_args)
