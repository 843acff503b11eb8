#include "nvbio/index/writer.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"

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

/* Readers look for .1, which is the first. */
nvb_status nvb_index_files_publish(nvb_index_files *files, nvb_error *err) {
    return nvb_pending_publish(files->on_disk, NVB_BT2_FILES, err);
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

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t queued, written;
    bool closing;
    int fault; /* The first failure's errno. */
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

static void *write_jobs(void *context) {
    nvb_index_writer *w = context;
    pthread_mutex_lock(&w->lock);
    while (!w->fault) {
        while (w->written == w->queued && !w->closing) pthread_cond_wait(&w->changed, &w->lock);
        if (w->written == w->queued) break;
        const job next = w->jobs[w->written % w->slot_count];
        pthread_mutex_unlock(&w->lock);
        const int fault = write_job(w->files, next);
        pthread_mutex_lock(&w->lock);
        w->fault = fault;
        w->faulty_file = next.file;
        w->written++;
        pthread_cond_signal(&w->changed);
    }
    pthread_mutex_unlock(&w->lock);
    return NULL;
}

static void check_fault(const nvb_index_writer *w) {
    if (w->fault)
        nvb_stream_fail(w->stream, NVB_ERR_IO, "%s: %s", w->files->paths[w->faulty_file],
                        strerror(w->fault));
}

nvb_index_writer *nvb_index_writer_start(nvb_stream *stream, const nvb_index_files *files,
                                         uint64_t memory) {
    const uint64_t slot_count = NVB_MIN(memory / SLOT_BYTES, MAX_SLOTS);
    nvb_index_writer *w = malloc(sizeof *w);
    uint8_t *slots = nvb_aligned_alloc(slot_count * SLOT_BYTES);
    if (w && slots) {
        *w = (nvb_index_writer){.stream = stream,
                                .files = files,
                                .slots = slots,
                                .slot_count = slot_count,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
        const int cause = pthread_create(&w->thread, NULL, write_jobs, w);
        if (cause == 0) return w;
        nvb_stream_fail(stream, NVB_ERR_MEMORY, "cannot start a thread: %s", strerror(cause));
    }
    free(slots);
    free(w);
    nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
    return NULL;
}

void nvb_index_writer_finish(nvb_index_writer *writer) {
    if (!writer) return;
    pthread_mutex_lock(&writer->lock);
    writer->closing = true;
    pthread_cond_signal(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    pthread_join(writer->thread, NULL);
    check_fault(writer);
    free(writer->slots);
    free(writer);
}

/* Waits for room in the ring. Returns the next job's slot, or NULL after any failure. */
static uint8_t *claim_slot(nvb_index_writer *w) {
    pthread_mutex_lock(&w->lock);
    while (w->queued - w->written == w->slot_count && !w->fault)
        pthread_cond_wait(&w->changed, &w->lock);
    check_fault(w);
    pthread_mutex_unlock(&w->lock);
    return nvb_stream_ok(w->stream) ? w->slots + w->queued % w->slot_count * SLOT_BYTES : NULL;
}

static void submit(nvb_section *section, const uint8_t *bytes, size_t size) {
    nvb_index_writer *w = section->writer;
    pthread_mutex_lock(&w->lock);
    w->jobs[w->queued++ % w->slot_count] = (job){section->file, section->offset, bytes, size};
    pthread_cond_signal(&w->changed);
    pthread_mutex_unlock(&w->lock);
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
