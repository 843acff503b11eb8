#include "nvbio-test/arrays.h"

#include "nvbio/base/bits.h"

void *device_copy(test_run *t, const void *from, size_t bytes) {
    void *d_copy = nvb_scratch(test_stream(t), bytes);
    CHECK_OK(t, nvb_stream_copy(test_stream(t), d_copy, from, bytes, test_error(t)));
    return d_copy;
}

uint64_t *random_words(test_run *t, uint64_t count, uint64_t bound) {
    uint64_t *words = TEST_ARRAY(t, uint64_t, count);
    for (uint64_t i = 0; i < count; i++) words[i] = test_random(t, bound);
    return words;
}

void check_words(test_run *t, const uint64_t *d_words, const uint64_t *expected, uint64_t count) {
    const uint64_t *words = test_fetch(t, d_words, count * sizeof *words);
    for (uint64_t i = 0; i < count; i++) CHECK_EQUAL(t, words[i], expected[i]);
}

int compare_words(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void free_lists(void *lists) { nvb_lists_free(lists); }

nvb_lists *kept_lists(test_run *t) {
    nvb_lists *lists = TEST_ARRAY(t, nvb_lists, 1);
    test_defer(t, free_lists, lists);
    return lists;
}

static void free_strings(void *strings) { nvb_owned_strings_free(strings); }

nvb_strings device_strings(test_run *t, const char *const *letters, uint64_t count,
                           nvb_alphabet alphabet, nvb_layout layout) {
    nvb_owned_strings *sets = TEST_ARRAY(t, nvb_owned_strings, 2);
    test_defer(t, free_strings, &sets[0]);
    test_defer(t, free_strings, &sets[1]);
    CHECK_OK(t, nvb_strings_upload(test_stream(t), alphabet, letters, NULL, count, &sets[0],
                                   test_error(t)));
    CHECK_OK(t, nvb_strings_convert(test_stream(t), &sets[0].view, alphabet, layout, &sets[1],
                                    test_error(t)));
    return sets[1].view;
}

nvb_strings random_dna(test_run *t, uint64_t count, uint64_t length) {
    const uint64_t word_count = count * length / 32 + 2;
    uint64_t *words = TEST_ARRAY(t, uint64_t, word_count);
    uint64_t *bounds = TEST_ARRAY(t, uint64_t, count + 1);
    for (uint64_t i = 0; i < word_count; i++) words[i] = nvb_mix(i + 1);
    for (uint64_t i = 0; i <= count; i++) bounds[i] = i * length;
    return (nvb_strings){.d_words = device_copy(t, words, word_count * sizeof *words),
                         .d_bounds = device_copy(t, bounds, (count + 1) * sizeof *bounds),
                         .count = count};
}

uint64_t benchmark_size(test_run *t, uint64_t on_cpu) {
    return nvb_stream_on_gpu(test_stream(t)) ? 128 * on_cpu : on_cpu;
}
