/* Reads FASTQ in chunks of whole records. It takes CRLF, blank lines, blanks at the ends of lines,
 * wrapped records, a byte-order mark and a missing final newline. */
#pragma once
#include "nvbio/device/stream.h"
NVB_BEGIN_DECLS

enum { NVB_MOST_READ_BASES = 65535, NVB_MOST_TITLE_BYTES = 65535, NVB_USUAL_RECORD_BYTES = 400 };

/* Offsets into a chunk's text. The title lacks its '@'; letters and qualities are unwrapped. */
typedef struct {
    uint32_t title, title_length, letters, qualities, length;
    bool failed_qc; /* The sequencer says so. */
} nvb_fastq_record;

/* Start from all zeros, and reuse it: it keeps its staging buffers. */
typedef struct {
    const char *d_text; /* These two are in the stream's scratch memory. */
    const nvb_fastq_record *d_records;
    uint64_t count;
    bool is_last;
    nvb_buffer staged_text, staged_records;
} nvb_fastq_chunk;

void nvb_fastq_chunk_free(nvb_fastq_chunk *chunk);

typedef struct nvb_fastq nvb_fastq;

/* `path` must outlive the reader. A plain file is read on up to `threads` threads. A pipe is
 * drained from now on, so open both mates' files before reading either. */
NVB_NODISCARD nvb_status nvb_fastq_open(const char *path, unsigned threads, nvb_fastq **out,
                                        nvb_error *err);
void nvb_fastq_close(nvb_fastq *fastq); /* Accepts NULL. */

typedef struct {
    uint64_t records; /* The most to read; at least 1. */
    bool is_exact;    /* Fewer only at the end of the file, not because they are long. */
} nvb_fastq_request;

/* Puts the next records on the stream's device. A failure names the file and the record. */
NVB_NODISCARD nvb_status nvb_fastq_read(nvb_fastq *fastq, nvb_stream *stream,
                                        nvb_fastq_request request, nvb_fastq_chunk *chunk,
                                        nvb_error *err);

uint64_t nvb_fastq_records_read(const nvb_fastq *fastq);

NVB_END_DECLS
