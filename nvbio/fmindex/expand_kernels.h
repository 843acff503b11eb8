#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/fmindex.h"
#include "nvbio/fmindex/search.h"

enum { NVB_BLOCKS_PER_CHUNK = 16, NVB_MAX_WALK_LISTS = 96 };

typedef struct {
    uint64_t bad_counts, bad_samples, bad_bases, steps, tail;
    uint64_t checksum; /* Its low half ends at 0 if the walks have spelled the text. */
} nvb_expand_findings;

typedef struct {
    nvb_fm_view fm;
    nvb_fm_source source; /* On the device. */
    uint64_t block_count;
    uint32_t *chunk_counts[4];
    const uint64_t *chunk_offsets[4];
    uint64_t smaller[4];
    uint32_t level;
    uint64_t *text;
    bool recover_text, walks_all;
    uint64_t walk_count;
    uint64_t *walks; /* A row above an offset. Without them, walks start at samples. */
    uint64_t *stepped_walks;
    uint32_t *tile_counts; /* Of the walks that go on, by base and then by tile. */
    const uint64_t *tile_offsets;
    uint64_t *lists; /* The walks of the latest steps, whose offsets are yet to be stored. */
    uint32_t list_count, list_starts[NVB_MAX_WALK_LISTS + 1], slice_shift;
    nvb_expand_findings *findings;
} nvb_expand_args;

NVB_HD uint32_t nvb_source_symbol_bytes(const nvb_fm_source *source) {
    return source->block_bytes - 4 * source->word_bytes;
}

/* Where a rank block's symbols lie in the source: in which block, and how many bytes in. */
NVB_HD const uint8_t *nvb_source_block(const nvb_fm_source *source, uint64_t block,
                                       uint32_t *skip) {
    const uint64_t byte = block * (NVB_ROWS_PER_BLOCK / 4), per = nvb_source_symbol_bytes(source);
    *skip = (uint32_t)(byte % per);
    return source->bwt + byte / per * source->block_bytes;
}

NVB_HD void nvb_split_planes(const nvb_expand_args *args, uint64_t block) {
    uint64_t first = 0, second = 0;
    if (block * NVB_ROWS_PER_BLOCK <= args->fm.length) {
        uint32_t skip = 0;
        const uint8_t *from = nvb_source_block(&args->source, block, &skip);
        first = nvb_load_bytes(from + skip, 8);
        second = nvb_load_bytes(from + skip + 8, 8);
    }
    nvb_rank_block *to = &args->fm.blocks[block];
    to->low = nvb_dna_plane(first) | (uint64_t)nvb_dna_plane(second) << 32;
    to->high = nvb_dna_plane(first >> 1) | (uint64_t)nvb_dna_plane(second >> 1) << 32;
}
NVB_KERNEL(nvb_split_planes, nvb_expand_args)

NVB_HD uint32_t nvb_count_in_block(const nvb_fm_view *fm, uint64_t block, uint32_t base) {
    const uint64_t rows = NVB_MIN(fm->length + 1 - block * NVB_ROWS_PER_BLOCK, NVB_ROWS_PER_BLOCK);
    return nvb_popcount64(nvb_rows_holding(fm, block, base) & nvb_low_mask((uint32_t)rows));
}

NVB_HD void nvb_count_chunk(const nvb_expand_args *args, uint64_t chunk) {
    const uint64_t first = chunk * NVB_BLOCKS_PER_CHUNK;
    const uint64_t end = NVB_MIN(first + NVB_BLOCKS_PER_CHUNK, args->block_count);
    NVB_UNROLL
    for (uint32_t base = 0; base < 4; base++) {
        uint32_t count = 0;
        for (uint64_t b = first; b < end; b++) count += nvb_count_in_block(&args->fm, b, base);
        args->chunk_counts[base][chunk] = count;
    }
}
NVB_KERNEL(nvb_count_chunk, nvb_expand_args)

/* Counts come from the symbols, never from the source, so LF is a permutation whatever the file. */
NVB_HD void nvb_rank_chunk(const nvb_expand_args *args, uint64_t chunk) {
    const uint64_t per_superblock =
        (UINT64_C(1) << NVB_SUPERBLOCK_SHIFT) / NVB_ROWS_PER_BLOCK / NVB_BLOCKS_PER_CHUNK;
    const nvb_fm_source *source = &args->source;
    uint64_t before[4], origin[4];
    NVB_UNROLL
    for (uint32_t base = 0; base < 4; base++) {
        before[base] = args->chunk_offsets[base][chunk];
        origin[base] = args->chunk_offsets[base][chunk - chunk % per_superblock];
        if (chunk % per_superblock == 0)
            args->fm.superblocks[chunk / per_superblock * 4 + base] =
                args->smaller[base] + origin[base];
    }
    const uint64_t end = NVB_MIN((chunk + 1) * NVB_BLOCKS_PER_CHUNK, args->block_count);
    for (uint64_t block = chunk * NVB_BLOCKS_PER_CHUNK; block < end; block++) {
        uint32_t skip = 1;
        const uint8_t *stored = NULL;
        if (block * NVB_ROWS_PER_BLOCK <= args->fm.length)
            stored = nvb_source_block(source, block, &skip) + nvb_source_symbol_bytes(source);
        NVB_UNROLL
        for (uint32_t base = 0; base < 4; base++) {
            if (skip == 0 &&
                before[base] !=
                    nvb_load_bytes(stored + (size_t)base * source->word_bytes, source->word_bytes))
                nvb_atomic_add(&args->findings->bad_counts, 1);
            args->fm.blocks[block].counts[base] = (uint32_t)(before[base] - origin[base]);
            before[base] += nvb_count_in_block(&args->fm, block, base);
        }
    }
}
NVB_KERNEL(nvb_rank_chunk, nvb_expand_args)

/* Turns the table for k-mers of `level` bases into that for one more, in place. */
NVB_HD void nvb_lengthen_prefix(const nvb_expand_args *args, uint64_t kmer) {
    const uint64_t row = args->level ? nvb_number_at(args->fm.prefix_rows, kmer) : 0;
    for (uint64_t base = 0; base < 4; base++)
        nvb_number_set(args->fm.prefix_rows, base << (2 * args->level) | kmer,
                       nvb_fm_lf(&args->fm, row, (uint32_t)base));
}
NVB_KERNEL(nvb_lengthen_prefix, nvb_expand_args)

NVB_HD void nvb_close_prefixes(const nvb_expand_args *args, uint64_t only) {
    (void)only;
    const nvb_fm_view *fm = &args->fm;
    nvb_number_set(fm->prefix_rows, UINT64_C(1) << (2 * fm->prefix_length), fm->length + 1);
    uint64_t row = fm->length;
    for (uint32_t i = 0; i < NVB_BASES_PER_WORD && row != fm->marker_row; i++) {
        const uint32_t base = nvb_fm_symbol(fm, row);
        args->findings->tail |= (uint64_t)base << (2 * i);
        row = nvb_fm_lf(fm, row, base);
    }
}
NVB_KERNEL(nvb_close_prefixes, nvb_expand_args)
