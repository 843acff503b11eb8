/* Index files made the slow way, straight from docs/index-format.md. */
#pragma once
#include "nvbio-test/test.h"
#include "nvbio/index/build.h"

/* Contig i is named "ci", and has at least one of the letters ACGTN. */
typedef struct {
    const char *const *letters;
    size_t contigs;
} naive_reference;

typedef struct {
    char *bytes;
    size_t size;
} naive_file;

/* Where each suffix starts, row by row, with the end of the text sorting last. */
const uint64_t *naive_suffix_array(test_run *t, const char *text);

const char *naive_fasta(test_run *t, const naive_reference *reference);
naive_file naive_index_file(test_run *t, const naive_reference *reference,
                            nvb_build_options options, nvb_bt2_file file);
