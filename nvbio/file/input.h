/* The bytes of a plain or compressed file or pipe. */
#pragma once
#include <sys/stat.h>

#include "nvbio/codec/inflate.h"

typedef struct nvb_input nvb_input;

typedef struct {
    unsigned threads; /* For a regular file: one is slower than a GPU maps. */
    bool reads_ahead; /* A pipe is opened without waiting, and drained in the background. */

    /* With memory, it takes gzip that has spans: from a regular file, or a pipe that is read ahead.
     * With a `min_span` it takes any. ISA-L does the rest, on the caller's thread. */
    nvb_inflater_options inflater;
    bool uploads; /* It takes a large, plain, regular file too, or with a `min_span` a small one. */

    /* Lets it be rewound once. Until then, what a pipe gives is copied to a temporary file there.
     */
    const char *rewinding_folder;
} nvb_input_options;

/* As stat(2), which "-" applies to standard input. Sets errno if it returns false. */
bool nvb_input_stat(const char *path, struct stat *info);

/* False only for a regular file that starts otherwise. It takes nothing from a pipe. */
bool nvb_input_may_be_gzip(const char *path);

/* "-" is standard input. gzip, bzip2, zstd and lz4 are known by their content, and may have many
 * streams end to end (BGZF). */
NVB_NODISCARD nvb_status nvb_input_open(const char *path, nvb_input_options options,
                                        nvb_input **out, nvb_error *err);
void nvb_input_close(nvb_input *input); /* Accepts NULL. */

/* Starts again from the first byte. A failure names no file. */
NVB_NODISCARD nvb_status nvb_input_rewind(nvb_input *input, nvb_error *err);

/* Reads up to `capacity` bytes, at least 1, and may spoil the rest of `to`; *got is 0 only at the
 * end. A cut or damaged stream fails once the bytes before the fault have been delivered. The
 * message gives the cause but not the file: the caller knows the record too. */
NVB_NODISCARD nvb_status nvb_input_read(nvb_input *input, void *to, size_t capacity, size_t *got,
                                        nvb_error *err);

/* Whether the next text is on the inflater's device. It can then be read as by nvb_inflater_read.
 */
bool nvb_input_is_on_device(const nvb_input *input);
NVB_NODISCARD nvb_status nvb_input_read_on(nvb_input *input, nvb_stream *stream, void *d_to,
                                           size_t capacity, size_t *got, nvb_error *err);

/* After the end. Leaves the message empty unless the file seems cut short though it is valid. */
void nvb_input_warning(const nvb_input *input, const char *path, nvb_error *warning);

/* About how far into a regular file, as it is stored, the caller has come if it has yet to use the
 * last `unused` bytes that it read. 0 if that is not known. */
uint64_t nvb_input_offset(const nvb_input *input, uint64_t unused);
