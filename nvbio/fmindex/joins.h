/* The index's text has no separators, so a row's match may span the join of two runs. This table
 * counts such rows in a range without locating them. It marks the rows whose suffixes start
 * shortly before a join, and keeps how far before in a wavelet matrix. */
#pragma once
#include "nvbio/fmindex/matrix.h"
#include "nvbio/fmindex/search.h"
#include "nvbio/strings/genome.h"
NVB_BEGIN_DECLS

enum { NVB_JOIN_BITS = 8, NVB_JOIN_REACH = (1 << NVB_JOIN_BITS) - 1 };

typedef struct {
    nvb_bit_block *near;  /* NULL if there is no table. */
    nvb_matrix distances; /* With their bits reversed, so that the highest comes first. */
} nvb_joins_view;

/* Counts the rows with a join in their first `length` bases, for up to NVB_JOIN_REACH. */
NVB_HD uint64_t nvb_count_spanning(const nvb_joins_view *joins, nvb_rows rows, uint32_t length) {
    uint64_t begin = nvb_ones_before(joins->near, rows.begin), nearer = 0;
    uint64_t end = nvb_ones_before(joins->near, rows.end);
    for (uint32_t level = 0; level < NVB_JOIN_BITS && begin < end; level++) {
        const uint32_t bit = length >> (NVB_JOIN_BITS - 1 - level) & 1;
        const uint64_t before = end - begin;
        begin = nvb_matrix_step(&joins->distances, level, begin, bit);
        end = nvb_matrix_step(&joins->distances, level, end, bit);
        if (bit) nearer += before - (end - begin);
    }
    return nearer;
}

/* Start from all zeros. */
typedef struct {
    nvb_joins_view view;
    nvb_buffer near, distances;
} nvb_joins;

/* Failure is the stream's; call nvb_joins_free either way. */
void nvb_joins_init(nvb_joins *joins, nvb_stream *stream, const nvb_fm_view *fm,
                    const nvb_genome_view *genome);
void nvb_joins_free(nvb_joins *joins);

/* About the most that making the table takes of its device. */
uint64_t nvb_joins_bytes(uint64_t length, uint64_t runs);

NVB_END_DECLS
