/* Sorting a whole array, and searching what is sorted. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/device/stream.h"
NVB_BEGIN_DECLS

/* As nvb_sort, for keys that have at most `bits` bits. */
void nvb_sort_keys(nvb_stream *stream, uint64_t *d_keys, uint64_t *d_values, uint64_t count,
                   uint32_t bits);
void nvb_sort_keys_on_gpu(nvb_stream *stream, uint64_t *d_keys, uint64_t *d_values, uint64_t count,
                          uint32_t bits);

/* How many bits a key up to `max` takes: at least 1. */
static inline uint32_t nvb_bits_for(uint64_t max) { return 64 - __builtin_clzll(max | 1); }

/* The first position from `begin` on whose key is above `key`, or else `end`. */
NVB_HD uint64_t nvb_first_above(const uint64_t *keys, uint64_t begin, uint64_t end, uint64_t key) {
    while (begin < end) {
        const uint64_t middle = begin + (end - begin) / 2;
        if (keys[middle] > key)
            end = middle;
        else
            begin = middle + 1;
    }
    return begin;
}

/* The same for a key that is at least `key`. */
NVB_HD uint64_t nvb_first_from(const uint64_t *keys, uint64_t begin, uint64_t end, uint64_t key) {
    return key ? nvb_first_above(keys, begin, end, key - 1) : begin;
}

NVB_END_DECLS

/* Records are sorted through entries that point to them. */
typedef struct {
    uint64_t key;
    const char *bytes;
    size_t size;
} nvb_sort_entry;

/* A stable radix sort by key. `spare` holds as many; returns whichever array has the result, or
 * NULL if memory runs out. */
nvb_sort_entry *nvb_sort_entries(nvb_sort_entry *entries, nvb_sort_entry *spare, size_t count,
                                 unsigned threads);

/* Asks for a record that a loop over entries will soon copy. */
static inline void nvb_prefetch_ahead(const nvb_sort_entry *entry, const nvb_sort_entry *end) {
    enum { AHEAD = 8, LINE = 64, MAX_BYTES = 512 };
    if (end - entry <= AHEAD) return;
    for (size_t at = 0; at < NVB_MIN(entry[AHEAD].size, MAX_BYTES) + LINE; at += LINE)
        nvb_prefetch(entry[AHEAD].bytes + at);
}
