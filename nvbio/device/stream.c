#include "nvbio/device/stream.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/device/backend.h"
#include "nvbio/device/kernel.h"

nvb_status nvb_stream_create(nvb_device *device, unsigned threads, nvb_stream **out,
                             nvb_error *err) {
    return nvb_stream_open(device, threads, NVB_STREAM_SPINS, out, err);
}

nvb_status nvb_stream_open(nvb_device *device, unsigned threads, nvb_stream_kind kind,
                           nvb_stream **out, nvb_error *err) {
    *out = NULL;
    nvb_stream *stream = calloc(1, sizeof *stream);
    if (!stream) return nvb_out_of_memory(err);
    stream->device = device;
    stream->kind = kind;
    stream->threads = threads ? threads : nvb_usable_cores();
    stream->scratch_limit = UINT64_MAX;
    stream->guarded = getenv("NVBIO_GUARD_SCRATCH") != NULL;
    device->backend->stream_open(stream);
    const nvb_status status = nvb_stream_finish(stream, err);
    return NVB_HAND_OVER(status, stream, out, nvb_stream_free);
}

void nvb_stream_free(nvb_stream *stream) {
    if (!stream) return;
    stream->device->backend->stream_close(stream);
    nvb_scratch_free(stream);
    free(stream);
}

nvb_device *nvb_stream_device(const nvb_stream *stream) { return stream->device; }

bool nvb_stream_on_gpu(const nvb_stream *stream) { return nvb_device_is_card(stream->device); }

bool nvb_stream_ok(const nvb_stream *stream) { return stream->status == NVB_OK; }

void nvb_stream_fail(nvb_stream *stream, nvb_status status, const char *format, ...) {
    if (!nvb_stream_ok(stream)) return;
    stream->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(stream->error.message, sizeof stream->error.message, format, arguments);
    va_end(arguments);
}

void nvb_hurry(nvb_stream *stream, bool is_urgent) {
    if (stream->device->backend->hurry) stream->device->backend->hurry(stream, is_urgent);
}

void nvb_name_range(const nvb_stream *stream, const char *name) {
    if (stream->device->backend->name_range) stream->device->backend->name_range(name);
}

/* Even after a failure: work queued before it may still be using the caller's memory. */
void nvb_stream_wait(nvb_stream *stream) { stream->device->backend->wait(stream); }

nvb_status nvb_stream_finish(nvb_stream *stream, nvb_error *err) {
    nvb_stream_wait(stream);
    const nvb_status status = stream->status;
    if (status != NVB_OK && err) *err = stream->error;
    stream->status = NVB_OK;
    return status;
}

void nvb_copy(nvb_stream *stream, void *to, const void *from, size_t bytes) {
    if (bytes && nvb_stream_ok(stream)) stream->device->backend->copy(stream, to, from, bytes);
}

void nvb_fill(nvb_stream *stream, void *d_to, uint8_t value, size_t bytes) {
    if (bytes && nvb_stream_ok(stream)) stream->device->backend->fill(stream, d_to, value, bytes);
}

void nvb_fetch(nvb_stream *stream, void *to, const void *d_from, size_t bytes) {
    if (bytes && nvb_stream_ok(stream))
        stream->device->backend->fetch(stream, to, d_from, bytes);
    else
        nvb_stream_wait(stream);
    if (to && !nvb_stream_ok(stream)) memset(to, 0, bytes);
}

/* Kernels load whole words, so the rest of the last one is set too. */
static void copy_words(nvb_stream *stream, char *d_to, const void *from, size_t bytes) {
    if (d_to) nvb_fill(stream, d_to + bytes, 0, nvb_round_up(bytes, 8) - bytes);
    nvb_copy(stream, d_to, from, bytes);
}

const void *nvb_share(nvb_stream *stream, const void *from, size_t bytes) {
    if (!nvb_stream_on_gpu(stream)) return from;
    void *d_copy = nvb_scratch(stream, nvb_round_up(bytes, 8));
    copy_words(stream, d_copy, from, bytes);
    return d_copy;
}

void *nvb_stream_alloc(nvb_stream *stream, size_t bytes, nvb_buffer *out) {
    *out = (nvb_buffer){0};
    if (nvb_stream_ok(stream))
        stream->status = nvb_buffer_alloc(stream->device, bytes, out, &stream->error);
    return out->data;
}

void *nvb_stream_stage(nvb_stream *stream, size_t bytes, nvb_buffer *buffer) {
    if (nvb_stream_ok(stream))
        stream->status = nvb_buffer_stage(stream->device, bytes, 0, buffer, &stream->error);
    return nvb_stream_ok(stream) ? buffer->data : NULL;
}

void *nvb_host_alloc(nvb_stream *stream, size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
    return memory;
}

const void *nvb_upload(nvb_stream *stream, const void *from, size_t bytes, nvb_buffer *out) {
    copy_words(stream, nvb_stream_alloc(stream, nvb_round_up(bytes, 8), out), from, bytes);
    return out->data;
}

void nvb_dispatch(nvb_stream *stream, nvb_range_fn *on_host, nvb_launch_fn *on_gpu,
                  const void *args, uint64_t count) {
    if (count == 0 || !nvb_stream_ok(stream)) return;
    if (nvb_stream_on_gpu(stream))
        on_gpu(stream, args, count);
    else
        nvb_parallel_for(stream->threads, count, on_host, args);
}
