/* What a call tells its caller: errors, warnings, progress and the debug log. */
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

/* Ends a function that makes an object: the caller gets it, or on failure it is released. */
#define NVB_HAND_OVER(status, object, out, release)                                                \
    (*(out) = (status) == NVB_OK ? (object) : (release(object), NULL), (status))

/* Copies a caller's struct of options, which may be NULL or from an earlier release, over ours.
 * Both start with their size, and `ours` holds the defaults. */
NVB_NODISCARD nvb_status nvb_take_options(void *ours, const void *given, nvb_error *err);

/* Follows a long call, as nvb_job_listen describes. The functions below accept NULL for it. */
typedef struct {
    void (*warn)(void *context, const char *message);
    void (*progress)(void *context, const char *stage, uint64_t done, uint64_t total);
    void *context;
    bool is_cancelled; /* Set atomically. */
} nvb_listener;

/* An empty message is dropped. */
NVB_PRINTF(2) void nvb_warn(const nvb_listener *listener, const char *format, ...);

/* Call it before any other thread runs. `show` gets one line at a time, from any thread. */
void nvb_log_to(void (*show)(const char *line));
extern const nvb_listener NVB_DEBUG_LOG;
#define nvb_debug(...) nvb_warn(&NVB_DEBUG_LOG, __VA_ARGS__)

/* These two fail if the call has been cancelled. `stage` is a string constant. */
NVB_NODISCARD nvb_status nvb_check_cancelled(const nvb_listener *listener, nvb_error *err);
NVB_NODISCARD nvb_status nvb_tell_progress(const nvb_listener *listener, const char *stage,
                                           uint64_t done, uint64_t total, nvb_error *err);

NVB_END_DECLS
