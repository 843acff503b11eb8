#include "nvbio-test/sufsort/naive_search_sets.h"

#include <stdlib.h>
#include <string.h>

naive_set naive_repetitive_set(test_run *t, const char *letters, size_t count, size_t longest) {
    char **strings = TEST_ARRAY(t, char *, count);
    for (size_t i = 0; i < count; i++) {
        const size_t length = test_random(t, 8) ? test_random(t, longest + 1) : test_random(t, 3);
        strings[i] = test_random_text(t, letters, length);
        const char *source = strings[test_random(t, i + 1)];
        const size_t from = test_random(t, 2) ? 0 : test_random(t, strlen(source) + 1);
        size_t to = test_random(t, 2) ? 0 : test_random(t, length + 1);
        /* From the string itself, this may make a tandem repeat. */
        for (source += from; *source && to < length; to++) strings[i][to] = *source++;
    }
    return (naive_set){(const char *const *)strings, count};
}

naive_set naive_patterns(test_run *t, naive_set set, const char *noise, size_t count,
                         size_t longest) {
    size_t total = 0;
    for (size_t i = 0; i < set.count; i++) total += strlen(set.letters[i]);
    char *joined = test_alloc(t, total + 1), *end = joined;
    for (size_t i = 0; i < set.count; i++)
        for (const char *at = set.letters[i]; *at; at++)
            if (*at != 'N' || i % 2) *end++ = *at;
    const char **patterns = TEST_ARRAY(t, const char *, count);
    for (size_t i = 0; i < count; i++) {
        const int length = (int)test_random(t, i % 2 ? longest + 1 : NVB_MIN(longest, 12));
        char *pattern = test_format(t, "%.*s", length, joined + test_random(t, end - joined + 1));
        while (*pattern && test_random(t, 2))
            pattern[test_random(t, strlen(pattern))] = noise[test_random(t, strlen(noise))];
        patterns[i] = pattern;
    }
    return (naive_set){patterns, count};
}

const char *naive_letters(test_run *t, nvb_alphabet alphabet) {
    char *letters = test_alloc(t, 256);
    for (uint32_t symbol = alphabet == NVB_ASCII, i = 0; symbol < nvb_alphabet_size(alphabet);)
        letters[i++] = nvb_letter_for(alphabet, symbol++);
    return letters;
}

static void release_strings(void *strings) { nvb_owned_strings_free(strings); }
static void release_buffer(void *buffer) { nvb_buffer_free(buffer); }

nvb_owned_strings *test_own_strings(test_run *t) {
    nvb_owned_strings *strings = TEST_ARRAY(t, nvb_owned_strings, 1);
    test_defer(t, release_strings, strings);
    return strings;
}

nvb_buffer *test_own_buffer(test_run *t) {
    nvb_buffer *buffer = TEST_ARRAY(t, nvb_buffer, 1);
    test_defer(t, release_buffer, buffer);
    return buffer;
}

void *test_on_device(test_run *t, const void *from, size_t bytes) {
    void *d_bytes = nvb_stream_alloc(test_stream(t), bytes, test_own_buffer(t));
    CHECK_OK(t, nvb_stream_copy(test_stream(t), d_bytes, from, from ? bytes : 0, test_error(t)));
    return d_bytes;
}

nvb_strings test_upload_set(test_run *t, naive_set set, nvb_alphabet alphabet) {
    nvb_owned_strings *plain = test_own_strings(t), *laid = test_own_strings(t);
    CHECK_OK(t, nvb_strings_upload(test_stream(t), alphabet, set.letters, NULL, set.count, plain,
                                   test_error(t)));
    CHECK_OK(t, nvb_strings_convert(test_stream(t), &plain->view, alphabet, test_random(t, 3), laid,
                                    test_error(t)));
    return laid->view;
}

nvb_strings test_random_set(test_run *t, nvb_alphabet alphabet, uint64_t count, uint64_t length) {
    enum { AMINO_ACIDS = 20 };
    const size_t size = count * length * nvb_symbol_bits(alphabet) / 64 + 2;
    uint64_t *words = TEST_ARRAY(t, uint64_t, size), *bounds = TEST_ARRAY(t, uint64_t, count + 1);
    for (size_t i = 0; i < size; i++) words[i] = test_random(t, UINT64_MAX);
    for (size_t i = 0; alphabet == NVB_PROTEIN && i < size * sizeof *words; i++)
        ((uint8_t *)words)[i] %= AMINO_ACIDS;
    for (uint64_t i = 0; i <= count; i++) bounds[i] = i * length;
    return (nvb_strings){.d_words = test_on_device(t, words, size * sizeof *words),
                         .d_bounds = test_on_device(t, bounds, (count + 1) * sizeof *bounds),
                         .count = count,
                         .alphabet = alphabet,
                         .layout = NVB_CONCATENATED};
}

host_lists test_take_lists(test_run *t, nvb_lists *lists, size_t count, size_t item_bytes) {
    const nvb_lists taken = *lists;
    const host_lists host = {test_fetch(t, taken.offsets.data, taken.offsets.bytes),
                             test_fetch(t, taken.items.data, taken.total * item_bytes)};
    nvb_lists_free(lists);
    CHECK_EQUAL(t, taken.count, count);
    CHECK_EQUAL(t, host.offsets[0], 0);
    CHECK_EQUAL(t, host.offsets[count], taken.total);
    return host;
}

typedef struct {
    const char *letters;
    size_t string;
} suffix;

static int compare_suffixes(const void *first, const void *second, void *alphabet) {
    const suffix *a = first, *b = second;
    const char *x = a->letters, *y = b->letters;
    while (*x && *x == *y) x++, y++;
    if (!*x && !*y) return (a->string > b->string) - (a->string < b->string);
    if (!*x || !*y) return *x ? 1 : -1;
    return nvb_symbol_of(*(nvb_alphabet *)alphabet, *x) -
           nvb_symbol_of(*(nvb_alphabet *)alphabet, *y);
}

const char *naive_bwt(test_run *t, naive_set set, nvb_alphabet alphabet, uint64_t *marker_rows) {
    size_t rows = 0;
    for (size_t i = 0; i < set.count; i++) rows += strlen(set.letters[i]) + 1;
    suffix *suffixes = TEST_ARRAY(t, suffix, rows + 1);
    for (size_t i = 0, row = 0; i < set.count; i++)
        for (size_t left = strlen(set.letters[i]) + 1; left-- > 0;)
            suffixes[row++] = (suffix){set.letters[i] + left, i};
    qsort_r(suffixes, rows, sizeof *suffixes, compare_suffixes, &alphabet);
    char *bwt = memset(test_alloc(t, rows + 1), '$', rows);
    for (size_t row = 0; row < rows; row++) {
        const suffix s = suffixes[row];
        if (s.letters == set.letters[s.string])
            marker_rows[s.string] = row;
        else
            bwt[row] = s.letters[-1];
    }
    return bwt;
}

/* More than the query allows if the pattern does not occur here. */
static uint32_t mismatches_at(const naive_query *query, const char *pattern, const char *text) {
    uint32_t mismatches = *pattern ? 0 : UINT32_MAX;
    for (; *pattern && mismatches <= query->mismatches; pattern++, text++) {
        if (!*text || (query->is_dna && !strchr("ACGT", *text))) return UINT32_MAX;
        mismatches += *pattern != *text;
    }
    return mismatches;
}

static int compare_occurrences(const void *first, const void *second) {
    const nvb_occurrence *a = first, *b = second;
    if (a->contig != b->contig) return a->contig < b->contig ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Returns how often the pattern occurs. The first `size` of those must be the list's. */
static uint64_t check_list(test_run *t, const naive_query *query, const char *pattern,
                           nvb_occurrence *list, uint64_t size) {
    uint64_t count = 0;
    qsort(list, size, sizeof *list, compare_occurrences);
    for (size_t c = 0; c < query->set.count; c++) {
        for (const char *at = query->set.letters[c]; *at; at++) {
            const uint32_t mismatches = mismatches_at(query, pattern, at);
            if (mismatches > query->mismatches || count++ >= size) continue;
            CHECK_EQUAL(t, list[count - 1].contig, c);
            CHECK_EQUAL(t, list[count - 1].offset, at - query->set.letters[c]);
            CHECK_EQUAL(t, list[count - 1].mismatches, mismatches);
        }
    }
    return count;
}

void check_occurrences(test_run *t, naive_query query, const uint64_t *counts, nvb_lists *lists) {
    const host_lists got = test_take_lists(t, lists, query.patterns.count, sizeof(nvb_occurrence));
    for (size_t i = 0; i < query.patterns.count; i++) {
        const uint64_t size = got.offsets[i + 1] - got.offsets[i];
        const uint64_t count = check_list(t, &query, query.patterns.letters[i],
                                          (nvb_occurrence *)got.items + got.offsets[i], size);
        CHECK_EQUAL(t, counts[i], count);
        CHECK_EQUAL(t, size, count <= query.max ? count : 0);
    }
}
