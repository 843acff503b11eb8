/* Guesses where a deflate block starts in each span of the input, by trying each bit in turn. */
#pragma once
#include "nvbio/codec/inflate_codes.h"

#define NVB_NO_BLOCK UINT32_MAX

/* For each of the first 32 bits: whether the type is dynamic and both counts are in range. */
NVB_HD uint32_t nvb_plausible_starts(uint64_t bits) {
    const uint64_t four_ones = bits & bits >> 1 & bits >> 2 & bits >> 3;
    return (uint32_t)(~bits >> 1 & bits >> 2 & ~(four_ones >> 4) & ~(four_ones >> 9));
}

/* Gathers every third of 57 bits, in some order. */
NVB_HD uint32_t nvb_every_third_bit(uint64_t bits) {
    return ((uint32_t)bits & 0x09249249) | ((uint32_t)(bits >> 30) & 0x09249249) << 1;
}

/* `bits` begin with the number of lengths in the header's own code. */
NVB_HD bool nvb_fills_header_code(uint64_t bits) {
    const uint64_t lengths = bits >> 4 & ((UINT64_C(1) << 3 * (4 + (bits & 15))) - 1);
    const uint32_t planes[] = {nvb_every_third_bit(lengths), nvb_every_third_bit(lengths >> 1),
                               nvb_every_third_bit(lengths >> 2)};
    uint32_t space = 0;
    NVB_UNROLL
    for (uint32_t length = 1; length <= NVB_LONGEST_HEADER_CODE; length++)
        space += nvb_popcount32((length & 1 ? planes[0] : ~planes[0]) &
                                (length & 2 ? planes[1] : ~planes[1]) &
                                (length & 4 ? planes[2] : ~planes[2]))
                 << (NVB_LONGEST_HEADER_CODE - length);
    return space == 1 << NVB_LONGEST_HEADER_CODE;
}

/* About one start in a thousand passes those tests. They wait here until each lane has one. */
typedef struct {
    uint32_t starts[2 * NVB_WARP_SIZE];
} nvb_likely_starts;

/* Takes the last of them off the list, and returns the first that has a valid header. */
NVB_HD uint32_t nvb_try_starts(const uint32_t *words, const nvb_likely_starts *list,
                               uint32_t *count) {
    const uint32_t taken = NVB_MIN(*count, NVB_WARP_SIZE);
    uint32_t found = NVB_NO_BLOCK;
    *count -= taken;
    nvb_warp_sync();
    if (nvb_warp_lane() < taken) {
        const uint32_t start = list->starts[*count + nvb_warp_lane()];
        nvb_bit_reader reader = nvb_bit_reader_at(words, start + 3);
        if (nvb_read_code_lengths(&reader, NULL)) found = start;
    }
    nvb_warp_sync();
    return nvb_warp_min(found);
}

/* A bit in the words from `first` up to `end` that reads as the start of a dynamic block. */
NVB_HD uint32_t nvb_find_block(const uint32_t *words, uint32_t first, uint32_t end) {
    NVB_WARP_LOCAL(nvb_likely_starts, list);
    uint32_t count = 0;
    NVB_WARP_ROUNDS(i, end - first) {
        const uint32_t *own = words + NVB_MIN(first + i, end);
        const uint64_t low = own[0] | (uint64_t)own[1] << 32,
                       high = own[2] | (uint64_t)own[3] << 32;
        uint32_t likely = 0;
        for (uint32_t left = first + i < end ? nvb_plausible_starts(low) : 0; left;
             left &= left - 1) {
            const uint32_t bit = nvb_lowest_bit(left);
            likely |= (uint32_t)nvb_fills_header_code(low >> (bit + 13) | high << (51 - bit))
                      << bit;
        }
        for (; nvb_warp_ballot(likely); likely &= likely - 1) {
            const uint32_t place = nvb_warp_compact(likely, &count);
            if (likely) list->starts[place] = 32 * (first + i) + nvb_lowest_bit(likely);
            const uint32_t found =
                count < NVB_WARP_SIZE ? NVB_NO_BLOCK : nvb_try_starts(words, list, &count);
            if (found != NVB_NO_BLOCK) return found;
        }
    }
    return nvb_try_starts(words, list, &count);
}

typedef struct {
    const uint32_t *words;
    uint32_t word_count, span_words;
    uint32_t *starts;
} nvb_block_search_args;

/* The first span's start is known. */
NVB_HD void nvb_search_span(const nvb_block_search_args *args, uint64_t span) {
    const uint32_t first = (uint32_t)span * args->span_words;
    const uint32_t end = NVB_MIN(first + args->span_words, args->word_count);
    const uint32_t start = span ? nvb_find_block(args->words, first, end) : NVB_NO_BLOCK;
    if (nvb_warp_lane() == 0) args->starts[span] = start;
}
NVB_WARP_KERNEL(nvb_search_span, nvb_block_search_args)
