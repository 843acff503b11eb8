/* Reads a file of any format in chunks of whole templates (docs/reads.md). */
#pragma once
#include "nvbio/file/input.h"
#include "nvbio/reads/read_parser.h"

/* Some templates. The mates of the file's own pairs come first, side by side, and then the other
 * reads. Start from all zeros, and reuse it: it keeps its staging buffers. */
typedef struct {
    uint64_t pairs, singles;
    const bool *is_pair; /* For each template in the file's order; NULL unless there are both. */
    bool is_last;
    nvb_error warning;  /* Of the file's first reads. Whoever shows it clears it. */
    const char *d_text; /* These two are in the stream's scratch memory. */
    const nvb_fastq_record *d_records;

    /* On the host, after nvb_chunk_fetch. The originals are the records as they stood in `raw`. */
    const char *text, *raw;
    const nvb_fastq_record *records;
    const nvb_extent *originals;
    size_t raw_bytes;

    nvb_buffer staged_raw, staged_text, staged_records, staged_originals, staged_kinds;
} nvb_read_chunk;

static inline uint64_t nvb_chunk_templates(const nvb_read_chunk *chunk) {
    return chunk->pairs + chunk->singles;
}

NVB_NODISCARD nvb_status nvb_chunk_fetch(nvb_read_chunk *chunk, nvb_stream *stream, nvb_error *err);
void nvb_chunk_free(nvb_read_chunk *chunk);

typedef struct nvb_read_file nvb_read_file;

/* Opens one of a source's files; the source must outlive it. A pipe is drained from now on, so open
 * both mates' files before reading either. */
NVB_NODISCARD nvb_status nvb_read_file_open(const nvb_read_source *source, int mate,
                                            const nvb_read_options *options,
                                            nvb_input_options input, nvb_read_file **out,
                                            nvb_error *err);
void nvb_read_file_close(nvb_read_file *file); /* Accepts NULL. */

/* Starts again, once, if it was opened with a `rewinding_folder`. A BAM pipe cannot. */
NVB_NODISCARD nvb_status nvb_read_file_rewind(nvb_read_file *file, nvb_error *err);

/* The most reads that one template takes from such a file. */
uint32_t nvb_reads_per_template(const nvb_read_source *source, const nvb_read_options *options);

typedef struct {
    uint64_t templates;    /* The most to read; at least 1. */
    uint64_t bytes;        /* Of text, past which fewer will do. */
    bool wants_all;        /* Short of that, fewer would be costly. */
    uint64_t first_number; /* Templates before these in the run. */
} nvb_chunk_request;

/* Puts the next templates on the stream's device. A chunk may be empty without being the last. A
 * failure names the file and the record. */
NVB_NODISCARD nvb_status nvb_read_file_next(nvb_read_file *file, nvb_stream *stream,
                                            nvb_chunk_request request, nvb_read_chunk *chunk,
                                            nvb_error *err);

uint64_t nvb_read_file_records(const nvb_read_file *file); /* So far. */

/* About how many bytes of the file, as it is stored, those take up. 0 if that is not known. */
uint64_t nvb_read_file_offset(const nvb_read_file *file);

/* The size of a source's first file, or NVB_UNKNOWN_SIZE if that is not a regular file. */
#define NVB_UNKNOWN_SIZE UINT64_MAX
uint64_t nvb_source_bytes(const nvb_read_source *source);

/* What is left to warn of when reading stops. Most of the messages are empty. */
enum { NVB_FILE_WARNINGS = 3 };
void nvb_read_file_warnings(const nvb_read_file *file, nvb_error warnings[NVB_FILE_WARNINGS]);
