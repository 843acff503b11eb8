/* The staged host pipeline. */
#include <stdatomic.h>

#include "nvbio-test/test.h"
#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/stages.h"

enum { ITEMS = 2000, THREADS = 5 };

typedef struct {
    uint64_t made, written, first_failing; /* From that item on, every third fails. */
    uint64_t output[ITEMS];
    atomic_uint released;
} run;

static nvb_status count_up(void *context, void *item, bool *has_ended, nvb_error *err) {
    run *r = context;
    if (r->made > ITEMS) return nvb_fail(err, NVB_ERR_IO, "read after the end");
    *has_ended = (*(uint64_t *)item = r->made++) == ITEMS;
    return NVB_OK;
}

static uint64_t churned(uint64_t value) {
    for (uint64_t rounds = nvb_mix(value) % 3000; rounds > 0; rounds--) value = nvb_mix(value);
    return value;
}

static nvb_status churn(void *context, void *item, nvb_error *err) {
    const uint64_t number = *(uint64_t *)item, first = ((run *)context)->first_failing;
    *(uint64_t *)item = churned(number);
    return number >= first && (number - first) % 3 == 0
               ? nvb_fail(err, NVB_ERR_FORMAT, "item %lu.", number)
               : NVB_OK;
}

static nvb_status write_out(void *context, void *item, nvb_error *err) {
    (void)err;
    run *r = context;
    r->output[r->written++] = *(uint64_t *)item;
    return NVB_OK;
}

static void release(void *context, void *item) {
    (void)item;
    ((run *)context)->released++;
}

static void keeps_order_up_to_the_first_failure(test_run *t) {
    static const nvb_host_stage stages[] = {{churn, false}, {write_out, true}};
    for (uint64_t first_failing = 0; first_failing <= ITEMS; first_failing += ITEMS / 4) {
        run *r = TEST_ARRAY(t, run, 1);
        r->first_failing = first_failing;
        const nvb_host_pipeline pipeline = {sizeof pipeline, r,      THREADS, sizeof(uint64_t),
                                            count_up,        stages, 2,       release};
        if (first_failing == ITEMS)
            CHECK_OK(t, nvb_run_stages(&pipeline, test_error(t)));
        else
            CHECK_REFUSED(t, nvb_run_stages(&pipeline, test_error(t)),
                          test_format(t, "item %lu.", first_failing));
        CHECK_EQUAL(t, r->written, first_failing);
        CHECK_EQUAL(t, r->released, THREADS);
        for (uint64_t i = 0; i < r->written; i++) CHECK(t, r->output[i] == churned(i));
    }
}

static _Thread_local unsigned tasks_on_this_thread;

static void note_reuse(void *reuses) { *(unsigned *)reuses += tasks_on_this_thread++ > 0; }

/* Each waits for all the others, so a task that was only queued would hang them. */
static void meet(void *barrier) { pthread_barrier_wait(barrier); }

static void the_pool_reuses_threads_and_queues_nothing(test_run *t) {
    unsigned reuses = 0;
    for (int i = 0; i < 100; i++) {
        nvb_task task;
        CHECK_EQUAL(t, nvb_task_start(&task, note_reuse, &reuses), 0);
        nvb_task_wait(&task);
    }
    CHECK(t, reuses > 0);
    for (unsigned threads = 2; threads < 40; threads += 3) {
        pthread_barrier_t barrier;
        pthread_barrier_init(&barrier, NULL, threads);
        nvb_run_threads(threads, meet, &barrier);
        pthread_barrier_destroy(&barrier);
    }
}

static const test_case CASES[] = {
    {"the pool reuses threads, and queues nothing", the_pool_reuses_threads_and_queues_nothing,
     HOST_ONLY},
    {"stages keep order, up to the first failure", keeps_order_up_to_the_first_failure, HOST_ONLY},
};
TEST_SUITE(library_stages_suite, "work-queue", CASES);
