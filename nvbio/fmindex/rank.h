/* An FM-index as kernels see it, and the LF step.
 *
 * Rows are the text's n + 1 suffixes in order, with the end marker sorting after T: the empty
 * suffix is row n. The marker row is the one that holds the whole text. */
#pragma once
#include "nvbio/strings/dna.h"

enum { NVB_ROWS_PER_BLOCK = 64, NVB_SUPERBLOCK_SHIFT = 24 };

/* One 32-byte sector answers a query. The marker is stored as A, but is in no count. */
typedef struct __attribute__((aligned(32))) {
    uint32_t counts[4]; /* Of each base, from the start of the superblock to this block. */
    uint64_t low, high; /* The two bits of each row's BWT symbol. */
} nvb_rank_block;

/* Rows or offsets in the text, stored in 32 bits where that is enough. */
typedef struct {
    void *data;
    bool wide;
} nvb_numbers;

NVB_HD size_t nvb_number_bytes(bool wide) { return wide ? 8 : 4; }

NVB_HD uint64_t nvb_number_at(nvb_numbers numbers, uint64_t i) {
    return numbers.wide ? ((const uint64_t *)numbers.data)[i] : ((const uint32_t *)numbers.data)[i];
}

NVB_HD void nvb_number_set(nvb_numbers numbers, uint64_t i, uint64_t value) {
    if (numbers.wide)
        ((uint64_t *)numbers.data)[i] = value;
    else
        ((uint32_t *)numbers.data)[i] = (uint32_t)value;
}

NVB_HD void nvb_number_prefetch(nvb_numbers numbers, uint64_t i) {
    nvb_prefetch((const char *)numbers.data + i * nvb_number_bytes(numbers.wide));
}

typedef struct {
    nvb_rank_block *blocks;
    uint64_t *superblocks; /* Four each: where LF takes the superblock's first A, C, G and T. */
    uint64_t length, marker_row;
    nvb_numbers prefix_rows; /* For each k-mer, how many suffixes sort before it; then n + 1. */
    uint32_t prefix_length;
    uint64_t tail;       /* The text's last bases, numbered as a k-mer is. */
    nvb_numbers samples; /* Where every 2^sample_shift-th row's suffix starts. */
    uint32_t sample_shift;
} nvb_fm_view;

NVB_HD const nvb_rank_block *nvb_block_of(const nvb_fm_view *fm, uint64_t row) {
    return &fm->blocks[row / NVB_ROWS_PER_BLOCK];
}

/* Marks the rows of a block that hold `base`. */
NVB_HD uint64_t nvb_rows_holding(const nvb_fm_view *fm, uint64_t block, uint32_t base) {
    const nvb_rank_block *bits = &fm->blocks[block];
    const uint64_t marker = (uint64_t)(block == fm->marker_row / NVB_ROWS_PER_BLOCK)
                            << (fm->marker_row % NVB_ROWS_PER_BLOCK);
    return (bits->low ^ ((uint64_t)(base & 1) - 1)) & (bits->high ^ ((uint64_t)(base >> 1) - 1)) &
           ~marker;
}

/* How many suffixes sort before `base` followed by the suffix in `row`, for rows up to n + 1. */
NVB_HD uint64_t nvb_fm_lf(const nvb_fm_view *fm, uint64_t row, uint32_t base) {
    const uint64_t block = row / NVB_ROWS_PER_BLOCK;
    const uint64_t earlier = (UINT64_C(1) << (row % NVB_ROWS_PER_BLOCK)) - 1;
    return fm->superblocks[4 * (row >> NVB_SUPERBLOCK_SHIFT) + base] +
           fm->blocks[block].counts[base] +
           nvb_popcount64(nvb_rows_holding(fm, block, base) & earlier);
}

/* The base before the suffix in any row but the marker's. */
NVB_HD uint32_t nvb_fm_symbol(const nvb_fm_view *fm, uint64_t row) {
    const nvb_rank_block *block = nvb_block_of(fm, row);
    const uint32_t bit = row % NVB_ROWS_PER_BLOCK;
    return (uint32_t)((block->low >> bit & 1) | (block->high >> bit & 1) << 1);
}
