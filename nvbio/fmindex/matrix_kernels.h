#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/matrix.h"

enum { NVB_BIT_BLOCKS_PER_CHUNK = 8 };

typedef struct {
    nvb_bit_block *bits;
    uint64_t blocks;
    uint32_t *counts; /* Of each chunk. */
    const uint64_t *offsets;
} nvb_ones_args;

/* Gives a chunk's blocks their counts from `ones` on, and returns the next. */
NVB_HD uint64_t nvb_number_blocks(const nvb_ones_args *args, uint64_t chunk, uint64_t ones) {
    const uint64_t end = NVB_MIN((chunk + 1) * NVB_BIT_BLOCKS_PER_CHUNK, args->blocks);
    for (uint64_t b = chunk * NVB_BIT_BLOCKS_PER_CHUNK; b < end; b++) {
        args->bits[b].ones = ones;
        for (uint32_t w = 0; w < 3; w++) ones += nvb_popcount64(args->bits[b].words[w]);
    }
    return ones;
}

NVB_HD void nvb_count_ones(const nvb_ones_args *args, uint64_t chunk) {
    args->counts[chunk] = (uint32_t)nvb_number_blocks(args, chunk, 0);
}
NVB_KERNEL(nvb_count_ones, nvb_ones_args)

NVB_HD void nvb_store_ones(const nvb_ones_args *args, uint64_t chunk) {
    nvb_number_blocks(args, chunk, args->offsets[chunk]);
}
NVB_KERNEL(nvb_store_ones, nvb_ones_args)

typedef struct {
    nvb_matrix matrix;
    uint32_t level;
    uint16_t *values, *sorted;
} nvb_level_args;

NVB_HD void nvb_pack_level(const nvb_level_args *args, uint64_t word) {
    const uint64_t end = NVB_MIN(64 * word + 64, args->matrix.length);
    uint64_t bits = 0;
    for (uint64_t i = 64 * word; i < end; i++)
        bits |= (uint64_t)(args->values[i] >> args->level & 1) << i % 64;
    args->matrix.bits[args->level * args->matrix.blocks + word / 3].words[word % 3] = bits;
}
NVB_KERNEL(nvb_pack_level, nvb_level_args)

NVB_HD void nvb_sort_level(const nvb_level_args *args, uint64_t i) {
    const uint16_t value = args->values[i];
    args->sorted[nvb_matrix_step(&args->matrix, args->level, i, value >> args->level & 1)] = value;
}
NVB_KERNEL(nvb_sort_level, nvb_level_args)
