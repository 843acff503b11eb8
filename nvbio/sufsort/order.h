/* How suffixes compare: by a key, then by their bases up to where both are in the sample, then by
 * the sample's ranks. No comparison reads more than a period of the text, however it repeats. */
#pragma once
#include "nvbio/strings/dna.h"
#include "nvbio/sufsort/cover.h"

/* A suffix's first 32 bases, the first in the highest bits, with Ts past the end of the text. A
 * smaller key means an earlier suffix. */
NVB_HD uint64_t nvb_suffix_key(nvb_dna_view text, uint64_t start) {
    if (start >= text.length) return UINT64_MAX;
    const uint64_t key = nvb_dna_reverse(nvb_dna_window(text.words, start));
    const uint64_t left = text.length - start;
    return left < NVB_BASES_PER_WORD ? key | UINT64_MAX >> (2 * left) : key;
}

typedef struct __attribute__((aligned(16))) {
    uint64_t key, start;
} nvb_suffix;

typedef enum {
    NVB_BY_KEY,    /* Keys may be anything, and equal keys are equal. */
    NVB_BY_PERIOD, /* Suffixes that agree for a whole period are equal. */
    NVB_BY_SUFFIX, /* The true order. Only this one needs the ranks. */
} nvb_order_kind;

typedef struct {
    nvb_order_kind kind;
    nvb_dna_view text;
    nvb_cover cover;
    const uint32_t *ranks;
} nvb_suffix_order;

NVB_HD nvb_suffix nvb_suffix_at(nvb_dna_view text, uint64_t start) {
    const nvb_suffix suffix = {nvb_suffix_key(text, start), start};
    return suffix;
}

/* Compares, as strcmp does, suffixes whose keys agree up to base `known`. */
NVB_HD int nvb_compare_tied(const nvb_suffix_order *order, uint64_t a, uint64_t b, uint64_t known) {
    if (order->kind == NVB_BY_KEY || a == b) return 0;
    const nvb_cover cover = order->cover;
    const uint64_t later = NVB_MAX(a, b);
    const uint64_t left = order->text.length - NVB_MIN(later, order->text.length);
    const uint64_t reach =
        order->kind == NVB_BY_SUFFIX ? nvb_cover_reach(cover, a, b) : nvb_cover_period(cover);
    const uint64_t limit = NVB_MIN(reach, left);
    for (uint64_t at = known; at < limit; at += NVB_BASES_PER_WORD) {
        const uint64_t x = nvb_dna_window(order->text.words, a + at);
        const uint64_t y = nvb_dna_window(order->text.words, b + at);
        if (x == y) continue;
        const uint32_t same = nvb_lowest_bit(x ^ y) / 2;
        if (at + same < limit) return (int)(x >> (2 * same) & 3) - (int)(y >> (2 * same) & 3);
    }
    if (left <= reach) return a < b ? -1 : 1;
    if (order->kind == NVB_BY_PERIOD) return 0;
    return order->ranks[nvb_sample_number(cover, a + reach)] <
                   order->ranks[nvb_sample_number(cover, b + reach)]
               ? -1
               : 1;
}

NVB_HD bool nvb_suffix_before(const nvb_suffix_order *order, nvb_suffix a, nvb_suffix b) {
    if (a.key != b.key) return a.key < b.key;
    return nvb_compare_tied(order, a.start, b.start, NVB_BASES_PER_WORD) < 0;
}
