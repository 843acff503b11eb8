/* The line that shows a run's progress on a terminal. */
#include <inttypes.h>
#include <math.h>
#include <pthread.h>

#include "nvBowtie/nvBowtie.h"

/* A thread draws it, so that the clock runs on while a pipe stalls or an index loads. */
static struct {
    bool is_shown;
    pthread_mutex_t lock; /* Guards the rest. */
    const char *stage;    /* NULL before the start and after the stop. */
    double start;
    uint64_t done, total;
} line = {.lock = PTHREAD_MUTEX_INITIALIZER};

typedef struct {
    char text[32];
} number_text;

/* Such as 1,234,567, whatever the locale. */
static number_text grouped(uint64_t number) {
    number_text written = {""};
    char digits[24], *to = written.text;
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) *to++ = ',';
        *to++ = digits[i];
    }
    return written;
}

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
    const double seconds = seconds_now() - line.start;
    if (line.done == 0 || seconds <= 0) {
        draw_status("%s: %s so far", line.stage, clock_face(seconds).text);
        return;
    }
    const double rate = (double)line.done / seconds;
    char outlook[64] = "";
    if (line.total >= line.done)
        snprintf(outlook, sizeof outlook, ", %" PRIu64 "%%, %s left", 100 * line.done / line.total,
                 clock_face(ceil((double)(line.total - line.done) / rate)).text);
    draw_status("%s: %s %s, %s/s%s", line.stage, grouped(line.done).text,
                strcmp(line.stage, "coverage") ? "reads" : "fragments",
                grouped((uint64_t)rate).text, outlook);
}

static void *tick(void *unused) {
    enum { MICROSECONDS = 200000 };
    pthread_detach(pthread_self());
    for (bool goes_on = true; goes_on; usleep(MICROSECONDS)) {
        pthread_mutex_lock(&line.lock);
        if ((goes_on = line.stage)) draw();
        pthread_mutex_unlock(&line.lock);
    }
    return unused;
}

/* The rate counts from the last report of nothing done, so that skipped reads do not lower it. */
static void hear(void *job, const char *stage, uint64_t done, uint64_t total) {
    /* The stages of indexing a FASTA file count as loading. */
    const bool is_ours = !strcmp(stage, "loading") || !strcmp(stage, "aligning") ||
                         !strcmp(stage, "sorting") || !strcmp(stage, "coverage");
    if (!is_ours || nvb_job_statistic(job, "writes_to_terminal") > 0) return;
    pthread_mutex_lock(&line.lock);
    if (!line.stage) line.is_shown = pthread_create(&(pthread_t){0}, NULL, tick, NULL) == 0;
    const bool is_new = stage != line.stage;
    if (done == 0) line.start = seconds_now();
    line.stage = stage;
    line.done = done;
    line.total = total;
    if (is_new && line.is_shown) draw();
    pthread_mutex_unlock(&line.lock);
}

/* In one call, so that the message takes the line's place. */
static void warn(void *job, const char *message) {
    (void)job;
    fprintf(stderr, "%sWarning: %s\n", line.is_shown && may_draw_status() ? ERASE_LINE : "",
            message);
}

void show_messages(nvb_job *job, bool shows_progress) {
    nvb_job_listen(job, warn, shows_progress ? hear : NULL, job);
}

void stop_progress(void) {
    pthread_mutex_lock(&line.lock);
    line.stage = NULL;
    pthread_mutex_unlock(&line.lock);
    if (line.is_shown) erase_status();
}
