/* Where a string's seeds start, for the mapper, nvb_strings_seeds and q-grams. */
#pragma once
#include "nvbio/parallel/groups.h"
#include "nvbio/strings.h"

/* Seed i starts at first + i * span / steps. With several steps, i * span must be under 2^32. */
typedef struct {
    uint64_t count;
    uint32_t first, span, steps;
} nvb_seeds;

NVB_HD uint64_t nvb_seed_offset(nvb_seeds seeds, uint32_t i) {
    return seeds.first +
           (seeds.steps > 1 ? i * seeds.span / seeds.steps : (uint64_t)i * seeds.span);
}

/* At every multiple of `step`. */
NVB_HD nvb_seeds nvb_stepped_seeds(uint64_t length, uint32_t seed_length, uint32_t step) {
    const nvb_seeds seeds = {length < seed_length ? 0 : 1 + (length - seed_length) / step, 0, step,
                             1};
    return seeds;
}

/* Evenly from one end to the other, or one in the middle. Requires seed_length <= length. */
NVB_HD nvb_seeds nvb_spread_seeds(uint32_t length, uint32_t seed_length, uint32_t count) {
    const uint32_t span = length - seed_length;
    const nvb_seeds seeds = {count, count > 1 ? 0 : span / 2, span, count - 1};
    return seeds;
}

/* The fewest spread seeds that start at most `spacing` apart. */
NVB_HD uint32_t nvb_seed_count(uint32_t length, uint32_t seed_length, uint32_t spacing) {
    return 1 + (length - seed_length + spacing - 1) / spacing;
}

/* A whole set's stepped seeds, numbered string by string. */
typedef struct {
    nvb_strings set;
    uint32_t length, step;
    nvb_groups by_string; /* In scratch memory. */
    uint64_t longest;     /* Of the strings. */
} nvb_seed_set;

NVB_HD uint64_t nvb_nth_seed(const nvb_seed_set *seeds, uint64_t nth) {
    return nvb_seed_offset(nvb_stepped_seeds(0, seeds->length, seeds->step), (uint32_t)nth);
}

/* Checks a caller's arguments. After a failure there are no seeds. For the host. */
nvb_seed_set nvb_number_seeds(nvb_stream *stream, const nvb_strings *set, uint32_t length,
                              uint32_t step, bool with_owners);
