#include "nvbio/stages.h"

#include <pthread.h>
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"

typedef struct {
    nvb_host_pipeline pipeline;
    pthread_mutex_t sourcing; /* Guards the next two. */
    uint64_t tickets;
    bool has_ended;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t turned;
    uint64_t *turns;
    uint64_t failed_ticket; /* UINT64_MAX while all is well. */
    nvb_status status;
    nvb_error *error;
} run;

/* `turn` may be NULL. Returns false once an earlier item has failed. */
static bool may_go_on(run *r, const uint64_t *turn, uint64_t ticket) {
    pthread_mutex_lock(&r->lock);
    while (ticket < r->failed_ticket && turn && *turn != ticket)
        pthread_cond_wait(&r->turned, &r->lock);
    const bool goes_on = ticket < r->failed_ticket;
    pthread_mutex_unlock(&r->lock);
    return goes_on;
}

static void end_turn(run *r, uint64_t *turn) {
    pthread_mutex_lock(&r->lock);
    ++*turn;
    pthread_mutex_unlock(&r->lock);
    pthread_cond_broadcast(&r->turned);
}

static nvb_status carry_items(run *r, void *item, uint64_t *ticket, nvb_error *err) {
    const nvb_host_pipeline *p = &r->pipeline;
    for (;;) {
        pthread_mutex_lock(&r->sourcing);
        *ticket = r->tickets++;
        r->has_ended |= !may_go_on(r, NULL, *ticket);
        const nvb_status status =
            r->has_ended ? NVB_OK : p->source(p->context, item, &r->has_ended, err);
        const bool has_ended = r->has_ended |= status != NVB_OK;
        pthread_mutex_unlock(&r->sourcing);
        if (has_ended) return status;
        for (size_t s = 0; s < p->stage_count; s++) {
            uint64_t *turn = p->stages[s].is_ordered ? &r->turns[s] : NULL;
            if (!may_go_on(r, turn, *ticket)) return NVB_OK;
            NVB_TRY(p->stages[s].run(p->context, item, err));
            if (turn) end_turn(r, turn);
        }
    }
}

static void work(void *context) {
    run *r = context;
    void *item = calloc(1, r->pipeline.item_bytes + 1);
    uint64_t ticket = 0;
    nvb_error error = {""};
    const nvb_status status =
        item ? carry_items(r, item, &ticket, &error) : nvb_out_of_memory(&error);
    pthread_mutex_lock(&r->lock);
    if (status != NVB_OK && ticket < r->failed_ticket) {
        r->failed_ticket = ticket;
        r->status = nvb_fail(r->error, status, "%s", error.message);
    }
    pthread_mutex_unlock(&r->lock);
    pthread_cond_broadcast(&r->turned);
    if (item && r->pipeline.release) r->pipeline.release(r->pipeline.context, item);
    free(item);
}

nvb_status nvb_run_stages(const nvb_host_pipeline *pipeline, nvb_error *err) {
    run r = {.pipeline = NVB_HOST_PIPELINE_DEFAULTS,
             .sourcing = PTHREAD_MUTEX_INITIALIZER,
             .lock = PTHREAD_MUTEX_INITIALIZER,
             .turned = PTHREAD_COND_INITIALIZER,
             .failed_ticket = UINT64_MAX,
             .error = err};
    NVB_TRY(nvb_take_options(&r.pipeline, pipeline, err));
    if (!r.pipeline.source) return nvb_fail(err, NVB_ERR_ARGUMENT, "a pipeline needs a source");
    if (!(r.turns = calloc(r.pipeline.stage_count + 1, sizeof *r.turns)))
        return nvb_out_of_memory(err);
    nvb_run_threads(r.pipeline.threads ? r.pipeline.threads : nvb_usable_cores(), work, &r);
    free(r.turns);
    return r.status;
}
