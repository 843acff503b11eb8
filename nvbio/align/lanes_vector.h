/* Arithmetic on 16-bit lanes, as the CPU's vectors. A file defines LANES and includes this, once
 * for each instruction set. A mask has all of a lane's bits set, or none. */
#pragma once
#include <string.h>

#include "nvbio/base.h"

enum { LANES_INTERLEAVED = 1 }; /* For these three, see lanes_halves.h. */
#define LANES_PERMUTE 0
#define LANES_UNROLL _Pragma("GCC unroll 4")

typedef int16_t lanes __attribute__((vector_size(2 * LANES)));
typedef uint16_t unsigned_lanes __attribute__((vector_size(2 * LANES)));

#ifdef __SANITIZE_ADDRESS__ /* Its checks on every copy would take minutes to compile. */
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define SELDOM static __attribute__((noinline, unused)) /* Slow to compile for each caller. */

INLINE lanes splat(int32_t value) { return (lanes){0} + (int16_t)value; }

INLINE lanes choose(lanes mask, lanes yes, lanes no) { return (mask & yes) | (~mask & no); }

INLINE lanes larger(lanes a, lanes b) {
#ifdef __SANITIZE_ADDRESS__ /* It would check each lane on its own. */
    return choose(a > b, a, b);
#else
    lanes result;
    for (int l = 0; l < LANES; l++) result[l] = NVB_MAX(a[l], b[l]);
    return result;
#endif
}

INLINE lanes smaller(lanes a, lanes b) {
#ifdef __SANITIZE_ADDRESS__
    return choose(a < b, a, b);
#else
    lanes result;
    for (int l = 0; l < LANES; l++) result[l] = NVB_MIN(a[l], b[l]);
    return result;
#endif
}

INLINE bool any(lanes mask) {
    typedef uint64_t words __attribute__((vector_size(sizeof(lanes))));
    uint64_t all = 0;
    for (int w = 0; w < LANES / 4; w++) all |= ((words)mask)[w];
    return all != 0;
}

INLINE int32_t lane_at(lanes a, int l) { return a[l]; }
INLINE void set_lane(lanes *a, int l, int32_t value) { (*a)[l] = (int16_t)value; }

/* Wraps. */
INLINE lanes plus(lanes a, lanes b) { return (lanes)((unsigned_lanes)a + (unsigned_lanes)b); }

INLINE lanes largest(lanes a, lanes b, lanes c) { return larger(a, larger(b, c)); }
INLINE lanes largest_or_zero(lanes a, lanes b, lanes c) {
    return largest(a, b, larger(c, splat(0)));
}
INLINE lanes sum_or(lanes a, lanes b, lanes min) { return larger(plus(a, b), min); }

INLINE lanes exceeds(lanes a, lanes b) { return a > b; }
INLINE lanes reaches(lanes a, lanes max) { return a == max; } /* Requires a <= most. */

/* A bit enters at the bottom, and a cell's four at the top. */
INLINE lanes push_bit(lanes bits, lanes bit) { return plus(plus(bits, bits), bit); }
INLINE lanes push_cell(lanes unit, lanes cell) {
    return (lanes)((unsigned_lanes)unit >> 4 | (unsigned_lanes)cell << 12);
}

INLINE lanes shuffle(lanes a, lanes b, lanes picks) {
#ifdef __clang__ /* It lacks the built-in. */
    lanes result;
    for (int l = 0; l < LANES; l++) result[l] = (picks[l] < LANES ? a : b)[picks[l] % LANES];
    return result;
#else
    return __builtin_shuffle(a, b, picks);
#endif
}

/* Makes lane l of vector j what lane j of vector l was. */
INLINE void transpose(lanes square[LANES]) {
    lanes first_halves;
    for (int l = 0; l < LANES; l++) first_halves[l] = (int16_t)(l / 2 + l % 2 * LANES);
#pragma GCC unroll 5
    for (int round = 1; round < LANES; round *= 2) {
        lanes before[LANES];
        memcpy(before, square, sizeof before);
#pragma GCC unroll 16
        for (int i = 0; i < LANES / 2; i++) {
            square[2 * i] = shuffle(before[i], before[i + LANES / 2], first_halves);
            square[2 * i + 1] = shuffle(before[i], before[i + LANES / 2], first_halves + LANES / 2);
        }
    }
}

INLINE lanes gather(const int8_t *table, lanes at) {
    lanes result;
    for (int l = 0; l < LANES; l++) result[l] = (int16_t)table[at[l]];
    return result;
}
