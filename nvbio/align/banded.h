/* Batches of banded, affine-gap alignments. In a band, the cell in row i and column j sets the
 * string's base i against position diagonal + i + j.
 *
 * Every back end breaks ties alike: the last row, then the last column, ends the alignment; the
 * traceback prefers the diagonal, then a deletion; gaps then move left across matching bases. */
#pragma once
#include "nvbio/align/alignment.h"
NVB_BEGIN_DECLS

enum { NVB_BAND_STEP = 32 };

typedef struct {
    uint64_t diagonal;
    uint64_t low, high; /* Only positions in [low, high) may be used. */
    uint32_t string;    /* Not empty, and under 2^16 bases. */
    uint32_t width;     /* A multiple of NVB_BAND_STEP. Nothing fits in a width of 0. */
} nvb_band;

typedef struct {
    int32_t score; /* NVB_NO_SCORE if nothing fits; then the rest is 0. */
    uint32_t row, column;
} nvb_band_end;

/* A choice of fast paths, for tests. With NULL, the calls below pick the best. */
typedef struct nvb_aligners nvb_aligners;

/* Finds the best alignment's score and last cell in each band. */
void nvb_banded_score(const nvb_aligners *aligners, nvb_stream *stream,
                      const nvb_align_problem *problem, const nvb_band *d_bands, uint64_t count,
                      nvb_band_end *d_ends);

/* Finds those alignments, given ends that all have a score. Their CIGARs are in scratch memory. */
void nvb_banded_trace(const nvb_aligners *aligners, nvb_stream *stream,
                      const nvb_align_problem *problem, const nvb_band *d_bands,
                      const nvb_band_end *d_ends, uint64_t count, nvb_alignment *d_alignments);

NVB_END_DECLS
