/* Suffix sorting. The suffix array of a DNA string comes out as a stream, first row to last.
 *
 * The string ends in a marker that sorts after T, as in Bowtie 2: n bases have n + 1 suffixes, a
 * suffix follows every longer one that begins with it, and the last row is always n. */
#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/strings/dna.h"

typedef struct nvb_sufsort nvb_sufsort;

/* The text is on the stream's device, and must outlive the sorter. Failure is the stream's, and
 * yields NULL, which the other functions accept. */
nvb_sufsort *nvb_sufsort_start(nvb_stream *stream, nvb_dna_view d_text);
void nvb_sufsort_free(nvb_sufsort *sorter);

/* Writes where the suffixes of the next `count` rows start. There must be that many left. */
void nvb_sufsort_next(nvb_sufsort *sorter, uint64_t *d_starts, uint64_t count);
