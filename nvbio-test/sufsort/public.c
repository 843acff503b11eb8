/* Suffix arrays and BWTs through the public API. */
#include <divsufsort.h>
#include <string.h>

#include "nvbio-test/fixtures.h"
#include "nvbio-test/sufsort/naive_search_sets.h"
#include "nvbio/sufsort.h"

static nvb_text text_of(test_run *t, const nvb_strings *set, uint64_t i) {
    nvb_text text;
    CHECK_OK(t, nvb_strings_text(test_stream(t), set, i, &text, test_error(t)));
    return text;
}

static void check_suffix_array(test_run *t, const char *letters, nvb_alphabet alphabet) {
    const size_t n = strlen(letters);
    uint8_t *symbols = test_alloc(t, n + 1);
    saidx_t *expected = TEST_ARRAY(t, saidx_t, n + 1);
    for (size_t i = 0; i < n; i++) symbols[i] = (uint8_t)nvb_symbol_of(alphabet, letters[i]);
    CHECK_EQUAL(t, divsufsort(symbols, expected, (saidx_t)n), 0);

    const char *const among[] = {"ACG", letters, "GA"};
    const nvb_strings set = test_upload_set(t, (naive_set){among, 3}, alphabet);
    uint64_t *d_starts = test_on_device(t, NULL, n * sizeof *d_starts);
    CHECK_OK(t, nvb_suffix_array(test_stream(t), text_of(t, &set, 1), d_starts, test_error(t)));
    const uint64_t *starts = test_fetch(t, d_starts, n * sizeof *starts);
    for (size_t row = 0; row < n; row++) CHECK_EQUAL(t, starts[row], expected[row]);
}

static void sorts_every_alphabet(test_run *t) {
    for (nvb_alphabet alphabet = NVB_DNA; alphabet <= NVB_ASCII; alphabet++) {
        const char *all = naive_letters(t, alphabet), *last = all + strlen(all) - 1;
        const char *const letters[] = {all, last, test_format(t, "%c", *all),
                                       test_format(t, "%c%c", *all, *last)};
        for (size_t n = 0, i = 0; n < 30000; n = 2 * n + 1 - n / 32, i++)
            check_suffix_array(t, test_random_text(t, letters[(i + alphabet) % 4], n), alphabet);
    }
}

static void check_bwt(test_run *t, nvb_stream *stream, naive_set naive, nvb_alphabet alphabet) {
    uint64_t *expected_rows = TEST_ARRAY(t, uint64_t, naive.count);
    const char *expected = naive_bwt(t, naive, alphabet, expected_rows);
    const nvb_strings set = test_upload_set(t, naive, alphabet);
    const size_t bytes = naive.count * sizeof(uint64_t);
    uint64_t *d_rows = test_on_device(t, NULL, bytes);
    nvb_buffer *bwt = test_own_buffer(t);
    CHECK_OK(t, nvb_bwt(stream, &set, bwt, d_rows, test_error(t)));
    CHECK_EQUAL(t, bwt->bytes, strlen(expected));
    CHECK(t, !memcmp(test_fetch(t, bwt->data, bwt->bytes), expected, bwt->bytes));
    CHECK(t, !memcmp(test_fetch(t, d_rows, bytes), expected_rows, bytes));
}

static void transforms_sets(test_run *t) {
    static const size_t counts[] = {0, 1, 2, 8, 9, 33, 65, 520};
    for (nvb_alphabet alphabet = NVB_DNA; alphabet <= NVB_ASCII; alphabet++)
        for (size_t i = 0; i < NVB_COUNT_OF(counts); i++)
            check_bwt(t, test_stream(t),
                      naive_repetitive_set(t, naive_letters(t, alphabet), counts[i],
                                           counts[i] < 10 ? 700 : 20),
                      alphabet);
    check_bwt(t, test_stream(t), (naive_set){(const char *const[]){""}, 1}, NVB_DNA);
    check_bwt(t, test_stream(t), naive_repetitive_set(t, "A", 70, 300), NVB_DNA);
}

static void transforms_as_libdivsufsort_does(test_run *t) {
    enum { LENGTH = 50000 };
    const char *text = test_random_text(t, "ACGT", LENGTH / 2);
    text = test_format(t, "%s%s", text, text);
    char *expected = test_alloc(t, LENGTH);
    const saidx_t marker = divbwt((const uint8_t *)text, (uint8_t *)expected, NULL, LENGTH);
    const nvb_strings set = test_upload_set(t, (naive_set){&text, 1}, NVB_DNA);
    nvb_buffer *bwt = test_own_buffer(t);
    CHECK_OK(t, nvb_bwt(test_stream(t), &set, bwt, NULL, test_error(t)));
    CHECK(t,
          !memcmp(test_fetch(t, bwt->data, bwt->bytes),
                  test_format(t, "%.*s$%.*s", marker, expected, LENGTH - marker, expected + marker),
                  LENGTH + 1));
}

static void transforms_in_many_blocks(test_run *t) {
    nvb_stream *stream = test_open_stream(t, test_device_number(t), 1500 << 10);
    check_bwt(t, stream, naive_repetitive_set(t, "ACGTN", 1500, 100), NVB_DNA_N);
    check_bwt(t, stream, naive_repetitive_set(t, "ARNDW*", 1200, 100), NVB_PROTEIN);
}

static void refuses_what_it_cannot_sort(test_run *t) {
    nvb_strings set = test_random_set(t, NVB_DNA, 100, 1000);
    nvb_buffer *bwt = test_own_buffer(t);
    nvb_stream *starved = test_open_stream(t, test_device_number(t), 200 << 10);
    CHECK_EQUAL(t, nvb_bwt(starved, &set, bwt, NULL, NULL), NVB_ERR_MEMORY);
    CHECK(t, !bwt->data);
    nvb_text text = text_of(t, &set, 0);
    text.alphabet = set.alphabet = NVB_ASCII + 1;
    CHECK_REFUSED(t, nvb_bwt(test_stream(t), &set, bwt, NULL, test_error(t)), "unknown alphabet");
    CHECK_REFUSED(t, nvb_suffix_array(test_stream(t), text, NULL, test_error(t)),
                  "unknown alphabet");
}

typedef struct {
    nvb_text text;
    uint64_t *d_starts;
} sorting;

static void sort_text(test_run *t, void *context) {
    const sorting *s = context;
    CHECK_OK(t, nvb_suffix_array(test_stream(t), s->text, s->d_starts, test_error(t)));
}

static void transform_set(test_run *t, void *set) {
    nvb_buffer bwt;
    CHECK_OK(t, nvb_bwt(test_stream(t), set, &bwt, NULL, test_error(t)));
    nvb_buffer_free(&bwt);
}

static void measures_sorting(test_run *t) {
    enum { READ = 100 };
    const uint64_t n = nvb_stream_on_gpu(test_stream(t)) ? 1 << 27 : 1 << 20;
    const nvb_strings one = test_random_set(t, NVB_DNA, 1, n);
    sorting s = {text_of(t, &one, 0), test_on_device(t, NULL, n * sizeof(uint64_t))};
    test_measure(t, "suffix array of random DNA", (double)n, "bases", sort_text, &s);
    nvb_strings reads = test_random_set(t, NVB_DNA, n / 2 / READ, READ);
    test_measure(t, "BWT of random reads of 100 bases", (double)reads.count * READ, "bases",
                 transform_set, &reads);
}

static const test_case CASES[] = {
    {"sorts every alphabet as libdivsufsort does", sorts_every_alphabet, BOTH_BACK_ENDS},
    {"transforms a text as libdivsufsort does", transforms_as_libdivsufsort_does, BOTH_BACK_ENDS},
    {"transforms sets as a naive sort does", transforms_sets, BOTH_BACK_ENDS},
    {"transforms a set in many blocks", transforms_in_many_blocks, BOTH_BACK_ENDS},
    {"refuses what it cannot sort", refuses_what_it_cannot_sort, BOTH_BACK_ENDS},
    {"sorting", measures_sorting, BENCHMARK},
};
TEST_SUITE(sufsort_public_suite, "sufsort", CASES);
