#include "nvbio/codec/inflate_codes.h"

enum { END_SYMBOL = 256, LENGTH_SYMBOLS = 286, DISTANCE_SYMBOLS = 30 };
enum { HEADER_SYMBOLS = 19, HEADER_CODE_BITS = 7 };

/* An entry that lacks only the bits of its code. */
typedef uint32_t symbol_meaning(uint32_t symbol);

static uint32_t length_meaning(uint32_t symbol) {
    if (symbol < END_SYMBOL) return symbol << 16 | NVB_CODE_LITERAL;
    if (symbol == END_SYMBOL) return NVB_CODE_END;
    if (symbol >= LENGTH_SYMBOLS) return NVB_CODE_INVALID;
    if (symbol == LENGTH_SYMBOLS - 1) return 258 << 16;
    const uint32_t rank = symbol - END_SYMBOL - 1, extra = rank < 4 ? 0 : rank / 4 - 1;
    return (3 + ((rank - 4 * extra) << extra)) << 16 | extra;
}

static uint32_t distance_meaning(uint32_t symbol) {
    if (symbol >= DISTANCE_SYMBOLS) return NVB_CODE_INVALID;
    const uint32_t extra = symbol < 2 ? 0 : symbol / 2 - 1;
    return (1 + ((symbol - 2 * extra) << extra)) << 16 | extra;
}

/* A code length, or else one of three kinds of repeat, whose value is its count. */
static uint32_t header_meaning(uint32_t symbol) {
    static const uint32_t REPEATS[] = {3 << 16 | 2, 3 << 16 | NVB_CODE_END | 3,
                                       11 << 16 | NVB_CODE_END | 7};
    return symbol < 16 ? symbol << 16 | NVB_CODE_LITERAL : REPEATS[symbol - 16];
}

/* Like zlib, it takes an incomplete code only if that is empty or has one symbol of one bit. */
static bool count_lengths(const uint8_t *lengths, uint32_t symbols, uint16_t *counts) {
    memset(counts, 0, (NVB_LONGEST_CODE + 1) * sizeof *counts);
    for (uint32_t i = 0; i < symbols; i++) counts[lengths[i]]++;
    uint32_t space = 0;
    for (int bits = 1; bits <= NVB_LONGEST_CODE; bits++) space = 2 * space + counts[bits];
    return space == 1 << NVB_LONGEST_CODE || (counts[1] <= 1 && counts[0] + counts[1] == symbols);
}

/* Adds one to a code whose highest bit comes first. */
static uint32_t next_reversed(uint32_t code, uint32_t bits) {
    const uint32_t zeros = code ^ ((1U << bits) - 1);
    const uint32_t carry = 1U << (31 - __builtin_clz(zeros | 1));
    return (code & (carry - 1)) | carry;
}

/* The table for each length is the one before, twice over, plus the codes of that length. */
static void fill_table(nvb_huffman_table *code, uint32_t table_bits) {
    const uint32_t *entry = code->sorted;
    code->table[0] = NVB_CODE_LONG;
    for (uint32_t bits = 1, next = 0; bits <= table_bits; bits++) {
        memcpy(code->table + (1 << (bits - 1)), code->table, sizeof *entry << (bits - 1));
        for (uint32_t i = 0; i < code->counts[bits]; i++, next = next_reversed(next, bits))
            code->table[next] = *entry++;
    }
}

static bool build_code(nvb_huffman_table *code, const uint8_t *lengths, uint32_t symbols,
                       symbol_meaning *meaning, uint32_t table_bits) {
    if (!count_lengths(lengths, symbols, code->counts)) return false;
    uint32_t positions[NVB_LONGEST_CODE + 1] = {0};
    for (int bits = 1; bits < NVB_LONGEST_CODE; bits++)
        positions[bits + 1] = positions[bits] + code->counts[bits];
    for (uint32_t i = 0; i < symbols; i++)
        if (lengths[i]) code->sorted[positions[lengths[i]]++] = meaning(i) + lengths[i] * 0x101;
    fill_table(code, table_bits);
    return true;
}

uint32_t nvb_long_entry(const nvb_huffman_table *code, uint64_t bits) {
    uint32_t rank = 0, shorter = 0; /* The rank is among the codes of this length. */
    for (int length = 1; length <= NVB_LONGEST_CODE; length++, bits >>= 1) {
        rank = 2 * rank + (bits & 1);
        if (rank < code->counts[length]) return code->sorted[shorter + rank];
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
    return NVB_CODE_INVALID | 1;
}

static bool build_codes(nvb_block_codes *codes, const uint8_t *lengths, uint32_t length_symbols,
                        uint32_t distance_symbols) {
    return lengths[END_SYMBOL] &&
           build_code(&codes->lengths, lengths, length_symbols, length_meaning,
                      NVB_CODE_TABLE_BITS) &&
           build_code(&codes->distances, lengths + length_symbols, distance_symbols,
                      distance_meaning, NVB_CODE_TABLE_BITS);
}

void nvb_fixed_codes(nvb_block_codes *codes) {
    uint8_t lengths[NVB_MAX_SYMBOLS + 32];
    memset(lengths, 8, NVB_MAX_SYMBOLS);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    memset(lengths + NVB_MAX_SYMBOLS, 5, 32);
    build_codes(codes, lengths, NVB_MAX_SYMBOLS, 32);
}

static uint32_t take_bits(const uint8_t *bytes, uint64_t *at, uint32_t count) {
    *at += count;
    return (uint32_t)(nvb_peek_bits(bytes, *at - count) & nvb_low_mask(count));
}

static bool read_header_code(const uint8_t *bytes, uint64_t *at, nvb_huffman_table *code) {
    static const uint8_t ORDER[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[HEADER_SYMBOLS] = {0};
    const uint32_t count = 4 + take_bits(bytes, at, 4);
    for (uint32_t i = 0; i < count; i++) lengths[ORDER[i]] = (uint8_t)take_bits(bytes, at, 3);
    return build_code(code, lengths, HEADER_SYMBOLS, header_meaning, HEADER_CODE_BITS) &&
           code->counts[0] < HEADER_SYMBOLS - 1;
}

static bool read_lengths(const uint8_t *bytes, uint64_t *at, const nvb_huffman_table *code,
                         uint8_t *lengths, uint32_t count) {
    uint32_t space = 0; /* Noise soon overfills both codes, which spares the search the rest. */
    for (uint32_t i = 0; i < count && space <= 2 << NVB_LONGEST_CODE;) {
        const uint64_t bits = nvb_peek_bits(bytes, *at);
        const uint32_t entry = code->table[bits & nvb_low_mask(HEADER_CODE_BITS)];
        const uint32_t value = nvb_entry_value(entry, bits);
        *at += nvb_entry_bits(entry);
        if (entry & NVB_CODE_LITERAL) {
            lengths[i++] = (uint8_t)value;
            space += value ? 1 << (NVB_LONGEST_CODE - value) : 0;
            continue;
        }
        const bool is_zeros = entry & NVB_CODE_END;
        if (value > count - i || (!is_zeros && i == 0)) return false;
        memset(lengths + i, is_zeros ? 0 : lengths[i - 1], value);
        i += value;
    }
    return space <= 2 << NVB_LONGEST_CODE;
}

bool nvb_read_codes(const uint8_t *bytes, uint64_t *at, nvb_block_codes *codes) {
    uint8_t lengths[LENGTH_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    const uint32_t length_symbols = END_SYMBOL + 1 + take_bits(bytes, at, 5);
    const uint32_t distance_symbols = 1 + take_bits(bytes, at, 5);
    return length_symbols <= LENGTH_SYMBOLS && distance_symbols <= DISTANCE_SYMBOLS &&
           read_header_code(bytes, at, &codes->distances) &&
           read_lengths(bytes, at, &codes->distances, lengths, length_symbols + distance_symbols) &&
           build_codes(codes, lengths, length_symbols, distance_symbols);
}

/* For each bit: whether the type is dynamic and both counts of symbols are in range. */
static uint64_t plausible_starts(uint64_t bits) {
    const uint64_t four_ones = bits & bits >> 1 & bits >> 2 & bits >> 3;
    return ~bits >> 1 & bits >> 2 & ~(four_ones >> 4) & ~(four_ones >> 9);
}

static bool has_complete_header_code(const uint8_t *bytes, uint64_t at, const uint8_t *spaces) {
    const uint32_t count = 4 + (nvb_peek_bits(bytes, at + 13) & 15);
    const uint64_t lengths = nvb_peek_bits(bytes, at + 17) & ((UINT64_C(1) << 3 * count) - 1);
    uint32_t space = 0;
    for (int shift = 0; shift < 3 * HEADER_SYMBOLS; shift += 9)
        space += spaces[lengths >> shift & 511];
    return space == 1 << HEADER_CODE_BITS;
}

uint64_t nvb_find_block(const uint8_t *bytes, uint64_t from, uint64_t to, nvb_block_codes *codes) {
    enum { STRIDE = 57 - 12 };
    uint8_t spaces[512]; /* How much of the header's code any three lengths take. */
    for (int i = 0; i < 512; i++)
        spaces[i] = (128 >> i % 8 & 127) + (128 >> i / 8 % 8 & 127) + (128 >> i / 64 & 127);
    for (; from < to; from += STRIDE) {
        uint64_t starts = plausible_starts(nvb_peek_bits(bytes, from)) &
                          nvb_low_mask((uint32_t)NVB_MIN(to - from, STRIDE));
        for (; starts; starts &= starts - 1) {
            const uint64_t start = from + nvb_lowest_bit(starts);
            uint64_t at = start + 3;
            if (has_complete_header_code(bytes, start, spaces) && nvb_read_codes(bytes, &at, codes))
                return start;
        }
    }
    return to;
}
