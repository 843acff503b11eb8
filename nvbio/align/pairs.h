/* What every path of nvb_align shares. A first pass finds each score and end. For CIGARs, a second
 * fills and traces only the cells that an alignment of that score can reach. */
#pragma once
#include "nvbio/align/trace.h"
#include "nvbio/base/bits.h"
#include "nvbio/device/backend.h"
NVB_BEGIN_DECLS

/* How many frames there are of a kind, and what none exceeds. */
typedef struct {
    uint64_t count, rows, columns, width;
} nvb_frame_totals;

typedef struct {
    nvb_strings patterns, texts, qualities; /* The last may have no bounds. */
    const nvb_align_pair *pairs;
    nvb_align_mode mode;
    nvb_scoring scoring;  /* With a matrix, its extremes. */
    const int8_t *matrix; /* With one more row and column, of zeros. */
    uint32_t pattern_symbols, text_symbols;
    bool tracing;
    nvb_frame *frames;
    nvb_align_result *results;

    const uint64_t *chosen; /* The pairs of one kind. */
    nvb_frame_totals totals;

    uint32_t *cigar, *cigar_counts; /* A pair's CIGAR grows backwards from the end of its room. */
    const uint64_t *room_offsets;
} nvb_pair_batch;

typedef void nvb_pair_aligner(nvb_stream *stream, const nvb_pair_batch *batch);

/* nvb_align, with `aligners` in place of the stream's own fast paths unless it is NULL. */
struct nvb_aligners;
NVB_NODISCARD nvb_status nvb_align_with(const struct nvb_aligners *aligners, nvb_stream *stream,
                                        const nvb_strings *patterns, const nvb_strings *texts,
                                        const nvb_align_pair *d_pairs, uint64_t count,
                                        const nvb_align_options *options,
                                        nvb_align_result *d_results, nvb_lists *cigars,
                                        nvb_error *err);

/* The fast paths take scores within this of 0. They can compare symbols while a match and a
 * mismatch are at most NVB_STRIP_SPREAD apart. */
enum { NVB_STRIP_RANGE = 14000, NVB_STRIP_SPREAD = 64 };

NVB_HD nvb_align_pair nvb_pair_at(const nvb_pair_batch *batch, uint64_t p) {
    const nvb_align_pair plain = {p, p};
    return batch->pairs ? batch->pairs[p] : plain;
}

NVB_HD nvb_text nvb_pattern_of(const nvb_pair_batch *batch, uint64_t p) {
    return nvb_strings_at(&batch->patterns, nvb_pair_at(batch, p).pattern);
}

NVB_HD nvb_text nvb_text_of(const nvb_pair_batch *batch, uint64_t p) {
    const nvb_frame *frame = &batch->frames[p];
    return nvb_text_infix(nvb_strings_at(&batch->texts, nvb_pair_at(batch, p).text), frame->skipped,
                          frame->skipped + frame->columns);
}

/* Of symbol `i` of a pair's pattern. */
NVB_HD int32_t nvb_pair_mismatch(const nvb_pair_batch *batch, uint64_t p, uint32_t i) {
    if (!batch->qualities.d_bounds) return batch->scoring.mismatch_max;
    const uint32_t letter =
        nvb_text_at(nvb_strings_at(&batch->qualities, nvb_pair_at(batch, p).pattern), i);
    return nvb_mismatch_cost(&batch->scoring, NVB_MAX(letter, (uint32_t)'!') - '!');
}

/* A symbol's row and column add up to its position in the matrix. */
NVB_HD uint32_t nvb_matrix_row(const nvb_pair_batch *batch, uint32_t symbol) {
    return NVB_MIN(symbol, batch->pattern_symbols) * (batch->text_symbols + 1);
}

NVB_HD uint32_t nvb_matrix_column(const nvb_pair_batch *batch, uint32_t symbol) {
    return NVB_MIN(symbol, batch->text_symbols);
}

/* The score where a diagonal meets the edge. */
NVB_HD int32_t nvb_edge_score(const nvb_pair_batch *batch, int32_t diagonal) {
    if (diagonal < 0 && batch->mode != NVB_ALIGN_LOCAL)
        return -nvb_cost_of_gap(batch->scoring.insertion, (uint32_t)-diagonal);
    if (diagonal > 0 && batch->mode == NVB_ALIGN_GLOBAL)
        return -nvb_cost_of_gap(batch->scoring.deletion, (uint32_t)diagonal);
    return 0;
}

/* In the last row, an alignment that is not local may end in columns from this one on. */
NVB_HD uint32_t nvb_first_end(const nvb_pair_batch *batch, const nvb_frame *frame) {
    return batch->mode == NVB_ALIGN_GLOBAL ? frame->columns : frame->rows + (uint32_t)frame->low;
}

/* Keeps the better end. Those of one row must come from left to right. */
NVB_HD void nvb_consider_end(nvb_align_result *result, int32_t score, uint32_t row,
                             uint32_t column) {
    if (score < result->score || (score == result->score && row >= result->pattern_end)) return;
    result->score = score;
    result->pattern_end = row;
    result->text_end = column;
}

/* From the frame's last cell, writes a pair's CIGAR and begins. */
NVB_HD void nvb_trace_pair(const nvb_pair_batch *batch, uint64_t p, nvb_trace trace) {
    const nvb_frame frame = batch->frames[p];
    const nvb_path end = {frame.rows, frame.columns, batch->cigar + batch->room_offsets[p + 1], 0};
    const nvb_path path = nvb_walk_back(trace, frame.low, batch->mode, end);
    batch->cigar_counts[p] = (uint32_t)(end.cigar - path.cigar);
    batch->results[p].pattern_begin = path.i;
    batch->results[p].text_begin = frame.skipped + path.j;
}

enum { NVB_NO_ROW = 256, NVB_NO_COLUMN = 257 }; /* Symbols beyond a string's ends. */

/* How many of a fast path's workers, of `bytes` each, a device can afford: at least one. */
static inline uint64_t nvb_affordable_workers(const nvb_stream *stream, uint64_t bytes) {
    return NVB_MAX(NVB_MIN(stream->device->budget / 8, UINT64_C(2) << 30) / bytes, 1);
}

NVB_END_DECLS
