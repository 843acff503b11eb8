/* The Bloom filter: nothing is lost, strangers are as rare as theory has them, and every way in
 * sets the same bits. */
#include "nvbio/bloom_filter.h"

#include <math.h>
#include <string.h>

#include "nvbio-test/arrays.h"
#include "nvbio-test/toolkit/small_parts_kernels.h"
#include "nvbio/qgram.h"

static void free_filter(void *filter) { nvb_buffer_free(&((nvb_bloom_filter *)filter)->words); }

static nvb_bloom_view create(test_run *t, uint64_t bits) {
    nvb_bloom_filter *filter = TEST_ARRAY(t, nvb_bloom_filter, 1);
    test_defer(t, free_filter, filter);
    CHECK_OK(t, nvb_bloom_create(test_stream(t), bits, filter, test_error(t)));
    CHECK_EQUAL(t, filter->view.blocks, (bits + 255) / 256);
    return filter->view;
}

static uint8_t *query(test_run *t, nvb_bloom_view filter, const uint64_t *d_keys, uint64_t count) {
    uint8_t *d_found = nvb_scratch(test_stream(t), count);
    CHECK_OK(t, nvb_bloom_query(test_stream(t), filter, d_keys, count, d_found, test_error(t)));
    return test_fetch(t, d_found, count);
}

static uint64_t count_found(test_run *t, nvb_bloom_view filter, const uint64_t *d_keys,
                            uint64_t count) {
    const uint8_t *found = query(t, filter, d_keys, count);
    uint64_t sum = 0;
    for (uint64_t i = 0; i < count; i++) sum += found[i];
    return sum;
}

/* A block holds a Poisson number of keys, and each sets one bit in each of its 8 lanes of 32. */
static double false_rate(double bits_per_key) {
    const double mean = 256 / bits_per_key;
    double rate = 0, chance = exp(-mean);
    for (int keys = 0; keys < 500; chance *= mean / ++keys)
        rate += chance * pow(1 - pow(31.0 / 32, keys), 8);
    return rate;
}

static void errs_as_theory_says(test_run *t) {
    enum { HELD = 40000, ALL = 200000 };
    static const uint64_t strides[] = {1, 1 << 12, UINT64_C(1) << 32, UINT64_C(1) << 46,
                                       (UINT64_C(1) << 32) + 1};
    uint64_t *keys = TEST_ARRAY(t, uint64_t, ALL);
    for (size_t s = 0; s < NVB_COUNT_OF(strides); s++) {
        for (uint64_t i = 0; i < ALL; i++) keys[i] = i * strides[s];
        const uint64_t *d_keys = device_copy(t, keys, 8 * ALL);
        for (uint64_t bits = 8; bits <= 16; bits += 8) {
            const nvb_bloom_view filter = create(t, bits * HELD);
            CHECK_EQUAL(t, count_found(t, filter, d_keys, HELD), 0);
            CHECK_OK(t, nvb_bloom_insert(test_stream(t), filter, d_keys, HELD, test_error(t)));
            CHECK_EQUAL(t, count_found(t, filter, d_keys, HELD), HELD);
            const double wrong = (double)count_found(t, filter, d_keys + HELD, ALL - HELD);
            const double expected = false_rate((double)bits) * (ALL - HELD);
            CHECK_THAT(t, fabs(wrong - expected) < 0.1 * expected + 3 * sqrt(expected),
                       "%.0f false positives, not about %.0f", wrong, expected);
        }
    }
}

static void every_way_sets_the_same_bits(test_run *t) {
    static const uint64_t sizes[] = {1, 256, 257, 100000};
    for (size_t s = 0; s < NVB_COUNT_OF(sizes); s++) {
        const uint64_t count = sizes[s] / 4, *keys = random_words(t, 2 * count, UINT64_MAX);
        const nvb_bloom_view batched = create(t, sizes[s]);
        const nvb_bloom_view plain = {TEST_ARRAY(t, uint64_t, 4 * batched.blocks), batched.blocks};
        bloom_args args = {create(t, sizes[s]), device_copy(t, keys, 16 * count), NULL};
        for (uint64_t i = 0; i < count; i++) nvb_bloom_add(plain, keys[i]);
        CHECK_OK(t, nvb_bloom_insert(test_stream(t), batched, args.keys, count, test_error(t)));
        use_bloom_view_each(test_stream(t), &args, count);
        check_words(t, batched.d_words, plain.d_words, 4 * plain.blocks);
        check_words(t, args.filter.d_words, plain.d_words, 4 * plain.blocks);

        args.found = nvb_scratch(test_stream(t), 2 * count);
        use_bloom_view_each(test_stream(t), &args, 2 * count);
        const uint8_t *found = test_fetch(t, args.found, 2 * count);
        CHECK(t, memcmp(found, query(t, batched, args.keys, 2 * count), 2 * count) == 0);
        for (uint64_t i = 0; i < 2 * count; i++)
            CHECK_EQUAL(t, found[i], nvb_bloom_has(plain, keys[i]));
    }
}

static void check_qgrams(test_run *t, nvb_alphabet alphabet, nvb_layout layout, uint32_t q) {
    enum { HELD = 20, ALL = 40 };
    nvb_stream *stream = test_stream(t);
    const char *letters[ALL];
    for (int i = 0; i < ALL; i++) letters[i] = test_random_text(t, "ACGT", test_random(t, 120));
    const nvb_strings held = device_strings(t, letters, HELD, alphabet, layout);
    const nvb_strings all = device_strings(t, letters, ALL, alphabet, layout);
    nvb_lists *codes = kept_lists(t), *found = kept_lists(t);
    CHECK_OK(t, nvb_qgram_codes(stream, &all, q, 1, codes, test_error(t)));
    const uint64_t *offsets = test_fetch(t, codes->offsets.data, 8 * (ALL + 1));

    const nvb_bloom_view by_set = create(t, 9000), by_key = create(t, 9000);
    CHECK_OK(t, nvb_bloom_insert_qgrams(stream, by_set, &held, q, test_error(t)));
    CHECK_OK(t, nvb_bloom_insert(stream, by_key, codes->items.data, offsets[HELD], test_error(t)));
    check_words(t, by_set.d_words, test_fetch(t, by_key.d_words, 32 * by_key.blocks),
                4 * by_key.blocks);
    CHECK_OK(t, nvb_bloom_query_qgrams(stream, by_set, &all, q, found, test_error(t)));
    check_words(t, found->offsets.data, offsets, ALL + 1);
    CHECK(t, memcmp(test_fetch(t, found->items.data, found->total),
                    query(t, by_key, codes->items.data, codes->total), codes->total) == 0);
}

static void takes_a_sets_qgrams(test_run *t) {
    check_qgrams(t, NVB_DNA, NVB_CONCATENATED, 32);
    check_qgrams(t, NVB_DNA_N, NVB_STRIDED, 11);
    check_qgrams(t, NVB_PROTEIN, NVB_SPARSE, 8);
}

static void refuses_bad_arguments(test_run *t) {
    nvb_stream *stream = test_stream(t);
    nvb_error *err = test_error(t);
    nvb_bloom_filter filter;
    CHECK_REFUSED(t, nvb_bloom_create(stream, 0, &filter, err), "2^40");
    CHECK_REFUSED(t, nvb_bloom_create(stream, UINT64_MAX, &filter, err), "2^40");
    CHECK_REFUSED(t, nvb_bloom_insert(stream, filter.view, NULL, 0, err), "blocks");
    const nvb_strings set = random_dna(t, 1, 100);
    nvb_lists found;
    CHECK_REFUSED(t, nvb_bloom_query_qgrams(stream, create(t, 1), &set, 33, &found, err), "32");
    CHECK(t, found.count == 0 && !found.offsets.data);
}

typedef struct {
    nvb_bloom_view filter;
    nvb_strings reads;
    uint64_t count, *d_keys;
    uint8_t *d_found;
} bench;

static void insert_once(test_run *t, void *context) {
    const bench *b = context;
    CHECK_OK(t, nvb_bloom_insert(test_stream(t), b->filter, b->d_keys, b->count, test_error(t)));
}

static void query_once(test_run *t, void *context) {
    const bench *b = context;
    CHECK_OK(t, nvb_bloom_query(test_stream(t), b->filter, b->d_keys, b->count, b->d_found,
                                test_error(t)));
}

static void insert_reads_once(test_run *t, void *context) {
    const bench *b = context;
    CHECK_OK(t, nvb_bloom_insert_qgrams(test_stream(t), b->filter, &b->reads, 23, test_error(t)));
}

static void times_the_filter(test_run *t) {
    const uint64_t count = benchmark_size(t, 1 << 18), bytes = benchmark_size(t, 8 << 20);
    bench b = {create(t, 8 * bytes), random_dna(t, count / 128, 150), count,
               device_copy(t, random_words(t, count, UINT64_MAX), 8 * count),
               nvb_scratch(test_stream(t), count)};
    test_measure(t, test_format(t, "insert, into %d MiB", (int)(bytes >> 20)), (double)count,
                 "keys", insert_once, &b);
    test_measure(t, "query", (double)count, "keys", query_once, &b);
    test_measure(t, "insert the 23-mers of 150-base reads", (double)count, "q-grams",
                 insert_reads_once, &b);
}

static const test_case CASES[] = {
    {"loses no key, and errs as often as theory says", errs_as_theory_says, BOTH_BACK_ENDS},
    {"batches, kernels and the host set the same bits", every_way_sets_the_same_bits,
     BOTH_BACK_ENDS},
    {"takes a set's q-grams", takes_a_sets_qgrams, BOTH_BACK_ENDS},
    {"refuses bad arguments", refuses_bad_arguments, BOTH_BACK_ENDS},
    {"insert and query", times_the_filter, BENCHMARK},
};
TEST_SUITE(bloom_filter_suite, "bloom-filter", CASES);
