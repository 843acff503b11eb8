/* A line of progress on standard error, if that is a terminal. */
#pragma once
#include "nvbio/base/error.h"

typedef struct {
    double start, last_shown;
    const char *stage;
} progress_line;

nvb_progress progress_start(progress_line *line, bool quiet);
void progress_clear(const progress_line *line);
