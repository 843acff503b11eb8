/* Writes a file on a thread of its own. One program may be reading the pipes of both mates in step,
 * and it would wait on one while we block on the other. */
#pragma once
#include "nvbio/codec/compress.h"
#include "nvbio/file/pending_file.h"

typedef struct nvb_write_behind nvb_write_behind;

/* Does not wait for a named pipe's reader. `path` must outlive the writer. */
NVB_NODISCARD nvb_status nvb_write_behind_open(const char *path, nvb_write_behind **out,
                                               nvb_error *err);

/* Queues a piece, and takes it over. Never waits. */
void nvb_write_behind_add(nvb_write_behind *file, nvb_bytes *piece);

/* Waits until fewer than `bytes` are queued, and reports any failure so far. */
NVB_NODISCARD nvb_status nvb_write_behind_wait(nvb_write_behind *file, size_t bytes,
                                               nvb_error *err);

/* Says that nothing more will be added, so that a pipe is closed once its queue is empty. */
void nvb_write_behind_end(nvb_write_behind *file);

/* After the end, waits for all to be written. *pending is then the file to publish, or NULL. */
NVB_NODISCARD nvb_status nvb_write_behind_finish(nvb_write_behind *file, nvb_pending_file **pending,
                                                 nvb_error *err);

/* Drops what is queued, and the file unless it was published. Accepts NULL. */
void nvb_write_behind_free(nvb_write_behind *file);
