/* What every implementation of the banded recurrence shares. */
#pragma once
#include "nvbio/align/banded.h"
#include "nvbio/align/ungapped.h"

/* Positions out of bounds. Any cost keeps a local alignment off them; end to end, the first and
 * last rows do. */
enum { NVB_WALL = NVB_N + 1, NVB_WALL_COST = 1 };

/* Yields the genome's bases in order from a band's first position. */
typedef struct {
    uint64_t position, bases, unknown;
    uint32_t held;
} nvb_band_reader;

NVB_HD nvb_band_reader nvb_read_band(const nvb_band *band) {
    const nvb_band_reader reader = {band->diagonal, 0, 0, 0};
    return reader;
}

/* 0 to 3, NVB_N or NVB_WALL. */
NVB_HD uint32_t nvb_next_base(nvb_band_reader *reader, const nvb_genome_view *genome,
                              const nvb_band *band) {
    if (reader->held == 0) {
        reader->bases = nvb_dna_window(genome->bases, reader->position);
        reader->unknown = nvb_genome_unknown(genome, reader->position);
        reader->held = NVB_BASES_PER_WORD;
    }
    uint32_t base = reader->unknown & 1 ? (uint32_t)NVB_N : (uint32_t)reader->bases & 3;
    if (reader->position - band->low >= band->high - band->low) base = NVB_WALL;
    reader->bases >>= 2;
    reader->unknown >>= 2;
    reader->held--;
    reader->position++;
    return base;
}

/* End to end, an alignment may start in columns from this one on... */
NVB_HD uint32_t nvb_first_start(const nvb_band *band) {
    return nvb_rows_before(band->low, band->diagonal, band->width);
}

/* ...and may end in columns before this one. */
NVB_HD uint32_t nvb_past_last_end(const nvb_band *band, uint32_t length) {
    return nvb_rows_before(band->high, band->diagonal + length - 1, band->width);
}

/* Scores that descend from a forbidden step stay under `floor`. */
NVB_HD nvb_band_end nvb_checked_end(nvb_band_end end, bool local, int32_t floor) {
    const nvb_band_end none = {NVB_NO_SCORE, 0, 0};
    return end.score > (local ? 0 : floor) ? end : none;
}

/* One call's bands of one kind. Without `alignments`, only `ends` is wanted. */
typedef struct {
    nvb_align_problem problem;
    const nvb_band *bands;
    const uint32_t *chosen; /* Indexes into `bands`. */
    uint64_t count;
    uint32_t width, rows; /* Of the vectorised kinds: their one width, and no string is longer. */
    nvb_band_end *ends;
    nvb_alignment *alignments;
    uint32_t *cigar;
    const uint64_t *room_offsets;
} nvb_band_batch;

/* The fast paths, for bands of 32 or 64: SIMD lanes on the CPU, registers on a GPU. */

/* Every true score lies within this of 0, so that 16 bits hold it and a forbidden step's cost. */
enum { NVB_VECTOR_SCORE_RANGE = 3500, NVB_VECTOR_ROWS = 1024 };

/* The longest string that they take under this scoring; 0 if it does not suit them. */
static inline uint32_t nvb_vector_rows(const nvb_scoring *scoring) {
    const int32_t cost = NVB_MAX(NVB_MAX(scoring->mismatch_max, scoring->unknown), NVB_WALL_COST);
    const int32_t step = NVB_MAX(cost, scoring->match);
    const int32_t gap = NVB_MAX(nvb_cost_of_gap(scoring->deletion, 2 * NVB_BAND_STEP),
                                nvb_cost_of_gap(scoring->insertion, 2 * NVB_BAND_STEP));
    if (step > INT8_MAX || gap >= NVB_VECTOR_SCORE_RANGE) return 0;
    return (uint32_t)NVB_MIN((NVB_VECTOR_SCORE_RANGE - gap - 1) / step, NVB_VECTOR_ROWS);
}
