#include "nvBWT/progress.h"

#include "nvbio/base/threads.h"
#include "programs/status_line.h"

static void show(void *context, const char *stage, uint64_t done, uint64_t total) {
    const double pause = 0.1, now = nvb_seconds();
    progress_line *line = context;
    if (stage == line->stage && now - line->last_shown < pause) return;
    line->stage = stage;
    line->last_shown = now;
    if (total)
        draw_status("%s: %.0f%% (%.0f s)", stage, 100.0 * (double)done / (double)total,
                    now - line->start);
    else
        draw_status("%s: %.0f Mbp (%.0f s)", stage, (double)done / 1e6, now - line->start);
}

nvb_progress progress_start(progress_line *line, bool quiet) {
    *line = (progress_line){.start = nvb_seconds()};
    return (nvb_progress){quiet || !isatty(STDERR_FILENO) ? NULL : show, line};
}

void progress_clear(const progress_line *line) {
    if (line->stage) erase_status();
}
