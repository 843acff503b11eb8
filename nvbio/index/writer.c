#include "nvbio/index/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"

nvb_status nvb_index_files_create(const char *prefix, bool large, unsigned wanted,
                                  nvb_index_files *files, nvb_error *err) {
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        files->descriptors[file] = -1;
        files->on_disk[file] = NULL;
    }
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        if (!(wanted >> file & 1)) continue;
        char *path = files->paths[file];
        NVB_TRY(nvb_bt2_path(prefix ? prefix : "(in memory)", file, large, path, err));
        if (prefix) NVB_TRY(nvb_pending_open(path, &files->on_disk[file], err));
        files->descriptors[file] = prefix ? nvb_pending_descriptor(files->on_disk[file])
                                          : memfd_create("nvbio-index", MFD_CLOEXEC);
        if (files->descriptors[file] < 0)
            return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(errno));
    }
    return NVB_OK;
}

void nvb_index_files_close(nvb_index_files *files) {
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        if (files->on_disk[file])
            nvb_pending_free(files->on_disk[file]);
        else if (files->descriptors[file] >= 0)
            close(files->descriptors[file]);
    }
}

enum { SLOT_BYTES = NVB_WRITER_MIN_MEMORY / 2, MAX_SLOTS = 512 };

typedef struct {
    nvb_bt2_file file;
    uint64_t offset;
    const uint8_t *bytes;
    size_t size;
} job;

/* A ring of jobs, each with a slot of memory that it may use for its bytes. */
struct nvb_index_writer {
    nvb_stream *stream;
    const nvb_index_files *files;
    uint8_t *slots;
    uint64_t slot_count;
    job jobs[MAX_SLOTS];
    nvb_backlog backlog;
    uint64_t queued;
    nvb_bt2_file faulty_file;
};

static int write_job(const nvb_index_files *files, job j) {
    for (size_t done = 0; done < j.size;) {
        const ssize_t result = pwrite(files->descriptors[j.file], j.bytes + done, j.size - done,
                                      (off_t)(j.offset + done));
        if (result < 0 && errno != EINTR) return errno;
        if (result > 0) done += (size_t)result;
    }
    return 0;
}

static void write_jobs(void *context) {
    nvb_index_writer *w = context;
    int error = 0;
    for (uint64_t written = 0; !error && nvb_backlog_await_items(&w->backlog); written++) {
        const job next = w->jobs[written % w->slot_count];
        if ((error = write_job(w->files, next))) w->faulty_file = next.file;
        nvb_backlog_change(&w->backlog, -1);
    }
    nvb_backlog_end(&w->backlog, error);
}

static void check_fault(const nvb_index_writer *w) {
    if (w->backlog.error)
        nvb_stream_fail(w->stream, NVB_ERR_IO, "%s: %s", w->files->paths[w->faulty_file],
                        strerror(w->backlog.error));
}

nvb_index_writer *nvb_index_writer_start(nvb_stream *stream, const nvb_index_files *files,
                                         uint64_t memory) {
    const uint64_t slot_count = NVB_MIN(memory / SLOT_BYTES, MAX_SLOTS);
    nvb_index_writer *w = malloc(sizeof *w);
    uint8_t *slots = nvb_aligned_alloc(slot_count * SLOT_BYTES);
    if (w && slots) {
        *w = (nvb_index_writer){stream, files, slots, .slot_count = slot_count};
        const int cause = nvb_task_start(&w->backlog.task, write_jobs, w);
        if (cause == 0) return w;
        nvb_stream_fail(stream, NVB_ERR_MEMORY, "cannot start a thread: %s", strerror(cause));
    }
    free(slots);
    free(w);
    nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
    return NULL;
}

void nvb_index_writer_finish(nvb_index_writer *writer) {
    nvb_backlog_end(&writer->backlog, 0);
    nvb_task_wait(&writer->backlog.task);
    check_fault(writer);
    free(writer->slots);
    free(writer);
}

/* Waits for room in the ring. Returns the next job's slot, or NULL after any failure. */
static uint8_t *claim_slot(nvb_index_writer *w) {
    if (!nvb_backlog_await_room(&w->backlog, w->slot_count)) check_fault(w);
    return nvb_stream_ok(w->stream) ? w->slots + w->queued % w->slot_count * SLOT_BYTES : NULL;
}

static void submit(nvb_section *section, const uint8_t *bytes, size_t size) {
    nvb_index_writer *w = section->writer;
    w->jobs[w->queued++ % w->slot_count] = (job){section->file, section->offset, bytes, size};
    nvb_backlog_change(&w->backlog, 1);
    section->offset += size;
}

void nvb_section_flush(nvb_section *section) {
    uint8_t *slot = section->pending_bytes ? claim_slot(section->writer) : NULL;
    if (slot)
        submit(section, memcpy(slot, section->pending, section->pending_bytes),
               section->pending_bytes);
    section->pending_bytes = 0;
}

void nvb_section_integer(nvb_section *section, uint64_t value, uint32_t bytes) {
    if (section->pending_bytes + sizeof value > sizeof section->pending) nvb_section_flush(section);
    memcpy(section->pending + section->pending_bytes, &value, sizeof value);
    section->pending_bytes += bytes;
}

void nvb_section_word(nvb_section *section, uint64_t value) {
    nvb_section_integer(section, value, section->word_bytes);
}

void nvb_section_copy(nvb_section *section, const void *d_from, size_t bytes) {
    nvb_section_flush(section);
    for (size_t done = 0; done < bytes; done += SLOT_BYTES) {
        const size_t size = NVB_MIN(bytes - done, SLOT_BYTES);
        uint8_t *slot = claim_slot(section->writer);
        if (!slot) return;
        nvb_fetch(section->writer->stream, slot, (const uint8_t *)d_from + done, size);
        submit(section, slot, size);
    }
}

void nvb_section_lend(nvb_section *section, const void *from, size_t bytes) {
    nvb_section_flush(section);
    if (claim_slot(section->writer)) submit(section, from, bytes);
}
