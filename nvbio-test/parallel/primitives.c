/* Sort, scan, compaction and the priority deque, against qsort and plain loops. */
#include "nvbio/primitives.h"

#include <stdlib.h>
#include <string.h>

#include "nvbio-test/arrays.h"
#include "nvbio-test/toolkit/small_parts_kernels.h"

static const uint64_t COUNTS[] = {0, 1, 2, 33, 1000, 70001};

typedef struct {
    uint64_t key, place;
} placed_key;

static int compare_placed(const void *a, const void *b) {
    const placed_key *x = a, *y = b;
    return x->key != y->key ? compare_words(a, b) : compare_words(&x->place, &y->place);
}

static void check_sort(test_run *t, uint64_t count, uint64_t bound, uint64_t scale) {
    uint64_t *keys = random_words(t, count, bound), *values = random_words(t, count, UINT64_MAX);
    placed_key *sorted = TEST_ARRAY(t, placed_key, count);
    for (uint64_t i = 0; i < count; i++) sorted[i] = (placed_key){keys[i] *= scale, i};
    uint64_t *d_keys = device_copy(t, keys, 8 * count), *d_alone = device_copy(t, keys, 8 * count);
    uint64_t *d_values = device_copy(t, values, 8 * count);
    CHECK_OK(t, nvb_sort(test_stream(t), d_keys, d_values, count, test_error(t)));
    CHECK_OK(t, nvb_sort(test_stream(t), d_alone, NULL, count, test_error(t)));
    qsort(sorted, count, sizeof *sorted, compare_placed);
    for (uint64_t i = 0; i < count; i++) keys[i] = sorted[i].key;
    check_words(t, d_keys, keys, count);
    check_words(t, d_alone, keys, count);
    for (uint64_t i = 0; i < count; i++) keys[i] = values[sorted[i].place];
    check_words(t, d_values, keys, count);
}

static void sorts_stably(test_run *t) {
    for (size_t c = 0; c < NVB_COUNT_OF(COUNTS); c++) {
        check_sort(t, COUNTS[c], UINT64_MAX, 1);
        check_sort(t, COUNTS[c], 50, 1);
        check_sort(t, COUNTS[c], 4, UINT64_C(1) << 62);
    }
}

static void scans(test_run *t) {
    for (size_t c = 0; c < NVB_COUNT_OF(COUNTS); c++) {
        const uint64_t count = COUNTS[c];
        const uint32_t *sizes = (uint32_t *)random_words(t, count, UINT64_MAX);
        uint64_t *sums = random_words(t, count + 1, 99);
        uint64_t *d_sums = device_copy(t, sums, 8 * (count + 1));
        CHECK_OK(t, nvb_exclusive_scan(test_stream(t), device_copy(t, sizes, 4 * count), count,
                                       d_sums, test_error(t)));
        for (uint64_t i = 0; i <= count; i++) sums[i] = i ? sums[i - 1] + sizes[i - 1] : 0;
        check_words(t, d_sums, sums, count + 1);
    }
}

static void check_compaction(test_run *t, uint64_t count, uint64_t percent, bool has_values) {
    const uint64_t *values = random_words(t, count, UINT64_MAX);
    uint8_t *flags = TEST_ARRAY(t, uint8_t, count);
    uint64_t *expected = TEST_ARRAY(t, uint64_t, count + 1), wanted = 0, kept = 99;
    uint64_t *d_out = device_copy(t, expected, 8 * (count + 1));
    for (uint64_t i = 0; i < count; i++) {
        if (test_random(t, 100) >= percent) continue;
        flags[i] = (uint8_t)(1 + test_random(t, 255));
        expected[wanted++] = has_values ? values[i] : i;
    }
    CHECK_OK(t, nvb_compact(test_stream(t), has_values ? device_copy(t, values, 8 * count) : NULL,
                            device_copy(t, flags, count), count, d_out, &kept, test_error(t)));
    CHECK_EQUAL(t, kept, wanted);
    check_words(t, d_out, expected, count + 1);
}

static void compacts(test_run *t) {
    for (size_t c = 0; c < NVB_COUNT_OF(COUNTS); c++)
        for (uint64_t percent = 0; percent <= 100; percent += 25)
            check_compaction(t, COUNTS[c], percent, percent != 25);
}

/* The same game on a sorted array, which has room for one more. */
static uint64_t play_sorted(nvb_deque *sorted, uint64_t move, uint64_t item) {
    uint64_t *items = sorted->items;
    if (move < DEQUE_PUSH) {
        if (sorted->size == 0) return 0;
        if (move == DEQUE_POP_MAX) return items[--sorted->size];
        item = items[0];
        memmove(items, items + 1, --sorted->size * sizeof *items);
        return item;
    }
    uint64_t at = sorted->size;
    for (; at > 0 && items[at - 1] > item; at--) items[at] = items[at - 1];
    items[at] = item;
    sorted->size = NVB_MIN(sorted->size + 1, sorted->capacity);
    return sorted->size ? (at < sorted->size) + 3 * items[0] + 5 * items[sorted->size - 1] : 0;
}

static deque_args deal(test_run *t, uint64_t deques, uint64_t length, uint64_t capacities,
                       uint64_t moves, uint64_t items) {
    const uint64_t count = deques * length;
    return (deque_args){device_copy(t, random_words(t, count, moves), 8 * count),
                        device_copy(t, random_words(t, count, items), 8 * count),
                        NVB_SCRATCH(test_stream(t), uint64_t, count),
                        NVB_SCRATCH(test_stream(t), uint64_t, count),
                        length,
                        capacities};
}

static void deque_keeps_both_ends(test_run *t) {
    enum { DEQUES = 140, LENGTH = 500, COUNT = DEQUES * LENGTH };
    for (uint64_t game = 0; game < 6; game++) {
        const deque_args args = deal(t, DEQUES, LENGTH, DEQUES, 4 + game / 2, game % 2 ? 9 : ~0ULL);
        play_deque_each(test_stream(t), &args, DEQUES);
        const uint64_t *moves = test_fetch(t, args.moves, 8 * COUNT);
        uint64_t *items = test_fetch(t, args.items, 8 * COUNT), memory[DEQUES];
        for (uint64_t d = 0; d < DEQUES; d++) {
            nvb_deque sorted = {memory, d, 0};
            for (uint64_t i = d * LENGTH; i < (d + 1) * LENGTH; i++)
                items[i] = play_sorted(&sorted, moves[i], items[i]);
        }
        check_words(t, args.answers, items, COUNT);
    }
}

typedef struct {
    uint64_t count, *d_random, *d_keys, *d_values;
    uint8_t *d_flags;
    deque_args game;
} bench;

static void sort_once(test_run *t, void *context) {
    const bench *b = context;
    nvb_copy(test_stream(t), b->d_keys, b->d_random, 8 * b->count);
    CHECK_OK(t, nvb_sort(test_stream(t), b->d_keys, b->d_values, b->count, test_error(t)));
}

static void scan_once(test_run *t, void *context) {
    const bench *b = context;
    CHECK_OK(t, nvb_exclusive_scan(test_stream(t), (uint32_t *)b->d_random, b->count, b->d_keys,
                                   test_error(t)));
}

static void compact_once(test_run *t, void *context) {
    const bench *b = context;
    uint64_t kept = 0;
    CHECK_OK(t, nvb_compact(test_stream(t), b->d_random, b->d_flags, b->count, b->d_keys, &kept,
                            test_error(t)));
}

static void play_once(test_run *t, void *context) {
    const bench *b = context;
    play_deque_each(test_stream(t), &b->game, b->count / b->game.length);
}

static void times_primitives(test_run *t) {
    bench b = {.count = benchmark_size(t, 1 << 17)};
    uint64_t *words = random_words(t, b.count, UINT64_MAX);
    b.d_random = device_copy(t, words, 8 * b.count);
    b.d_keys = NVB_SCRATCH(test_stream(t), uint64_t, b.count + 1);
    for (uint64_t i = 0; i < b.count / 8; i++) words[i] &= UINT64_C(0x0101010101010101);
    b.d_flags = device_copy(t, words, b.count);
    b.game = deal(t, b.count / 128, 128, 64, 6, UINT64_MAX);
    test_measure(t, "copy and sort random 64-bit keys", (double)b.count, "keys", sort_once, &b);
    b.d_values = device_copy(t, words, 8 * b.count);
    test_measure(t, "the same with 64-bit values", (double)b.count, "keys", sort_once, &b);
    test_measure(t, "exclusive scan", (double)b.count, "items", scan_once, &b);
    test_measure(t, "compaction that keeps half", (double)b.count, "items", compact_once, &b);
    test_measure(t, "deques of up to 63 items", (double)b.count, "operations", play_once, &b);
}

static const test_case CASES[] = {
    {"sorts whole arrays, stably", sorts_stably, BOTH_BACK_ENDS},
    {"scans whole arrays", scans, BOTH_BACK_ENDS},
    {"compacts values or positions", compacts, BOTH_BACK_ENDS},
    {"a bounded deque keeps both its ends", deque_keeps_both_ends, BOTH_BACK_ENDS},
    {"sort, scan, compaction and deques", times_primitives, BENCHMARK},
};
TEST_SUITE(primitives_suite, "device", CASES);
