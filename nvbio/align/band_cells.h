/* What the banded kernels share. They take the mapper's reads against the genome, or nvb_align's
 * pairs, and get their frames, edges and results through the functions here. `is_pair` is a
 * constant where speed matters. A band's cell in row r and column k is cell (r + 1, r + 1 + low +
 * k) of its frame. */
#pragma once
#include "nvbio/align/banded.h"
#include "nvbio/align/pairs.h"
#include "nvbio/strings/genome.h"
NVB_BEGIN_DECLS

/* One call's bands of one kind. */
typedef struct {
    nvb_align_problem problem; /* For pairs, only its scoring. */
    const uint64_t *chosen;    /* Indexes into `bands`, or of pairs. */
    uint64_t count;
    uint32_t width, rows; /* None has more. The fast paths give all reads that width. */
    bool tracing;
    bool suits_halves; /* See band_halves.h. */

    const nvb_band *bands; /* NULL for pairs. */
    nvb_band_end *ends;
    nvb_alignment *alignments;
    uint32_t *cigar;
    const uint64_t *room_offsets;

    nvb_pair_batch pairs;
} nvb_band_batch;

/* On a GPU, up to a warp's threads share a pair's band, with this many diagonals each. */
enum { NVB_THREAD_DIAGONALS = 24 };

/* Positions out of bounds. Any cost keeps a local alignment off them; end to end, the first and
 * last rows do. */
enum { NVB_WALL = NVB_N + 1, NVB_WALL_COST = 1 };

/* Every true score lies within this of 0, so that 16 bits hold it and a forbidden step's cost. */
enum { NVB_VECTOR_SCORE_RANGE = 3500, NVB_VECTOR_ROWS = 1024 };

/* The longest string that they take under this scoring; 0 if it does not suit them. */
static inline uint32_t nvb_vector_rows(const nvb_scoring *scoring, uint32_t width) {
    const int32_t cost = NVB_MAX(NVB_MAX(scoring->mismatch_max, scoring->unknown), NVB_WALL_COST);
    const int32_t step = NVB_MAX(cost, scoring->match), clips = 2 * scoring->clip;
    const int32_t per_row = scoring->local ? NVB_MAX(scoring->match, 1) : step;
    const int32_t gap = clips + NVB_MAX(nvb_cost_of_gap(scoring->deletion, width),
                                        nvb_cost_of_gap(scoring->insertion, width));
    if (step + clips > INT8_MAX || gap >= NVB_VECTOR_SCORE_RANGE) return 0;
    return (uint32_t)NVB_MIN((NVB_VECTOR_SCORE_RANGE - gap - 1) / per_row, NVB_VECTOR_ROWS);
}

/* The same for band_halves.h, whose local scores share their 16 bits with a column. */
enum { NVB_HALVES_RANGE = 5000 };

static inline uint32_t nvb_rows_in_halves(const nvb_scoring *scoring, uint32_t width) {
    const uint32_t rows = nvb_vector_rows(scoring, width);
    if (!scoring->local || rows == 0) return rows;
    return NVB_MIN(rows, (UINT16_MAX / width - 2 * scoring->clip) / NVB_MAX(scoring->match, 1));
}

NVB_HD nvb_frame nvb_band_frame(const nvb_band_batch *batch, uint64_t b, bool is_pair) {
    if (is_pair) return batch->pairs.frames[b];
    const nvb_band *band = &batch->bands[b];
    const uint32_t rows = nvb_string_at(&batch->problem.strings, band->string).length;
    const uint64_t start = NVB_MAX(band->low, band->diagonal);
    const uint64_t end = NVB_MIN(band->high, band->diagonal + rows + band->width - 1);
    const int32_t low = -(int32_t)(start - band->diagonal);
    const nvb_frame frame = {rows, (uint32_t)(NVB_MAX(end, start) - start), 0, low,
                             low + (int32_t)band->width - 1};
    return frame;
}

/* The score where a diagonal meets the edge. A read cannot start with a gap. */
NVB_HD int32_t nvb_band_edge(const nvb_band_batch *batch, int32_t diagonal, bool is_pair) {
    if (is_pair) return nvb_edge_score(&batch->pairs, diagonal);
    return diagonal < 0 && !batch->problem.scoring.local ? NVB_NO_SCORE : 0;
}

/* An alignment that is not local may end in the last row's columns before this one... */
NVB_HD int32_t nvb_past_last_end(const nvb_frame *frame) {
    const int32_t past = (int32_t)frame->columns - (int32_t)frame->rows - frame->low + 1;
    return NVB_MIN(NVB_MAX(past, 0), (int32_t)nvb_frame_width(frame));
}

/* ...and from this one on. */
NVB_HD int32_t nvb_first_band_end(const nvb_band_batch *batch, const nvb_frame *frame,
                                  bool is_pair) {
    return is_pair && batch->pairs.mode == NVB_ALIGN_GLOBAL ? nvb_past_last_end(frame) - 1 : 0;
}

/* Of equal ends, a read takes the last and a pair the first. */
NVB_HD bool nvb_replaces_end(int32_t later, int32_t earlier, bool is_pair) {
    return later + !is_pair > earlier;
}

/* Scores that descend from a forbidden step stay at or under `floor`. */
NVB_HD void nvb_keep_end(const nvb_band_batch *batch, uint64_t b, nvb_band_end end, int32_t floor,
                         bool is_pair) {
    const nvb_band_end none = {NVB_NO_SCORE, 0, 0};
    if (!is_pair) end.score -= 2 * batch->problem.scoring.clip;
    if (is_pair)
        nvb_consider_end(&batch->pairs.results[b], end.score, end.row + 1,
                         end.row + 1 + (uint32_t)batch->pairs.frames[b].low + end.column);
    else
        batch->ends[b] = end.score > (batch->problem.scoring.local ? 0 : floor) ? end : none;
}

NVB_HD void nvb_shift_gaps_left(const nvb_genome_view *genome, const nvb_string *string,
                                const nvb_alignment *a, uint32_t *cigar) {
    uint64_t position = a->begin;
    uint32_t row = a->clip_left;
    for (uint32_t e = 0; e < a->cigar_count; e++) {
        const uint32_t operation = nvb_edit_operation(cigar[e]), length = nvb_edit_length(cigar[e]);
        while (operation != NVB_EDIT_MATCH && nvb_edit_operation(cigar[e - 1]) == NVB_EDIT_MATCH &&
               nvb_edit_operation(cigar[e + 1]) == NVB_EDIT_MATCH &&
               nvb_edit_length(cigar[e - 1]) > 1) {
            const uint32_t before = nvb_string_base(string, row - 1);
            const uint32_t last = operation == NVB_EDIT_INSERT
                                      ? nvb_string_base(string, row + length - 1)
                                      : nvb_genome_base(genome, position + length - 1);
            if (before == NVB_N || before != last ||
                before != nvb_genome_base(genome, position - 1))
                break;
            cigar[e - 1] -= nvb_cigar_op(0, 1);
            cigar[e + 1] += nvb_cigar_op(0, 1);
            row--;
            position--;
        }
        if (operation != NVB_EDIT_DELETE) row += length;
        if (operation != NVB_EDIT_INSERT) position += length;
    }
}

/* Writes the alignment of band `b`, whose CIGAR grows backwards from the end of its room. */
NVB_HD void nvb_trace_back(const nvb_band_batch *batch, uint64_t b, nvb_trace trace, bool is_pair) {
    if (is_pair) {
        nvb_trace_pair(&batch->pairs, b, trace);
        return;
    }
    const nvb_band *band = &batch->bands[b];
    const nvb_string string = nvb_string_at(&batch->problem.strings, band->string);
    const int32_t low = nvb_band_frame(batch, b, false).low;
    const nvb_band_end last = batch->ends[b];
    const nvb_path end = {last.row + 1, last.row + 1 + (uint32_t)low + last.column,
                          batch->cigar + batch->room_offsets[b + 1], 0};
    const nvb_path path = nvb_walk_back(trace, low, NVB_ALIGN_LOCAL, end);
    const uint32_t count = (uint32_t)(end.cigar - path.cigar);
    const nvb_alignment a = {band->diagonal + (uint32_t)-low + path.j,
                             count > 1 ? path.cigar : NULL,
                             end.j - path.j,
                             last.score,
                             count,
                             (uint16_t)path.i,
                             (uint16_t)(string.length - end.i)};
    batch->alignments[b] = a;
    nvb_shift_gaps_left(&batch->problem.genome, &string, &a, path.cigar);
}

/* The fast paths of a back end or an instruction set. Each leaves its scratch memory for the caller
 * to release. */
struct nvb_aligners {
    void (*bands)(nvb_stream *stream, const nvb_band_batch *batch);
    nvb_pair_aligner *pairs;
    void (*halves)(nvb_stream *stream, const nvb_band_batch *batch); /* May be NULL. */
};

/* The best that can run on the stream, for `count` alignments. */
const nvb_aligners *nvb_pick_aligners(const nvb_stream *stream, uint64_t count);

/* It takes those if `aligners` is NULL. `fits_fast_path` promises what nvb_vector_rows or
 * NVB_STRIP_RANGE asks. */
void nvb_align_bands(nvb_stream *stream, const nvb_aligners *aligners, const nvb_band_batch *batch,
                     bool fits_fast_path);

/* On x86, 16 lanes need AVX2 and 32 need AVX-512. */
extern const nvb_aligners nvb_aligners_of_8_lanes, nvb_aligners_of_16_lanes,
    nvb_aligners_of_32_lanes;
void nvb_align_in_registers(nvb_stream *stream, const nvb_band_batch *batch);
void nvb_score_in_halves(nvb_stream *stream, const nvb_band_batch *batch);
nvb_pair_aligner nvb_align_in_halves;

NVB_END_DECLS
