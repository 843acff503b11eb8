/* Frames pairs, sorts them by the path that they take, and gathers their CIGARs. */
#pragma once
#include "nvbio/align/pair_bits.h"
#include "nvbio/align/pair_rows.h"
#include "nvbio/align/workspace.h"

/* Strips come in three sizes, so that a few long pairs do not set the memory of many short ones. */
enum { NVB_PAIR_SHORT, NVB_PAIR_MEDIUM, NVB_PAIR_LONG, NVB_PAIR_ANY, NVB_PAIR_KINDS };

enum { NVB_PAIR_MISSING, NVB_PAIR_QUALITIES, NVB_PAIR_LENGTH, NVB_PAIR_TRACE, NVB_PAIR_FAULTS };

typedef struct {
    nvb_frame_totals kinds[NVB_PAIR_KINDS];
    uint64_t first_fault; /* Inverted: the pair times NVB_PAIR_FAULTS, plus the fault. */
} nvb_pair_totals;

typedef struct {
    nvb_pair_batch batch;
    uint64_t band;
    bool by_bits, by_strips; /* Whether the scoring suits them. */
    uint64_t *lists[NVB_PAIR_KINDS];
    nvb_pair_totals *totals;
    uint32_t *sizes;
    uint64_t *runs;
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

NVB_HD uint32_t nvb_pair_kind(const nvb_pair_args *args, const nvb_frame *frame) {
    const nvb_pair_batch *batch = &args->batch;
    uint32_t size = frame->rows;
    if (batch->banded) size = NVB_MAX(size, (uint32_t)frame->high);
    if (batch->tracing) size = NVB_MAX(size, frame->columns);
    if (args->by_bits || !args->by_strips || frame->rows == 0 || frame->columns == 0 ||
        size > (batch->tracing ? 2048 : 8192) || nvb_score_range(batch, frame) > NVB_STRIP_RANGE)
        return NVB_PAIR_ANY;
    return size <= 320 ? NVB_PAIR_SHORT : size <= 800 ? NVB_PAIR_MEDIUM : NVB_PAIR_LONG;
}

/* Few get as far as the atomic, provided that a GPU does not answer from a stale cache. */
NVB_HD void nvb_raise_total(uint64_t *max, uint32_t value) {
    if (value > *(volatile uint64_t *)max) nvb_atomic_max(max, value);
}

NVB_HD void nvb_enlist_pair(const nvb_pair_args *args, uint64_t p, const nvb_frame *frame) {
    const uint32_t kind = nvb_pair_kind(args, frame);
    const uint32_t shape = (uint32_t)nvb_divide_up(frame->columns, NVB_STRIP) << 14 | frame->rows;
    NVB_UNROLL
    for (uint32_t k = 0; k < NVB_PAIR_KINDS; k++) /* A constant k lets a warp share one atomic. */
        if (k == kind)
            args->lists[k][nvb_atomic_add(&args->totals->kinds[k].count, 1)] =
                (uint64_t)shape << 32 | p;
    nvb_frame_totals *max = &args->totals->kinds[kind];
    nvb_raise_total(&max->rows, frame->rows);
    nvb_raise_total(&max->columns, frame->columns);
    nvb_raise_total(&max->below, (uint32_t)-frame->low);
    nvb_raise_total(&max->above, (uint32_t)frame->high);
    nvb_raise_total(&max->shape, shape);
    nvb_raise_total(&max->inverted_shape, ~shape);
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
        if (m > 0 && n > 0) nvb_enlist_pair(args, p, &frame);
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
    batch->frames[p] = frame;
    args->sizes[p] = nvb_max_cigar_ops(scoring, frame.rows, (int32_t)end.score);
    if ((uint64_t)frame.rows * nvb_frame_width(&frame) > UINT64_C(1) << 32)
        nvb_refuse_pair(args, p, NVB_PAIR_TRACE);
    else
        nvb_enlist_pair(args, p, &frame);
}
NVB_KERNEL(nvb_narrow_frame, nvb_pair_args)

enum { NVB_SORTED_RUN = 1024 };

NVB_HD void nvb_bound_run(const nvb_pair_args *args, uint64_t run) {
    args->runs[run] = NVB_MIN(run * NVB_SORTED_RUN, args->batch.totals.count);
}
NVB_KERNEL(nvb_bound_run, nvb_pair_args)

NVB_HD void nvb_size_pair(const nvb_pair_args *args, uint64_t i) {
    const nvb_frame *frame = &args->batch.frames[(uint32_t)args->batch.chosen[i]];
    const uint64_t bytes =
        args->by_bits ? nvb_bytes_for_bits(frame) : nvb_bytes_for_rows(frame, args->batch.tracing);
    args->sizes[i] = (uint32_t)nvb_divide_up(bytes, NVB_WORKSPACE_UNIT);
}
NVB_KERNEL(nvb_size_pair, nvb_pair_args)

NVB_HD void nvb_pair_by_rows(const nvb_pair_args *args, uint64_t item) {
    const uint64_t i = args->part.first + item;
    nvb_align_by_rows(&args->batch, (uint32_t)args->batch.chosen[i],
                      nvb_workspace_of(&args->part, i));
}
NVB_WARP_KERNEL(nvb_pair_by_rows, nvb_pair_args)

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
