/* Pairs of strings as letters, their way to nvb_align, and what it must find. */
#pragma once
#include "nvbio-test/test.h"
#include "nvbio/align/band_cells.h"

typedef struct {
    nvb_alphabet pattern_alphabet, text_alphabet;
    size_t count;
    const char **patterns, **texts, **qualities; /* The last may be NULL. */
    nvb_align_options options;                   /* Its qualities are set by upload_pairs. */
    nvb_strings d_patterns, d_texts, d_qualities;
} naive_pairs;

/* Results on the host. */
typedef struct {
    const nvb_align_result *results;
    const uint64_t *offsets;
    const uint32_t *cigar;
} found_pairs;

/* With room for `count` of each kind of string. */
naive_pairs make_pairs(test_run *t, nvb_alphabet alphabet, size_t count, nvb_align_options options);

/* A copy with about one change in `rarity` letters, a third of them gaps. */
char *mutated(test_run *t, const char *from, size_t length, const char *letters, uint32_t rarity);

/* Both last until the test ends. */
nvb_strings upload_letters(test_run *t, nvb_alphabet alphabet, const char **letters, size_t count,
                           nvb_layout layout);
void upload_pairs(test_run *t, naive_pairs *pairs, nvb_layout layout);

/* With `aligner` NULL, through the public function. */
found_pairs align_pairs(test_run *t, const naive_pairs *pairs, bool with_cigars,
                        const nvb_aligners *aligner);

/* Checks that pair p's CIGAR spans its result, keeps to the band and earns its score. */
void check_cigar(test_run *t, const naive_pairs *pairs, size_t p, const found_pairs *found);

/* Checks scores, ends and CIGARs, ties included, against the textbook's whole matrices. */
void check_pairs(test_run *t, const naive_pairs *pairs, const nvb_aligners *aligner);
