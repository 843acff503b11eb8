/* The bytes of a plain or gzipped file or pipe. */
#pragma once
#include "nvbio/base.h"

typedef struct nvb_input nvb_input;

typedef struct {
    unsigned threads; /* For a plain, regular file: one cannot copy as fast as a card maps. */
    bool reads_ahead; /* A pipe is opened without waiting, and drained in the background. */
} nvb_input_options;

/* "-" is standard input. Gzip is known by its content, and may have many members (BGZF). */
NVB_NODISCARD nvb_status nvb_input_open(const char *path, nvb_input_options options,
                                        nvb_input **out, nvb_error *err);
void nvb_input_close(nvb_input *input); /* Accepts NULL. */

/* Reads up to `capacity` bytes; *got is 0 only at the end. A cut or damaged gzip stream fails once
 * the bytes before the fault have been delivered. The message gives the cause but not the file:
 * the caller knows the record too. */
NVB_NODISCARD nvb_status nvb_input_read(nvb_input *input, void *to, size_t capacity, size_t *got,
                                        nvb_error *err);
