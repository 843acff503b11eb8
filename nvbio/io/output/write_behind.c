#include "nvbio/io/output/write_behind.h"

#include <fcntl.h>
#include <unistd.h>

/* Close on the writer's heels, it slows the writer to the disk's pace. */
enum { STEP = 32 << 20, LAG = 1 << 30, NAP_MICROSECONDS = 2000 };

/* A thread of its own, since the call waits whenever the disk's queue is full. */
static void *follow(void *context) {
    nvb_write_behind *b = context;
    for (uint64_t at = 0; !b->is_stopping;) {
        if (at + LAG > b->written)
            usleep(NAP_MICROSECONDS);
        else if (sync_file_range(b->descriptor, (off_t)at, STEP, SYNC_FILE_RANGE_WRITE) == 0)
            at += STEP;
        else
            break;
    }
    return NULL;
}

void nvb_write_behind_note(nvb_write_behind *b, int descriptor, uint64_t written) {
    b->written = written;
    if (b->has_thread || written < LAG) return;
    b->descriptor = descriptor;
    b->has_thread = pthread_create(&b->thread, NULL, follow, b) == 0;
}

void nvb_write_behind_stop(nvb_write_behind *b) {
    b->is_stopping = true;
    if (b->has_thread) pthread_join(b->thread, NULL);
    b->has_thread = false;
}
