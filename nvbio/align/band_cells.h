/* What every implementation of the banded recurrence shares. */
#pragma once
#include "nvbio/align/banded.h"
#include "nvbio/align/ungapped.h"

/* A cell's trace is four bits: where its best score came from, and for each kind of gap that leaves
 * it, whether that gap was already open. */
enum { NVB_FROM_DIAGONAL, NVB_FROM_DELETION, NVB_FROM_INSERTION, NVB_FROM_NOTHING };
enum { NVB_FROM_MASK = 3, NVB_DELETION_EXTENDS = 4, NVB_INSERTION_EXTENDS = 8 };
enum { NVB_CELLS_PER_UNIT = 4 };

/* `previous` is the score on the diagonal before the cell. A local alignment never keeps a piece
 * worth 0, but takes a gap rather than start afresh for the same score. */
NVB_HD uint32_t nvb_cell_origin(int32_t best, int32_t previous, int32_t diagonal, int32_t deletion,
                                int32_t insertion, bool local) {
    if (local && best == 0) return NVB_FROM_NOTHING;
    if (best == diagonal && (!local || previous > 0)) return NVB_FROM_DIAGONAL;
    if (best == deletion) return NVB_FROM_DELETION;
    return !local || best == insertion ? NVB_FROM_INSERTION : NVB_FROM_DIAGONAL;
}

/* The rest of a cell's trace. */
NVB_HD uint32_t nvb_open_gaps(const nvb_scoring *scoring, int32_t best, int32_t deletion,
                              int32_t insertion) {
    return (deletion > best - scoring->deletion.open ? NVB_DELETION_EXTENDS : 0) |
           (insertion > best - scoring->insertion.open ? NVB_INSERTION_EXTENDS : 0);
}

/* The strides let neighbouring threads or lanes interleave their traces. */
typedef struct {
    uint16_t *units;
    size_t row_stride, unit_stride;
} nvb_trace;

NVB_HD uint16_t *nvb_trace_unit(nvb_trace trace, uint32_t row, uint32_t column) {
    return trace.units + row * trace.row_stride + column / NVB_CELLS_PER_UNIT * trace.unit_stride;
}

NVB_HD uint32_t nvb_trace_at(nvb_trace trace, uint32_t row, uint32_t column) {
    return (uint32_t)*nvb_trace_unit(trace, row, column) >> (4 * (column % NVB_CELLS_PER_UNIT)) &
           15;
}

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
    uint32_t *edits;
    const uint64_t *edit_offsets;
} nvb_band_batch;
