/* What the programs share. Like them, it uses only the library's installed headers. */
#pragma once
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "nvbio/job.h"

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline void show_debug_line(const char *line) {
    static double start;
    if (start == 0) start = seconds_now();
    fprintf(stderr, "debug: %7.3f s: %s\n", seconds_now() - start, line);
}

static inline void begin_program(void) {
    const char *level = getenv("NVBIO_LOG");
    const bool debugs = level && strcmp(level, "debug") == 0;
    nvb_prepare_process(debugs ? show_debug_line : NULL);
    char line[128];
    snprintf(line, sizeof line, "%s %s", program_invocation_short_name, nvb_version());
    if (debugs) show_debug_line(line);
}

/* Whether it was started through one of the links in compat/. */
static inline bool stands_in_for_bowtie2(void) {
    return strncmp(program_invocation_short_name, "bowtie2", strlen("bowtie2")) == 0;
}

/* Pipelines read the first line, in which Bowtie 2 names the binary behind its script. */
static inline void print_version(const char *program, const char *bowtie2_binary) {
    if (stands_in_for_bowtie2())
        printf("%s version 2.5.4\nThis is %s %s, not Bowtie 2.\n", bowtie2_binary, program,
               nvb_version());
    else
        printf("%s version %s\n", program, nvb_version());
}

static inline nvb_status print_text(nvb_job *job, const char *topic, nvb_error *err) {
    const char *text = nvb_job_text(job, topic, err);
    if (text) fputs(text, stdout);
    return text ? NVB_OK : NVB_ERR_IO;
}

typedef nvb_status program_fn(nvb_job *job, nvb_error *err);

/* The exit status of a program whose work ended so. Says why it failed. */
static inline int conclude(const char *program, nvb_status status, nvb_error *err) {
    if (status == NVB_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        snprintf(err->message, sizeof err->message, "standard output: %s", strerror(errno));
        status = NVB_ERR_IO;
    }
    if (status == NVB_OK) return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s%s\n", program, err->message,
            status == NVB_ERR_DEVICE ? ", or use --device cpu" : "");
    return EXIT_FAILURE;
}

static inline int run_program(const char *program, nvb_job_kind kind, int argc, char **argv,
                              program_fn *run) {
    begin_program();
    nvb_job *job = NULL;
    nvb_error err;
    nvb_status status = nvb_job_create(kind, &job, &err);
    if (status == NVB_OK) status = nvb_job_parse(job, argc, argv, &err);
    if (status == NVB_OK) status = run(job, &err);
    const int exit_status = conclude(program, status, &err);
    nvb_job_free(job);
    return exit_status;
}

/* A status line on a terminal is drawn over itself. */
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
