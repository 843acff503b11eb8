#include "nvbio/base/log.h"

#include <stdarg.h>
#include <stdio.h>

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
