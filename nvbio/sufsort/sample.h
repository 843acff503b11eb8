/* Ranks the suffixes of a difference cover's sample: by their first period, then by doubling the
 * prefix of those still tied. A whole number of periods after a sampled suffix lies another, so the
 * doubling never leaves the sample. */
#pragma once
#include "nvbio/sufsort/block.h"

/* The sample has `count` suffixes, and the block has room for them. */
void nvb_rank_sample(nvb_stream *stream, nvb_dna_view d_text, nvb_cover d_cover,
                     nvb_suffix_block block, uint64_t count, uint32_t *d_ranks);
