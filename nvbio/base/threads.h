/* The host's threads. All of them come from one pool. */
#pragma once
#include <pthread.h>
#include <time.h>

#include "nvbio/base.h"
NVB_BEGIN_DECLS

/* Seconds since some fixed moment. */
static inline double nvb_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Fewer than are wanted only under a limit on the address space. */
unsigned nvb_affordable_threads(unsigned wanted);

/* The cores this process may use: its affinity mask, held to its container's CPU quota. */
unsigned nvb_usable_cores(void);

/* A call on a thread of the pool. It starts at once, so it may wait for other tasks. */
typedef struct nvb_task {
    void (*work)(void *context);
    void *context;
    struct nvb_task *next;
    bool is_running;
} nvb_task;

/* Returns 0, or why the system refused a thread, as errno would. */
int nvb_task_start(nvb_task *task, void (*work)(void *context), void *context);
void nvb_task_wait(nvb_task *task); /* Accepts one that is all zeros, or could not start. */

/* Calls work(context) on `threads` threads, the caller's among them, and waits for all. If the
 * system refuses a thread, fewer run: `work` must claim its share rather than assume one. */
void nvb_run_threads(unsigned threads, void (*work)(void *context), void *context);

typedef void nvb_range_fn(const void *context, uint64_t begin, uint64_t end);

/* Covers [0, count) with calls to `body` on up to `threads` threads, in no set order. */
void nvb_parallel_for(unsigned threads, uint64_t count, nvb_range_fn *body, const void *context);

/* Counts what one thread has produced and another has yet to consume, for I/O in the background.
 * The items are the caller's. Start from all zeros, which Linux takes for an unlocked mutex. */
typedef struct {
    nvb_task task; /* For whichever side runs in the background. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t size;
    bool has_ended;
    int error; /* An errno. Read it once a wait has seen the end. */
} nvb_backlog;

void nvb_backlog_change(nvb_backlog *backlog, int64_t items);

/* Either side may end it. The first error is kept. */
void nvb_backlog_end(nvb_backlog *backlog, int error);

/* Waits for items, and returns their number: 0 only at the end. */
uint64_t nvb_backlog_await_items(nvb_backlog *backlog);
bool nvb_backlog_is_ready(nvb_backlog *backlog); /* Whether that would not wait. */

/* Waits until there are fewer than `capacity`, and returns how many more fit: 0 only at the end. */
uint64_t nvb_backlog_await_room(nvb_backlog *backlog, uint64_t capacity);

/* For a stage of nvb_run_stages, given its item. Waits until the item is next at a later, ordered
 * stage, whose work it may then begin. Fails, with no message, once an earlier item has failed. */
NVB_NODISCARD nvb_status nvb_enter_stage(void *item, size_t stage);

/* For the earliest item, which then runs alone. Each other thread calls `on_pause` for its own item
 * before it waits. A failure resumes them too. */
void nvb_pause_others(void *item, void (*on_pause)(void *item));
void nvb_resume_others(void *item);

NVB_END_DECLS
