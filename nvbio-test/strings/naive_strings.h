/* DNA as plain letters, and the way from there to a device. */
#pragma once
#include "nvbio-test/test.h"
#include "nvbio/strings/strands.h"

/* 0 to 3 for ACGT in either case, else NVB_N. */
uint32_t naive_base(char letter);

char *naive_reversed(test_run *t, const char *text);
char *naive_reverse_complement(test_run *t, const char *letters);

/* Host words, as an nvb_dna_view has them. */
const uint64_t *naive_packed(test_run *t, const char *letters);

typedef struct {
    const char *letters, *qualities;
} naive_string;

naive_string naive_other_strand(test_run *t, naive_string string);

/* Packs strings on the test's device, from text that starts at any alignment. */
nvb_strands upload_strings(test_run *t, const naive_string *strings, size_t count);
