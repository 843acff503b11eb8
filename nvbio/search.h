/* Rank, backward search and locate, for your own kernels or the host. The mapper uses the same.
 *
 * Rows are the text's n + 1 suffixes in order, with the end marker sorting after T: the empty
 * suffix is row n. The marker row is the one that holds the whole text. */
#pragma once
#include "nvbio/dna.h"
#include "nvbio/fmindex.h"
NVB_BEGIN_DECLS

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

NVB_HD uint64_t nvb_number_at(nvb_numbers numbers, uint64_t i) {
    return numbers.wide ? ((const uint64_t *)numbers.data)[i] : ((const uint32_t *)numbers.data)[i];
}

typedef struct {
    nvb_rank_block *blocks;
    uint64_t *superblocks; /* Four each: where LF takes the superblock's first A, C, G and T. */
    uint64_t length, marker_row;
    nvb_numbers prefix_rows; /* For each k-mer, how many suffixes sort before it; then n + 1. */
    uint32_t prefix_length;
    uint64_t tail;       /* The text's last 32 bases, numbered as a k-mer is. */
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

/* Where an empty range lies means nothing. */
typedef struct {
    uint64_t begin, end;
} nvb_rows;

NVB_HD uint64_t nvb_row_count(nvb_rows rows) { return rows.end - rows.begin; }

/* From the rows that start with a pattern, those that start with `base` and then the pattern. */
NVB_HD nvb_rows nvb_fm_extend(const nvb_fm_view *fm, nvb_rows rows, uint32_t base) {
    const nvb_rows extended = {nvb_fm_lf(fm, rows.begin, base), nvb_fm_lf(fm, rows.end, base)};
    return extended;
}

/* Numbers the `count` bases before `end`, the first being the most significant. */
NVB_HD uint64_t nvb_kmer_before(const uint64_t *bases, uint64_t end, uint32_t count) {
    return nvb_dna_reverse(nvb_dna_window(bases, end - count)) >> 1 >> (63 - 2 * count);
}

/* How many shorter suffixes of the text make a k-mer when they are padded with Ts. They sort
 * straight after its rows. */
NVB_HD uint32_t nvb_fm_padded_suffixes(const nvb_fm_view *fm, uint64_t kmer, uint32_t length) {
    uint32_t count = 0;
    for (uint32_t kept = length; kept > 0 && (kmer & 3) == NVB_T;) {
        kmer >>= 2;
        kept--;
        count += kept <= fm->length && kmer == (fm->tail & nvb_low_mask(2 * kept));
    }
    return count;
}

/* The rows that start with a k-mer of the table's length. */
NVB_HD nvb_rows nvb_fm_prefix_rows(const nvb_fm_view *fm, uint64_t kmer) {
    const nvb_rows rows = {nvb_number_at(fm->prefix_rows, kmer),
                           nvb_number_at(fm->prefix_rows, kmer + 1) -
                               nvb_fm_padded_suffixes(fm, kmer, fm->prefix_length)};
    return rows;
}

/* The rows that start with bases [begin, end) of a packed string. */
NVB_HD nvb_rows nvb_fm_search(const nvb_fm_view *fm, const uint64_t *bases, uint64_t begin,
                              uint64_t end) {
    nvb_rows rows = {0, fm->length + 1};
    if (end - begin >= fm->prefix_length) {
        rows = nvb_fm_prefix_rows(fm, nvb_kmer_before(bases, end, fm->prefix_length));
        end -= fm->prefix_length;
    }
    while (end > begin && rows.begin < rows.end)
        rows = nvb_fm_extend(fm, rows, nvb_dna_at(bases, --end));
    return rows;
}

NVB_HD bool nvb_fm_is_sampled(const nvb_fm_view *fm, uint64_t row) {
    return (row & nvb_low_mask(fm->sample_shift)) == 0;
}

/* Where a row's suffix starts in the text. A damaged index may give any number, but gives one. */
NVB_HD uint64_t nvb_fm_locate(const nvb_fm_view *fm, uint64_t row) {
    uint64_t steps = 0;
    for (; !nvb_fm_is_sampled(fm, row); steps++) {
        if (row == fm->marker_row || steps > fm->length) return steps;
        row = nvb_fm_lf(fm, row, nvb_fm_symbol(fm, row));
    }
    return nvb_number_at(fm->samples, row >> fm->sample_shift) + steps;
}

/* Views of an index, which last as long as it does. They point into its device's memory, and go to
 * kernels by value. A match may span two runs of the text: nvb_position_of tells. */
NVB_API const nvb_fm_view *nvb_index_fm(const nvb_index *index);
NVB_API const nvb_genome_view *nvb_index_genome(const nvb_index *index);

NVB_END_DECLS
