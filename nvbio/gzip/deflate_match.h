/* Finds repeats in a block of under 64 KiB. Hashes alone give each position a hint; only the hints
 * that the parse takes are compared with the bytes. */
#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/device/crew.h"
#include "nvbio/gzip/deflate_tokens.h"

/* A hint is a distance, or 0 for none. A strong one promises a long match. */
enum { NVB_SHORT_MATCH = 4, NVB_LONG_MATCH = 10, NVB_STRONG_HINT = 0x8000 };

/* The positions of a window are looked up together and then entered together, so that the result
 * does not depend on the order of threads. Within a window only runs are found. */
enum { NVB_HINT_WINDOW = 128, NVB_HINT_SLOT_BITS = 12, NVB_HINT_SLOTS = 1 << NVB_HINT_SLOT_BITS };

/* An entry is a position plus one, above 16 more bits of its hash. */
typedef struct {
    uint32_t shorts[NVB_HINT_SLOTS], longs[NVB_HINT_SLOTS];
} nvb_hint_tables;

typedef struct {
    uint32_t short_hash, long_hash;
    bool short_run, long_run; /* The bytes are all the same, */
    bool run_goes_on;         /* and the first is the same as the one before. */
} nvb_hint_key;

NVB_HD nvb_hint_key nvb_hint_key_at(const uint8_t *block, uint32_t at) {
    const uint64_t head = nvb_load_bytes(block + at, 8);
    const uint32_t first = (uint32_t)head, second = (uint32_t)(head >> 32);
    const uint32_t third = block[at + 8] | (uint32_t)block[at + 9] << 8;
    nvb_hint_key key;
    key.short_hash = first * 0x9e3779b1U;
    key.long_hash = (key.short_hash >> 15 ^ second) * 0x85ebca6bU + third * 0xc2b2ae35U;
    key.long_hash += key.short_hash;
    key.short_run = first == (first << 8 | first >> 24);
    key.long_run = key.short_run && second == first && third == first >> 16;
    key.run_goes_on = at > 0 && block[at - 1] == (uint8_t)first;
    return key;
}

NVB_HD uint32_t nvb_hint_slot(uint32_t hash) { return hash >> (32 - NVB_HINT_SLOT_BITS); }

NVB_HD uint32_t nvb_hint_entry(uint32_t hash, uint32_t at) {
    return (at + 1) << 16 | (hash >> (16 - NVB_HINT_SLOT_BITS) & 0xffff);
}

NVB_HD uint32_t nvb_hint_lookup(const uint32_t *table, uint32_t hash, uint32_t at) {
    const uint32_t entry = table[nvb_hint_slot(hash)], gap = nvb_hint_entry(hash, at) - entry;
    return entry != 0 && (gap & 0xffff) == 0 && gap >> 16 < NVB_STRONG_HINT ? gap >> 16 : 0;
}

NVB_HD uint32_t nvb_hint_for(const nvb_hint_tables *tables, nvb_hint_key key, uint32_t at) {
    const uint32_t long_way = nvb_hint_lookup(tables->longs, key.long_hash, at);
    const uint32_t short_way = nvb_hint_lookup(tables->shorts, key.short_hash, at);
    if (key.long_run && key.run_goes_on) return NVB_STRONG_HINT | 1;
    if (long_way) return NVB_STRONG_HINT | long_way;
    return key.short_run && key.run_goes_on ? 1 : short_way;
}

/* Runs need no entry, and would have the whole crew queue at one slot. */
NVB_HD void nvb_hint_enter(nvb_hint_tables *tables, nvb_hint_key key, uint32_t at) {
    if (!key.short_run)
        nvb_local_raise(&tables->shorts[nvb_hint_slot(key.short_hash)],
                        nvb_hint_entry(key.short_hash, at));
    if (!key.long_run)
        nvb_local_raise(&tables->longs[nvb_hint_slot(key.long_hash)],
                        nvb_hint_entry(key.long_hash, at));
}

/* A crew gives each of a block's positions a hint. */
NVB_HD void nvb_find_hints(const uint8_t *block, uint32_t size, uint16_t *hints) {
    enum { SHARE = NVB_HINT_WINDOW / NVB_CREW };
    NVB_CREW_LOCAL(nvb_hint_tables, tables);
    for (uint32_t i = nvb_crew_lane(); i < NVB_HINT_SLOTS; i += NVB_CREW)
        tables->shorts[i] = tables->longs[i] = 0;
    const uint32_t end = size - NVB_MIN(size, NVB_LONG_MATCH - 1);
    for (uint32_t window = 0; window < end; window += NVB_HINT_WINDOW) {
        const uint32_t first = window + nvb_crew_lane() * SHARE;
        nvb_hint_key keys[SHARE];
        for (uint32_t i = 0; i < SHARE; i++)
            keys[i] = nvb_hint_key_at(block, NVB_MIN(first + i, end - 1));
        nvb_crew_sync();
        for (uint32_t i = 0; i < SHARE && first + i < end; i++)
            hints[first + i] = (uint16_t)nvb_hint_for(tables, keys[i], first + i);
        nvb_crew_sync();
        for (uint32_t i = 0; i < SHARE && first + i < end; i++)
            nvb_hint_enter(tables, keys[i], first + i);
    }
    for (uint32_t at = end + nvb_crew_lane(); at < size; at += NVB_CREW) hints[at] = 0;
    nvb_crew_sync();
}

/* A weak hint gives way to a strong one at the next position. */
NVB_HD uint32_t nvb_hinted_distance(const uint16_t *hints, uint32_t at, uint32_t size) {
    if (at + NVB_SHORT_MATCH > size) return 0;
    const uint32_t hint = hints[at], next = hints[at + 1];
    return next & ~hint & NVB_STRONG_HINT ? 0 : hint % NVB_STRONG_HINT;
}

NVB_HD uint32_t nvb_match_length(const uint8_t *bytes, const uint8_t *earlier, uint32_t most) {
    uint32_t length = UINT32_MAX;
    for (uint32_t i = nvb_team_lane(); length == UINT32_MAX; i += NVB_TEAM)
        length = nvb_team_min(i < most && bytes[i] == earlier[i] ? UINT32_MAX : i);
    return length;
}

/* A team turns the hints for a part of a block into tokens, in place, and returns their number.
 * Each turn takes the literals up to the next hint, and its match. */
NVB_HD uint32_t nvb_follow_hints(const uint8_t *bytes, uint32_t size, uint16_t *tokens) {
    const uint32_t lane = nvb_team_lane();
    uint32_t count = 0;
    for (uint32_t at = 0; at < size;) {
        const uint32_t own = nvb_hinted_distance(tokens, at + lane, size);
        const uint32_t first = nvb_team_min(own ? lane << 16 | own : NVB_TEAM << 16);
        const uint32_t distance = first & 0xffff;
        uint32_t literals = NVB_MIN(first >> 16, size - at), length = 0;
        if (distance) {
            const uint8_t *match = bytes + at + literals;
            length = nvb_match_length(match, match - distance,
                                      NVB_MIN(size - at - literals, NVB_DEFLATE_LONGEST_MATCH));
            if (length < NVB_SHORT_MATCH) length = 0, literals++;
        }
        nvb_team_sync();
        if (lane < literals) tokens[count + lane] = bytes[at + lane];
        count += literals;
        if (length && lane == 0) {
            tokens[count] = nvb_length_token(length);
            tokens[count + 1] = nvb_distance_token(distance);
        }
        count += length ? 2 : 0;
        at += literals + length;
    }
    nvb_team_sync();
    return count;
}
