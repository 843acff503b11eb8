/* The multi-pass queue, against the same loop over a plain array. */
#include "nvbio-test/test.h"
#include "nvbio-test/work_queue_kernels.h"
#include "nvbio/queue/multipass.h"

enum { H100_THREADS = 270336 };

typedef struct {
    test_run *t;
    tree_args args;
    uint32_t *d_log;
    uint64_t capacity, loaded, steps, passes;
    uint64_t failing_pass; /* 0 for none. */
} tree_climb;

static void load_leaves(void *context, nvb_stream *stream, void *d_units, uint64_t first,
                        uint64_t count) {
    tree_climb *climb = context;
    CHECK_EQUAL(climb->t, first, climb->loaded);
    CHECK(climb->t, count <= climb->capacity && first + count <= climb->args.leaves);
    climb->loaded += count;
    climb->args.units = d_units;
    climb->args.first_leaf = first;
    start_climb_each(stream, &climb->args, count);
}

static void step_units(void *context, nvb_stream *stream, void *d_units, uint64_t count,
                       uint32_t *d_goes_on) {
    tree_climb *climb = context;
    CHECK(climb->t, count >= 1 && count <= climb->capacity);
    CHECK(climb->t, climb->steps + count < 2 * climb->args.leaves);
    if (++climb->passes == climb->failing_pass)
        nvb_stream_fail(stream, NVB_ERR_DEVICE, "the step failed");
    climb->args.units = d_units;
    climb->args.goes_on = d_goes_on;
    climb->args.log = climb->d_log + climb->steps;
    climb->steps += count;
    climb_level_each(stream, &climb->args, count);
}

static void move_slots(void *context, nvb_stream *stream, const uint32_t *d_old_slots,
                       uint64_t count) {
    tree_climb *climb = context;
    tree_args *args = &climb->args;
    CHECK(climb->t, count <= climb->capacity);
    args->old_slots = d_old_slots;
    move_slot_state_each(stream, args, count);
    nvb_copy(stream, args->slot_leaves, args->moved_leaves, count * sizeof *args->slot_leaves);
}

static nvb_multipass_work tree_work(test_run *t, uint64_t leaves, uint64_t capacity,
                                    size_t unit_bytes) {
    nvb_stream *stream = test_stream(t);
    tree_climb *climb = TEST_ARRAY(t, tree_climb, 1);
    *climb = (tree_climb){.t = t,
                          .args = {.unit_words = unit_bytes / 4,
                                   .leaves = leaves,
                                   .nodes = NVB_SCRATCH(stream, uint32_t, 2 * leaves),
                                   .faults = NVB_SCRATCH(stream, uint64_t, 1)},
                          .d_log = NVB_SCRATCH(stream, uint32_t, 2 * leaves),
                          .capacity = capacity};
    nvb_fill(stream, climb->args.nodes, 0xff, 2 * leaves * sizeof(uint32_t));
    nvb_fill(stream, climb->args.faults, 0, sizeof(uint64_t));
    return (nvb_multipass_work){.units = leaves,
                                .capacity = capacity,
                                .unit_bytes = unit_bytes,
                                .context = climb,
                                .load = load_leaves,
                                .step = step_units};
}

/* Every unit must have been in the very slot, on the very pass, that the plain loop gives it. */
static void check_order(test_run *t, const tree_climb *climb) {
    const uint64_t leaves = climb->args.leaves;
    const uint32_t *log = test_fetch(t, climb->d_log, climb->steps * sizeof *log);
    uint32_t *queue = TEST_ARRAY(t, uint32_t, NVB_MIN(climb->capacity, leaves));
    uint64_t held = 0, steps = 0, passes = 0;
    for (uint32_t leaf = 0; held > 0 || leaf < leaves; passes++) {
        while (held < climb->capacity && leaf < leaves) queue[held++] = leaf++ * TREE_LEVELS;
        CHECK(t, steps + held <= climb->steps);
        uint64_t kept = 0;
        for (uint64_t slot = 0; slot < held; slot++) {
            const uint32_t unit = queue[slot];
            CHECK_EQUAL(t, log[steps++], unit);
            if ((unit / TREE_LEVELS >> unit % TREE_LEVELS) % 2) queue[kept++] = unit + 1;
        }
        held = kept;
    }
    CHECK_EQUAL(t, climb->steps, steps);
    CHECK_EQUAL(t, climb->passes, passes);
}

static void check_climb(test_run *t, nvb_multipass_work work) {
    const tree_climb *climb = work.context;
    const nvb_queue_counts counts = nvb_queue_multipass(test_stream(t), &work);
    const uint64_t *faults = test_fetch(t, climb->args.faults, sizeof *faults);
    CHECK_EQUAL(t, *faults, 0);
    const uint32_t *nodes = test_fetch(t, climb->args.nodes, 2 * work.units * sizeof *nodes);
    uint64_t node = 0;
    for (uint64_t width = work.units; width > 0; width /= 2)
        for (uint64_t i = 0; i < width; i++) CHECK_EQUAL(t, nodes[node++], i);
    CHECK_EQUAL(t, counts.steps, node);
    CHECK_EQUAL(t, counts.passes, climb->passes);
    check_order(t, climb);
}

static void climbs_a_binary_tree(test_run *t) { check_climb(t, tree_work(t, 1 << 20, 32768, 4)); }

static void works_at_small_capacities(test_run *t) {
    static const uint64_t capacities[] = {1, 2, 3, 31, 32, 33, 127, 128, 129, 1000, 4097};
    for (size_t i = 0; i < NVB_COUNT_OF(capacities); i++) {
        const uint64_t capacity = capacities[i];
        const uint64_t leaves[] = {1, capacity, capacity + 1, 9 * capacity + 55};
        for (size_t l = 0; l < NVB_COUNT_OF(leaves); l++)
            check_climb(t, tree_work(t, leaves[l], capacity, 8));
    }
}

static void works_beyond_a_cards_threads(test_run *t) {
    check_climb(t, tree_work(t, 2 * H100_THREADS, H100_THREADS + 1, 4));
    check_climb(t, tree_work(t, 5 * H100_THREADS, 4 * H100_THREADS + 77, 4));
    check_climb(t, tree_work(t, 1000, UINT64_C(1) << 32, 4));
}

static void carries_payloads(test_run *t) {
    static const size_t sizes[] = {4, 12, 16, 36, 256, 1024};
    for (size_t i = 0; i < NVB_COUNT_OF(sizes); i++)
        check_climb(t, tree_work(t, 3001, 300, sizes[i]));
}

static void moves_state_with_its_unit(test_run *t) {
    for (uint64_t capacity = 1; capacity < 20000; capacity *= 11) {
        nvb_multipass_work work = tree_work(t, 6 * capacity + 58, capacity, 8);
        tree_climb *climb = work.context;
        climb->args.slot_leaves = NVB_SCRATCH(test_stream(t), uint32_t, capacity);
        climb->args.moved_leaves = NVB_SCRATCH(test_stream(t), uint32_t, capacity);
        work.move = move_slots;
        check_climb(t, work);
    }
}

static void check_does_nothing(test_run *t, nvb_multipass_work work) {
    const tree_climb *climb = work.context;
    const nvb_queue_counts counts = nvb_queue_multipass(test_stream(t), &work);
    CHECK(t, counts.passes == 0 && counts.steps == 0);
    CHECK(t, climb->loaded == 0 && climb->passes == 0);
}

static void accepts_an_empty_source(test_run *t) {
    check_does_nothing(t, tree_work(t, 0, 1, 4));
    check_does_nothing(t, tree_work(t, 0, UINT64_C(1) << 32, 1024));
}

static void check_refused(test_run *t, nvb_multipass_work work, const char *words) {
    check_does_nothing(t, work);
    CHECK_REFUSED(t, nvb_stream_finish(test_stream(t), test_error(t)), words);
}

static void refuses_bad_arguments(test_run *t) {
    check_refused(t, tree_work(t, 10, 0, 4), "capacity");
    check_refused(t, tree_work(t, 10, (UINT64_C(1) << 32) + 1, 4), "capacity");
    check_refused(t, tree_work(t, 10, 5, 6), "whole words");
    nvb_multipass_work vast = tree_work(t, 10, UINT64_C(1) << 32, 1 << 16);
    vast.units = vast.capacity;
    check_refused(t, vast, "out of memory");
    check_climb(t, tree_work(t, 10, 5, 4));
}

static void stops_when_a_step_fails(test_run *t) {
    const nvb_multipass_work work = tree_work(t, 1000, 10, 4);
    tree_climb *climb = work.context;
    climb->failing_pass = 3;
    CHECK_EQUAL(t, nvb_queue_multipass(test_stream(t), &work).passes, 3);
    CHECK_REFUSED(t, nvb_stream_finish(test_stream(t), test_error(t)), "the step failed");
}

static const test_case CASES[] = {
    {"climbs a binary tree of 2^20 leaves in order", climbs_a_binary_tree, BOTH_BACK_ENDS},
    {"works at capacities from 1 up", works_at_small_capacities, BOTH_BACK_ENDS},
    {"works at capacities beyond a card's threads", works_beyond_a_cards_threads, BOTH_BACK_ENDS},
    {"carries payloads of 4 to 1,024 bytes", carries_payloads, BOTH_BACK_ENDS},
    {"moves a slot's state with its unit", moves_state_with_its_unit, BOTH_BACK_ENDS},
    {"accepts an empty source", accepts_an_empty_source, BOTH_BACK_ENDS},
    {"refuses bad arguments", refuses_bad_arguments, BOTH_BACK_ENDS},
    {"stops when a step fails", stops_when_a_step_fails, BOTH_BACK_ENDS},
};
TEST_SUITE(work_queue_suite, "work-queue", CASES);
