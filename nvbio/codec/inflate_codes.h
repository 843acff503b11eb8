/* Reads the Huffman codes of a deflate block (RFC 1951). Positions are counted in bits. */
#pragma once
#include "nvbio/base/bit_stream.h"
#include "nvbio/codec/deflate_codes.h"
#include "nvbio/device/block.h"

/* Reading a block's header, valid or not, touches fewer bytes. As many must follow the input. */
enum { NVB_BLOCK_HEADER_BYTES = 1024 };
enum { NVB_STORED_BLOCK, NVB_FIXED_BLOCK, NVB_DYNAMIC_BLOCK };

enum { NVB_CODE_SPACE = 1 << NVB_DEFLATE_LONGEST_CODE };
enum { NVB_LITERAL_CODES = 288, NVB_DISTANCE_CODES = 32 }; /* The fixed ones have spares. */

typedef struct {
    uint8_t of[NVB_LITERAL_CODES + NVB_DISTANCE_CODES];
} nvb_code_lengths;

/* The code in which a header gives those lengths. It fits in registers, so that every lane of a
 * warp can try a header of its own. */
typedef struct {
    uint32_t symbols[NVB_LONGEST_HEADER_CODE]; /* For each length, a bit for each that has it. */
} nvb_header_code;

NVB_HD bool nvb_read_header_code(nvb_bit_reader *r, nvb_header_code *code) {
    uint32_t space = 0;
    for (uint32_t i = 0, count = 4 + nvb_take_bits(r, 4); i < count; i++) {
        const uint32_t length = nvb_take_bits(r, 3);
        const uint32_t symbol = nvb_header_symbol_at(i);
        space += 128 >> length & 127;
        NVB_UNROLL
        for (uint32_t k = 0; k < NVB_LONGEST_HEADER_CODE; k++)
            code->symbols[k] |= (uint32_t)(length == k + 1) << symbol;
    }
    return space == 128;
}

NVB_HD uint32_t nvb_take_header_symbol(nvb_bit_reader *r, const nvb_header_code *code) {
    const uint32_t bits = nvb_peek_bits(r);
    uint32_t rank = 0, symbols = 0; /* The rank is among the codes of one length. */
    NVB_UNROLL
    for (uint32_t k = 0; k < NVB_LONGEST_HEADER_CODE; k++) {
        rank = 2 * (rank - nvb_popcount32(symbols)) + (bits >> k & 1);
        symbols = code->symbols[k];
        nvb_skip_bits(r, 1);
        if (rank < nvb_popcount32(symbols)) break;
    }
    for (; rank > 0; rank--) symbols &= symbols - 1;
    return nvb_lowest_bit(symbols);
}

typedef struct {
    uint32_t space, symbols;
} nvb_code_use;

NVB_HD void nvb_use_codes(nvb_code_use *use, uint32_t length, uint32_t symbols) {
    use->space += symbols * (NVB_CODE_SPACE >> length);
    use->symbols += symbols;
}

/* Like zlib, it takes an incomplete code only if that is empty or has one symbol of one bit. */
NVB_HD bool nvb_is_valid_code(nvb_code_use use) {
    return use.space == NVB_CODE_SPACE ||
           (use.symbols < 2 && use.space == use.symbols * NVB_CODE_SPACE / 2);
}

/* Reads the header of a dynamic block, from after its type. `lengths` is zeros, or NULL. */
NVB_HD bool nvb_read_code_lengths(nvb_bit_reader *r, nvb_code_lengths *lengths) {
    const uint32_t literals = NVB_DEFLATE_LENGTHS + nvb_take_bits(r, 5);
    const uint32_t all = literals + 1 + nvb_take_bits(r, 5);
    nvb_header_code code = {{0}};
    if (literals > NVB_DEFLATE_DISTANCES ||
        all - literals > NVB_DEFLATE_SYMBOLS - NVB_DEFLATE_DISTANCES ||
        !nvb_read_header_code(r, &code))
        return false;
    nvb_code_use first = {0, 0}, second = {0, 0};
    bool has_end = false;
    for (uint32_t i = 0, length = 0, times; i < all; i += times) {
        const uint32_t symbol = nvb_take_header_symbol(r, &code);
        if (symbol != NVB_REPEAT_LENGTH) length = symbol < NVB_REPEAT_LENGTH ? symbol : 0;
        times = symbol < NVB_REPEAT_LENGTH ? 1
                : symbol <= NVB_FEW_ZEROS  ? 3 + nvb_take_bits(r, 2 + symbol - NVB_REPEAT_LENGTH)
                                           : 11 + nvb_take_bits(r, 7);
        if (times > all - i || (symbol == NVB_REPEAT_LENGTH && i == 0)) return false;
        if (length == 0) continue;
        const uint32_t in_first = NVB_MIN(literals - NVB_MIN(i, literals), times);
        nvb_use_codes(&first, length, in_first);
        nvb_use_codes(&second, length, times - in_first);
        if (NVB_MAX(first.space, second.space) > NVB_CODE_SPACE) return false;
        has_end |= NVB_DEFLATE_END - i < times;
        for (uint32_t k = i; lengths && k < i + times; k++)
            lengths->of[k < literals ? k : k - literals + NVB_LITERAL_CODES] = (uint8_t)length;
    }
    return has_end && nvb_is_valid_code(first) && nvb_is_valid_code(second);
}

NVB_HD uint8_t nvb_fixed_code_length(uint32_t i) {
    return i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < NVB_LITERAL_CODES ? 8 : 5;
}

/* A symbol's entry: from the lowest, a byte for the bits of its code, four bits for its extra ones,
 * these flags, and 16 bits for its least value. */
enum { NVB_CODE_LITERAL = 1 << 12, NVB_CODE_END = 1 << 13, NVB_CODE_INVALID = 1 << 14 };

/* An entry but for the bits of its code. `i` is as in nvb_code_lengths. */
NVB_HD uint32_t nvb_code_meaning(uint32_t i) {
    if (i < NVB_DEFLATE_END) return i << 16 | NVB_CODE_LITERAL;
    if (i == NVB_DEFLATE_END) return NVB_CODE_END;
    if (i == NVB_DEFLATE_DISTANCES - 1) return NVB_DEFLATE_LONGEST_MATCH << 16;
    const bool is_length = i < NVB_LITERAL_CODES;
    const uint32_t rank = i - (is_length ? (uint32_t)NVB_DEFLATE_LENGTHS : NVB_LITERAL_CODES);
    if (rank >= 30 - (uint32_t)is_length) return NVB_CODE_INVALID;
    const uint32_t extra =
        nvb_symbol_extra_bits(rank + (is_length ? NVB_DEFLATE_LENGTHS : NVB_DEFLATE_DISTANCES));
    const uint32_t least = (rank - (extra << (1 + is_length))) << extra;
    return (least + (is_length ? 3 : 1)) << 16 | extra << 8;
}

/* For each length: where its codes end in the space, and what turns one into a place in `sorted`.
 */
typedef struct {
    uint16_t limits[NVB_DEFLATE_LONGEST_CODE + 1], offsets[NVB_DEFLATE_LONGEST_CODE + 1];
} nvb_canonical_code;

enum { NVB_LITERAL_TABLE_BITS = 10, NVB_DISTANCE_TABLE_BITS = 8 };

/* A warp's. The tables have 0 where a code is too long for them. */
typedef struct {
    uint32_t literal_table[1 << NVB_LITERAL_TABLE_BITS];
    uint32_t distance_table[1 << NVB_DISTANCE_TABLE_BITS];
    nvb_canonical_code literals, distances;
    uint16_t sorted[NVB_LITERAL_CODES + NVB_DISTANCE_CODES];
    nvb_code_lengths lengths;
} nvb_block_codes;

/* The entry of the code that `bits` begin with, or 0 unless that has from `min` to `max` bits. */
NVB_HD uint32_t nvb_find_code(const nvb_block_codes *codes, const nvb_canonical_code *code,
                              uint32_t bits, uint32_t min, uint32_t max) {
    const uint64_t pairs = nvb_dna_reverse(bits); /* A code's first bit is its highest. */
    const uint64_t reversed = (pairs >> 1 & NVB_EACH_BASE) | (pairs & NVB_EACH_BASE) << 1;
    const uint32_t place = (uint32_t)(reversed >> (64 - NVB_DEFLATE_LONGEST_CODE));
    for (uint32_t length = min; length <= max; length++) {
        if (place >= code->limits[length]) continue;
        const uint32_t rank =
            code->offsets[length] + (place >> (NVB_DEFLATE_LONGEST_CODE - length));
        return nvb_code_meaning(codes->sorted[(uint16_t)rank]) + length;
    }
    return 0;
}

NVB_HD void nvb_tabulate_code(nvb_block_codes *codes, nvb_canonical_code *code, uint32_t first,
                              uint32_t count, uint32_t *table, uint32_t table_bits) {
    for (uint32_t length = 1, rank = first, next = 0; length <= NVB_DEFLATE_LONGEST_CODE;
         length++) {
        const uint32_t shorter = rank;
        NVB_WARP_ROUNDS(i, count) {
            const bool has_it = i < count && codes->lengths.of[first + i] == length;
            const uint32_t own = nvb_warp_compact(has_it, &rank);
            if (has_it) codes->sorted[own] = (uint16_t)(first + i);
        }
        next = 2 * next + rank - shorter;
        if (nvb_warp_lane() != 0) continue;
        code->limits[length] = (uint16_t)(next << (NVB_DEFLATE_LONGEST_CODE - length));
        code->offsets[length] = (uint16_t)(rank - next);
    }
    nvb_warp_sync();
    NVB_WARP_FOR(bits, 1U << table_bits)
        table[bits] = nvb_find_code(codes, code, bits, 1, table_bits);
    nvb_warp_sync();
}

/* From lengths that the warp has just written, and that are valid. */
NVB_HD void nvb_tabulate_codes(nvb_block_codes *codes) {
    nvb_warp_sync();
    nvb_tabulate_code(codes, &codes->literals, 0, NVB_LITERAL_CODES, codes->literal_table,
                      NVB_LITERAL_TABLE_BITS);
    nvb_tabulate_code(codes, &codes->distances, NVB_LITERAL_CODES, NVB_DISTANCE_CODES,
                      codes->distance_table, NVB_DISTANCE_TABLE_BITS);
}

/* Returns the symbol's flags, and its value in the upper half. */
NVB_HD uint32_t nvb_take_symbol(nvb_bit_reader *r, const nvb_block_codes *codes, bool is_distance) {
    const uint32_t table_bits = is_distance ? NVB_DISTANCE_TABLE_BITS : NVB_LITERAL_TABLE_BITS;
    const uint32_t bits = nvb_peek_bits(r), slot = bits & ((1U << table_bits) - 1);
    uint32_t entry = is_distance ? codes->distance_table[slot] : codes->literal_table[slot];
    if (entry == 0) {
        entry = nvb_find_code(codes, is_distance ? &codes->distances : &codes->literals, bits,
                              table_bits + 1, NVB_DEFLATE_LONGEST_CODE);
        if (entry == 0) entry = NVB_CODE_INVALID | 1;
    }
    const uint32_t length = entry & 31, extra = entry >> 8 & 15;
    nvb_skip_bits(r, length + extra);
    return entry + ((bits >> length & ((1U << extra) - 1)) << 16);
}
