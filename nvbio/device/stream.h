/* A stream runs work in order on a device, and lends it scratch memory. One thread uses it.
 *
 * Failure is sticky, so that a chain of steps needs one check. After the first failure, work is
 * skipped, scratch pointers are NULL and fetched values are zero; nvb_stream_finish reports it.
 * Host code must therefore reach device memory only through a stream, even on the CPU. */
#pragma once
#include "nvbio/device/device.h"
NVB_BEGIN_DECLS

/* How a stream waits for a GPU. Spinning is the quickest way for one thread that has little else to
 * do. Threads that take turns at a GPU sleep, and leave the cores to others. With a core each, they
 * can poll for a moment first, since most waits are shorter than a sleep. An urgent stream sleeps,
 * and its kernels go before those of other streams. */
typedef enum {
    NVB_STREAM_SPINS,
    NVB_STREAM_POLLS,
    NVB_STREAM_SLEEPS,
    NVB_STREAM_URGENT
} nvb_stream_kind;

/* As nvb_stream_create, whose streams spin. */
NVB_NODISCARD nvb_status nvb_stream_open(nvb_device *device, unsigned threads, nvb_stream_kind kind,
                                         nvb_stream **out, nvb_error *err);

bool nvb_stream_on_gpu(const nvb_stream *stream);
bool nvb_stream_ok(const nvb_stream *stream);

/* Records a failure, unless there already is one. */
NVB_PRINTF(3) void nvb_stream_fail(nvb_stream *stream, nvb_status status, const char *format, ...);

void nvb_stream_wait(nvb_stream *stream);

/* Puts a stream's kernels before those of all but urgent streams, or no longer. */
void nvb_hurry(nvb_stream *stream, bool is_urgent);

/* Opens an NVTX range on this thread, or with NULL closes it. On the CPU it does nothing. */
void nvb_name_range(const nvb_stream *stream, const char *name);

/* Waits, then returns the first failure and forgets it. */
NVB_NODISCARD nvb_status nvb_stream_finish(nvb_stream *stream, nvb_error *err);

/* Either side may be on the host, and must then stay untouched until the stream has been waited
 * for. */
void nvb_copy(nvb_stream *stream, void *to, const void *from, size_t bytes);
void nvb_fill(nvb_stream *stream, void *d_to, uint8_t value, size_t bytes);

/* Copies to the host and waits. `to` may be NULL after a failure. */
void nvb_fetch(nvb_stream *stream, void *to, const void *d_from, size_t bytes);

/* Makes host bytes readable by kernels: a copy in scratch memory, or on the CPU the bytes
 * themselves. */
const void *nvb_share(nvb_stream *stream, const void *from, size_t bytes);

/* Lasting memory whose failure is the stream's. Returns out->data. */
void *nvb_stream_alloc(nvb_stream *stream, size_t bytes, nvb_buffer *out);

/* As nvb_buffer_stage, keeping nothing. Returns buffer->data, or NULL after a failure. */
void *nvb_stream_stage(nvb_stream *stream, size_t bytes, nvb_buffer *buffer);

/* Memory on the host, zeroed. Release it with free(). */
void *nvb_host_alloc(nvb_stream *stream, size_t bytes);

/* Lasting memory that a stream's batches reuse. It grows, losing its content, only if it is too
 * small, and only as far as the stream's scratch memory could. */
void *nvb_reserve(nvb_stream *stream, size_t bytes, nvb_buffer *buffer);

/* A lasting copy of host bytes, which must stay untouched until the stream has been waited for. */
const void *nvb_upload(nvb_stream *stream, const void *from, size_t bytes, nvb_buffer *out);

/* Scratch memory is a stack: uninitialised, aligned to 256 bytes, and valid until a mark taken
 * before it is released. With NVBIO_GUARD_SCRATCH set in the environment, each piece is an
 * allocation of its own, so that memory checkers see overruns. */
void *nvb_scratch(nvb_stream *stream, size_t bytes);
#define NVB_SCRATCH(stream, type, count) ((type *)nvb_scratch(stream, sizeof(type) * (count)))
void *nvb_zeroed_scratch(nvb_stream *stream, size_t bytes);
#define NVB_ZEROED(stream, type, count) ((type *)nvb_zeroed_scratch(stream, sizeof(type) * (count)))

/* Where the next piece will be, if it has at most *room bytes. The stream's work may write there.
 */
void *nvb_next_scratch(const nvb_stream *stream, size_t *room);

typedef struct {
    const void *block;
    size_t used;
} nvb_scratch_level;

nvb_scratch_level nvb_scratch_mark(const nvb_stream *stream);
void nvb_scratch_release(nvb_stream *stream, nvb_scratch_level mark);

/* Keeps a stream to its share of the budget, so that it cannot starve the others. */
void nvb_scratch_limit(nvb_stream *stream, uint64_t bytes);
uint64_t nvb_scratch_room(const nvb_stream *stream); /* What it has left of that. */

/* Whether it has used over two thirds of its share since it was last asked. */
bool nvb_scratch_was_nearly_full(nvb_stream *stream);

/* Returns to the device's budget the scratch memory that is kept for reuse. */
void nvb_scratch_trim(nvb_stream *stream);

NVB_END_DECLS
