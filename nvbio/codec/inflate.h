/* Inflates gzip on a device, ahead of its reader and on a thread of its own. Plain text can go the
 * same way, so that the reader does not wait for the file either. */
#pragma once
#include <sys/types.h>

#include "nvbio/device/stream.h"

typedef struct nvb_inflater nvb_inflater;

typedef struct {
    nvb_device *device; /* NULL for the CPU, with a budget of its own. */
    uint64_t memory;    /* The most to take of the device. */
    unsigned threads;   /* On the CPU. */
    size_t min_span;    /* For tests. 0 picks the default. */
} nvb_inflater_options;

/* Gives the gzip's bytes as read(2) does. Unless it `waits`, it may fail with EAGAIN. */
typedef ssize_t nvb_gzip_source(void *context, void *to, size_t capacity, bool waits);

/* Returns NULL, having read nothing, if memory or a thread cannot be had. */
nvb_inflater *nvb_inflater_start(nvb_inflater_options options, bool is_plain,
                                 nvb_gzip_source *source, void *context);

/* The source must not be left waiting. Accepts NULL. */
void nvb_inflater_stop(nvb_inflater *z);

/* Copies up to `capacity` bytes of text; *got is 0 only at the end. A fault comes after all the
 * text before it, and then ever again. With a stream, `to` may be on its device, and the copy is
 * only queued, and its failure is the stream's. Wait for it before the next call with another
 * stream. */
NVB_NODISCARD nvb_status nvb_inflater_read(nvb_inflater *z, nvb_stream *stream, void *to,
                                           size_t capacity, size_t *got, nvb_error *err);

/* The bytes of gzip for each byte of text, as far as the reader has come. */
double nvb_inflater_ratio(const nvb_inflater *z);
