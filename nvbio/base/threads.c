#include "nvbio/base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/cgroup.h"
#include "nvbio/base/memory.h"

/* A run has up to three sets of threads, whose stacks should take a small part of what there is. */
unsigned nvb_affordable_threads(unsigned wanted) {
    enum { ADDRESSES_PER_THREAD = 128 << 20 };
    const uint64_t max = 1 + nvb_free_address_space() / ADDRESSES_PER_THREAD;
    return (unsigned)NVB_MIN(wanted, max);
}

unsigned nvb_usable_cores(void) {
    cpu_set_t allowed;
    const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    const uint64_t quota = nvb_cgroup_cores("");
    return nvb_affordable_threads((unsigned)NVB_MIN((uint64_t)NVB_MAX(cores, 1), quota));
}

typedef struct {
    void (*work)(void *context);
    void *context;
} thread_task;

static void *thread_main(void *argument) {
    const thread_task *task = argument;
    task->work(task->context);
    return NULL;
}

void nvb_run_threads(unsigned threads, void (*work)(void *context), void *context) {
    thread_task task = {work, context};
    pthread_t *others = threads > 1 ? calloc(threads - 1, sizeof *others) : NULL;
    unsigned started = 0;
    while (others && started < threads - 1 &&
           pthread_create(&others[started], NULL, thread_main, &task) == 0)
        started++;
    work(context);
    while (started > 0) pthread_join(others[--started], NULL);
    free(others);
}

typedef struct {
    nvb_range_fn *body;
    const void *context;
    uint64_t count, piece;
    atomic_uint_fast64_t next;
} shared_range;

static void claim_pieces(void *context) {
    shared_range *range = context;
    for (uint64_t at; (at = atomic_fetch_add(&range->next, range->piece)) < range->count;)
        range->body(range->context, at, NVB_MIN(at + range->piece, range->count));
}

void nvb_parallel_for(unsigned threads, uint64_t count, nvb_range_fn *body, const void *context) {
    enum { PIECES_PER_THREAD = 32 }; /* Enough to even out pieces of unequal cost. */
    if (threads <= 1 || count <= 1) {
        body(context, 0, count);
        return;
    }
    shared_range range = {body, context, count,
                          nvb_divide_up(count, (uint64_t)threads * PIECES_PER_THREAD), 0};
    nvb_run_threads((unsigned)NVB_MIN(threads, count), claim_pieces, &range);
}
