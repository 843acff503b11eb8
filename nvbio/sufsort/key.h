#pragma once
#include "nvbio/strings/dna.h"

/* A suffix's first 32 bases, the first in the highest bits, with Ts past the end of the text. A
 * smaller key means an earlier suffix. */
NVB_HD uint64_t nvb_suffix_key(nvb_dna_view text, uint64_t start) {
    if (start >= text.length) return UINT64_MAX;
    const uint64_t key = nvb_dna_reverse(nvb_dna_window(text.words, start));
    const uint64_t left = text.length - start;
    return left < NVB_BASES_PER_WORD ? key | UINT64_MAX >> (2 * left) : key;
}
