/* Suffix sorting in bounded memory. The suffix array of a DNA string comes out as a stream, first
 * row to last.
 *
 * The string ends in a marker that sorts after T, as in Bowtie 2: n bases have n + 1 suffixes, a
 * suffix follows every longer one that begins with it, and the last row is always n.
 *
 * A sample of the suffixes is ranked first (sample.h), after which any two compare in bounded time
 * (order.h). Random suffixes then split the rows into blocks that fit in memory. Each block is
 * gathered by one pass over the text, and sorted. */
#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/strings/dna.h"

typedef struct nvb_sufsort nvb_sufsort;

/* The least device memory that sorts a text of this length, beside the text itself. */
uint64_t nvb_sufsort_min_memory(uint64_t length);

/* Takes at most `memory` bytes of the stream's device, none of it scratch. The text is on that
 * device, and must outlive the sorter. Failure is the stream's. The result may then be NULL, which
 * the other functions accept. It sorts the suffixes that start at a multiple of `stride`, which
 * divides the length and is below 32. */
nvb_sufsort *nvb_sufsort_start(nvb_stream *stream, nvb_dna_view d_text, uint32_t stride,
                               uint64_t memory);
void nvb_sufsort_free(nvb_sufsort *sorter);

/* Writes where the suffixes of the next `count` rows start. There must be that many left. */
void nvb_sufsort_next(nvb_sufsort *sorter, uint64_t *d_starts, uint64_t count);
