/* One line on standard error that is drawn over itself. Only for a terminal. */
#pragma once
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "nvbio/base.h"

#define ERASE_LINE "\r\033[K"

/* A job in the background would write over what the user is typing. */
static inline bool may_draw_status(void) {
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground < 0 || foreground == getpgrp();
}

/* It is cut to the terminal's width, since a line that wraps cannot be erased. */
NVB_PRINTF(1) static inline void draw_status(const char *format, ...) {
    char text[128];
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, window.ws_col ? NVB_MIN(window.ws_col, sizeof text) : sizeof text, format,
              arguments);
    va_end(arguments);
    if (may_draw_status()) fprintf(stderr, ERASE_LINE "%s", text);
}

static inline void erase_status(void) { draw_status("%s", ""); }
