#include "nvbio/file/read_ahead.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "nvbio/file/pending_file.h"

/* Above one mate's share of the largest batch. In less memory, batches are smaller too. */
enum { MAX_RING_BYTES = 96 << 20, MIN_RING_BYTES = 4 << 20, SHARE_OF_MEMORY = 16 };
enum { PIPE_BYTES = 1 << 20 };

struct nvb_read_ahead {
    int descriptor, stop_event;
    nvb_backlog backlog; /* Bytes in the ring. */
    size_t size, first;

    const char *folder; /* Of the copy, while it is being made. */
    int copy, copy_error;
    uint64_t unreplayed;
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

static void fill(void *context) {
    nvb_read_ahead *ahead = context;
    for (size_t at = 0, room; (room = nvb_backlog_await_room(&ahead->backlog, ahead->size));) {
        const ssize_t got =
            read_when_ready(ahead, ahead->ring + at, NVB_MIN(room, ahead->size - at));
        if (got <= 0) {
            nvb_backlog_end(&ahead->backlog, got < 0 ? errno : 0);
            return;
        }
        at = (at + (size_t)got) % ahead->size;
        nvb_backlog_change(&ahead->backlog, got);
    }
}

nvb_read_ahead *nvb_read_ahead_start(int descriptor) {
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES); /* It only spares system calls, so it may fail. */
    const uint64_t share = nvb_available_memory() / SHARE_OF_MEMORY;
    const size_t size = NVB_MAX(NVB_MIN(share, MAX_RING_BYTES), MIN_RING_BYTES);
    nvb_read_ahead *ahead = malloc(sizeof *ahead + size);
    if (!ahead) return NULL;
    *ahead = (nvb_read_ahead){descriptor, eventfd(0, EFD_CLOEXEC), .size = size, .copy = -1};
    const int error =
        ahead->stop_event < 0 ? errno : nvb_task_start(&ahead->backlog.task, fill, ahead);
    if (error == 0) return ahead;
    if (ahead->stop_event >= 0) close(ahead->stop_event);
    free(ahead);
    errno = error;
    return NULL;
}

nvb_status nvb_read_ahead_record(nvb_read_ahead *ahead, const char *folder, nvb_error *err) {
    ahead->folder = folder;
    return nvb_open_unnamed(folder, &ahead->copy, err);
}

nvb_status nvb_read_ahead_replay(nvb_read_ahead *ahead, nvb_error *err) {
    if (ahead->copy_error)
        return nvb_fail(err, NVB_ERR_IO, "cannot keep its start in %s: %s; give --temp-directory",
                        ahead->folder, strerror(ahead->copy_error));
    ahead->folder = NULL;
    ahead->unreplayed = (uint64_t)lseek(ahead->copy, 0, SEEK_CUR);
    lseek(ahead->copy, 0, SEEK_SET);
    return NVB_OK;
}

static ssize_t take_copy(nvb_read_ahead *ahead, void *to, size_t capacity) {
    const ssize_t got = read(ahead->copy, to, capacity);
    if (got <= 0) return errno = got ? errno : EIO, -1;
    if ((ahead->unreplayed -= (uint64_t)got) == 0) (void)!ftruncate(ahead->copy, 0);
    return got;
}

ssize_t nvb_read_ahead_take(nvb_read_ahead *ahead, void *to, size_t capacity) {
    if (ahead->unreplayed) return take_copy(ahead, to, capacity);
    const size_t ready = nvb_backlog_await_items(&ahead->backlog);
    if (ready == 0 && (errno = ahead->backlog.error)) return -1;
    const size_t bytes = NVB_MIN(NVB_MIN(ready, capacity), ahead->size - ahead->first);
    memcpy(to, ahead->ring + ahead->first, bytes);
    ahead->first = (ahead->first + bytes) % ahead->size;
    nvb_backlog_change(&ahead->backlog, -(int64_t)bytes);
    if (ahead->folder && nvb_write_all(ahead->copy, to, bytes) != bytes) ahead->copy_error = errno;
    return (ssize_t)bytes;
}

bool nvb_read_ahead_is_ready(nvb_read_ahead *ahead) {
    return ahead->unreplayed || nvb_backlog_is_ready(&ahead->backlog);
}

void nvb_read_ahead_end(nvb_read_ahead *ahead) { nvb_backlog_end(&ahead->backlog, 0); }

void nvb_read_ahead_stop(nvb_read_ahead *ahead) {
    if (!ahead) return;
    nvb_read_ahead_end(ahead);
    eventfd_write(ahead->stop_event, 1);
    nvb_task_wait(&ahead->backlog.task);
    close(ahead->stop_event);
    if (ahead->copy >= 0) close(ahead->copy);
    free(ahead);
}
