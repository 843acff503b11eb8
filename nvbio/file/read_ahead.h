/* Drains a pipe on a thread of its own. One program may be feeding the pipes of both mates, and it
 * would block on one while we wait for a batch from the other. */
#pragma once
#include <sys/types.h>

#include "nvbio/base.h"

typedef struct nvb_read_ahead nvb_read_ahead;

/* The descriptor may be non-blocking, and must stay open until the stop. Like read(2), these set
 * errno when they fail, and return NULL or -1. */
nvb_read_ahead *nvb_read_ahead_start(int descriptor);
ssize_t nvb_read_ahead_take(nvb_read_ahead *ahead, void *to, size_t capacity);

bool nvb_read_ahead_is_ready(nvb_read_ahead *ahead); /* Whether a take would not wait. */

/* After the first, all that is taken is copied to a temporary file. After the second, it is given
 * again before the rest. A failure to copy is reported only by the second. */
NVB_NODISCARD nvb_status nvb_read_ahead_record(nvb_read_ahead *ahead, const char *folder,
                                               nvb_error *err);
NVB_NODISCARD nvb_status nvb_read_ahead_replay(nvb_read_ahead *ahead, nvb_error *err);

/* Ends the pipe early for whichever thread takes from it. */
void nvb_read_ahead_end(nvb_read_ahead *ahead);
void nvb_read_ahead_stop(nvb_read_ahead *ahead); /* Accepts NULL. */
