/* What the programs share. */
#pragma once
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "nvbio/file/pending_file.h"

static inline void show_debug_line(const char *line) {
    static double start;
    if (start == 0) start = nvb_seconds();
    fprintf(stderr, "debug: %7.3f s: %s\n", nvb_seconds() - start, line);
}

/* stdio drops what a non-blocking descriptor has no room for. */
static inline void wait_when_full(int descriptor, FILE **stream, int buffering) {
    FILE *waiting = fcntl(descriptor, F_GETFL) & O_NONBLOCK ? nvb_waiting_stream(descriptor) : NULL;
    if (waiting && setvbuf(waiting, NULL, buffering, 0) == 0) *stream = waiting;
}

/* By default each thread reserves 64M for a heap of its own, and 8M or more for its stack. */
static inline void spare_address_space(void) {
    enum { STACK_BYTES = 2 << 20 };
    pthread_attr_t attributes;
    if (nvb_free_address_space() == UINT64_MAX || pthread_attr_init(&attributes) != 0) return;
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

static inline void begin_program(void) {
    /* A file would otherwise take a closed stream's number, and get its warnings. Each is opened
     * the wrong way round, so that using it still fails. */
    for (int stream = 0; stream < 3; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream ? O_RDONLY : O_WRONLY);
    wait_when_full(STDOUT_FILENO, &stdout, _IOFBF);
    wait_when_full(STDERR_FILENO, &stderr, _IONBF);
    spare_address_space();
    /* Left to itself, malloc comes to keep freed blocks of up to 32M, beyond any budget. */
    mallopt(M_MMAP_THRESHOLD, NVB_HUGE_PAGE);
    const char *level = getenv("NVBIO_LOG");
    if (level && strcmp(level, "debug") == 0) nvb_log_to(show_debug_line);
    nvb_debug("%s " NVB_VERSION, program_invocation_short_name);
}

/* Whether it was started through one of the links in compat/. */
static inline bool stands_in_for_bowtie2(void) {
    return strncmp(program_invocation_short_name, "bowtie2", strlen("bowtie2")) == 0;
}

/* Pipelines read the first line, in which Bowtie 2 names the binary behind its script. */
static inline void print_version(const char *program, const char *bowtie2_binary) {
    if (stands_in_for_bowtie2())
        printf("%s version 2.5.4\nThis is %s %s, not Bowtie 2.\n", bowtie2_binary, program,
               NVB_VERSION);
    else
        printf("%s version %s\n", program, NVB_VERSION);
}

/* The exit status of a program whose work ended so. Says why it failed. */
static inline int conclude(const char *program, nvb_status status, nvb_error *err) {
    if (status == NVB_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = nvb_fail(err, NVB_ERR_IO, "standard output: %s", strerror(errno));
    if (status == NVB_OK) return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s%s\n", program, err->message,
            status == NVB_ERR_DEVICE ? ", or use --device cpu" : "");
    return EXIT_FAILURE;
}
