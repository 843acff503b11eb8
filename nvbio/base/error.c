#include "nvbio/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void nvb_explain(nvb_error *err, const char *format, ...) {
    if (!err) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

static void (*show_line)(const char *line);

void nvb_log_to(void (*show)(const char *line)) { show_line = show; }

static void show_debug_line(void *context, const char *line) {
    (void)context;
    if (show_line) show_line(line);
}

const nvb_listener NVB_DEBUG_LOG = {.warn = show_debug_line};

void nvb_warn(const nvb_listener *listener, const char *format, ...) {
    nvb_error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    if (listener && listener->warn && *line.message)
        listener->warn(listener->context, line.message);
}

nvb_status nvb_check_cancelled(const nvb_listener *listener, nvb_error *err) {
    if (!listener || !__atomic_load_n(&listener->is_cancelled, __ATOMIC_RELAXED)) return NVB_OK;
    return nvb_fail(err, NVB_ERR_CANCELLED, "the job was cancelled");
}

nvb_status nvb_tell_progress(const nvb_listener *listener, const char *stage, uint64_t done,
                             uint64_t total, nvb_error *err) {
    if (listener && listener->progress) listener->progress(listener->context, stage, done, total);
    return nvb_check_cancelled(listener, err);
}

nvb_status nvb_take_options(void *ours, const void *given, nvb_error *err) {
    if (!given) return NVB_OK;
    const size_t *size = given;
    if (*size < sizeof *size)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "the options lack their size: start from the defaults");
    if (*size > *(const size_t *)ours)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "the options are from a later release than this library, " NVB_VERSION);
    memcpy((size_t *)ours + 1, size + 1, *size - sizeof *size);
    return NVB_OK;
}

const char *nvb_version(void) { return NVB_VERSION; }
