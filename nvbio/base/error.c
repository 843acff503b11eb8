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

static void (*listener)(const char *line);

void nvb_log_to(void (*show)(const char *line)) { listener = show; }

void nvb_debug(const char *format, ...) {
    if (!listener) return;
    nvb_error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    listener(line.message);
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
