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
