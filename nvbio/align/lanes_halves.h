/* What lanes_vector.h offers, on the two halves of a GPU's register, with DPX instructions. The
 * host imitates them, so that tests can run a GPU's code without one. */
#pragma once
#include "nvbio/base.h"

/* The threads of a warp interleave their memory. */
enum { LANES = 2, LANES_INTERLEAVED = 32 };
#define LANES_PERMUTE 1
#define LANES_UNROLL NVB_UNROLL

typedef uint32_t lanes;

#ifdef __CUDACC__
#define INLINE static __device__ __forceinline__
#else
#define INLINE static inline
#endif
#define SELDOM INLINE

INLINE lanes halves(int32_t low, int32_t high) {
    return ((uint32_t)low & 0xffff) | (uint32_t)high << 16;
}
INLINE lanes splat(int32_t value) { return halves(value, value); }
INLINE int32_t lane_at(lanes a, int l) { return (int16_t)(a >> (16 * l)); }
INLINE void set_lane(lanes *a, int l, int32_t value) {
    *a = l ? halves(lane_at(*a, 0), value) : halves(value, lane_at(*a, 1));
}

#ifdef __CUDACC__
INLINE lanes plus(lanes a, lanes b) { return __vadd2(a, b); }
INLINE lanes larger(lanes a, lanes b) { return __vmaxs2(a, b); }
INLINE lanes smaller(lanes a, lanes b) { return __vmins2(a, b); }
INLINE lanes largest(lanes a, lanes b, lanes c) { return __vimax3_s16x2(a, b, c); }
INLINE lanes sum_or(lanes a, lanes b, lanes min) { return __viaddmax_s16x2(a, b, min); }
INLINE lanes largest_or_zero(lanes a, lanes b, lanes c) { return __vimax3_s16x2_relu(a, b, c); }
INLINE lanes largest_unsigned(lanes a, lanes b, lanes c) { return __vimax3_u16x2(a, b, c); }

/* Each of the low four nibbles of `picks` picks a byte of the eight, or with 8 added its sign.
 * __byte_perm lacks the signs. */
INLINE lanes permute(lanes low, lanes high, lanes picks) {
    lanes result;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(picks));
    return result;
}
#else
INLINE lanes plus(lanes a, lanes b) {
    return halves(lane_at(a, 0) + lane_at(b, 0), lane_at(a, 1) + lane_at(b, 1));
}
INLINE lanes larger(lanes a, lanes b) {
    return halves(NVB_MAX(lane_at(a, 0), lane_at(b, 0)), NVB_MAX(lane_at(a, 1), lane_at(b, 1)));
}
INLINE lanes smaller(lanes a, lanes b) { return a ^ b ^ larger(a, b); }
INLINE lanes largest(lanes a, lanes b, lanes c) { return larger(a, larger(b, c)); }
INLINE lanes sum_or(lanes a, lanes b, lanes min) { return larger(plus(a, b), min); }
INLINE lanes largest_or_zero(lanes a, lanes b, lanes c) { return larger(largest(a, b, c), 0); }
INLINE lanes largest_unsigned(lanes a, lanes b, lanes c) {
    const lanes signs = 0x80008000;
    return largest(a ^ signs, b ^ signs, c ^ signs) ^ signs;
}

INLINE lanes permute(lanes low, lanes high, lanes picks) {
    lanes result = 0;
    for (int at = 0; at < 32; at += 8, picks >>= 4) {
        const uint32_t byte = (picks & 4 ? high : low) >> (8 * (picks & 3)) & 0xff;
        result |= (picks & 8 ? (byte >> 7) * 0xff : byte) << at;
    }
    return result;
}
#endif

INLINE lanes choose(lanes mask, lanes yes, lanes no) { return (mask & yes) | (~mask & no); }
INLINE bool any(lanes mask) { return mask != 0; }

/* These two require that the difference fits. */
INLINE lanes exceeds(lanes a, lanes b) { return ~permute(plus(a, ~b), 0, 0xbb99); }
INLINE lanes reaches(lanes a, lanes max) { return ~exceeds(max, a); }

INLINE lanes push_bit(lanes bits, lanes bit) { return 2 * bits + bit; } /* At most 16 times. */
INLINE lanes push_cell(lanes unit, lanes cell) { return (unit >> 4 & 0x0fff0fff) | cell << 12; }

INLINE lanes gather(const int8_t *table, lanes at) {
    return halves(table[at & 0xffff], table[at >> 16]);
}
