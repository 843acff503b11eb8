/* DNA, and strings of it packed at two bits per base. */
#pragma once
#include "nvbio/base/bits.h"

/* Either case. U is T, and anything but those five is N. */
NVB_HD uint32_t nvb_base_of(char letter) {
    const uint32_t upper = (uint8_t)letter & ~0x20U, bits = (upper >> 1) & 3;
    const uint32_t base = bits ^ (bits >> 1);
    return (upper == 'U' ? 'T' : upper) == ((0x54474341U >> (8 * base)) & 0xff) ? base
                                                                                : (uint32_t)NVB_N;
}

NVB_HD char nvb_letter_of(uint32_t base) { return (char)(UINT64_C(0x4e54474341) >> (8 * base)); }

/* Borrowed bases. A word's first base is in its lowest two bits, and one word past the last base
 * may be read. */
typedef struct {
    const uint64_t *words;
    uint64_t length;
} nvb_dna_view;

NVB_HD uint64_t nvb_dna_words(uint64_t length) {
    return nvb_divide_up(length, NVB_BASES_PER_WORD) + 1;
}

/* Marks the first `bases` bases of a word; there may be more than it holds. */
NVB_HD uint64_t nvb_first_bases(uint64_t bases) {
    return nvb_low_mask(2 * (uint32_t)NVB_MIN(bases, (uint64_t)NVB_BASES_PER_WORD)) & NVB_EACH_BASE;
}

/* Marks where two words' bases differ. */
NVB_HD uint64_t nvb_dna_differences(uint64_t a, uint64_t b) {
    return ((a ^ b) | (a ^ b) >> 1) & NVB_EACH_BASE;
}

/* A GPU counts 32 bits at a time, and slowly. */
NVB_HD uint32_t nvb_count_marks(uint64_t marks) {
#ifdef __CUDA_ARCH__
    return nvb_popcount32((uint32_t)marks + 2 * (uint32_t)(marks >> 32));
#else
    return nvb_popcount64(marks);
#endif
}

/* Gathers the low bit of each base into 32 adjacent bits. */
NVB_HD uint32_t nvb_dna_plane(uint64_t word) {
    word &= NVB_EACH_BASE;
    word = (word | word >> 1) & UINT64_C(0x3333333333333333);
    word = (word | word >> 2) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    word = (word | word >> 4) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word | word >> 8) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(word | word >> 16);
}

/* The same for both bits, in fewer steps. */
typedef struct {
    uint32_t low, high;
} nvb_planes;

#ifdef __CUDA_ARCH__
typedef uint32_t nvb_plane_word;
#else
typedef uint64_t nvb_plane_word;
#endif

/* Swaps the bits of `mask` with those `by` places higher. */
NVB_HD nvb_plane_word nvb_swap_bits(nvb_plane_word x, uint64_t mask, uint32_t by) {
    const nvb_plane_word changes = (x ^ x >> by) & (nvb_plane_word)mask;
    return x ^ changes ^ changes << by;
}

/* Moves the even bits of each 16 to their low byte, and the odd bits to their high one. */
NVB_HD nvb_plane_word nvb_unshuffle(nvb_plane_word x) {
    x = nvb_swap_bits(x, UINT64_C(0x2222222222222222), 1);
    x = nvb_swap_bits(x, UINT64_C(0x0c0c0c0c0c0c0c0c), 2);
    return nvb_swap_bits(x, UINT64_C(0x00f000f000f000f0), 4);
}

NVB_HD nvb_planes nvb_dna_planes(uint64_t word) {
#ifdef __CUDA_ARCH__
    const uint32_t a = nvb_unshuffle((uint32_t)word), b = nvb_unshuffle((uint32_t)(word >> 32));
    const nvb_planes planes = {__byte_perm(a, b, 0x6420), __byte_perm(a, b, 0x7531)};
#else
    word = nvb_swap_bits(nvb_unshuffle(word), UINT64_C(0x0000ff000000ff00), 8);
    word = nvb_swap_bits(word, UINT64_C(0x00000000ffff0000), 16);
    const nvb_planes planes = {(uint32_t)word, (uint32_t)(word >> 32)};
#endif
    return planes;
}

/* Eight letters from eight bases, one to a byte. A 1 in a byte of `unknown` makes it N. */
NVB_HD uint64_t nvb_letters_of(uint64_t bases, uint64_t unknown) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    const uint64_t low = bases & ones & ~unknown, high = bases >> 1 & ones & ~unknown;
    return 'A' * ones + ('C' - 'A') * low + ('G' - 'A') * high +
           ('T' - 'G' - ('C' - 'A')) * (low & high) + ('N' - 'A') * unknown;
}

/* Gives each of the first eight bases of a word its own byte. */
NVB_HD uint64_t nvb_dna_spread(uint64_t word) {
    word &= 0xffff;
    word = (word | word << 24) & UINT64_C(0x000000ff000000ff);
    word = (word | word << 12) & UINT64_C(0x000f000f000f000f);
    return (word | word << 6) & UINT64_C(0x0303030303030303);
}

/* Joins the low two bits of each byte into 16 bits. */
NVB_HD uint64_t nvb_join_pairs(uint64_t bytes) {
    bytes = (bytes | bytes >> 6) & UINT64_C(0x000f000f000f000f);
    bytes = (bytes | bytes >> 12) & UINT64_C(0x000000ff000000ff);
    return (bytes | bytes >> 24) & 0xffff;
}

/* Joins four such results. */
NVB_HD uint64_t nvb_join_quarters(const uint64_t quarters[4]) {
    return quarters[0] | quarters[1] << 16 | quarters[2] << 32 | quarters[3] << 48;
}

/* The `count` bases before `end`, last first. Reads no word past them. */
NVB_HD uint64_t nvb_reversed_before(const uint64_t *words, uint32_t end, uint32_t count) {
    const uint32_t last = (end - 1) / NVB_BASES_PER_WORD, held = end - last * NVB_BASES_PER_WORD;
    uint64_t window = words[last] << (2 * (NVB_BASES_PER_WORD - held));
    if (held < count) window |= words[last - 1] >> (2 * held);
    return nvb_dna_reverse(window);
}
