/* Steps that turn a piece of the suffix array into its part of the index files. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/search.h"
#include "nvbio/sufsort/order.h"

typedef struct {
    nvb_dna_view text;
    uint64_t *words;
    bool reverse;
} nvb_orient_args;

NVB_HD void nvb_orient_word(const nvb_orient_args *args, uint64_t word) {
    const nvb_dna_view text = args->text;
    const uint64_t first = word * NVB_BASES_PER_WORD;
    if (first >= text.length)
        args->words[word] = 0;
    else if (!args->reverse)
        args->words[word] = text.words[word];
    else if (text.length - first >= NVB_BASES_PER_WORD)
        args->words[word] =
            nvb_dna_reverse(nvb_dna_window(text.words, text.length - first - NVB_BASES_PER_WORD));
    else
        args->words[word] =
            nvb_dna_reverse(text.words[0]) >> (2 * (NVB_BASES_PER_WORD - (text.length - first)));
}
NVB_KERNEL(nvb_orient_word, nvb_orient_args)

/* Consecutive rows of the suffix array. */
typedef struct {
    nvb_dna_view text;
    const uint64_t *starts;
    uint64_t first_row, rows;
} nvb_row_piece;

/* The piece begins at a block of the BWT. Sizes of blocks are in 64-bit words. */
typedef struct {
    nvb_row_piece piece;
    uint32_t word_bytes, block_size, symbols_size;
    uint64_t block_count;
    uint64_t *blocks;
    uint64_t *marker_row;
    uint32_t *counts;        /* How often each base is in each block: all the As, then the Cs... */
    const uint64_t *offsets; /* The running sum of `counts`. */
    uint64_t earlier[4];     /* Each base's count before the piece. */
} nvb_bwt_args;

NVB_HD void nvb_pack_symbols(const nvb_bwt_args *args, uint64_t word) {
    const uint64_t first = word * NVB_BASES_PER_WORD;
    const uint64_t end = NVB_MIN(first + NVB_BASES_PER_WORD, args->piece.rows);
    uint64_t symbols = 0;
    for (uint64_t row = first; row < end; row++) {
        const uint64_t start = args->piece.starts[row], ahead = row + NVB_BASES_PER_WORD;
        if (ahead < args->piece.rows)
            nvb_prefetch(args->piece.text.words + args->piece.starts[ahead] / NVB_BASES_PER_WORD);
        if (start == 0)
            *args->marker_row = args->piece.first_row + row;
        else
            symbols |= (uint64_t)nvb_dna_at(args->piece.text.words, start - 1)
                       << (2 * (row - first));
    }
    args->blocks[word / args->symbols_size * args->block_size + word % args->symbols_size] =
        symbols;
}
NVB_KERNEL(nvb_pack_symbols, nvb_bwt_args)

/* The marker and the rows past the end are stored as A, but not counted. */
NVB_HD void nvb_count_block(const nvb_bwt_args *args, uint64_t block) {
    const uint64_t block_rows = (uint64_t)args->symbols_size * NVB_BASES_PER_WORD;
    const uint64_t first = block * block_rows;
    const uint64_t rows = NVB_MIN(block_rows, args->piece.rows - first);
    const bool has_marker = *args->marker_row - (args->piece.first_row + first) < rows;
    uint32_t low = 0, high = 0, both = 0;
    for (uint32_t word = 0; word < args->symbols_size; word++) {
        const uint64_t symbols = args->blocks[block * args->block_size + word];
        low += nvb_popcount64(symbols & NVB_EACH_BASE);
        high += nvb_popcount64(symbols >> 1 & NVB_EACH_BASE);
        both += nvb_popcount64(symbols & symbols >> 1 & NVB_EACH_BASE);
    }
    uint32_t *counts = args->counts + block;
    counts[NVB_A * args->block_count] = (uint32_t)rows - has_marker - (low + high - both);
    counts[NVB_C * args->block_count] = low - both;
    counts[NVB_G * args->block_count] = high - both;
    counts[NVB_T * args->block_count] = both;
}
NVB_KERNEL(nvb_count_block, nvb_bwt_args)

NVB_HD void nvb_store_counts(const nvb_bwt_args *args, uint64_t block) {
    const nvb_numbers counts = {args->blocks + block * args->block_size + args->symbols_size,
                                args->word_bytes == 8};
    for (uint32_t base = 0; base < 4; base++) {
        const uint64_t *offsets = args->offsets + base * args->block_count;
        nvb_number_set(counts, base, args->earlier[base] + offsets[block] - offsets[0]);
    }
}
NVB_KERNEL(nvb_store_counts, nvb_bwt_args)

typedef struct {
    const uint64_t *starts; /* From the first sampled row on. */
    uint32_t sample_shift;
    nvb_numbers samples;
} nvb_sample_args;

NVB_HD void nvb_take_sample(const nvb_sample_args *args, uint64_t i) {
    nvb_number_set(args->samples, i, args->starts[i << args->sample_shift]);
}
NVB_KERNEL(nvb_take_sample, nvb_sample_args)

typedef struct {
    nvb_row_piece piece;
    uint32_t prefix_length;
    uint64_t first_prefix;
    uint64_t *found;
} nvb_prefix_args;

NVB_HD uint64_t nvb_prefix_of(nvb_dna_view text, uint64_t start, uint32_t prefix_length) {
    return nvb_suffix_key(text, start) >> (64 - 2 * prefix_length);
}

NVB_HD void nvb_find_last_prefix(const nvb_prefix_args *args, uint64_t i) {
    const nvb_row_piece *piece = &args->piece;
    args->found[i] =
        nvb_prefix_of(piece->text, piece->starts[piece->rows - 1], args->prefix_length);
}
NVB_KERNEL(nvb_find_last_prefix, nvb_prefix_args)

/* Finds the first row whose prefix is not below the ith one sought. */
NVB_HD void nvb_find_prefix(const nvb_prefix_args *args, uint64_t i) {
    const nvb_row_piece *piece = &args->piece;
    uint64_t low = 0, high = piece->rows;
    while (low < high) {
        const uint64_t middle = (low + high) / 2;
        if (nvb_prefix_of(piece->text, piece->starts[middle], args->prefix_length) <
            args->first_prefix + i)
            low = middle + 1;
        else
            high = middle;
    }
    args->found[i] = piece->first_row + low;
}
NVB_KERNEL(nvb_find_prefix, nvb_prefix_args)

typedef struct {
    nvb_fm_view fm;
    uint32_t prefix_length;
    uint64_t first_prefix;
    nvb_rows *rows;
} nvb_prefix_search_args;

NVB_HD void nvb_search_prefix(const nvb_prefix_search_args *args, uint64_t i) {
    const uint64_t key = (args->first_prefix + i) << (64 - 2 * args->prefix_length);
    const uint64_t bases[2] = {nvb_dna_reverse(key), 0};
    args->rows[i] = nvb_fm_search(&args->fm, bases, 0, args->prefix_length);
}
NVB_KERNEL(nvb_search_prefix, nvb_prefix_search_args)
