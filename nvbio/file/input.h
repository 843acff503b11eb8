/* The bytes of a plain or compressed file or pipe. */
#pragma once
#include <sys/stat.h>

#include "nvbio/base.h"

typedef struct nvb_input nvb_input;

typedef struct {
    unsigned threads;   /* For a regular file, plain or gzipped: one is slower than a GPU maps. */
    bool reads_ahead;   /* A pipe is opened without waiting, and drained in the background. */
    size_t chunk_bytes; /* Of gzip, for one thread at a time. 0 picks the default. */
} nvb_input_options;

/* As stat(2), which "-" applies to standard input. Sets errno if it returns false. */
bool nvb_input_stat(const char *path, struct stat *info);

/* "-" is standard input. gzip, bzip2, zstd and lz4 are known by their content, and may have many
 * streams end to end (BGZF). */
NVB_NODISCARD nvb_status nvb_input_open(const char *path, nvb_input_options options,
                                        nvb_input **out, nvb_error *err);
void nvb_input_close(nvb_input *input); /* Accepts NULL. */

/* Reads up to `capacity` bytes, at least 1, and may spoil the rest of `to`; *got is 0 only at the
 * end. A cut or damaged stream fails once the bytes before the fault have been delivered. The
 * message gives the cause but not the file: the caller knows the record too. */
NVB_NODISCARD nvb_status nvb_input_read(nvb_input *input, void *to, size_t capacity, size_t *got,
                                        nvb_error *err);

/* After the end. Leaves the message empty unless the file seems cut short though it is valid. */
void nvb_input_warning(const nvb_input *input, const char *path, nvb_error *warning);

/* About how far into a regular file, as it is stored, the caller has come if it has yet to use the
 * last `unused` bytes that it read. 0 if that is not known. */
uint64_t nvb_input_offset(const nvb_input *input, uint64_t unused);
