#pragma once
#include <time.h>

#include "nvbio/base.h"
NVB_BEGIN_DECLS

/* Fewer than are wanted only under a limit on the address space. */
unsigned nvb_affordable_threads(unsigned wanted);

/* The cores this process may use: its affinity mask, held to its container's CPU quota. */
unsigned nvb_usable_cores(void);

/* Calls work(context) on `threads` threads, the caller's among them, and waits for all. If the
 * system refuses a thread, fewer run: `work` must claim its share rather than assume one. */
void nvb_run_threads(unsigned threads, void (*work)(void *context), void *context);

typedef void nvb_range_fn(const void *context, uint64_t begin, uint64_t end);

/* Covers [0, count) with calls to `body` on up to `threads` threads, in no set order. */
void nvb_parallel_for(unsigned threads, uint64_t count, nvb_range_fn *body, const void *context);

NVB_END_DECLS

/* Seconds since some fixed moment. */
static inline double nvb_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
