/* Deflate's symbols (RFC 1951), and the 16-bit tokens that stand for them until there are codes. */
#pragma once
#include "nvbio/base/bits.h"

/* The distances' alphabet is numbered on from that of the literals and lengths. */
enum {
    NVB_DEFLATE_END = 256,
    NVB_DEFLATE_LENGTHS = 257,
    NVB_DEFLATE_DISTANCES = 286,
    NVB_DEFLATE_SYMBOLS = 316,
    NVB_DEFLATE_LONGEST_MATCH = 258,
};

/* A literal's token is its byte. A match is a length's token and then a distance's. */
enum { NVB_LENGTH_TOKENS = 0x100, NVB_DISTANCE_TOKENS = 0x8000 };
NVB_HD uint16_t nvb_length_token(uint32_t length) { return NVB_LENGTH_TOKENS + length - 3; }
NVB_HD uint16_t nvb_distance_token(uint32_t distance) { return NVB_DISTANCE_TOKENS + distance - 1; }

typedef struct {
    uint32_t symbol, extra, extra_bits;
} nvb_deflate_symbol;

/* Requires x != 0. */
NVB_HD uint32_t nvb_deflate_log2(uint32_t x) {
#ifdef __CUDA_ARCH__
    return 31 - __clz((int)x);
#else
    return 31 - (uint32_t)__builtin_clz(x);
#endif
}

/* Each doubling of a length has four symbols, and of a distance two. */
NVB_HD nvb_deflate_symbol nvb_token_symbol(uint32_t token) {
    nvb_deflate_symbol s = {token, 0, 0};
    if (token == nvb_length_token(NVB_DEFLATE_LONGEST_MATCH)) {
        s.symbol = NVB_DEFLATE_DISTANCES - 1;
    } else if (token >= NVB_LENGTH_TOKENS) {
        const bool is_length = token < NVB_DISTANCE_TOKENS;
        const uint32_t value = token - (is_length ? NVB_LENGTH_TOKENS : NVB_DISTANCE_TOKENS);
        const uint32_t first = is_length ? NVB_DEFLATE_LENGTHS : NVB_DEFLATE_DISTANCES;
        const uint32_t kept_bits = is_length ? 2 : 1;
        s.extra_bits = nvb_deflate_log2(value >> kept_bits | 1);
        s.extra = value & ((1U << s.extra_bits) - 1);
        s.symbol = first + (s.extra_bits << kept_bits) + (value >> s.extra_bits);
    }
    return s;
}

NVB_HD uint32_t nvb_symbol_extra_bits(uint32_t symbol) {
    if (symbol >= NVB_DEFLATE_DISTANCES + 2) return (symbol - NVB_DEFLATE_DISTANCES - 2) / 2;
    if (symbol >= NVB_DEFLATE_DISTANCES - 1 || symbol < NVB_DEFLATE_LENGTHS + 4) return 0;
    return (symbol - NVB_DEFLATE_LENGTHS - 4) / 4;
}

/* Adds bits, lowest first, to zeroed words. Other sinks may be writing the neighbouring bits. */
typedef struct {
    uint64_t *words;
    uint64_t at, pending;
} nvb_bit_sink;

NVB_HD nvb_bit_sink nvb_bit_sink_at(uint64_t *words, uint64_t bit) {
    const nvb_bit_sink sink = {words, bit, 0};
    return sink;
}

/* Up to 32 bits. The rest of `bits` must be zero. */
NVB_HD void nvb_put_bits(nvb_bit_sink *sink, uint32_t bits, uint32_t count) {
    const uint32_t held = sink->at % 64;
    sink->pending |= (uint64_t)bits << held;
    if (held + count >= 64) {
        nvb_atomic_or(&sink->words[sink->at / 64], sink->pending);
        sink->pending = (uint64_t)bits >> (64 - held);
    }
    sink->at += count;
}

NVB_HD void nvb_bit_sink_finish(const nvb_bit_sink *sink) {
    if (sink->pending) nvb_atomic_or(&sink->words[sink->at / 64], sink->pending);
}
