/* Arrays and the library's results, which last until the test ends. */
#pragma once
#include "nvbio-test/test.h"
#include "nvbio/strings.h"

/* A copy on the device under test. */
void *device_copy(test_run *t, const void *from, size_t bytes);

/* Uniform below `bound`, on the host. */
uint64_t *random_words(test_run *t, uint64_t count, uint64_t bound);

void check_words(test_run *t, const uint64_t *d_words, const uint64_t *expected, uint64_t count);

int compare_words(const void *a, const void *b); /* By the first uint64_t of each. */

nvb_lists *kept_lists(test_run *t); /* Empty. */

nvb_strings device_strings(test_run *t, const char *const *letters, uint64_t count,
                           nvb_alphabet alphabet, nvb_layout layout);

/* For benchmarks: random DNA, as `count` strings. Every call spells the same letters. */
nvb_strings random_dna(test_run *t, uint64_t count, uint64_t length);

/* A benchmark's size on the CPU, made larger on a GPU. */
uint64_t benchmark_size(test_run *t, uint64_t on_cpu);
