/* A difference cover is a few remainders, modulo a period, whose differences take every value. So
 * any two positions reach the cover together in fewer steps than the period. The positions whose
 * remainders are in the cover are the sample, and are numbered in order. */
#pragma once
#include "nvbio/base/bits.h"
NVB_BEGIN_DECLS

enum { NVB_LONGEST_COVER_SHIFT = 14 };

typedef struct {
    uint16_t member; /* The ith remainder in the cover, for i below its size. */
    uint16_t number; /* The inverse: which member the remainder i is. */
    uint16_t anchor; /* A member that has another i after it. */
} nvb_cover_entry;

typedef struct {
    uint32_t shift, size;         /* The period is 2^shift. */
    const nvb_cover_entry *table; /* An entry for each remainder. */
} nvb_cover;

/* Fills `table`, which has 2^shift entries. With NULL, only finds the cover's size. */
nvb_cover nvb_cover_make(uint32_t shift, nvb_cover_entry *table);

NVB_HD uint64_t nvb_cover_period(nvb_cover cover) { return UINT64_C(1) << cover.shift; }

/* How many steps take both positions into the sample. */
NVB_HD uint64_t nvb_cover_reach(nvb_cover cover, uint64_t a, uint64_t b) {
    const uint64_t mask = nvb_cover_period(cover) - 1;
    return (cover.table[(b - a) & mask].anchor - a) & mask;
}

NVB_HD uint64_t nvb_sample_number(nvb_cover cover, uint64_t position) {
    return (position >> cover.shift) * cover.size +
           cover.table[position & (nvb_cover_period(cover) - 1)].number;
}

NVB_HD uint64_t nvb_sample_position(nvb_cover cover, uint32_t number) {
    return ((uint64_t)(number / cover.size) << cover.shift) +
           cover.table[number % cover.size].member;
}

NVB_END_DECLS
