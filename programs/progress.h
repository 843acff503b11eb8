/* Runs a job with its warnings on standard error, and its progress there if that is a terminal. */
#pragma once
#include "programs/program.h"

typedef struct {
    const char *program, *unit; /* The unit is a million of what the job counts. */
    double start, last_shown;
    const char *stage;
} progress_line;

static inline void show_progress(void *context, const char *stage, uint64_t done, uint64_t total) {
    const double pause = 0.1, now = seconds_now();
    progress_line *line = context;
    if (stage == line->stage && now - line->last_shown < pause) return;
    line->stage = stage;
    line->last_shown = now;
    if (total)
        draw_status("%s: %.0f%% (%.0f s)", stage, 100.0 * (double)done / (double)total,
                    now - line->start);
    else
        draw_status("%s: %.0f %s (%.0f s)", stage, (double)done / 1e6, line->unit,
                    now - line->start);
}

static inline void show_warning(void *context, const char *message) {
    const progress_line *line = context;
    if (line->stage) erase_status();
    fprintf(stderr, "%s: warning: %s\n", line->program, message);
}

static inline nvb_status run_with_progress(nvb_job *job, const char *program, const char *unit,
                                           nvb_error *err) {
    const bool shows =
        !nvb_job_get(job, "quiet") && !stands_in_for_bowtie2() && isatty(STDERR_FILENO);
    progress_line line = {program, unit, .start = seconds_now()};
    nvb_job_listen(job, show_warning, shows ? show_progress : NULL, &line);
    const nvb_status status = nvb_job_run(job, err);
    nvb_job_listen(job, NULL, NULL, NULL);
    if (line.stage) erase_status();
    return status;
}
