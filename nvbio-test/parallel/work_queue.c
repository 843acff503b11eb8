/* Every kind of queue, against a replay of its schedule from a log of the steps. */
#include "nvbio-test/parallel/work_queue.h"

#include <string.h>

#include "nvbio-test/test.h"
#include "nvbio/parallel/multipass.h"

enum { H100_THREADS = 270336, KINDS = NVB_QUEUE_MULTI_PASS + 1 };

static const char *const KIND_NAMES[KINDS] = {"in place", "persistent warps", "persistent threads",
                                              "ordered", "multi-pass"};

typedef struct {
    tree_climb climb;
    nvb_queue_options options;
    nvb_queue_stats stats;
    uint64_t capacity; /* No more than the leaves. */
} trial;

static void load_leaf(void *climb, uint64_t number, uint64_t slot, void *unit) {
    tree_load(climb, number, slot, unit, ((tree_climb *)climb)->words);
}

static bool climb_level(void *climb, uint64_t slot, void *unit) {
    return tree_rise(climb, slot, unit, ((tree_climb *)climb)->words);
}

static void move_slot(void *climb, uint64_t from_slot, uint64_t to_slot) {
    tree_move(climb, from_slot, to_slot);
}

static nvb_queue_work plain_work(tree_climb *climb) {
    return (nvb_queue_work){.units = climb->leaves,
                            .unit_bytes = 4 * (size_t)climb->words,
                            .context = climb,
                            .load = load_leaf,
                            .step = climb_level,
                            .move = climb->has_mover ? move_slot : NULL};
}

nvb_status climb_tree(nvb_stream *stream, tree_climb *climb, const nvb_queue_options *options,
                      nvb_queue_stats *stats, nvb_error *err) {
#if NVB_CUDA
    return climb_by_template(stream, climb, options, stats, err);
#else
    const nvb_queue_work work = plain_work(climb);
    return nvb_queue_run(stream, &work, options, stats, err);
#endif
}

static void run_trial(test_run *t, void *context) {
    trial *run = context;
    CHECK_OK(t, climb_tree(test_stream(t), &run->climb, &run->options, &run->stats, test_error(t)));
}

static void *filled(test_run *t, uint8_t value, size_t bytes) {
    void *d_bytes = nvb_scratch(test_stream(t), bytes);
    nvb_fill(test_stream(t), d_bytes, value, bytes);
    return d_bytes;
}

static trial new_trial(test_run *t, int kind, uint64_t leaves, uint64_t capacity, uint32_t words) {
    trial run = {.options = NVB_QUEUE_DEFAULTS, .capacity = NVB_MIN(capacity, leaves)};
    run.options.kind = (nvb_queue_kind)kind;
    run.options.capacity = capacity;
    run.climb = (tree_climb){.leaves = leaves,
                             .slots = (kind >= NVB_QUEUE_ORDERED ? 2 : 1) * run.capacity,
                             .words = words,
                             .nodes = filled(t, 0xff, 2 * leaves * sizeof(uint32_t)),
                             .faults = filled(t, 0, sizeof(uint64_t))};
    return run;
}

static uint32_t steps_from(uint32_t leaf) { return 1 + (uint32_t)__builtin_ctz(~leaf); }

typedef struct {
    uint32_t steps_left[NVB_QUEUE_WARP], busy;
    uint32_t next_lane; /* Where the refill under way goes on. */
} warp_model;

static void take_turn(warp_model *warp, uint64_t *turns) {
    for (uint32_t lane = 0; lane < NVB_QUEUE_WARP; lane++)
        if (warp->steps_left[lane] && --warp->steps_left[lane] == 0) warp->busy--;
    ++*turns;
}

/* Hands each warp the units that it got, in order: each must land in the lane where it ran. */
static uint64_t replay_warps(test_run *t, const trial *run, const tree_step *log) {
    const nvb_queue_kind kind = run->options.kind;
    const uint32_t percent = kind == NVB_QUEUE_PERSISTENT_THREADS ? run->options.refill_percent : 0;
    uint32_t *slots = TEST_ARRAY(t, uint32_t, run->climb.leaves);
    for (uint64_t i = 0; i < run->stats.steps; i++) slots[log[i].unit / TREE_LEVELS] = log[i].slot;
    const uint64_t warp_count = nvb_divide_up(run->capacity, NVB_QUEUE_WARP);
    warp_model *warps = TEST_ARRAY(t, warp_model, warp_count);
    uint64_t turns = 0;
    for (uint32_t leaf = 0; leaf < run->climb.leaves; leaf++) {
        if (kind == NVB_QUEUE_IN_PLACE) CHECK_EQUAL(t, slots[leaf], leaf % run->capacity);
        const uint32_t lane = slots[leaf] % NVB_QUEUE_WARP;
        const uint64_t width = NVB_MIN(run->capacity - (slots[leaf] - lane), NVB_QUEUE_WARP);
        warp_model *warp = &warps[slots[leaf] / NVB_QUEUE_WARP];
        if (warp->busy == width) {
            while (warp->busy && 100 * (uint64_t)warp->busy >= percent * width)
                take_turn(warp, &turns);
            warp->next_lane = 0;
        }
        while (warp->steps_left[warp->next_lane]) warp->next_lane++;
        CHECK_EQUAL(t, lane, warp->next_lane);
        warp->steps_left[lane] = steps_from(leaf);
        warp->busy++;
    }
    for (uint64_t w = 0; w < warp_count; w++)
        while (warps[w].busy) take_turn(&warps[w], &turns);
    return turns;
}

/* A round's units must fill the first slots in input order, and all slots unless none are left. */
typedef struct {
    uint64_t base, width, range, count, newest;
    bool was_short;
} block_model;

static uint64_t end_round(test_run *t, block_model *block, uint32_t *leaves_from_1) {
    uint32_t *round = leaves_from_1 + block->base;
    const uint64_t count = block->count;
    for (uint64_t i = 0; i < count; i++) CHECK(t, round[i] > (i ? round[i - 1] : 0));
    if (count == 0) return 0;
    CHECK(t, !block->was_short || round[count - 1] <= block->newest);
    block->was_short |= count < block->width;
    block->newest = NVB_MAX(block->newest, round[count - 1]);
    block->count = 0;
    memset(round, 0, count * sizeof *round);
    return nvb_divide_up(count, NVB_QUEUE_WARP);
}

static uint64_t replay_blocks(test_run *t, const trial *run, const tree_step *log) {
    const uint64_t width = run->options.kind == NVB_QUEUE_ORDERED ? NVB_QUEUE_BLOCK : run->capacity;
    const uint64_t block_count = nvb_divide_up(run->capacity, width);
    block_model *blocks = TEST_ARRAY(t, block_model, block_count);
    for (uint64_t b = 0; b < block_count; b++)
        blocks[b] =
            (block_model){.base = b * width, .width = NVB_MIN(width, run->capacity - b * width)};
    uint32_t *leaves_from_1 = TEST_ARRAY(t, uint32_t, run->capacity);
    uint64_t turns = 0;
    for (uint64_t i = 0; i < run->stats.steps; i++) {
        const uint64_t range = log[i].slot / run->capacity, place = log[i].slot % run->capacity;
        block_model *block = &blocks[place / width];
        if (range != block->range) turns += end_round(t, block, leaves_from_1);
        CHECK_EQUAL(t, leaves_from_1[place], 0);
        leaves_from_1[place] = 1 + log[i].unit / TREE_LEVELS;
        block->range = range;
        block->count++;
    }
    for (uint64_t b = 0; b < block_count; b++) turns += end_round(t, &blocks[b], leaves_from_1);
    return turns;
}

static void check_tree(test_run *t, const trial *run) {
    const tree_climb *climb = &run->climb;
    CHECK_THAT(t, *(uint64_t *)test_fetch(t, climb->faults, sizeof(uint64_t)) == 0,
               "%s, capacity %llu: a unit or its slot was damaged", KIND_NAMES[run->options.kind],
               (unsigned long long)run->capacity);
    const uint32_t *nodes = test_fetch(t, climb->nodes, 2 * climb->leaves * sizeof *nodes);
    uint64_t node = 0;
    for (uint64_t width = climb->leaves; width > 0; width /= 2)
        for (uint64_t i = 0; i < width; i++) CHECK_EQUAL(t, nodes[node++], i);
    CHECK_EQUAL(t, run->stats.steps, node);
}

/* Returns the utilisation. */
static double check_climb(test_run *t, trial run) {
    tree_climb *climb = &run.climb;
    const bool moves = run.options.kind >= NVB_QUEUE_ORDERED;
    climb->has_mover = climb->words == TREE_MOVER_WORDS;
    if (climb->has_mover || !moves) climb->slot_leaves = filled(t, 0xff, 4 * climb->slots);
    climb->log = filled(t, 0, 2 * climb->leaves * sizeof *climb->log);
    climb->logged = filled(t, 0, sizeof *climb->logged);
    run_trial(t, &run);
    check_tree(t, &run);
    CHECK_EQUAL(t, *(uint64_t *)test_fetch(t, climb->logged, sizeof(uint64_t)), run.stats.steps);
    const tree_step *log = test_fetch(t, climb->log, run.stats.steps * sizeof *log);
    const uint64_t turns = moves ? replay_blocks(t, &run, log) : replay_warps(t, &run, log);
    CHECK_EQUAL(t, run.stats.turns, turns);
    CHECK(t, run.stats.utilisation == (double)run.stats.steps / (32.0 * (double)turns));
    return run.stats.utilisation;
}

static void climbs_a_binary_tree(test_run *t) {
    double used[KINDS];
    for (int kind = 0; kind < KINDS; kind++)
        used[kind] = check_climb(t, new_trial(t, kind, 1 << 20, 32768, 1));
    CHECK(t, used[NVB_QUEUE_IN_PLACE] == used[NVB_QUEUE_PERSISTENT_WARPS]);
    CHECK(t, used[NVB_QUEUE_PERSISTENT_WARPS] < 0.3 && used[NVB_QUEUE_PERSISTENT_THREADS] > 0.6);
    CHECK(t, used[NVB_QUEUE_ORDERED] > 0.9 && used[NVB_QUEUE_MULTI_PASS] > 0.99);
}

static void moves_state_at_small_capacities(test_run *t) {
    static const uint64_t capacities[] = {1, 2, 31, 32, 33, 127, 128, 129, 1000, 4097};
    for (int kind = 0; kind < KINDS; kind++) {
        for (size_t i = 0; i < NVB_COUNT_OF(capacities); i++) {
            const uint64_t capacity = capacities[i];
            const uint64_t leaves[] = {1, capacity, capacity + 1, 5 * capacity + 23};
            for (size_t l = 0; l < NVB_COUNT_OF(leaves); l++)
                check_climb(t, new_trial(t, kind, leaves[l], capacity, TREE_MOVER_WORDS));
        }
    }
}

static void works_beyond_a_gpus_threads(test_run *t) {
    const uint64_t threads = nvb_stream_on_gpu(test_stream(t)) ? H100_THREADS : 10000;
    for (int kind = 0; kind < KINDS; kind++) {
        check_climb(t, new_trial(t, kind, 3 * threads, 2 * threads + 77, TREE_MOVER_WORDS));
        check_climb(t, new_trial(t, kind, 1000, UINT64_C(1) << 32, 1));
    }
}

static void carries_payloads(test_run *t) {
    for (int kind = 0; kind < KINDS; kind++)
        for (uint32_t words = 1; words <= 256; words *= 4)
            check_climb(t, new_trial(t, kind, 3001, 300, words));
}

static void refills_at_any_threshold(test_run *t) {
    for (uint32_t percent = 0; percent <= 100; percent += 20) {
        trial run = new_trial(t, NVB_QUEUE_PERSISTENT_THREADS, 5000, 75, 1);
        run.options.refill_percent = percent;
        check_climb(t, run);
    }
}

static void accepts_no_units(test_run *t) {
    for (int kind = 0; kind < KINDS; kind++) {
        trial run = new_trial(t, kind, 0, 1, 1);
        run.stats = (nvb_queue_stats){1, 1, 1};
        run_trial(t, &run);
        check_tree(t, &run);
        CHECK(t, run.stats.turns == 0 && run.stats.utilisation == 0);
    }
}

static void load_countdown(void *sums, uint64_t number, uint64_t slot, void *unit) {
    (void)sums, (void)slot;
    memset(unit, (int)number, 3);
}

static bool count_down(void *sums, uint64_t slot, void *unit) {
    (void)slot;
    uint8_t *bytes = unit;
    ((uint32_t *)sums)[bytes[2]] += bytes[0];
    return bytes[0]-- > 0;
}

static void runs_plain_callbacks(test_run *t) {
    for (int kind = 0; kind <= KINDS; kind++) {
        uint32_t sums[200] = {0};
        const nvb_queue_work work = {200, 3, sums, load_countdown, count_down, NULL, NULL};
        const nvb_queue_options options = {sizeof options, 70, (nvb_queue_kind)kind, 50};
        CHECK_OK(t, nvb_queue_run(test_stream(t), &work, kind < KINDS ? &options : NULL, NULL,
                                  test_error(t)));
        for (uint32_t i = 0; i < work.units; i++) CHECK_EQUAL(t, sums[i], i * (i + 1) / 2);
    }
}

static void check_refused(test_run *t, nvb_queue_work work, nvb_queue_options options,
                          const char *words) {
    CHECK_REFUSED(t, nvb_queue_run(test_stream(t), &work, &options, NULL, test_error(t)), words);
}

static const char *fail_to_launch(void *context, const nvb_queue_launch *launch) {
    (void)context, (void)launch;
    return "no kernel";
}

static void refuses_bad_arguments(test_run *t) {
    trial run = new_trial(t, NVB_QUEUE_MULTI_PASS, 10, 5, 1);
    nvb_queue_work work = plain_work(&run.climb);
    const size_t size = sizeof run.options;
    const uint64_t max = UINT64_C(1) << 32;
    check_refused(t, work, (nvb_queue_options){0}, "size");
    check_refused(t, work, (nvb_queue_options){.size = size}, "capacity");
    check_refused(t, work, (nvb_queue_options){.size = size, .capacity = max + 1}, "capacity");
    check_refused(t, work, (nvb_queue_options){size, 1, (nvb_queue_kind)KINDS, 0}, "kinds");
    check_refused(t, work, (nvb_queue_options){size, 1, NVB_QUEUE_IN_PLACE, 101}, "percent");
    check_refused(t, (nvb_queue_work){.units = UINT64_MAX}, run.options, "2^63");
    check_refused(t, (nvb_queue_work){.unit_bytes = 65537}, run.options, "65,536");
    check_refused(t, (nvb_queue_work){.load = load_leaf}, run.options, "to step");
    if (nvb_stream_on_gpu(test_stream(t))) check_refused(t, work, run.options, "queue.cuh");
    work.launch = fail_to_launch;
    if (nvb_stream_on_gpu(test_stream(t))) check_refused(t, work, run.options, "no kernel");
    work.units = max;
    work.unit_bytes = 1 << 16;
    check_refused(t, work, (nvb_queue_options){size, max, NVB_QUEUE_MULTI_PASS, 0}, "memory");
    check_climb(t, run);
}

static void load_nothing(void *passes, nvb_stream *stream, void *d_units, uint64_t first,
                         uint64_t count) {
    (void)passes, (void)stream, (void)d_units, (void)first, (void)count;
}

static void fail_third_pass(void *passes, nvb_stream *stream, void *d_units, uint64_t count,
                            uint32_t *d_goes_on) {
    (void)d_units;
    if (++*(int *)passes == 3) nvb_stream_fail(stream, NVB_ERR_DEVICE, "the step failed");
    nvb_fill(stream, d_goes_on, 0, count * sizeof *d_goes_on);
}

static void stops_when_a_pass_fails(test_run *t) {
    int passes = 0;
    const nvb_multipass_work work = {1000, 10, 4, &passes, load_nothing, fail_third_pass, NULL};
    CHECK_EQUAL(t, nvb_queue_multipass(test_stream(t), &work).passes, 3);
    CHECK_REFUSED(t, nvb_stream_finish(test_stream(t), test_error(t)), "the step failed");
}

static void times_each_kind(test_run *t) {
    const bool on_gpu = nvb_stream_on_gpu(test_stream(t));
    for (int kind = 0; kind < KINDS; kind++) {
        for (uint32_t words = 1; words <= 256; words *= 4) {
            const uint64_t leaves = (on_gpu ? 1 << 24 : 1 << 16) / NVB_MAX(words / 16, 1);
            const nvb_scratch_level mark = nvb_scratch_mark(test_stream(t));
            trial run = new_trial(t, kind, leaves, on_gpu ? 1 << 18 : 1 << 14, words);
            run_trial(t, &run);
            if (words == 256) check_tree(t, &run);
            test_measure(t,
                         test_format(t, "%s, %u-byte units, %.0f%% utilisation", KIND_NAMES[kind],
                                     4 * words, 100 * run.stats.utilisation),
                         (double)leaves, "units", run_trial, &run);
            nvb_scratch_release(test_stream(t), mark);
        }
    }
}

static const test_case CASES[] = {
    {"each kind climbs a tree of 2^20 leaves on schedule", climbs_a_binary_tree, BOTH_BACK_ENDS},
    {"moves slots' state, at capacities from 1 up", moves_state_at_small_capacities,
     BOTH_BACK_ENDS},
    {"works at capacities beyond a GPU's threads", works_beyond_a_gpus_threads, BOTH_BACK_ENDS},
    {"carries payloads of 4 to 1,024 bytes", carries_payloads, BOTH_BACK_ENDS},
    {"refills at any threshold", refills_at_any_threshold, BOTH_BACK_ENDS},
    {"accepts no units", accepts_no_units, BOTH_BACK_ENDS},
    {"runs plain C callbacks on units of 3 bytes", runs_plain_callbacks, HOST_ONLY},
    {"refuses bad arguments", refuses_bad_arguments, BOTH_BACK_ENDS},
    {"stops when a pass fails", stops_when_a_pass_fails, BOTH_BACK_ENDS},
    {"climbing a tree, two steps a unit", times_each_kind, BENCHMARK},
};
TEST_SUITE(work_queue_suite, "work-queue", CASES);
