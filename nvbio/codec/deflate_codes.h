/* A warp builds the Huffman codes of a deflate block, and the header that describes them. */
#pragma once
#include "nvbio/codec/deflate_tokens.h"
#include "nvbio/device/block.h"

enum { NVB_DEFLATE_LONGEST_CODE = 15, NVB_MAX_LEAVES = NVB_DEFLATE_DISTANCES };

/* A symbol's bits, in the order in which they are written. One that is not used has none. */
typedef struct __attribute__((aligned(4))) {
    uint16_t bits, length;
} nvb_huffman_code;

typedef struct {
    uint32_t leaves[NVB_MAX_LEAVES]; /* Each is a count above a symbol; the rarest is first. */
    uint32_t weights[2 * NVB_MAX_LEAVES];
    uint16_t parents[2 * NVB_MAX_LEAVES];
    uint32_t at_depth[NVB_DEFLATE_LONGEST_CODE + 1];
} nvb_huffman_tree;

/* Returns the number of leaves. */
NVB_HD uint32_t nvb_sort_leaves(nvb_huffman_tree *tree, const uint32_t *counts, uint32_t symbols) {
    uint32_t used = 0, leaves = 0, *unsorted = tree->weights + NVB_MAX_LEAVES;
    NVB_WARP_ROUNDS(s, symbols) nvb_warp_compact(s < symbols && counts[s], &used);
    NVB_WARP_ROUNDS(s, symbols) {
        /* A code must be complete, which takes two symbols. */
        const uint32_t count = s < symbols ? counts[s] + (used < 2 && s < 2) : 0;
        const uint32_t leaf = nvb_warp_compact(count != 0, &leaves);
        if (count) unsorted[leaf] = count << 16 | s;
    }
    nvb_warp_sync();
    NVB_WARP_FOR(i, leaves) {
        const uint32_t leaf = unsorted[i];
        uint32_t rank = 0;
        for (uint32_t other = 0; other < leaves; other++) rank += unsorted[other] < leaf;
        tree->leaves[rank] = leaf;
        tree->weights[rank] = leaf >> 16;
    }
    nvb_warp_sync();
    return leaves;
}

/* Nodes are made in order of weight, so the lightest left is the next leaf or the next node. */
NVB_HD void nvb_join_leaves(nvb_huffman_tree *tree, uint32_t leaves) {
    uint32_t leaf = 0, node = leaves;
    for (uint32_t parent = leaves; parent < 2 * leaves - 1; parent++) {
        uint32_t weight = 0;
        for (int side = 0; side < 2; side++) {
            const uint32_t of_leaf = leaf < leaves ? tree->weights[leaf] : UINT32_MAX;
            const uint32_t of_node = node < parent ? tree->weights[node] : UINT32_MAX;
            tree->parents[of_leaf <= of_node ? leaf++ : node++] = (uint16_t)parent;
            weight += NVB_MIN(of_leaf, of_node);
        }
        tree->weights[parent] = weight;
    }
}

/* Leaves that were lifted to the limit overfill the tree. Each turn frees one place there, by
 * making a leaf at the limit the sibling of the deepest one above it. */
NVB_HD void nvb_fit_depths(uint32_t *at_depth, uint32_t limit) {
    uint32_t positions = 0;
    for (uint32_t depth = 1; depth <= limit; depth++)
        positions += at_depth[depth] << (limit - depth);
    for (; positions > 1U << limit; positions--) {
        uint32_t depth = limit - 1;
        while (at_depth[depth] == 0) depth--;
        at_depth[depth]--;
        at_depth[limit]--;
        at_depth[depth + 1] += 2;
    }
}

NVB_HD void nvb_count_depths(nvb_huffman_tree *tree, uint32_t leaves, uint32_t limit) {
    NVB_WARP_FOR(depth, limit + 1) tree->at_depth[depth] = 0;
    nvb_warp_sync();
    NVB_WARP_FOR(leaf, leaves) {
        uint32_t depth = 0;
        for (uint32_t node = leaf; node != 2 * leaves - 2; node = tree->parents[node]) depth++;
        nvb_local_count(&tree->at_depth[NVB_MIN(depth, limit)]);
    }
    nvb_warp_sync();
    if (nvb_warp_lane() == 0) nvb_fit_depths(tree->at_depth, limit);
    nvb_warp_sync();
}

NVB_HD uint16_t nvb_reverse_code(uint32_t code, uint32_t length) {
#ifdef __CUDA_ARCH__
    return (uint16_t)(__brev(code) >> (32 - length));
#else
    uint32_t reversed = 0;
    for (uint32_t bit = 0; bit < length; bit++) reversed = reversed << 1 | (code >> bit & 1);
    return (uint16_t)reversed;
#endif
}

/* A canonical code of at most `limit` bits, for counts under 65,535. */
NVB_HD void nvb_build_code(nvb_huffman_tree *tree, const uint32_t *counts, uint32_t symbols,
                           uint32_t limit, nvb_huffman_code *codes) {
    NVB_WARP_FOR(s, symbols) codes[s].bits = codes[s].length = 0;
    const uint32_t leaves = nvb_sort_leaves(tree, counts, symbols);
    if (nvb_warp_lane() == 0) nvb_join_leaves(tree, leaves);
    nvb_count_depths(tree, leaves, limit);
    for (uint32_t length = limit, first = 0; length > 0; first += tree->at_depth[length--])
        NVB_WARP_FOR(i, tree->at_depth[length])
            codes[tree->leaves[first + i] & 0xffff].length = (uint16_t)length;
    nvb_warp_sync();
    for (uint32_t length = 1, next = 0; length <= limit; length++, next *= 2) {
        NVB_WARP_ROUNDS(s, tree->at_depth[length] ? symbols : 0) {
            const bool has_length = s < symbols && codes[s].length == length;
            const uint32_t code = nvb_warp_compact(has_length, &next);
            if (has_length) codes[s].bits = nvb_reverse_code(code, length);
        }
    }
    nvb_warp_sync();
}

/* The header encodes the codes' lengths in a third alphabet, which has three kinds of run. */
enum { NVB_REPEAT_LENGTH = 16, NVB_FEW_ZEROS, NVB_MANY_ZEROS, NVB_HEADER_SYMBOLS };
enum { NVB_LONGEST_HEADER_CODE = 7 };
enum {
    NVB_MAX_HEADER_BITS =
        17 + 3 * NVB_HEADER_SYMBOLS + NVB_LONGEST_HEADER_CODE * NVB_DEFLATE_SYMBOLS
};

typedef struct {
    uint32_t length_codes, distance_codes, size;
    struct {
        uint8_t symbol, extra;
    } items[NVB_DEFLATE_SYMBOLS];
    uint32_t counts[NVB_HEADER_SYMBOLS];
    nvb_huffman_code codes[NVB_HEADER_SYMBOLS];
} nvb_deflate_header;

NVB_HD void nvb_header_add(nvb_deflate_header *header, uint32_t symbol, uint32_t extra) {
    header->items[header->size].symbol = (uint8_t)symbol;
    header->items[header->size++].extra = (uint8_t)extra;
    header->counts[symbol]++;
}

/* Returns how many codes were encoded: those up to the last that is used. */
NVB_HD uint32_t nvb_format_lengths(nvb_deflate_header *header, const nvb_huffman_code *codes,
                                   uint32_t symbols) {
    while (codes[symbols - 1].length == 0) symbols--;
    for (uint32_t s = 0, before = 0; s < symbols;) {
        const uint32_t length = codes[s].length;
        const uint32_t max = NVB_MIN(symbols - s, length == 0 ? 138U : length == before ? 6U : 1U);
        uint32_t run = 1;
        while (run < max && codes[s + run].length == length) run++;
        if (run < 3)
            nvb_header_add(header, length, 0);
        else if (run < 11)
            nvb_header_add(header, length ? NVB_REPEAT_LENGTH : NVB_FEW_ZEROS, run - 3);
        else
            nvb_header_add(header, NVB_MANY_ZEROS, run - 11);
        s += run < 3 ? 1 : run;
        before = length;
    }
    return symbols;
}

NVB_HD void nvb_plan_header(nvb_deflate_header *header, nvb_huffman_tree *tree,
                            const nvb_huffman_code *codes) {
    if (nvb_warp_lane() == 0) {
        header->size = 0;
        for (uint32_t s = 0; s < NVB_HEADER_SYMBOLS; s++) header->counts[s] = 0;
        header->length_codes = nvb_format_lengths(header, codes, NVB_DEFLATE_DISTANCES);
        header->distance_codes = nvb_format_lengths(header, codes + NVB_DEFLATE_DISTANCES,
                                                    NVB_DEFLATE_SYMBOLS - NVB_DEFLATE_DISTANCES);
    }
    nvb_warp_sync();
    nvb_build_code(tree, header->counts, NVB_HEADER_SYMBOLS, NVB_LONGEST_HEADER_CODE,
                   header->codes);
}

/* The order of the third alphabet's own lengths: 16, 17, 18, 0, then 8, 7, 9, 6 and so on. */
NVB_HD uint32_t nvb_header_symbol_at(uint32_t i) {
    if (i < 4) return (NVB_REPEAT_LENGTH + i) % NVB_HEADER_SYMBOLS;
    return i % 2 ? 9 - i / 2 : 6 + i / 2;
}

/* Starts the last block of a stream. One lane does this. */
NVB_HD void nvb_put_header(nvb_bit_sink *sink, const nvb_deflate_header *header) {
    const uint32_t last_and_dynamic = 5;
    uint32_t listed = NVB_HEADER_SYMBOLS;
    while (header->codes[nvb_header_symbol_at(listed - 1)].length == 0) listed--;
    nvb_put_bits(sink, last_and_dynamic, 3);
    nvb_put_bits(sink, header->length_codes - NVB_DEFLATE_LENGTHS, 5);
    nvb_put_bits(sink, header->distance_codes - 1, 5);
    nvb_put_bits(sink, listed - 4, 4);
    for (uint32_t i = 0; i < listed; i++)
        nvb_put_bits(sink, header->codes[nvb_header_symbol_at(i)].length, 3);
    for (uint32_t i = 0; i < header->size; i++) {
        const uint32_t s = header->items[i].symbol;
        const uint32_t extra_bits = s == NVB_MANY_ZEROS      ? 7
                                    : s == NVB_FEW_ZEROS     ? 3
                                    : s == NVB_REPEAT_LENGTH ? 2
                                                             : 0;
        const nvb_huffman_code code = header->codes[s];
        nvb_put_bits(sink, code.bits | (uint32_t)header->items[i].extra << code.length,
                     code.length + extra_bits);
    }
}
