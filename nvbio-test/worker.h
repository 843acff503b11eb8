/* Runs tests in a child process, so that one that crashes or hangs fails alone. The child lives on
 * while its tests pass, since a GPU takes long to start. The driver itself never touches CUDA. */
#pragma once
#include <sys/types.h>

#include "nvbio-test/test.h"

typedef struct {
    int which;          /* The GPU to test, NVB_DEVICE_AUTO, or NVB_DEVICE_CPU for none. */
    const char *folder; /* For the tests' files. */
    int time_limit;     /* Of a test, in seconds. */
    pid_t child;        /* 0 while there is none. */
    int socket;
} worker;

/* A child's first words. */
typedef struct {
    bool has_gpu;
    nvb_error gpu; /* What it is, or why there is none. */
} greeting;

/* Fails if a device that was asked for cannot be opened. */
NVB_NODISCARD nvb_status worker_start(worker *w, greeting *hello, nvb_error *err);

void worker_run(worker *w, const test_case *test, bool on_gpu, test_result *result);

/* Fails if the child does not end well, as when a sanitizer finds a leak. */
NVB_NODISCARD nvb_status worker_stop(worker *w, nvb_error *err);
