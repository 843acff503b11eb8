/* Each thread guesses where a block starts in a chunk of the file, and makes a token list from
 * there. The caller applies the token lists in order. It takes one only if the one before ended at
 * its very start, and decodes any gap itself, so a wrong guess costs time and nothing else. */
#include "nvbio/codec/inflate.h"

#include <stdlib.h>

#include "nvbio/base/threads.h"
#include "nvbio/codec/inflate_decoder.h"

enum { CHUNK_BYTES = 1 << 20, MAX_THREADS = 8, CHUNKS_PER_THREAD = 2 };

typedef struct {
    nvb_decoder *decoder;
    nvb_tokens tokens;
    uint64_t start;
} chunk;

typedef struct {
    chunk chunk;
    bool is_busy;
} slot;

struct nvb_inflater {
    uint64_t chunk_bits;
    unsigned thread_count, slot_count;
    nvb_task threads[MAX_THREADS];

    pthread_mutex_t lock; /* Guards this group, but a busy slot's chunk is its thread's. */
    pthread_cond_t freed, filled;
    uint64_t first_wanted, unclaimed;
    bool is_stopping;
    slot slots[MAX_THREADS * CHUNKS_PER_THREAD];

    chunk current;
    nvb_unpack_result applied;
    nvb_token_window window;
};

static void decode_chunk(chunk *c, uint64_t from, uint64_t to) {
    c->start = nvb_decoder_seek_block(c->decoder, from, to);
    if (c->start != NVB_NO_BLOCK) c->tokens = nvb_decoder_run(c->decoder, to);
}

static void decode_ahead(void *context) {
    nvb_inflater *z = context;
    pthread_mutex_lock(&z->lock);
    while (!z->is_stopping) {
        const uint64_t number = NVB_MAX(z->unclaimed, z->first_wanted);
        slot *s = &z->slots[number % z->slot_count];
        if (s->is_busy || number >= z->first_wanted + z->slot_count) {
            pthread_cond_wait(&z->freed, &z->lock);
            continue;
        }
        z->unclaimed = number + 1;
        s->is_busy = true;
        pthread_mutex_unlock(&z->lock);
        decode_chunk(&s->chunk, number * z->chunk_bits, (number + 1) * z->chunk_bits);
        pthread_mutex_lock(&z->lock);
        s->is_busy = false;
        pthread_cond_signal(&z->filled);
    }
    pthread_mutex_unlock(&z->lock);
}

/* Takes the token list of the chunk that holds `block`, if it starts there. */
static bool take_chunk(nvb_inflater *z, uint64_t block) {
    const uint64_t number = block / z->chunk_bits;
    if (number < z->first_wanted) return false;
    slot *s = &z->slots[number % z->slot_count];
    pthread_mutex_lock(&z->lock);
    if (z->first_wanted < number) pthread_cond_broadcast(&z->freed);
    z->first_wanted = number;
    while (s->is_busy || z->unclaimed <= number) pthread_cond_wait(&z->filled, &z->lock);
    const chunk next = s->chunk;
    if (next.start == block) {
        s->chunk = z->current;
        z->current = next;
    }
    z->first_wanted++;
    pthread_cond_signal(&z->freed);
    pthread_mutex_unlock(&z->lock);
    return next.start == block;
}

static void next_tokens(nvb_inflater *z) {
    const uint64_t block = nvb_decoder_block(z->current.decoder);
    uint64_t stop = 0;
    if (block != NVB_NO_BLOCK) {
        if (take_chunk(z, block)) return;
        stop = (block / z->chunk_bits + 1) * z->chunk_bits;
    }
    z->current.tokens = nvb_decoder_run(z->current.decoder, stop);
}

nvb_unpack_result nvb_inflater_read(nvb_inflater *z, uint8_t *to, size_t capacity, size_t *got) {
    nvb_tokens *tokens = &z->current.tokens;
    for (*got = 0; *got < capacity && z->applied == NVB_UNPACK_GOES_ON;) {
        if (tokens->copies == tokens->end) {
            const nvb_unpack_result result = nvb_decoder_result(z->current.decoder);
            if (result != NVB_UNPACK_GOES_ON) return result;
            next_tokens(z);
        }
        z->applied = nvb_apply_tokens(&z->window, tokens, to, capacity, got);
    }
    return z->applied;
}

static bool prepare(nvb_inflater *z, nvb_inflater_options options) {
    const uint64_t start = 8 * options.offset;
    nvb_decoder *first = nvb_decoder_create(options.descriptor, z->chunk_bits / 8);
    z->current.decoder = first;
    if (!first || nvb_decoder_seek_block(first, start + z->chunk_bits, start + 2 * z->chunk_bits) ==
                      NVB_NO_BLOCK)
        return false;
    nvb_decoder_seek_member(first, start);
    z->first_wanted = start / z->chunk_bits;
    for (slot *s = z->slots; s < z->slots + z->slot_count; s++)
        if (!(s->chunk.decoder = nvb_decoder_create(options.descriptor, z->chunk_bits / 8)))
            return false;
    return true;
}

nvb_inflater *nvb_inflater_start(nvb_inflater_options options) {
    const unsigned threads = NVB_MIN(options.threads, MAX_THREADS);
    nvb_inflater *z = malloc(sizeof *z);
    if (!z) return NULL;
    *z = (nvb_inflater){.chunk_bits = 8 * (options.chunk_bytes ? options.chunk_bytes : CHUNK_BYTES),
                        .slot_count = threads * CHUNKS_PER_THREAD,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .freed = PTHREAD_COND_INITIALIZER,
                        .filled = PTHREAD_COND_INITIALIZER};
    if (prepare(z, options))
        while (z->thread_count < threads &&
               nvb_task_start(&z->threads[z->thread_count], decode_ahead, z) == 0)
            z->thread_count++;
    if (z->thread_count > 0) return z;
    nvb_inflater_stop(z);
    return NULL;
}

void nvb_inflater_stop(nvb_inflater *z) {
    if (!z) return;
    pthread_mutex_lock(&z->lock);
    z->is_stopping = true;
    pthread_cond_broadcast(&z->freed);
    pthread_mutex_unlock(&z->lock);
    while (z->thread_count > 0) nvb_task_wait(&z->threads[--z->thread_count]);
    for (unsigned i = 0; i < z->slot_count; i++) free(z->slots[i].chunk.decoder);
    free(z->current.decoder);
    free(z);
}
