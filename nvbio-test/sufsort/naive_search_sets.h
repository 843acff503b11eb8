/* Sets of strings as plain letters: the way to a device, and what sorting and searching them must
 * give. */
#pragma once
#include "nvbio-test/test.h"
#include "nvbio/fmindex.h"

typedef struct {
    const char *const *letters;
    size_t count;
} naive_set;

/* Strings of up to `longest` letters, some empty, with copies of parts of one another. */
naive_set naive_repetitive_set(test_run *t, const char *letters, size_t count, size_t longest);

/* Parts of the strings joined together, some with a few of `noise` put in. */
naive_set naive_patterns(test_run *t, naive_set set, const char *noise, size_t count,
                         size_t longest);

/* Every letter of the alphabet but a zero byte. */
const char *naive_letters(test_run *t, nvb_alphabet alphabet);

/* These last until the test ends. The first has a random layout. */
nvb_strings test_upload_set(test_run *t, naive_set set, nvb_alphabet alphabet);
nvb_owned_strings *test_own_strings(test_run *t);
nvb_buffer *test_own_buffer(test_run *t);
void *test_on_device(test_run *t, const void *from, size_t bytes); /* `from` may be NULL. */

/* For benchmarks: `count` strings of `length` random symbols, back to back. */
nvb_strings test_random_set(test_run *t, nvb_alphabet alphabet, uint64_t count, uint64_t length);

typedef struct {
    const uint64_t *offsets;
    void *items;
} host_lists;

/* Releases the lists. */
host_lists test_take_lists(test_run *t, nvb_lists *lists, size_t count, size_t item_bytes);

/* The set's BWT as nvb_bwt spells it. Each string's marker row goes to `marker_rows`. */
const char *naive_bwt(test_run *t, naive_set set, nvb_alphabet alphabet, uint64_t *marker_rows);

/* What to look for. With `is_dna`, only ACGT match, and the set's other letters are never covered.
 */
typedef struct {
    naive_set set, patterns;
    uint32_t mismatches;
    uint64_t max;
    bool is_dna;
} naive_query;

/* Checks each pattern's count and its list of occurrences, and releases the lists. */
void check_occurrences(test_run *t, naive_query query, const uint64_t *counts, nvb_lists *lists);
