#include <stdlib.h>
#include <string.h>

#include "nvbio-test/test.h"
#include "nvbio/sufsort/sufsort.h"

/* The text ends in '~', which sorts after every base. */
static int compare_suffixes(const void *a, const void *b, void *text) {
    return strcmp((const char *)text + *(const uint64_t *)a,
                  (const char *)text + *(const uint64_t *)b);
}

static const uint64_t *sort_naively(test_run *t, const char *text) {
    const uint64_t rows = strlen(text) + 1;
    uint64_t *starts = TEST_ARRAY(t, uint64_t, rows);
    for (uint64_t i = 0; i < rows; i++) starts[i] = i;
    qsort_r(starts, rows, sizeof *starts, compare_suffixes, test_format(t, "%s~", text));
    return starts;
}

static void check_sorter(test_run *t, const char *text, const uint64_t *expected) {
    nvb_stream *stream = test_stream(t);
    const uint64_t n = strlen(text);
    uint64_t *words = TEST_ARRAY(t, uint64_t, nvb_dna_words(n));
    for (uint64_t i = 0; i < n; i++)
        words[i / NVB_BASES_PER_WORD] |= (uint64_t)nvb_base_of(text[i]) << (2 * i % 64);

    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_dna_view d_text = {nvb_share(stream, words, 8 * nvb_dna_words(n)), n};
    uint64_t *d_starts = NVB_SCRATCH(stream, uint64_t, n + 1);
    nvb_sufsort *sorter = nvb_sufsort_start(stream, d_text);
    for (uint64_t row = 0, count = 0; row <= n && sorter; row += count) {
        count = 1 + test_random(t, n + 1 - row);
        nvb_sufsort_next(sorter, d_starts + row, count);
    }
    nvb_sufsort_free(sorter);
    const uint64_t *starts = test_fetch(t, d_starts, 8 * (n + 1));
    nvb_scratch_release(stream, mark);
    for (uint64_t row = 0; row <= n; row++) CHECK_EQUAL(t, starts[row], expected[row]);
}

static void sorts_short_texts(test_run *t) {
    static const char *const alphabets[] = {"ACGT", "AT", "TTTTTTTTTG", "A", "T"};
    for (size_t n = 0; n < 3000; n += 1 + n / 8) {
        for (size_t a = 0; a < NVB_COUNT_OF(alphabets); a++) {
            const char *text = test_random_text(t, alphabets[a], n);
            check_sorter(t, text, sort_naively(t, text));
        }
    }
}

static const test_case CASES[] = {
    {"sorts short texts as a naive sort does", sorts_short_texts, BOTH_BACK_ENDS},
};
TEST_SUITE(sufsort_suite, "sufsort", CASES);
