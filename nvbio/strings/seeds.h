/* Where a string's seeds lie: spread evenly from one end to the other. */
#pragma once
#include "nvbio/base/bits.h"

/* The fewest seeds that start at most `spacing` apart. Requires seed_length <= length. */
NVB_HD uint32_t nvb_seed_count(uint32_t length, uint32_t seed_length, uint32_t spacing) {
    return 1 + (length - seed_length + spacing - 1) / spacing;
}

/* Requires length * count < 2^32. */
NVB_HD uint32_t nvb_seed_offset(uint32_t length, uint32_t seed_length, uint32_t count, uint32_t i) {
    return count > 1 ? i * (length - seed_length) / (count - 1) : (length - seed_length) / 2;
}
