#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/sufsort/block.h"

enum { NVB_GATHERED_WORDS = 32 };

typedef struct {
    nvb_suffix_order order;
    nvb_suffix_block block;
    uint32_t stride;        /* Only suffixes that start at its multiples are sorted. */
    uint32_t multiples;     /* Marks those below 32. */
    bool is_first;          /* Then nothing comes before the block, and `after` is zeros. */
    nvb_suffix after, last; /* The block is the suffixes after the one, up to the other. */
} nvb_block_args;

NVB_HD void nvb_draw_suffix(const nvb_block_args *args, uint64_t i) {
    const nvb_dna_view text = args->order.text;
    const uint64_t start = nvb_mix(i + 1) % text.length;
    args->block.suffixes[i] = nvb_suffix_at(text, start - start % args->stride);
}
NVB_KERNEL(nvb_draw_suffix, nvb_block_args)

NVB_HD bool nvb_is_in_block(const nvb_block_args *args, uint64_t start) {
    const nvb_suffix suffix = nvb_suffix_at(args->order.text, start);
    return (args->is_first || nvb_suffix_before(&args->order, args->after, suffix)) &&
           !nvb_suffix_before(&args->order, args->last, suffix);
}

/* Marks which of a word's suffixes are in the block. Their first 16 bases nearly always tell, in a
 * loop that compilers vectorise. */
NVB_HD uint32_t nvb_select_suffixes(const nvb_block_args *args, uint64_t word) {
    const nvb_dna_view text = args->order.text;
    const uint64_t first = word * NVB_BASES_PER_WORD;
    uint32_t chosen = 0, doubtful = 0;
    if (first + NVB_BASES_PER_WORD + NVB_BASES_PER_WORD <= text.length) {
        const uint32_t low = (uint32_t)(args->after.key >> 32);
        const uint32_t span = (uint32_t)(args->last.key >> 32) - low;
        const uint64_t bases = nvb_dna_reverse(text.words[word]);
        const uint32_t left = (uint32_t)(bases >> 32), middle = (uint32_t)bases;
        const uint32_t right = (uint32_t)(nvb_dna_reverse(text.words[word + 1]) >> 32);
        NVB_UNROLL
        for (uint32_t i = 0; i < NVB_BASES_PER_WORD; i++) {
            const uint32_t shift = 2 * i % 32;
            const uint32_t head = i < 16 ? left : middle, tail = i < 16 ? middle : right;
            const uint32_t offset = (head << shift | tail >> 1 >> (31 - shift)) - low;
            chosen |= (uint32_t)(offset <= span) << i;
            doubtful |= (uint32_t)((offset == 0) | (offset == span)) << i;
        }
    } else if (first <= text.length) {
        chosen = doubtful = (uint32_t)nvb_low_mask((uint32_t)(text.length - first) + 1);
    }
    if (args->stride > 1)
        chosen &= args->multiples << (args->stride - first % args->stride) % args->stride;
    for (doubtful &= chosen; doubtful; doubtful &= doubtful - 1) {
        const uint32_t i = nvb_lowest_bit(doubtful);
        if (!nvb_is_in_block(args, first + i)) chosen ^= 1U << i;
    }
    return chosen;
}

/* Counts the block's suffixes, and keeps as many as fit, in no set order. */
NVB_HD void nvb_gather_suffixes(const nvb_block_args *args, uint64_t chunk) {
    const uint64_t first = chunk * NVB_GATHERED_WORDS;
    uint32_t chosen[NVB_GATHERED_WORDS], count = 0;
    for (uint32_t i = 0; i < NVB_GATHERED_WORDS; i++) {
        chosen[i] = nvb_select_suffixes(args, first + i);
        count += nvb_popcount32(chosen[i]);
    }
    if (count == 0) return;
    const nvb_dna_view text = args->order.text;
    const nvb_suffix_block block = args->block;
    uint64_t position = nvb_atomic_add(block.counter, count);
    for (uint32_t i = 0; i < NVB_GATHERED_WORDS; i += 2) {
        const uint64_t start = (first + i) * NVB_BASES_PER_WORD;
        uint64_t marks = (uint64_t)chosen[i + 1] << 32 | chosen[i];
        for (; marks && position < block.capacity; marks &= marks - 1)
            block.suffixes[position++] = nvb_suffix_at(text, start + nvb_lowest_bit(marks));
    }
}
NVB_KERNEL(nvb_gather_suffixes, nvb_block_args)

typedef struct {
    const nvb_suffix *suffixes;
    uint64_t *starts;
} nvb_starts_args;

NVB_HD void nvb_copy_start(const nvb_starts_args *args, uint64_t i) {
    args->starts[i] = args->suffixes[i].start;
}
NVB_KERNEL(nvb_copy_start, nvb_starts_args)
