/* A *row key* holds the bases of a row's suffix that follow the k-mer table's. Keys ascend
 * within a k-mer's rows, so a look at them does the work of several LF steps, in one cache miss.
 * They are for the CPU: a GPU would wait as long for a warp's slowest binary search. */
#pragma once
#include "nvbio/fmindex/search.h"
NVB_BEGIN_DECLS

enum { NVB_KEY_BASES = 8 };

/* Numbered as a k-mer is. Past the end of the text, which sorts after T, the bases are Ts. */
typedef uint16_t nvb_row_key;

uint64_t nvb_row_key_bytes(uint64_t length);

/* Requires a sample for every row, and all memory on the host. */
void nvb_make_row_keys(const nvb_fm_view *fm, const uint64_t *text, unsigned threads,
                       nvb_row_key *keys);

/* A backward search of up to 32 bases. */
typedef struct {
    nvb_rows rows;
    uint64_t bases; /* Numbered as a k-mer is, so the next to take is lowest. */
    uint32_t left;
} nvb_short_search;

/* Takes as many bases of each of up to a prefetch batch of fresh searches as the table and the
 * keys hold. It may leave any search as it is. */
void nvb_search_by_keys(const nvb_fm_view *fm, const nvb_row_key *keys, nvb_short_search *searches,
                        uint32_t count);

NVB_END_DECLS
