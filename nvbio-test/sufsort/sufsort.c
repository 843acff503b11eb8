#include <divsufsort.h>
#include <string.h>

#include "nvbio-test/index/naive_index.h"
#include "nvbio/sufsort/cover.h"
#include "nvbio/sufsort/sufsort.h"

/* For repeats that a naive sort takes too long over. libdivsufsort's end marker sorts first, so it
 * is given the alphabet backwards and read from the last row. */
static const uint64_t *sort_with_divsufsort(test_run *t, const char *text) {
    const uint64_t n = strlen(text);
    uint8_t *inverted = TEST_ARRAY(t, uint8_t, n);
    saidx_t *rows = TEST_ARRAY(t, saidx_t, n);
    uint64_t *starts = TEST_ARRAY(t, uint64_t, n + 1);
    for (uint64_t i = 0; i < n; i++) inverted[i] = (uint8_t)('Z' - text[i]);
    CHECK_EQUAL(t, divsufsort(inverted, rows, (saidx_t)n), 0);
    for (uint64_t i = 0; i < n; i++) starts[i] = (uint64_t)rows[n - 1 - i];
    starts[n] = n;
    return starts;
}

/* Bits past the last base are set at random, as a sorter must not rely on them. */
static nvb_dna_view share_text(test_run *t, const char *text) {
    const uint64_t n = strlen(text), count = nvb_dna_words(n);
    uint64_t *words = TEST_ARRAY(t, uint64_t, count);
    for (uint64_t i = 0; i < count * NVB_BASES_PER_WORD; i++) {
        const uint64_t base = i < n ? nvb_base_of(text[i]) : test_random(t, 4);
        words[i / NVB_BASES_PER_WORD] |= base << (2 * i % 64);
    }
    return (nvb_dna_view){nvb_share(test_stream(t), words, sizeof *words * count), n};
}

/* Gives the sorter `times` the least memory that it asks for. */
static void check_sorter(test_run *t, const char *text, const uint64_t *expected, uint64_t times) {
    nvb_stream *stream = test_stream(t);
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_dna_view d_text = share_text(t, text);
    const uint64_t rows = d_text.length + 1;
    const uint64_t memory = times * nvb_sufsort_min_memory(d_text.length);
    uint64_t *d_starts = NVB_SCRATCH(stream, uint64_t, rows);

    const uint64_t unspent = nvb_device_unspent(nvb_stream_device(stream));
    nvb_sufsort *sorter = nvb_sufsort_start(stream, d_text, 1, memory);
    for (uint64_t row = 0, count = 0; row < rows && sorter; row += count) {
        count = 1 + test_random(t, rows - row);
        nvb_sufsort_next(sorter, d_starts + row, count);
    }
    const uint64_t taken = unspent - nvb_device_unspent(nvb_stream_device(stream));
    nvb_sufsort_free(sorter);

    const uint64_t *starts = test_fetch(t, d_starts, sizeof *starts * rows);
    nvb_scratch_release(stream, mark);
    CHECK(t, taken <= memory);
    for (uint64_t row = 0; row < rows; row++) CHECK_EQUAL(t, starts[row], expected[row]);
}

static void covers_every_difference(test_run *t) {
    for (uint32_t shift = 8; shift <= NVB_LONGEST_COVER_SHIFT; shift++) {
        const uint64_t period = UINT64_C(1) << shift;
        const nvb_cover cover = nvb_cover_make(shift, TEST_ARRAY(t, nvb_cover_entry, period));
        CHECK(t, (uint64_t)cover.size * cover.size < 2 * period);
        for (uint64_t distance = 0; distance < period; distance++) {
            const uint64_t a = test_random(t, UINT64_C(1) << 35), b = a + distance;
            const uint64_t reach = nvb_cover_reach(cover, a, b);
            CHECK(t, reach < period);
            CHECK_EQUAL(t, nvb_sample_position(cover, nvb_sample_number(cover, a + reach)),
                        a + reach);
            CHECK_EQUAL(t, nvb_sample_position(cover, nvb_sample_number(cover, b + reach)),
                        b + reach);
        }
    }
}

static void sorts_short_texts(test_run *t) {
    static const char *const alphabets[] = {"ACGT", "AT", "TTTTTTTTTG", "A", "T"};
    for (size_t n = 0; n < 3000; n += 1 + n / 8) {
        for (size_t a = 0; a < NVB_COUNT_OF(alphabets); a++) {
            const char *text = test_random_text(t, alphabets[a], n);
            check_sorter(t, text, naive_suffix_array(t, text), n % 2 ? 1 : 100);
        }
    }
}

/* Copies of one random unit, with a few bases changed. */
static const char *repeat(test_run *t, size_t length, size_t unit, size_t changes) {
    char *text = test_random_text(t, "ACGT", length);
    for (size_t i = unit; i < length; i++) text[i] = text[i - unit];
    while (changes-- > 0) text[test_random(t, length)] = "ACGT"[test_random(t, 4)];
    return text;
}

static void sorts_repeats(test_run *t) {
    enum { LENGTH = 70000 };
    static const size_t units[] = {1, 2, 7, 171, 256, 1024, 9000, LENGTH / 2};
    for (size_t u = 0; u < NVB_COUNT_OF(units); u++) {
        for (size_t changes = 0; changes < 1000; changes = 30 * changes + 3) {
            const char *text = repeat(t, LENGTH, units[u], changes);
            check_sorter(t, text, sort_with_divsufsort(t, text), UINT64_C(1) << test_random(t, 7));
        }
    }
}

static void sorts_alike_in_any_memory(test_run *t) {
    const char *text = test_format(t, "%s%s%s", repeat(t, 400000, 150000, 40),
                                   repeat(t, 60000, 5, 100), repeat(t, 600000, 600000, 0));
    const uint64_t *expected = sort_with_divsufsort(t, text);
    for (uint64_t times = 1; times < 200; times *= 3) check_sorter(t, text, expected, times);
}

static void refuses_too_little_memory(test_run *t) {
    const nvb_dna_view d_text = share_text(t, test_random_text(t, "ACGT", 5000));
    CHECK(t, !nvb_sufsort_start(test_stream(t), d_text, 1, nvb_sufsort_min_memory(5000) - 1));
    CHECK_REFUSED(t, nvb_stream_finish(test_stream(t), test_error(t)), "sorting needs");
}

static const test_case CASES[] = {
    {"a cover has every difference", covers_every_difference, HOST_ONLY},
    {"sorts short texts as a naive sort does", sorts_short_texts, BOTH_BACK_ENDS},
    {"sorts repeats as libdivsufsort does", sorts_repeats, BOTH_BACK_ENDS},
    {"sorts alike in any memory", sorts_alike_in_any_memory, BOTH_BACK_ENDS},
    {"refuses too little memory", refuses_too_little_memory, BOTH_BACK_ENDS},
};
TEST_SUITE(sufsort_suite, "sufsort", CASES);
