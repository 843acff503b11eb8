/* An index of a set's q-grams, and a filter for the diagonals on which queries share many with it.
 *
 * A q-gram's *code* is its q symbols packed into one word, so q is from 1 to 32 for DNA, 16 for the
 * 4-bit alphabets, and 8 for protein and ASCII. Every symbol, even N, matches itself alone. Strings
 * here are shorter than 2^32 symbols. On failure, lists that a function returns are all zeros. */
#pragma once
#include "nvbio/strings.h"
NVB_BEGIN_DECLS

/* The code of the q-gram at i. Requires i + q <= text.length. */
NVB_HD uint64_t nvb_qgram_at(nvb_text text, uint64_t i, uint32_t q) {
    return nvb_text_window(text, i) & UINT64_MAX >> (64 - q * nvb_symbol_bits(text.alphabet));
}

/* Lists each string's codes, as uint64_t: of the q-grams that start at a multiple of `step`. */
NVB_API NVB_NODISCARD nvb_status nvb_qgram_codes(nvb_stream *stream, const nvb_strings *set,
                                                 uint32_t q, uint32_t step, nvb_lists *out,
                                                 nvb_error *err);

/* For streams of the device that built it. It never changes, so threads may share it. */
typedef struct nvb_qgram_index nvb_qgram_index;

/* Indexes the q-grams that start at a multiple of `step`: fewer than 2^32 in all. The index does
 * not refer to the set. On failure *out is NULL. */
NVB_API NVB_NODISCARD nvb_status nvb_qgram_index_build(nvb_stream *stream, const nvb_strings *set,
                                                       uint32_t q, uint32_t step,
                                                       nvb_qgram_index **out, nvb_error *err);
NVB_API void nvb_qgram_index_free(nvb_qgram_index *index); /* Accepts NULL. */

/* How often each code occurs. */
NVB_API NVB_NODISCARD nvb_status nvb_qgram_count(nvb_stream *stream, const nvb_qgram_index *index,
                                                 const uint64_t *d_codes, uint64_t count,
                                                 uint64_t *d_counts, nvb_error *err);

typedef struct {
    uint64_t string, offset;
} nvb_qgram_place;

/* Lists where each code occurs, as nvb_qgram_place, by string and then offset. */
NVB_API NVB_NODISCARD nvb_status nvb_qgram_locate(nvb_stream *stream, const nvb_qgram_index *index,
                                                  const uint64_t *d_codes, uint64_t count,
                                                  nvb_lists *out, nvb_error *err);

typedef struct {
    size_t size;
    uint64_t min_hits;        /* At least 1. */
    uint64_t max_occurrences; /* Commoner q-grams in the index give no hits. 0 for no limit. */
    uint32_t band;            /* Diagonals that are counted together, at least 1. */
    uint32_t step;            /* A query's q-grams are taken at its multiples. */
} nvb_qgram_filter_options;

#define NVB_QGRAM_FILTER_DEFAULTS                                                                  \
    { sizeof(nvb_qgram_filter_options), 2, 0, 1, 1 }

/* A *hit* is a q-gram of a query and one of its positions. Its diagonal is its offset in the
 * indexed string less its offset in the query. */
typedef struct {
    uint64_t string;
    int64_t diagonal; /* The band's lowest, which is a multiple of `band`. */
    uint64_t hits;
} nvb_qgram_band;

/* Lists each query's bands with at least `min_hits`, as nvb_qgram_band, by string and then
 * diagonal. The queries have the index's alphabet, and fewer than 2^32 hits in all. `options` may
 * be NULL. */
NVB_API NVB_NODISCARD nvb_status nvb_qgram_filter(nvb_stream *stream, const nvb_qgram_index *index,
                                                  const nvb_strings *queries,
                                                  const nvb_qgram_filter_options *options,
                                                  nvb_lists *out, nvb_error *err);

NVB_END_DECLS
