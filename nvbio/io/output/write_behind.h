/* Keeps the disk busy with a large file while it grows. Left alone, Linux starts only when a tenth
 * of memory is dirty, and soon afterwards holds the writer back. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>

#include "nvbio/base.h"

/* Start from all zeros. */
typedef struct {
    pthread_t thread;
    int descriptor;
    bool has_thread;
    _Atomic uint64_t written;
    atomic_bool is_stopping;
} nvb_write_behind;

/* Tells it how much has been written in all. It is only a hint, so nothing here fails. */
void nvb_write_behind_note(nvb_write_behind *behind, int descriptor, uint64_t written);
void nvb_write_behind_stop(nvb_write_behind *behind);
