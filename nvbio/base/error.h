#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

NVB_PRINTF(2) void nvb_explain(nvb_error *err, const char *format, ...);

/* Explains a failure in `err` and yields `status`. */
#define nvb_fail(err, status, ...) (nvb_explain(err, __VA_ARGS__), status)
#define nvb_out_of_memory(err) nvb_fail(err, NVB_ERR_MEMORY, "out of memory")

/* For functions that hold nothing to release: returns the status of a call that fails. */
#define NVB_TRY(call)                                                                              \
    do {                                                                                           \
        const nvb_status tried = (call);                                                           \
        if (tried != NVB_OK) return tried;                                                         \
    } while (0)

/* What the library decides along the way, for a program that wants to show it. */

/* Call it before any other thread runs. `show` gets one line at a time, from any thread. */
void nvb_log_to(void (*show)(const char *line));

NVB_PRINTF(1) void nvb_debug(const char *format, ...);

NVB_END_DECLS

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

NVB_BEGIN_DECLS

/* Copies a caller's struct of options, which may be NULL or from an earlier release, over ours.
 * Both start with their size, and `ours` holds the defaults. */
NVB_NODISCARD nvb_status nvb_take_options(void *ours, const void *given, nvb_error *err);

NVB_END_DECLS
