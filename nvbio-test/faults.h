/* Runs a piece of work again and again, with each of its calls failing in turn. */
#pragma once
#include "nvbio-test/test.h"

/* Set it up with make_trial. */
typedef struct {
    test_run *t;
    nvb_stream *stream; /* On a small device of its own, and used for every run. */
    const char *folder; /* For the work's files, which are part of its result. */
    const void *data;
    uint64_t digest;
} trial;

trial *make_trial(test_run *t);

/* Releases all that it takes, except what the library promises to leave empty after a failure. It
 * may not call the test_ functions, which hold memory. */
typedef nvb_status trial_work(trial *run, nvb_error *err);

/* Each run must give the result of one without failures, or else one line with the cause and no
 * files; and it must leave nothing held. Files with "side" in their names may stay, if all are
 * whole. */
void check_faults(trial *run, trial_work *work, const void *data);

/* These add to the result. */
void note_bytes(trial *run, const void *bytes, size_t size);
void note_array(trial *run, const void *d_bytes, size_t size);
void note_lists(trial *run, nvb_lists *lists); /* And frees them. */
