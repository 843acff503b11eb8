/* DNA at two bits a base, as the mapper's kernels read it, and yours may. An NVB_DNA string of
 * nvbio/strings.h is packed alike. These work wherever the memory is. */
#pragma once
#include "nvbio/base.h"

NVB_HD uint32_t nvb_popcount64(uint64_t x) {
#ifdef __CUDA_ARCH__
    return __popcll(x);
#else
    return (uint32_t)__builtin_popcountll(x);
#endif
}

/* The lowest `bits` bits set, for 0 to 64. */
NVB_HD uint64_t nvb_low_mask(uint32_t bits) {
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

enum { NVB_A, NVB_C, NVB_G, NVB_T, NVB_N };
enum { NVB_BASES_PER_WORD = 32 };

/* The low bit of each base in a word. Masks over packed bases use these bits alone. */
#define NVB_EACH_BASE UINT64_C(0x5555555555555555)

/* A word's first base is in its lowest two bits. */
NVB_HD uint32_t nvb_dna_at(const uint64_t *words, uint64_t i) {
    return (uint32_t)(words[i / NVB_BASES_PER_WORD] >> (2 * (i % NVB_BASES_PER_WORD))) & 3U;
}

/* The 32 bases from base i on. It reads the word after base i's too. */
NVB_HD uint64_t nvb_dna_window(const uint64_t *words, uint64_t i) {
    const uint64_t *at = words + i / NVB_BASES_PER_WORD;
    const uint32_t shift = 2 * (uint32_t)(i % NVB_BASES_PER_WORD);
    return at[0] >> shift | at[1] << 1 << (63 - shift);
}

/* A word's 32 bases, last first. */
NVB_HD uint64_t nvb_dna_reverse(uint64_t word) {
#ifdef __CUDA_ARCH__
    word = __brevll(word);
    return (word >> 1 & NVB_EACH_BASE) | (word & NVB_EACH_BASE) << 1;
#else
    const uint64_t nibbles = UINT64_C(0x0f0f0f0f0f0f0f0f), pairs = UINT64_C(0x3333333333333333);
    word = __builtin_bswap64(word);
    word = (word >> 4 & nibbles) | (word & nibbles) << 4;
    return (word >> 2 & pairs) | (word & pairs) << 2;
#endif
}

/* A reference has two kinds of coordinate. Its *text* is its runs of known bases back to back,
 * which is what an FM-index holds. *Positions* lay out whole contigs, Ns included, with Ns between
 * them. */
typedef struct {
    uint64_t begin, end; /* Positions. */
    uint64_t name;       /* Where it starts in `names`. */
    uint32_t name_length;
} nvb_contig;

typedef struct {
    uint64_t text, begin, end; /* Its start in the text, and its positions. */
    uint32_t contig;
} nvb_run;

typedef struct {
    const uint64_t *bases; /* By position; an N reads as A. */
    const nvb_contig *contigs;
    const nvb_run *runs;
    const char *names;
    /* The last run that starts at or before each multiple of 2^guide_shift. */
    const uint32_t *text_guide, *position_guide;
    uint64_t run_count, text_length;
    uint32_t guide_shift;
} nvb_genome_view;

NVB_HD const nvb_run *nvb_find_run(const nvb_genome_view *genome, uint64_t at, bool in_text) {
    const uint32_t *guide = in_text ? genome->text_guide : genome->position_guide;
    uint32_t low = guide[at >> genome->guide_shift], high = guide[(at >> genome->guide_shift) + 1];
    while (low < high) {
        const uint32_t middle = high - (high - low) / 2;
        const nvb_run *run = &genome->runs[middle];
        if ((in_text ? run->text : run->begin) <= at)
            low = middle;
        else
            high = middle - 1;
    }
    return &genome->runs[low];
}

/* The position of `length` bases of the text, or 0 if they do not lie in one run. */
NVB_HD uint64_t nvb_position_of(const nvb_genome_view *genome, uint64_t text, uint32_t length) {
    if (text >= genome->text_length) return 0;
    const nvb_run *run = nvb_find_run(genome, text, true);
    const uint64_t position = run->begin + (text - run->text);
    return position + length <= run->end ? position : 0;
}
