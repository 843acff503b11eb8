/* Affine, quality-aware scoring. Costs are positive. */
#pragma once
#include "nvbio/base.h"

/* With strings under 2^16 bases, this keeps every sum far from the limits of 32 bits. */
enum { NVB_MAX_COST = 1000 };
/* Banded and ungapped alignment take penalties up to this: their scores stop at NVB_NO_SCORE. */
enum { NVB_MAX_PENALTY = 100000 };
enum { NVB_NO_SCORE = -(1 << 29) };

typedef struct {
    int32_t open, extend; /* A gap of n bases costs open + n * extend; extend is at least 1. */
} nvb_gap_cost;

typedef struct {
    int32_t match;
    int32_t mismatch_max, mismatch_min; /* At quality 40 and above, and at quality 0. */
    int32_t unknown;                    /* An N on either side. */
    nvb_gap_cost deletion, insertion;
    uint32_t gap_barrier; /* At least 1: no gap this close to either end of the read. */
    bool local;           /* The read's ends may be clipped... */
    int32_t clip;         /* ...at this cost for each. It is 0 unless they may. */
} nvb_scoring;

NVB_HD int32_t nvb_mismatch_cost(const nvb_scoring *scoring, uint32_t quality) {
    const uint32_t range = (uint32_t)(scoring->mismatch_max - scoring->mismatch_min);
    return scoring->mismatch_min + (int32_t)(range * NVB_MIN(quality, 40U) / 40);
}

/* A recurrence charges for both clips at the end, and before that gives each back as a bonus for
 * setting that end's base against a known base of the genome. */
NVB_HD int32_t nvb_end_bonus(const nvb_scoring *scoring, uint32_t row, uint32_t length) {
    return scoring->clip * ((row == 0) + (row + 1 == length));
}

NVB_HD int32_t nvb_cost_of_gap(nvb_gap_cost cost, uint32_t bases) {
    return cost.open + (int32_t)bases * cost.extend;
}

NVB_HD int32_t nvb_cheapest_gap(const nvb_scoring *scoring, uint32_t bases) {
    return NVB_MIN(nvb_cost_of_gap(scoring->deletion, bases),
                   nvb_cost_of_gap(scoring->insertion, bases));
}

/* Whether read base `row` may be inserted, or be followed by a deletion. */
NVB_HD bool nvb_gaps_allowed(const nvb_scoring *scoring, uint32_t row, uint32_t length) {
    return row >= scoring->gap_barrier && row + scoring->gap_barrier < length;
}
