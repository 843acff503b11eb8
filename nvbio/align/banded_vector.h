/* The fast paths, for bands of 32 or 64: SIMD lanes on the CPU, registers on a GPU. */
#pragma once
#include "nvbio/align/band_cells.h"

/* Every true score lies within this of 0, so that 16 bits hold it and a forbidden step's cost. */
enum { NVB_VECTOR_SCORE_RANGE = 3500, NVB_VECTOR_ROWS = 1024 };

/* The longest string that they take under this scoring; 0 if it does not suit them. */
static inline uint32_t nvb_vector_rows(const nvb_scoring *scoring) {
    const int32_t cost = NVB_MAX(NVB_MAX(scoring->mismatch_max, scoring->unknown), NVB_WALL_COST);
    const int32_t step = NVB_MAX(cost, scoring->match);
    const int32_t gap = NVB_MAX(nvb_cost_of_gap(scoring->deletion, 2 * NVB_BAND_STEP),
                                nvb_cost_of_gap(scoring->insertion, 2 * NVB_BAND_STEP));
    if (step > INT8_MAX || gap >= NVB_VECTOR_SCORE_RANGE) return 0;
    return (uint32_t)NVB_MIN((NVB_VECTOR_SCORE_RANGE - gap - 1) / step, NVB_VECTOR_ROWS);
}
