#include "nvbio/base/threads.h"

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

void nvb_run_threads(unsigned threads, void (*work)(void *context), void *context) {
    nvb_task *others = threads > 1 ? calloc(threads - 1, sizeof *others) : NULL;
    unsigned started = 0;
    while (others && started < threads - 1 && nvb_task_start(&others[started], work, context) == 0)
        started++;
    work(context);
    while (started > 0) nvb_task_wait(&others[--started]);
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

void nvb_backlog_change(nvb_backlog *b, int64_t items) {
    pthread_mutex_lock(&b->lock);
    b->size += (uint64_t)items;
    pthread_cond_broadcast(&b->changed);
    pthread_mutex_unlock(&b->lock);
}

void nvb_backlog_end(nvb_backlog *b, int error) {
    pthread_mutex_lock(&b->lock);
    b->has_ended = true;
    if (error && !b->error) b->error = error;
    pthread_cond_broadcast(&b->changed);
    pthread_mutex_unlock(&b->lock);
}

uint64_t nvb_backlog_await_items(nvb_backlog *b) {
    pthread_mutex_lock(&b->lock);
    while (b->size == 0 && !b->has_ended) pthread_cond_wait(&b->changed, &b->lock);
    const uint64_t items = b->size;
    pthread_mutex_unlock(&b->lock);
    return items;
}

bool nvb_backlog_is_ready(nvb_backlog *b) {
    pthread_mutex_lock(&b->lock);
    const bool is_ready = b->size > 0 || b->has_ended;
    pthread_mutex_unlock(&b->lock);
    return is_ready;
}

uint64_t nvb_backlog_await_room(nvb_backlog *b, uint64_t capacity) {
    pthread_mutex_lock(&b->lock);
    while (b->size >= capacity && !b->has_ended) pthread_cond_wait(&b->changed, &b->lock);
    const uint64_t room = b->has_ended ? 0 : capacity - b->size;
    pthread_mutex_unlock(&b->lock);
    return room;
}
