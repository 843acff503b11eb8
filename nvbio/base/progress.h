#pragma once
#include "nvbio/base.h"

/* Hears how a long call is getting on, from any thread but one at a time. All zeros hears nothing.
 */
typedef struct {
    /* `stage` is a string constant. `total` is 0 when it is not known. */
    void (*report)(void *context, const char *stage, uint64_t done, uint64_t total);
    void *context;
} nvb_progress;

static inline void nvb_tell_progress(nvb_progress progress, const char *stage, uint64_t done,
                                     uint64_t total) {
    if (progress.report) progress.report(progress.context, stage, done, total);
}
