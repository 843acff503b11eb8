/* A Bloom filter of 64-bit keys: it holds every key that was inserted, and a few others. A key sets
 * 8 bits of one 32-byte block, so each operation touches memory once. The bits depend only on the
 * keys and the size: they are the same on every back end. */
#pragma once
#include "nvbio/strings.h"
NVB_BEGIN_DECLS

/* Owns nothing, and goes to kernels by value. */
typedef struct {
    uint64_t *d_words; /* 4 to a block. */
    uint64_t blocks;   /* From 1 to 2^32. */
} nvb_bloom_view;

/* Internal: returns a key's block, and 10 bits for each of its words in *picks. */
NVB_HD uint64_t *nvb_bloom_block_(nvb_bloom_view filter, uint64_t key, uint64_t *picks) {
    const uint64_t odd = UINT64_C(0xd6e8feb86659fd93);
    key = (key ^ key >> 32 ^ odd) * odd;
    key = (key ^ key >> 32) * odd;
    *picks = (key ^ key >> 32) * odd >> 24;
    return filter.d_words + 4 * ((key >> 32) * filter.blocks >> 32);
}

NVB_HD uint64_t nvb_bloom_bits_(uint64_t picks) {
    return UINT64_C(1) << picks % 32 | UINT64_C(1) << (32 + picks / 32 % 32);
}

/* Threads may add at once. */
NVB_HD void nvb_bloom_add(nvb_bloom_view filter, uint64_t key) {
    uint64_t picks, *block = nvb_bloom_block_(filter, key, &picks);
    for (int word = 0; word < 4; word++, picks >>= 10) {
#ifdef __CUDA_ARCH__
        atomicOr((unsigned long long *)block + word, nvb_bloom_bits_(picks));
#else
        __atomic_fetch_or(block + word, nvb_bloom_bits_(picks), __ATOMIC_RELAXED);
#endif
    }
}

/* Not while threads add. */
NVB_HD bool nvb_bloom_has(nvb_bloom_view filter, uint64_t key) {
    uint64_t picks, missing = 0;
    const uint64_t *block = nvb_bloom_block_(filter, key, &picks);
    for (int word = 0; word < 4; word++, picks >>= 10)
        missing |= nvb_bloom_bits_(picks) & ~block[word];
    return !missing;
}

/* A filter and the memory that it owns, which nvb_buffer_free(&filter.words) releases. */
typedef struct {
    nvb_bloom_view view;
    nvb_buffer words;
} nvb_bloom_filter;

/* An empty filter of 1 to 2^40 bits, rounded up to whole blocks. On failure *out is all zeros. */
NVB_API NVB_NODISCARD nvb_status nvb_bloom_create(nvb_stream *stream, uint64_t bits,
                                                  nvb_bloom_filter *out, nvb_error *err);

NVB_API NVB_NODISCARD nvb_status nvb_bloom_insert(nvb_stream *stream, nvb_bloom_view filter,
                                                  const uint64_t *d_keys, uint64_t count,
                                                  nvb_error *err);

/* Writes 1 for each key that the filter holds, else 0. */
NVB_API NVB_NODISCARD nvb_status nvb_bloom_query(nvb_stream *stream, nvb_bloom_view filter,
                                                 const uint64_t *d_keys, uint64_t count,
                                                 uint8_t *d_found, nvb_error *err);

/* Inserts the code of each of a set's q-grams. Codes and their limits are in nvbio/qgram.h. */
NVB_API NVB_NODISCARD nvb_status nvb_bloom_insert_qgrams(nvb_stream *stream, nvb_bloom_view filter,
                                                         const nvb_strings *set, uint32_t q,
                                                         nvb_error *err);

/* Lists for each string, as uint8_t, whether the filter holds each of its q-grams. */
NVB_API NVB_NODISCARD nvb_status nvb_bloom_query_qgrams(nvb_stream *stream, nvb_bloom_view filter,
                                                        const nvb_strings *set, uint32_t q,
                                                        nvb_lists *out, nvb_error *err);

NVB_END_DECLS
