/* The line that shows a run's progress on a terminal. Until the start, and after the stop, these do
 * nothing. */
#pragma once
#include "nvbio/base/error.h"

void progress_start(void);
void progress_enter(const char *stage); /* A string constant. */
nvb_progress progress_of_reads(void);
void progress_stop(void);

/* Print this at the start of a message, in the same call, and the message takes the line's place.
 */
const char *progress_eraser(void);
