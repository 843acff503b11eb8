/* A caller's pattern, in any alphabet of nucleotides, read as bases. */
#pragma once
#include "nvbio/strings.h"
#include "nvbio/strings/dna.h"

/* 0 to 3, or NVB_N. */
NVB_HD uint32_t nvb_pattern_base(nvb_text pattern, uint64_t i) {
    const uint32_t symbol = nvb_text_at(pattern, i);
    if (pattern.alphabet == NVB_IUPAC)
        return (uint32_t)(UINT64_C(0x4444444344424104) >> (4 * symbol)) & 15;
    if (pattern.alphabet == NVB_ASCII)
        return (symbol | 0x20) == 'u' ? (uint32_t)NVB_T : nvb_base_of((char)symbol);
    return NVB_MIN(symbol, (uint32_t)NVB_N);
}

/* Packs up to 32 bases from i on, and cuts *count short at an N. Later bits mean nothing. */
NVB_HD uint64_t nvb_pattern_window(nvb_text pattern, uint64_t i, uint32_t *count) {
    if (nvb_symbol_bits(pattern.alphabet) == 2) return nvb_text_window(pattern, i);
    uint64_t bases = 0;
    for (uint32_t k = 0; k < *count; k++) {
        const uint64_t base = nvb_pattern_base(pattern, i + k);
        if (base == NVB_N) *count = k;
        bases |= base << (2 * k);
    }
    return bases;
}

/* How many of the pattern's first bases equal the packed ones from `at` on. */
NVB_HD uint64_t nvb_matching_bases(nvb_text pattern, const uint64_t *words, uint64_t at) {
    for (uint64_t i = 0; i < pattern.length; i += NVB_BASES_PER_WORD) {
        uint32_t count = (uint32_t)NVB_MIN(pattern.length - i, (uint64_t)NVB_BASES_PER_WORD);
        const uint64_t bases = nvb_pattern_window(pattern, i, &count);
        const uint64_t stops = (bases ^ nvb_dna_window(words, at + i)) | ~nvb_low_mask(2 * count);
        if (stops) return i + nvb_lowest_bit(stops) / 2;
    }
    return pattern.length;
}
