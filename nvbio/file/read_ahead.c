#include "nvbio/file/read_ahead.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "nvbio/base/memory.h"

/* Above one mate's share of the largest batch. In less memory, batches are smaller too. */
enum { MAX_RING_BYTES = 64 << 20, MIN_RING_BYTES = 4 << 20, SHARE_OF_MEMORY = 16 };

struct nvb_read_ahead {
    int descriptor, stop_event;
    size_t size; /* Of the ring. */
    pthread_t thread;
    pthread_mutex_t lock; /* Guards the next three lines. */
    uint64_t filled, taken;
    bool has_ended;
    int error;
    pthread_cond_t changed;
    char ring[];
};

/* Returns 0 at the end of the pipe, and when stopped. */
static ssize_t read_when_ready(const nvb_read_ahead *ahead, void *to, size_t capacity) {
    struct pollfd events[] = {{ahead->descriptor, POLLIN, 0}, {ahead->stop_event, POLLIN, 0}};
    for (;;) {
        ssize_t result = poll(events, NVB_COUNT_OF(events), -1);
        if (result > 0) result = events[1].revents ? 0 : read(ahead->descriptor, to, capacity);
        if (result >= 0 || (errno != EINTR && errno != EAGAIN)) return result;
    }
}

static void *fill(void *context) {
    nvb_read_ahead *ahead = context;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->has_ended) {
        const size_t at = ahead->filled % ahead->size;
        const size_t room = NVB_MIN(ahead->size - (ahead->filled - ahead->taken), ahead->size - at);
        if (room == 0) {
            pthread_cond_wait(&ahead->changed, &ahead->lock);
            continue;
        }
        pthread_mutex_unlock(&ahead->lock);
        const ssize_t got = read_when_ready(ahead, ahead->ring + at, room);
        const int error = got < 0 ? errno : 0;
        pthread_mutex_lock(&ahead->lock);
        ahead->filled += (uint64_t)NVB_MAX(got, 0);
        ahead->has_ended |= got <= 0;
        ahead->error = error;
        pthread_cond_broadcast(&ahead->changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

nvb_read_ahead *nvb_read_ahead_start(int descriptor) {
    const uint64_t share = nvb_available_memory() / SHARE_OF_MEMORY;
    const size_t size = NVB_MAX(NVB_MIN(share, MAX_RING_BYTES), MIN_RING_BYTES);
    nvb_read_ahead *ahead = malloc(sizeof *ahead + size);
    if (!ahead) return NULL;
    *ahead = (nvb_read_ahead){.descriptor = descriptor,
                              .size = size,
                              .stop_event = eventfd(0, EFD_CLOEXEC),
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    const int error =
        ahead->stop_event < 0 ? errno : pthread_create(&ahead->thread, NULL, fill, ahead);
    if (error == 0) return ahead;
    if (ahead->stop_event >= 0) close(ahead->stop_event);
    free(ahead);
    errno = error;
    return NULL;
}

ssize_t nvb_read_ahead_take(nvb_read_ahead *ahead, void *to, size_t capacity) {
    pthread_mutex_lock(&ahead->lock);
    while (ahead->taken == ahead->filled && !ahead->has_ended)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    const size_t at = ahead->taken % ahead->size;
    const size_t ready = NVB_MIN(ahead->filled - ahead->taken, ahead->size - at);
    const int error = ahead->error;
    pthread_mutex_unlock(&ahead->lock);
    if (ready == 0 && error) {
        errno = error;
        return -1;
    }
    const size_t bytes = NVB_MIN(ready, capacity);
    memcpy(to, ahead->ring + at, bytes);
    pthread_mutex_lock(&ahead->lock);
    ahead->taken += bytes;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    return (ssize_t)bytes;
}

void nvb_read_ahead_stop(nvb_read_ahead *ahead) {
    if (!ahead) return;
    pthread_mutex_lock(&ahead->lock);
    ahead->has_ended = true;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    eventfd_write(ahead->stop_event, 1);
    pthread_join(ahead->thread, NULL);
    close(ahead->stop_event);
    free(ahead);
}
