#include "nvBowtie/progress.h"

#include <math.h>
#include <pthread.h>

#include "nvBowtie/numbers.h"
#include "nvbio/base/threads.h"
#include "programs/status_line.h"

enum { NANOSECONDS = 1000000000, TICKS_PER_SECOND = 5 };

/* A thread draws it, so that the clock runs on while a pipe stalls or an index loads. */
static struct {
    bool is_shown;
    pthread_t thread;
    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t stopped;
    bool is_stopping;
    const char *stage;
    double start;
    uint64_t done, total;
} line = {.lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};

static number_text clock_face(double seconds) {
    number_text face;
    const unsigned whole = (unsigned)fmin(seconds, INT32_MAX);
    if (whole < 3600)
        snprintf(face.text, sizeof face.text, "%u:%02u", whole / 60, whole % 60);
    else
        snprintf(face.text, sizeof face.text, "%u:%02u:%02u", whole / 3600, whole / 60 % 60,
                 whole % 60);
    return face;
}

static void draw(void) {
    if (!line.stage) return;
    const double seconds = nvb_seconds() - line.start;
    if (line.done == 0 || seconds <= 0) {
        draw_status("%s: %s so far", line.stage, clock_face(seconds).text);
        return;
    }
    const double rate = (double)line.done / seconds;
    char outlook[64] = "";
    if (line.total >= line.done)
        snprintf(outlook, sizeof outlook, ", %" PRIu64 "%%, %s left", 100 * line.done / line.total,
                 clock_face(ceil((double)(line.total - line.done) / rate)).text);
    draw_status("%s: %s reads, %s/s%s", line.stage, grouped(line.done).text,
                grouped((uint64_t)rate).text, outlook);
}

static void *tick(void *unused) {
    pthread_mutex_lock(&line.lock);
    while (!line.is_stopping) {
        draw();
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_nsec += NANOSECONDS / TICKS_PER_SECOND;
        next =
            (struct timespec){next.tv_sec + next.tv_nsec / NANOSECONDS, next.tv_nsec % NANOSECONDS};
        pthread_cond_timedwait(&line.stopped, &line.lock, &next);
    }
    pthread_mutex_unlock(&line.lock);
    return unused;
}

void progress_start(void) { line.is_shown = pthread_create(&line.thread, NULL, tick, NULL) == 0; }

/* The rate counts from the last report of nothing done, so that skipped reads do not lower it. */
static void hear(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)context;
    pthread_mutex_lock(&line.lock);
    const bool is_new = stage != line.stage;
    if (done == 0) line.start = nvb_seconds();
    line.stage = stage;
    line.done = done;
    line.total = total;
    if (is_new) draw();
    pthread_mutex_unlock(&line.lock);
}

nvb_progress progress_of_reads(void) { return (nvb_progress){line.is_shown ? hear : NULL, NULL}; }

void progress_enter(const char *stage) { nvb_tell_progress(progress_of_reads(), stage, 0, 0); }

void progress_stop(void) {
    if (!line.is_shown) return;
    pthread_mutex_lock(&line.lock);
    line.is_stopping = true;
    pthread_cond_signal(&line.stopped);
    pthread_mutex_unlock(&line.lock);
    pthread_join(line.thread, NULL);
    line.is_shown = false;
    erase_status();
}

const char *progress_eraser(void) { return line.is_shown && may_draw_status() ? ERASE_LINE : ""; }
