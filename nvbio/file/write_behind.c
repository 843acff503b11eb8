#include "nvbio/file/write_behind.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"

enum { MILLISECONDS_BETWEEN_TRIES = 10 };

struct nvb_write_behind {
    const char *path;
    nvb_pending_file *pending; /* NULL for a pipe, which is written without blocking. */
    int descriptor, stop_event;
    nvb_backlog backlog;     /* Bytes in the list. */
    nvb_bytes *first, *last; /* The first is written already, so the list is never empty. */
};

/* Waits for room in the file, or with no descriptor for a while. Sets errno if it was stopped. */
static bool await_room(const nvb_write_behind *file) {
    struct pollfd events[] = {{file->descriptor, POLLOUT, 0}, {file->stop_event, POLLIN, 0}};
    poll(events, NVB_COUNT_OF(events), file->descriptor < 0 ? MILLISECONDS_BETWEEN_TRIES : -1);
    errno = ECANCELED;
    return !events[1].revents;
}

static int open_pipe(const char *path) { return open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC); }

/* These two return an errno, or 0. A blocking open could not be stopped. */
static int await_reader(nvb_write_behind *file) {
    while (file->descriptor < 0 && (file->descriptor = open_pipe(file->path)) < 0)
        if (errno != ENXIO || !await_room(file)) return errno;
    return 0;
}

static int write_piece(const nvb_write_behind *file, const nvb_bytes *piece) {
    for (size_t done = 0; done < piece->size;) {
        if (!await_room(file)) return errno;
        const ssize_t written = write(file->descriptor, piece->bytes + done, piece->size - done);
        if (written < 0 && errno != EAGAIN && errno != EINTR) return errno;
        done += (size_t)NVB_MAX(written, 0);
    }
    return 0;
}

static void drain(void *context) {
    nvb_write_behind *file = context;
    int error = await_reader(file);
    while (!error && nvb_backlog_await_items(&file->backlog)) {
        nvb_bytes *piece = file->first->next;
        free(file->first);
        file->first = piece;
        error = write_piece(file, piece);
        nvb_backlog_change(&file->backlog, -(int64_t)piece->size);
    }
    if (!file->pending && file->descriptor >= 0) close(file->descriptor);
    nvb_backlog_end(&file->backlog, error);
}

static nvb_status start(nvb_write_behind *file, nvb_error *err) {
    struct stat info;
    const bool is_pipe = strcmp(file->path, "-") != 0 && stat(file->path, &info) == 0 &&
                         S_ISFIFO(info.st_mode) &&
                         ((file->descriptor = open_pipe(file->path)) >= 0 || errno == ENXIO);
    if (!is_pipe) {
        NVB_TRY(nvb_pending_open(file->path, &file->pending, err));
        file->descriptor = nvb_pending_descriptor(file->pending);
        file->path = nvb_pending_name(file->pending);
    }
    file->stop_event = eventfd(0, EFD_CLOEXEC);
    const int error =
        file->stop_event < 0 ? errno : nvb_task_start(&file->backlog.task, drain, file);
    if (error == 0) return NVB_OK;
    if (is_pipe && file->descriptor >= 0) close(file->descriptor);
    return nvb_fail(err, NVB_ERR_IO, "%s: cannot start a thread to write it: %s", file->path,
                    strerror(error));
}

nvb_status nvb_write_behind_open(const char *path, nvb_write_behind **out, nvb_error *err) {
    *out = NULL;
    nvb_write_behind *file = malloc(sizeof *file);
    if (!file) return nvb_out_of_memory(err);
    *file = (nvb_write_behind){.path = path, .descriptor = -1, .stop_event = -1};
    file->first = file->last = calloc(1, sizeof *file->first);
    const nvb_status status = file->first ? start(file, err) : nvb_out_of_memory(err);
    return NVB_HAND_OVER(status, file, out, nvb_write_behind_free);
}

void nvb_write_behind_add(nvb_write_behind *file, nvb_bytes *piece) {
    piece->next = NULL;
    file->last = file->last->next = piece;
    nvb_backlog_change(&file->backlog, (int64_t)piece->size);
}

static nvb_status check(const nvb_write_behind *file, nvb_error *err) {
    const int error = file->backlog.error;
    return error ? nvb_fail(err, NVB_ERR_IO, "%s: %s", file->path, strerror(error)) : NVB_OK;
}

nvb_status nvb_write_behind_wait(nvb_write_behind *file, size_t bytes, nvb_error *err) {
    return nvb_backlog_await_room(&file->backlog, bytes) ? NVB_OK : check(file, err);
}

void nvb_write_behind_end(nvb_write_behind *file) { nvb_backlog_end(&file->backlog, 0); }

nvb_status nvb_write_behind_finish(nvb_write_behind *file, nvb_pending_file **pending,
                                   nvb_error *err) {
    *pending = file->pending;
    nvb_task_wait(&file->backlog.task);
    return check(file, err);
}

void nvb_write_behind_free(nvb_write_behind *file) {
    if (!file) return;
    if (file->stop_event >= 0) eventfd_write(file->stop_event, 1);
    nvb_write_behind_end(file);
    nvb_task_wait(&file->backlog.task);
    for (nvb_bytes *next = NULL; file->first; file->first = next) {
        next = file->first->next;
        free(file->first);
    }
    if (file->stop_event >= 0) close(file->stop_event);
    nvb_pending_free(file->pending);
    free(file);
}
