/* The sum tree, against running sums of a plain array. */
#include "nvbio/sum_tree.h"

#include "nvbio-test/arrays.h"
#include "nvbio-test/fixtures.h"

static void free_tree(void *tree) { nvb_sum_tree_free(tree); }

static nvb_sum_tree *build(test_run *t, const uint32_t *weights, uint64_t count) {
    nvb_sum_tree *tree = NULL;
    CHECK_OK(t, nvb_sum_tree_build(test_stream(t), device_copy(t, weights, 4 * count), count, &tree,
                                   test_error(t)));
    test_defer(t, free_tree, tree);
    return tree;
}

static uint32_t *random_weights(test_run *t, uint64_t count) {
    static const uint64_t bounds[] = {1, 3, UINT64_C(1) << 32};
    uint32_t *weights = TEST_ARRAY(t, uint32_t, count);
    for (uint64_t i = 0; i < count; i++)
        weights[i] = (uint32_t)test_random(t, bounds[test_random(t, NVB_COUNT_OF(bounds))]);
    return weights;
}

/* Draws at the first and last point of each item's weight, and a whole lap further on. */
static void check_draws(test_run *t, const nvb_sum_tree *tree, const uint64_t *sums,
                        uint64_t count) {
    uint64_t *draws = TEST_ARRAY(t, uint64_t, 3 * count), drawn = 0;
    uint64_t *items = TEST_ARRAY(t, uint64_t, 3 * count);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t points[] = {sums[i], sums[i + 1] - 1, sums[i] + sums[count]};
        for (int p = 0; p < 3 && sums[i] < sums[i + 1]; p++) {
            draws[drawn] = points[p];
            items[drawn++] = i;
        }
    }
    uint64_t *d_items = NVB_SCRATCH(test_stream(t), uint64_t, drawn);
    CHECK_OK(t, nvb_sum_tree_sample(test_stream(t), tree, device_copy(t, draws, 8 * drawn), drawn,
                                    d_items, test_error(t)));
    check_words(t, d_items, items, drawn);
}

static void check_tree(test_run *t, const nvb_sum_tree *tree, const uint32_t *weights,
                       uint64_t count) {
    const uint64_t asked = count + 2;
    uint64_t *sums = TEST_ARRAY(t, uint64_t, asked), *items = TEST_ARRAY(t, uint64_t, asked);
    for (uint64_t i = 1; i < asked; i++) {
        sums[i] = sums[i - 1] + (i <= count ? weights[i - 1] : 0);
        items[i] = i <= count ? i : UINT64_MAX;
    }
    CHECK_EQUAL(t, nvb_sum_tree_total(tree), sums[count]);
    uint64_t *d_sums = NVB_SCRATCH(test_stream(t), uint64_t, asked);
    CHECK_OK(t, nvb_sum_tree_prefix_sums(test_stream(t), tree, device_copy(t, items, 8 * asked),
                                         asked, d_sums, test_error(t)));
    check_words(t, d_sums, sums, asked);
    check_draws(t, tree, sums, count);
}

static nvb_status update(test_run *t, nvb_sum_tree *tree, const uint64_t *items,
                         const uint32_t *weights, uint64_t count) {
    return nvb_sum_tree_update(test_stream(t), tree, device_copy(t, items, 8 * count),
                               device_copy(t, weights, 4 * count), count, test_error(t));
}

static void sums_and_draws_through_updates(test_run *t) {
    static const uint64_t counts[] = {0, 1, 2, 3, 31, 32, 33, 1024, 20001};
    for (size_t c = 0; c < NVB_COUNT_OF(counts); c++) {
        const uint64_t count = counts[c], batches[] = {0, 1, count / 3, 3 * count};
        uint32_t *weights = random_weights(t, count);
        nvb_sum_tree *tree = build(t, weights, count);
        for (size_t b = 0; b < (count ? NVB_COUNT_OF(batches) : 1); b++) {
            const uint64_t *items = random_words(t, batches[b], count);
            const uint32_t *changes = random_weights(t, batches[b]);
            CHECK_OK(t, update(t, tree, items, changes, batches[b]));
            for (uint64_t i = 0; i < batches[b]; i++) weights[items[i]] = changes[i];
            check_tree(t, tree, weights, count);
        }
    }
}

static void refuses_bad_arguments(test_run *t) {
    const uint32_t weights[] = {0, 0, 0}, changes[] = {7, 8};
    const uint64_t items[] = {3, 1};
    nvb_sum_tree *tree = build(t, weights, 3), *vast = tree;
    CHECK_REFUSED(t, update(t, tree, items, changes, 2), "no item 3");
    check_tree(t, tree, weights, 3);
    uint64_t *d_words = device_copy(t, items, sizeof items);
    CHECK_REFUSED(t,
                  nvb_sum_tree_sample(test_stream(t), tree, d_words, 1, d_words + 1, test_error(t)),
                  "no weight");
    nvb_stream *other = test_open_stream(t, NVB_DEVICE_CPU, 0);
    CHECK_REFUSED(t, nvb_sum_tree_prefix_sums(other, tree, NULL, 0, NULL, test_error(t)),
                  "another device");
    CHECK_REFUSED(t, nvb_sum_tree_build(other, NULL, UINT64_MAX, &vast, test_error(t)), "2^32");
    CHECK(t, !vast);
}

typedef struct {
    nvb_sum_tree *tree;
    uint64_t count, *d_items, *d_draws, *d_answers;
    uint32_t *d_weights;
} bench;

static void build_once(test_run *t, void *context) {
    const bench *b = context;
    nvb_sum_tree *tree = NULL;
    CHECK_OK(t, nvb_sum_tree_build(test_stream(t), b->d_weights, b->count, &tree, test_error(t)));
    nvb_sum_tree_free(tree);
}

static void update_once(test_run *t, void *context) {
    const bench *b = context;
    CHECK_OK(t, nvb_sum_tree_update(test_stream(t), b->tree, b->d_items, b->d_weights, b->count,
                                    test_error(t)));
}

static void sum_once(test_run *t, void *context) {
    const bench *b = context;
    CHECK_OK(t, nvb_sum_tree_prefix_sums(test_stream(t), b->tree, b->d_items, b->count,
                                         b->d_answers, test_error(t)));
}

static void draw_once(test_run *t, void *context) {
    const bench *b = context;
    CHECK_OK(t, nvb_sum_tree_sample(test_stream(t), b->tree, b->d_draws, b->count, b->d_answers,
                                    test_error(t)));
}

static void times_the_tree(test_run *t) {
    const uint64_t count = benchmark_size(t, 1 << 16);
    const uint32_t *weights = random_weights(t, count);
    bench b = {build(t, weights, count),
               count,
               device_copy(t, random_words(t, count, count), 8 * count),
               device_copy(t, random_words(t, count, UINT64_MAX), 8 * count),
               NVB_SCRATCH(test_stream(t), uint64_t, count),
               device_copy(t, weights, 4 * count)};
    test_measure(t, test_format(t, "build, of 2^%d items", __builtin_ctzll(count)), (double)count,
                 "items", build_once, &b);
    test_measure(t, "update at random", (double)count, "items", update_once, &b);
    test_measure(t, "prefix sums at random", (double)count, "sums", sum_once, &b);
    test_measure(t, "weighted sampling", (double)count, "draws", draw_once, &b);
}

static const test_case CASES[] = {
    {"sums and draws exactly, through updates", sums_and_draws_through_updates, BOTH_BACK_ENDS},
    {"refuses bad arguments", refuses_bad_arguments, BOTH_BACK_ENDS},
    {"build, update, sum and draw", times_the_tree, BENCHMARK},
};
TEST_SUITE(sum_tree_suite, "sum-tree", CASES);
