/* Bit vectors that rank, and the wavelet matrix that is made of them. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/device/stream.h"
NVB_BEGIN_DECLS

enum { NVB_BITS_PER_BLOCK = 192, NVB_MAX_LEVELS = 9 };

/* One 32-byte sector answers a query. */
typedef struct __attribute__((aligned(32))) {
    uint64_t ones; /* Before this block. */
    uint64_t words[3];
} nvb_bit_block;

/* The position after the last bit can be ranked too. */
NVB_HD uint64_t nvb_bit_blocks(uint64_t bits) { return bits / NVB_BITS_PER_BLOCK + 1; }

NVB_HD uint32_t nvb_bit_at(const nvb_bit_block *bits, uint64_t i) {
    return bits[i / NVB_BITS_PER_BLOCK].words[i % NVB_BITS_PER_BLOCK / 64] >> i % 64 & 1;
}

NVB_HD void nvb_bit_set(nvb_bit_block *bits, uint64_t i) {
    nvb_atomic_or(&bits[i / NVB_BITS_PER_BLOCK].words[i % NVB_BITS_PER_BLOCK / 64], UINT64_C(1)
                                                                                        << i % 64);
}

NVB_HD uint64_t nvb_ones_before(const nvb_bit_block *bits, uint64_t i) {
    const nvb_bit_block block = bits[i / NVB_BITS_PER_BLOCK];
    const uint32_t word = (uint32_t)(i % NVB_BITS_PER_BLOCK) / 64;
    const uint64_t last = word == 0 ? block.words[0] : word == 1 ? block.words[1] : block.words[2];
    return block.ones + nvb_popcount64(word > 0 ? block.words[0] : 0) +
           nvb_popcount64(word > 1 ? block.words[1] : 0) +
           nvb_popcount64(last & ((UINT64_C(1) << i % 64) - 1));
}

/* Returns out->data: so many bits, all clear. */
nvb_bit_block *nvb_bits_alloc(nvb_stream *stream, uint64_t length, nvb_buffer *out);

/* Readies bits for ranking once they are set, and returns how many are. */
uint64_t nvb_bits_count(nvb_stream *stream, nvb_bit_block *d_bits, uint64_t length);

/* A sequence of values as the steps of a stable radix sort, from the lowest bit up: each level has
 * one bit of every value, in the order that the levels before it left. */
typedef struct {
    nvb_bit_block *bits;
    uint64_t length, blocks; /* Of each level. */
    uint64_t zeros[NVB_MAX_LEVELS];
    uint32_t levels;
} nvb_matrix;

NVB_HD const nvb_bit_block *nvb_level_bits(const nvb_matrix *matrix, uint32_t level) {
    return matrix->bits + level * matrix->blocks;
}

/* Where a level sends a value at position i that has this bit. */
NVB_HD uint64_t nvb_matrix_step(const nvb_matrix *matrix, uint32_t level, uint64_t i,
                                uint32_t bit) {
    const uint64_t ones = nvb_ones_before(nvb_level_bits(matrix, level), i);
    return bit ? matrix->zeros[level] + ones : i - ones;
}

/* Counts all smaller values, and the equal ones before position i. For a BWT, that is LF. */
NVB_HD uint64_t nvb_matrix_lf(const nvb_matrix *matrix, uint64_t i, uint32_t value) {
    for (uint32_t level = 0; level < matrix->levels; level++)
        i = nvb_matrix_step(matrix, level, i, value >> level & 1);
    return i;
}

/* Returns the value at *i, and moves that as nvb_matrix_lf does. */
NVB_HD uint32_t nvb_matrix_follow(const nvb_matrix *matrix, uint64_t *i) {
    uint32_t value = 0;
    for (uint32_t level = 0; level < matrix->levels; level++) {
        const uint32_t bit = nvb_bit_at(nvb_level_bits(matrix, level), *i);
        *i = nvb_matrix_step(matrix, level, *i, bit);
        value |= bit << level;
    }
    return value;
}

/* Overwrites `d_values`. The matrix lives in *memory. Failure is the stream's. */
nvb_matrix nvb_matrix_build(nvb_stream *stream, uint16_t *d_values, uint64_t length,
                            uint32_t levels, nvb_buffer *memory);

NVB_END_DECLS
