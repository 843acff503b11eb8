/* Text handled eight bytes at a time. In a word, the first byte is the lowest. */
#pragma once
#include <string.h>

#include "nvbio/base/bits.h"

#define NVB_EACH_BYTE UINT64_C(0x0101010101010101)

/* The 1 to 8 bytes at any address, padded with zeros. */
NVB_HD uint64_t nvb_load_bytes(const void *from, uint32_t count) {
#ifdef __CUDA_ARCH__
    const uint32_t skip = (uintptr_t)from % 8;
    const uint64_t *words = (const uint64_t *)((const char *)from - skip);
    uint64_t word = words[0] >> (8 * skip);
    if (skip + count > 8) word |= words[1] << (64 - 8 * skip);
    return word & nvb_low_mask(8 * count);
#else
    uint64_t word = 0;
    if (count == 8)
        memcpy(&word, from, 8);
    else
        while (count > 0) word = word << 8 | ((const uint8_t *)from)[--count];
    return word;
#endif
}

enum { NVB_LINE_WORDS = 4, NVB_LINE_BYTES = 8 * NVB_LINE_WORDS }; /* What a core's vector holds. */

#ifndef __CUDA_ARCH__
/* memcpy would move two halves, and a load of the whole would then wait for both. */
static inline void nvb_copy_line(void *to, const void *from) {
    typedef char line __attribute__((vector_size(NVB_LINE_BYTES), aligned(1), may_alias));
    *(line *)to = *(const line *)from;
}
#endif

/* Loads a *line* of a text: the bytes from `first` on, or so as not to pass its end, its last ones.
 * Zeros follow a shorter text. Returns how many bytes come before `first`. */
NVB_HD uint32_t nvb_load_line(const char *text, uint32_t length, uint32_t first,
                              uint64_t words[NVB_LINE_WORDS]) {
    if (length < NVB_LINE_BYTES) {
        NVB_UNROLL
        for (uint32_t w = 0; w < NVB_LINE_WORDS; w++)
            words[w] =
                8 * w < length ? nvb_load_bytes(text + 8 * w, NVB_MIN(length - 8 * w, 8)) : 0;
        return 0;
    }
    const uint32_t start = NVB_MIN(first, length - NVB_LINE_BYTES);
#ifdef __CUDA_ARCH__
    const uint32_t skip = (uintptr_t)(text + start) % 8;
    const uint64_t *from = (const uint64_t *)(text + start - skip);
    NVB_UNROLL
    for (uint32_t w = 0; w < NVB_LINE_WORDS; w++) {
        const uint64_t next = w + 1 < NVB_LINE_WORDS || skip ? from[w + 1] : 0;
        words[w] = from[w] >> 8 * skip | next << 1 << (63 - 8 * skip);
    }
#else
    nvb_copy_line(words, text + start);
#endif
    return first - start;
}

#define NVB_HIGH_BITS (0x80 * NVB_EACH_BYTE)

/* Sets the high bit of each byte that is from `low` to `high`, both under 128. */
NVB_HD uint64_t nvb_bytes_within(uint64_t word, uint32_t low, uint32_t high) {
    const uint64_t seven_bits = word & ~NVB_HIGH_BITS;
    return (seven_bits + (128 - low) * NVB_EACH_BYTE) &
           ~(seven_bits + (127 - high) * NVB_EACH_BYTE) & ~word & NVB_HIGH_BITS;
}

NVB_HD uint64_t nvb_reverse_bytes(uint64_t word) {
#ifdef __CUDA_ARCH__
    return (uint64_t)__byte_perm((uint32_t)word, 0, 0x0123) << 32 |
           __byte_perm((uint32_t)(word >> 32), 0, 0x0123);
#else
    return __builtin_bswap64(word);
#endif
}

NVB_HD_SHARED void nvb_store_bytes(char *to, uint64_t word, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) to[i] = (char)(word >> 8 * i);
}

/* Writes text at any address, and touches no byte outside it. With no address it only counts. A GPU
 * pays as much to store one byte as eight, so it gathers aligned words. A core stores the latest
 * eight bytes each time, which needs no branch that is hard to guess. */
typedef struct {
    char *start;
    uint64_t length, pending;
} nvb_text_sink;

NVB_HD nvb_text_sink nvb_sink_at(char *start) {
    const nvb_text_sink sink = {start, 0, 0};
    return sink;
}

#ifdef __CUDA_ARCH__
/* Stores the pending bytes that come before `end`, which is at most one word past their start. */
NVB_HD void nvb_sink_store_bytes(const nvb_text_sink *sink, uint64_t end, uint32_t held) {
    for (uint64_t at = end > held ? end - held : 0; at < end; at++)
        sink->start[at] = (char)(sink->pending >> (8 * (((uintptr_t)sink->start + at) % 8)));
}
#endif

/* Appends 1 to 8 bytes. The rest of `word` must be zero. */
NVB_HD void nvb_put_bytes(nvb_text_sink *sink, uint64_t word, uint32_t count) {
    const uint64_t before = sink->length;
    sink->length += count;
    if (!sink->start) return;
#ifdef __CUDA_ARCH__
    const uint32_t held = ((uintptr_t)sink->start + before) % 8;
    sink->pending |= word << (8 * held);
    if (held + count < 8) return;
    if (before >= held)
        *(uint64_t *)(void *)(sink->start + (before - held)) = sink->pending;
    else
        nvb_sink_store_bytes(sink, before + 8 - held, 8);
    sink->pending = word >> 1 >> (63 - 8 * held);
#else
    const uint64_t latest = sink->pending =
        sink->pending >> 1 >> (8 * count - 1) | word << (64 - 8 * count);
    if (before >= 8)
        memcpy(sink->start + before + count - 8, &latest, 8);
    else
        nvb_store_bytes(sink->start + before, word, count);
#endif
}

NVB_HD void nvb_put_line(nvb_text_sink *sink, const uint64_t words[NVB_LINE_WORDS]) {
#ifdef __CUDA_ARCH__
    NVB_UNROLL
    for (uint32_t w = 0; w < NVB_LINE_WORDS; w++) nvb_put_bytes(sink, words[w], 8);
#else
    if (sink->start) nvb_copy_line(sink->start + sink->length, words);
    sink->length += NVB_LINE_BYTES;
    sink->pending = words[NVB_LINE_WORDS - 1];
#endif
}

NVB_HD void nvb_sink_finish(const nvb_text_sink *sink) {
#ifdef __CUDA_ARCH__
    if (sink->start)
        nvb_sink_store_bytes(sink, sink->length, ((uintptr_t)sink->start + sink->length) % 8);
#else
    (void)sink;
#endif
}

NVB_HD void nvb_put_char(nvb_text_sink *sink, char c) { nvb_put_bytes(sink, (uint8_t)c, 1); }

NVB_HD uint64_t nvb_word_of(const char *text, uint32_t count) {
    uint64_t word = 0;
    NVB_UNROLL
    for (uint32_t i = 0; i < count; i++) word |= (uint64_t)(uint8_t)text[i] << (8 * i);
    return word;
}

/* A string literal of 1 to 8 bytes. */
#define NVB_PUT_LITERAL(sink, text)                                                                \
    nvb_put_bytes(sink, nvb_word_of(text, sizeof(text) - 1), sizeof(text) - 1)

/* If it does, adds `bytes` to its count, so that the caller need not format them. */
NVB_HD bool nvb_sink_only_counts(nvb_text_sink *sink, uint32_t bytes) {
    if (!sink->start) sink->length += bytes;
    return !sink->start;
}

NVB_HD_SHARED void nvb_put_text(nvb_text_sink *sink, const char *text, uint32_t length) {
    if (nvb_sink_only_counts(sink, length)) return;
    for (uint32_t at = 0; at < length; at += 8) {
        const uint32_t count = NVB_MIN(length - at, 8);
        nvb_put_bytes(sink, nvb_load_bytes(text + at, count), count);
    }
}

/* A number under 10^8, padded with zeros to `min` digits. */
NVB_HD_SHARED void nvb_put_digits(nvb_text_sink *sink, uint32_t number, uint32_t min) {
    uint64_t word = 0;
    uint32_t count = 0;
    for (; number > 0 || count < min; number /= 10, count++) word = word << 8 | ('0' + number % 10);
    nvb_put_bytes(sink, word, count);
}

/* Requires a magnitude under 10^16. */
NVB_HD_SHARED void nvb_put_number(nvb_text_sink *sink, int64_t number) {
    const uint64_t eight_digits = 100000000;
    if (number < 0) nvb_put_char(sink, '-');
    const uint64_t size = (uint64_t)(number < 0 ? -number : number);
    const bool is_long = size >= eight_digits;
    if (is_long) nvb_put_digits(sink, (uint32_t)(size / eight_digits), 1);
    nvb_put_digits(sink, (uint32_t)(is_long ? size % eight_digits : size), is_long ? 8 : 1);
}
