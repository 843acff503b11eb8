/* The ordered pipeline. Items are numbered as they leave the source, and pass each ordered stage in
 * the order of those batch ids. */
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/stages.h"

static const uint64_t NO_BATCH = UINT64_MAX;

typedef struct worker {
    struct run *run;
    struct worker *next;
    uint64_t batch;
    pthread_cond_t changed; /* Its own, so that the end of a stage wakes only the next in line. */
    max_align_t item[];
} worker;

typedef struct run {
    nvb_host_pipeline pipeline;
    bool has_ended; /* Belongs to whoever is at the source. */

    pthread_mutex_t lock; /* Guards the rest, and the workers' batch ids. */
    uint64_t batches, next_at_source, *next_at_stage, failed_batch;
    nvb_status status;
    nvb_error *error;
    worker *workers;
    const worker *alone;
    void (*on_pause)(void *item);
    unsigned running; /* Workers that hold memory and are not paused. */
} run;

static worker *worker_of(void *item) { return (worker *)((char *)item - offsetof(worker, item)); }

static void tell_all(const run *r) {
    for (worker *w = r->workers; w; w = w->next) pthread_cond_signal(&w->changed);
}

static void unlock_and_tell(run *r) {
    tell_all(r);
    pthread_mutex_unlock(&r->lock);
}

/* Requires the lock. */
static void pause_if_asked(worker *w) {
    run *r = w->run;
    if (!r->alone || r->alone == w) return;
    r->on_pause(w->item);
    r->running--;
    tell_all(r);
    while (r->alone) pthread_cond_wait(&w->changed, &r->lock);
    r->running++;
}

/* Waits until *next is the worker's batch, unless `next` is NULL. Returns false once an earlier
 * batch has failed. */
static bool may_go_on(worker *w, const uint64_t *next) {
    run *r = w->run;
    pthread_mutex_lock(&r->lock);
    for (pause_if_asked(w); w->batch < r->failed_batch && next && *next != w->batch;
         pause_if_asked(w))
        pthread_cond_wait(&w->changed, &r->lock);
    const bool goes_on = w->batch < r->failed_batch;
    pthread_mutex_unlock(&r->lock);
    return goes_on;
}

static void let_next_in(run *r, uint64_t *next) {
    pthread_mutex_lock(&r->lock);
    ++*next;
    worker *w = r->workers;
    while (w && w->batch != *next) w = w->next;
    pthread_mutex_unlock(&r->lock);
    if (w) pthread_cond_signal(&w->changed);
}

nvb_status nvb_enter_stage(void *item, size_t stage) {
    worker *w = worker_of(item);
    return may_go_on(w, &w->run->next_at_stage[stage]) ? NVB_OK : NVB_ERR_CANCELLED;
}

void nvb_pause_others(void *item, void (*on_pause)(void *item)) {
    run *r = worker_of(item)->run;
    pthread_mutex_lock(&r->lock);
    r->alone = worker_of(item);
    r->on_pause = on_pause;
    tell_all(r);
    while (r->running > 1) pthread_cond_wait(&worker_of(item)->changed, &r->lock);
    pthread_mutex_unlock(&r->lock);
}

void nvb_resume_others(void *item) {
    run *r = worker_of(item)->run;
    pthread_mutex_lock(&r->lock);
    r->alone = NULL;
    unlock_and_tell(r);
}

static nvb_status carry_items(worker *w, nvb_error *err) {
    run *r = w->run;
    const nvb_host_pipeline *p = &r->pipeline;
    for (;;) {
        pthread_mutex_lock(&r->lock);
        w->batch = r->batches++;
        pthread_mutex_unlock(&r->lock);
        if (!may_go_on(w, &r->next_at_source)) return NVB_OK;
        if (!r->has_ended) NVB_TRY(p->source(p->context, w->item, &r->has_ended, err));
        const bool has_ended = r->has_ended;
        let_next_in(r, &r->next_at_source);
        if (has_ended) return NVB_OK;
        for (size_t s = 0; s < p->stage_count; s++) {
            uint64_t *next = p->stages[s].is_ordered ? &r->next_at_stage[s] : NULL;
            if (!may_go_on(w, next)) return NVB_OK;
            NVB_TRY(p->stages[s].run(p->context, w->item, err));
            if (next) let_next_in(r, next);
        }
    }
}

static bool follows_another(const worker *w) {
    for (const worker *other = w->run->workers; other; other = other->next)
        if (other->batch < w->batch) return true;
    return false;
}

/* An item that stops short may hold what earlier ones still use, such as their file. */
static void leave(worker *w, nvb_status status, const nvb_error *error) {
    run *r = w->run;
    pthread_mutex_lock(&r->lock);
    if (status != NVB_OK && w->batch < r->failed_batch) {
        r->failed_batch = w->batch;
        r->status = nvb_fail(r->error, status, "%s", error->message);
    }
    if (r->alone == w) r->alone = NULL;
    tell_all(r);
    for (pause_if_asked(w); r->status != NVB_OK && follows_another(w); pause_if_asked(w))
        pthread_cond_wait(&w->changed, &r->lock);
    w->batch = NO_BATCH;
    unlock_and_tell(r);
}

static void work(void *context) {
    run *r = context;
    worker *w = calloc(1, sizeof *w + r->pipeline.item_bytes);
    if (!w) return;
    pthread_mutex_lock(&r->lock);
    *w = (worker){r, r->workers, NO_BATCH, PTHREAD_COND_INITIALIZER};
    r->workers = w;
    r->running++;
    pthread_mutex_unlock(&r->lock);
    nvb_error error = {""};
    leave(w, carry_items(w, &error), &error);
    if (r->pipeline.release) r->pipeline.release(r->pipeline.context, w->item);
    pthread_mutex_lock(&r->lock);
    r->running--;
    unlock_and_tell(r);
}

nvb_status nvb_run_stages(const nvb_host_pipeline *pipeline, nvb_error *err) {
    run r = {.pipeline = NVB_HOST_PIPELINE_DEFAULTS, .failed_batch = NO_BATCH, .error = err};
    NVB_TRY(nvb_take_options(&r.pipeline, pipeline, err));
    if (!r.pipeline.source) return nvb_fail(err, NVB_ERR_ARGUMENT, "a pipeline needs a source");
    if ((r.next_at_stage = calloc(r.pipeline.stage_count + 1, sizeof *r.next_at_stage)))
        nvb_run_threads(r.pipeline.threads ? r.pipeline.threads : nvb_usable_cores(), work, &r);
    if (!r.workers) r.status = nvb_out_of_memory(err);
    for (worker *next = NULL; r.workers; r.workers = next) {
        next = r.workers->next;
        free(r.workers);
    }
    free(r.next_at_stage);
    return r.status;
}
