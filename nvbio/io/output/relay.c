#include "nvbio/io/output/relay.h"

#include <pthread.h>
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"

typedef struct {
    const nvb_piece_source *source;
    const nvb_piece_sink *sink;
    pthread_mutex_t claiming;
    uint64_t tickets;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t turned;
    uint64_t turns[NVB_RELAY_TURNS];
    nvb_status status;
    nvb_error *error;
} relay;

static bool claim(relay *r, void *own, nvb_piece *piece, uint64_t *ticket) {
    pthread_mutex_lock(&r->claiming);
    const bool has_piece = r->source->claim(r->source->context, own, piece);
    *ticket = r->tickets++;
    pthread_mutex_unlock(&r->claiming);
    return has_piece;
}

/* Returns false once another thread has failed. */
static bool await_turn(relay *r, int step, uint64_t ticket) {
    pthread_mutex_lock(&r->lock);
    while (r->status == NVB_OK && r->turns[step] != ticket) pthread_cond_wait(&r->turned, &r->lock);
    const bool goes_on = r->status == NVB_OK;
    pthread_mutex_unlock(&r->lock);
    return goes_on;
}

static void end_turn(relay *r, int step) {
    pthread_mutex_lock(&r->lock);
    r->turns[step]++;
    pthread_mutex_unlock(&r->lock);
    pthread_cond_broadcast(&r->turned);
}

static nvb_status carry_pieces(relay *r, void *from, void *to, nvb_error *err) {
    const nvb_piece_sink *sink = r->sink;
    nvb_piece piece;
    for (uint64_t ticket; claim(r, from, &piece, &ticket);) {
        if (r->source->load) NVB_TRY(r->source->load(r->source->context, from, &piece, err));
        NVB_TRY(sink->prepare(sink->context, to, piece, err));
        for (int step = 0; step < NVB_RELAY_TURNS && sink->in_turn[step]; step++) {
            if (!await_turn(r, step, ticket)) return NVB_OK;
            NVB_TRY(sink->in_turn[step](sink->context, to, err));
            end_turn(r, step);
        }
    }
    return NVB_OK;
}

static void work(void *context) {
    relay *r = context;
    void *from = calloc(1, r->source->own_bytes + 1), *to = calloc(1, r->sink->own_bytes);
    nvb_error error;
    const nvb_status status =
        from && to ? carry_pieces(r, from, to, &error) : nvb_out_of_memory(&error);
    pthread_mutex_lock(&r->lock);
    if (r->status == NVB_OK && status != NVB_OK)
        r->status = nvb_fail(r->error, status, "%s", error.message);
    pthread_mutex_unlock(&r->lock);
    pthread_cond_broadcast(&r->turned);
    if (from && r->source->release) r->source->release(from);
    if (to) r->sink->release(to);
    free(from);
    free(to);
}

nvb_status nvb_relay(const nvb_piece_source *source, const nvb_piece_sink *sink, unsigned threads,
                     nvb_error *err) {
    relay r = {.source = source,
               .sink = sink,
               .claiming = PTHREAD_MUTEX_INITIALIZER,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .turned = PTHREAD_COND_INITIALIZER,
               .error = err};
    nvb_run_threads(threads, work, &r);
    return r.status;
}
