/* Finds repeats in a block of under 64 KiB. Hashes alone give each position a hint; only the hints
 * that the parse takes are compared with the bytes. */
#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/codec/deflate_tokens.h"
#include "nvbio/device/block.h"

/* A hint is a distance, or 0 for none. A strong one promises a long match. */
enum { NVB_SHORT_MATCH = 4, NVB_STRONG_HINT = 0x8000 };

/* The positions of a window are looked up together and then entered together, so that the result
 * does not depend on the order of threads. Within a window only runs are found. */
enum { NVB_HINT_WINDOW = 128, NVB_HINT_SLOT_BITS = 12, NVB_HINT_SLOTS = 1 << NVB_HINT_SLOT_BITS };

/* An entry is a position above 16 more bits of its hash. Position 0 is never entered. */
typedef struct {
    uint32_t shorts[NVB_HINT_SLOTS], longs[NVB_HINT_SLOTS];
} nvb_hint_tables;

enum { NVB_HINT_TEXT_BYTES = 16 };

/* The bytes from the one before position `at`, which start `skip` bits into the words. */
typedef struct {
    uint32_t words[NVB_HINT_TEXT_BYTES / 4], skip, at;
} nvb_hint_text;

NVB_HD nvb_hint_text nvb_hint_text_at(const uint8_t *block, uint32_t at) {
    const uint8_t *from = block + at - 1;
    nvb_hint_text text = {{0}, 0, at};
#ifdef __CUDA_ARCH__
    const uint32_t skip = (uintptr_t)from % 4;
    for (int i = 0; i < 4; i++) text.words[i] = ((const uint32_t *)(from - skip))[i];
    text.skip = 8 * skip;
#else
    memcpy(text.words, from, sizeof text.words);
#endif
    return text;
}

NVB_HD uint32_t nvb_hint_word(const nvb_hint_text *text, uint32_t i) {
    return (uint32_t)(((uint64_t)text->words[i + 1] << 32 | text->words[i]) >> (text->skip + 8));
}

typedef struct {
    uint32_t slot, entry;
    bool is_run; /* All of its bytes are the same. */
} nvb_hint_key;

NVB_HD nvb_hint_key nvb_hint_key_of(uint32_t hash, uint32_t at, bool is_run) {
    const uint32_t check = hash >> (16 - NVB_HINT_SLOT_BITS) & 0xffff;
    const nvb_hint_key key = {hash >> (32 - NVB_HINT_SLOT_BITS), at << 16 | check, is_run};
    return key;
}

typedef struct {
    nvb_hint_key short_key, long_key;
    bool repeats; /* Its byte is the same as the one before. */
} nvb_hint_position;

/* The short key is of 4 bytes, and the long one of 10. */
NVB_HD nvb_hint_position nvb_hint_hash(const nvb_hint_text *text) {
    const uint32_t first = nvb_hint_word(text, 0), second = nvb_hint_word(text, 1);
    const uint32_t third = nvb_hint_word(text, 2) << 16;
    const uint32_t short_hash = first * 0x9e3779b1U;
    const uint32_t long_hash =
        short_hash + (second ^ short_hash >> 15) * 0x85ebca6bU + third * 0xae35U;
    const bool short_run = first == (first << 8 | first >> 24);
    const bool long_run = short_run && second == first && third == first << 16;
    const nvb_hint_position position = {nvb_hint_key_of(short_hash, text->at, short_run),
                                        nvb_hint_key_of(long_hash, text->at, long_run),
                                        (uint8_t)(text->words[0] >> text->skip ^ first) == 0};
    return position;
}

NVB_HD uint32_t nvb_hint_lookup(const uint32_t *table, nvb_hint_key key) {
    const uint32_t entry = table[key.slot], gap = key.entry - entry;
    return entry != 0 && (gap & 0xffff) == 0 && gap >> 16 < NVB_STRONG_HINT ? gap >> 16 : 0;
}

NVB_HD uint16_t nvb_hint_for(const nvb_hint_tables *tables, const nvb_hint_position *p) {
    uint32_t strong = nvb_hint_lookup(tables->longs, p->long_key);
    uint32_t weak = nvb_hint_lookup(tables->shorts, p->short_key);
    if (p->repeats && p->long_key.is_run) strong = 1;
    if (p->repeats && p->short_key.is_run) weak = 1;
    return (uint16_t)(strong ? NVB_STRONG_HINT | strong : weak);
}

/* Runs need no entry, and would have the whole block queue at one slot. */
NVB_HD void nvb_hint_enter(uint32_t *table, nvb_hint_key key) {
    if (!key.is_run) nvb_local_raise(&table[key.slot], key.entry);
}

/* Gives hints to positions 1 to `last`. Lanes whose share passes `last` repeat its work. */
NVB_HD void nvb_hint_windows(nvb_hint_tables *tables, const uint8_t *block, uint32_t last,
                             uint16_t *hints) {
    enum { SHARE = NVB_HINT_WINDOW / NVB_BLOCK_SIZE };
    nvb_hint_text texts[SHARE];
    nvb_hint_position positions[SHARE];
    uint32_t first = 1 + nvb_block_thread() * SHARE;
    for (uint32_t i = 0; i < SHARE; i++)
        texts[i] = nvb_hint_text_at(block, NVB_MIN(first + i, last));
    for (uint32_t done = 0; done < last; done += NVB_HINT_WINDOW) {
        first += NVB_HINT_WINDOW;
        for (uint32_t i = 0; i < SHARE; i++) { /* The next window's loads overlap this one. */
            positions[i] = nvb_hint_hash(&texts[i]);
            texts[i] = nvb_hint_text_at(block, NVB_MIN(first + i, last));
        }
        nvb_block_sync();
        for (uint32_t i = 0; i < SHARE; i++)
            hints[positions[i].short_key.entry >> 16] = nvb_hint_for(tables, &positions[i]);
        nvb_block_sync();
        for (uint32_t i = 0; i < SHARE; i++) {
            nvb_hint_enter(tables->shorts, positions[i].short_key);
            nvb_hint_enter(tables->longs, positions[i].long_key);
        }
    }
}

/* A block gives each of a block's positions a hint. */
NVB_HD void nvb_find_hints(const uint8_t *block, uint32_t size, uint16_t *hints) {
    NVB_BLOCK_LOCAL(nvb_hint_tables, tables);
    for (uint32_t i = nvb_block_thread(); i < NVB_HINT_SLOTS; i += NVB_BLOCK_SIZE)
        tables->shorts[i] = tables->longs[i] = 0;
    const uint32_t last = size - NVB_MIN(size, NVB_HINT_TEXT_BYTES - 1);
    if (last > 0) nvb_hint_windows(tables, block, last, hints);
    for (uint32_t at = last + 1 + nvb_block_thread(); at < size; at += NVB_BLOCK_SIZE)
        hints[at] = 0;
    if (nvb_block_thread() == 0) hints[0] = 0;
    nvb_block_sync();
}

/* A weak hint gives way to a strong one at the next position. */
NVB_HD uint32_t nvb_hinted_distance(const uint16_t *hints) {
    const uint32_t hint = hints[0], next = hints[1];
    return next & ~hint & NVB_STRONG_HINT ? 0 : hint % NVB_STRONG_HINT;
}

NVB_HD uint32_t nvb_match_length(const uint8_t *bytes, uint32_t distance, uint32_t max) {
    uint32_t length = UINT32_MAX;
    for (uint32_t i = nvb_warp_lane(); length == UINT32_MAX; i += NVB_WARP_SIZE) {
        const uint8_t *byte = bytes + NVB_MIN(i, max - 1);
        const bool repeats = *byte == *(byte - distance);
        length = nvb_warp_min(repeats && i < max ? UINT32_MAX : i);
    }
    return length;
}

/* A warp turns the hints for a part of a block into tokens, in place, and returns their number.
 * Each turn takes the literals up to the next hint, and its match. */
NVB_HD uint32_t nvb_follow_hints(const uint8_t *bytes, uint32_t size, uint16_t *tokens) {
    const uint32_t lane = nvb_warp_lane();
    const uint16_t *hint = tokens + lane;
    uint16_t *out = tokens + lane;
    for (uint32_t left = size; left > 0;) {
        const uint32_t own = lane + NVB_SHORT_MATCH <= left ? nvb_hinted_distance(hint) : 0;
        const uint32_t first = nvb_warp_min(own ? lane << 16 | own : NVB_WARP_SIZE << 16);
        const uint32_t distance = first & 0xffff;
        uint32_t literals = NVB_MIN(first >> 16, left), length = 0;
        if (distance) {
            length = nvb_match_length(bytes + literals, distance,
                                      NVB_MIN(left - literals, NVB_DEFLATE_LONGEST_MATCH));
            if (length < NVB_SHORT_MATCH) length = 0, literals++;
        }
        nvb_warp_sync();
        if (lane < literals) *out = bytes[lane];
        out += literals;
        if (length && lane == 0) {
            out[0] = nvb_length_token(length);
            out[1] = nvb_distance_token(distance);
        }
        out += length ? 2 : 0;
        bytes += literals + length, hint += literals + length, left -= literals + length;
    }
    nvb_warp_sync();
    return (uint32_t)(out - lane - tokens);
}
