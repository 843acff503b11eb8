/* The Huffman codes of a deflate block (RFC 1951), and the search for a header that defines them.
 * Positions are counted in bits. */
#pragma once
#include "nvbio/base/bytes.h"

enum {
    NVB_CODE_TABLE_BITS = 11,
    NVB_LONGEST_CODE = 15,
    NVB_MAX_SYMBOLS = 288,
    NVB_BLOCK_HEADER_BYTES = 1024, /* Reading a header, valid or not, touches no more. */
};

/* A symbol's entry: from the lowest, a byte for its bits with the extra ones, 4 bits for its bits
 * without, these flags, and 16 bits for its least value. */
enum {
    NVB_CODE_LITERAL = 1 << 12,
    NVB_CODE_END = 1 << 13,
    NVB_CODE_INVALID = 1 << 14,
    NVB_CODE_LONG = 1 << 15, /* Ask nvb_long_entry. */
};

typedef struct {
    uint32_t table[1 << NVB_CODE_TABLE_BITS];
    uint32_t sorted[NVB_MAX_SYMBOLS]; /* In the order of their codes. */
    uint16_t counts[NVB_LONGEST_CODE + 1];
} nvb_huffman_table;

typedef struct {
    nvb_huffman_table lengths, distances; /* The first has the literals too. */
} nvb_block_codes;

/* At least 57 bits. */
static inline uint64_t nvb_peek_bits(const uint8_t *bytes, uint64_t at) {
    return nvb_load_bytes(bytes + at / 8, 8) >> at % 8;
}

static inline uint32_t nvb_entry_bits(uint32_t entry) { return entry & 63; }

/* `bits` begin with the entry's code. */
static inline uint32_t nvb_entry_value(uint32_t entry, uint64_t bits) {
    const uint64_t own = bits & ((UINT64_C(1) << nvb_entry_bits(entry)) - 1);
    return (entry >> 16) + (uint32_t)(own >> (entry >> 8 & 15));
}

uint32_t nvb_long_entry(const nvb_huffman_table *code, uint64_t bits);

void nvb_fixed_codes(nvb_block_codes *codes);

/* Reads the header of a dynamic block, from after its type. Moves *at even if it is unsound. */
bool nvb_read_codes(const uint8_t *bytes, uint64_t *at, nvb_block_codes *codes);

/* The first position in [from, to) where a dynamic block may start, or `to`. Spoils `codes`. */
uint64_t nvb_find_block(const uint8_t *bytes, uint64_t from, uint64_t to, nvb_block_codes *codes);
