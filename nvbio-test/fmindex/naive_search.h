/* What an FM-index must answer, found by scanning a text's sorted suffixes. */
#pragma once
#include "nvbio-test/test.h"
#include "nvbio/fmindex/search.h"

typedef struct {
    const char *text;
    uint64_t length;
    const uint64_t *suffixes;
    const char *patterns; /* Back to back; some are in the text and some are not. */
    const uint64_t *pattern_starts;
    const nvb_rows *pattern_rows;
    size_t pattern_count;
} naive_search;

naive_search naive_search_text(test_run *t, const char *text);

/* LF by each of the four bases from each of `rows`, on the host. */
const uint64_t *fetch_ranks(test_run *t, const nvb_fm_view *fm, const uint64_t *rows, size_t count);

/* Ranks and locates every row, and searches for every pattern. */
void check_fm_index(test_run *t, const nvb_fm_view *fm, const naive_search *naive);
