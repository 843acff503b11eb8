#include <stdlib.h>

#include "nvbio-test/test.h"
#include "nvbio/parallel/groups.h"

static uint32_t *random_sizes(test_run *t, uint64_t n, uint32_t bound) {
    uint32_t *sizes = TEST_ARRAY(t, uint32_t, n);
    for (uint64_t g = 0; g < n; g++)
        sizes[g] = (uint32_t)test_random(t, test_random(t, 8) ? NVB_MIN(bound, 4) : bound);
    return sizes;
}

static void check_expansion(test_run *t, const uint32_t *sizes, uint64_t n) {
    nvb_stream *stream = test_stream(t);
    const nvb_groups groups = nvb_expand(stream, nvb_share(stream, sizes, sizeof *sizes * n), n);
    const uint64_t *offsets = test_fetch(t, groups.offsets, 8 * (n + 1));
    const uint32_t *owners = test_fetch(t, groups.owners, 4 * groups.total);
    uint64_t item = 0;
    for (uint64_t g = 0; g < n; g++) {
        CHECK_EQUAL(t, offsets[g], item);
        for (uint32_t i = 0; i < sizes[g]; i++) CHECK_EQUAL(t, owners[item++], g);
    }
    CHECK_EQUAL(t, offsets[n], item);
    CHECK_EQUAL(t, groups.total, item);
}

static void expands_groups(test_run *t) {
    for (uint64_t n = 0; n < 1000000; n = 7 * n + 1) {
        check_expansion(t, random_sizes(t, n, 40), n);
        check_expansion(t, random_sizes(t, n, 2), n);
    }
}

/* A small limit makes small blocks of scratch memory. */
static void expands_past_the_end_of_a_block(test_run *t) {
    enum { LIMIT = 1 << 20, GROUPS = 1000 };
    nvb_stream *stream = test_stream(t);
    nvb_scratch_limit(stream, LIMIT);
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    for (size_t taken = 0; taken < LIMIT / 8; taken += 4000) {
        nvb_scratch(stream, taken);
        check_expansion(t, random_sizes(t, GROUPS, 100), GROUPS);
        nvb_scratch_release(stream, mark);
    }
}

static void sums_past_32_bits(test_run *t) {
    const uint32_t sizes[] = {UINT32_MAX, UINT32_MAX, 3};
    nvb_stream *stream = test_stream(t);
    CHECK_EQUAL(t, nvb_scan(stream, nvb_share(stream, sizes, sizeof sizes), 3).total,
                2 * (uint64_t)UINT32_MAX + 3);
}

static int compare_keys(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void sorts_within_groups(test_run *t) {
    enum { GROUPS = 2000 };
    nvb_stream *stream = test_stream(t);
    const uint32_t *sizes = random_sizes(t, GROUPS, 1400);
    const nvb_groups groups =
        nvb_scan(stream, nvb_share(stream, sizes, sizeof *sizes * GROUPS), GROUPS);
    uint64_t *keys = TEST_ARRAY(t, uint64_t, groups.total);
    for (uint64_t i = 0; i < groups.total; i++) keys[i] = test_random(t, i % 2 ? 50 : UINT64_MAX);
    uint64_t *d_keys = NVB_SCRATCH(stream, uint64_t, groups.total);
    nvb_copy(stream, d_keys, keys, 8 * groups.total);
    nvb_sort_groups(stream, d_keys, groups.offsets, GROUPS);
    const uint64_t *sorted = test_fetch(t, d_keys, 8 * groups.total);
    for (uint64_t g = 0, at = 0; g < GROUPS; at += sizes[g++])
        qsort(keys + at, sizes[g], sizeof *keys, compare_keys);
    for (uint64_t i = 0; i < groups.total; i++) CHECK_EQUAL(t, sorted[i], keys[i]);
}

static void failure_is_sticky_then_cleared(test_run *t) {
    nvb_stream *stream = test_stream(t);
    const uint32_t sizes[] = {1, 2};
    const uint32_t *d_sizes = nvb_share(stream, sizes, sizeof sizes);
    CHECK(t, !nvb_scratch(stream, nvb_device_unspent(nvb_stream_device(stream)) + (1U << 30)));
    CHECK_EQUAL(t, nvb_expand(stream, d_sizes, 2).total, 0);
    CHECK_REFUSED(t, nvb_stream_finish(stream, test_error(t)), "out of memory");
    CHECK_EQUAL(t, nvb_expand(stream, d_sizes, 2).total, 3);
}

static void scratch_returns_to_the_budget(test_run *t) {
    nvb_stream *stream = test_stream(t);
    const uint64_t before = nvb_device_unspent(nvb_stream_device(stream));
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    for (size_t bytes = 1; bytes < 30000000; bytes *= 5) CHECK(t, nvb_scratch(stream, bytes));
    CHECK(t, nvb_device_unspent(nvb_stream_device(stream)) < before);
    nvb_scratch_release(stream, mark);
    nvb_scratch_trim(stream);
    CHECK_EQUAL(t, nvb_device_unspent(nvb_stream_device(stream)), before);
}

static void scratch_keeps_to_its_limit(test_run *t) {
    nvb_stream *stream = test_stream(t);
    const uint64_t before = nvb_device_unspent(nvb_stream_device(stream));
    nvb_scratch_limit(stream, 1 << 20);
    for (int turn = 0; turn < 2; turn++) {
        size_t pieces = 0;
        while (nvb_scratch(stream, 100000)) pieces++;
        CHECK_REFUSED(t, nvb_stream_finish(stream, test_error(t)), "its share of 1.0M");
        CHECK(t, pieces >= 8);
        CHECK(t, before - nvb_device_unspent(nvb_stream_device(stream)) <= 1 << 20);
        nvb_scratch_release(stream, (nvb_scratch_level){0});
    }
}

static void scratch_tells_when_it_was_nearly_full(test_run *t) {
    nvb_stream *stream = test_stream(t);
    nvb_scratch_limit(stream, 1 << 20);
    static const int pieces[] = {4, 8, 4};
    for (size_t turn = 0; turn < NVB_COUNT_OF(pieces); turn++) {
        for (int i = 0; i < pieces[turn]; i++) CHECK(t, nvb_scratch(stream, 100000));
        nvb_scratch_release(stream, (nvb_scratch_level){0});
        CHECK_EQUAL(t, nvb_scratch_was_nearly_full(stream), pieces[turn] == 8);
    }
}

static const test_case CASES[] = {
    {"expands groups", expands_groups, BOTH_BACK_ENDS},
    {"expands past the end of a scratch block", expands_past_the_end_of_a_block, BOTH_BACK_ENDS},
    {"sums past 32 bits", sums_past_32_bits, BOTH_BACK_ENDS},
    {"sorts within groups", sorts_within_groups, BOTH_BACK_ENDS},
    {"failure is sticky, then cleared", failure_is_sticky_then_cleared, BOTH_BACK_ENDS},
    {"scratch returns to the budget", scratch_returns_to_the_budget, BOTH_BACK_ENDS},
    {"scratch keeps to its limit", scratch_keeps_to_its_limit, BOTH_BACK_ENDS},
    {"scratch tells when it was nearly full", scratch_tells_when_it_was_nearly_full,
     BOTH_BACK_ENDS},
};
TEST_SUITE(device_suite, "device", CASES);
