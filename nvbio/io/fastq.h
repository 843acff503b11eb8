/* Reads FASTQ in chunks of whole records. It takes CRLF, blank lines, blanks at the ends of lines,
 * wrapped records, a byte-order mark and a missing final newline. */
#pragma once
#include "nvbio/device/device.h"
NVB_BEGIN_DECLS

enum { NVB_MOST_READ_BASES = 65535, NVB_MOST_TITLE_BYTES = 65535 };

/* Offsets into a chunk's text. The title lacks its '@'; letters and qualities are unwrapped. */
typedef struct {
    uint32_t title, title_length, letters, qualities, length;
} nvb_fastq_record;

/* Staging buffers that are reused from read to read. Start from all zeros. */
typedef struct {
    nvb_buffer text, records;
    uint64_t count;
    bool is_last;
} nvb_fastq_chunk;

void nvb_fastq_chunk_free(nvb_fastq_chunk *chunk);

typedef struct nvb_fastq nvb_fastq;

/* `path` must outlive the reader. Chunks are staged for `device`. */
NVB_NODISCARD nvb_status nvb_fastq_open(const char *path, nvb_device *device, nvb_fastq **out,
                                        nvb_error *err);
void nvb_fastq_close(nvb_fastq *fastq); /* Accepts NULL. */

/* Reads records until there are `most_records`, they fill `enough_bytes`, or the file ends. A
 * failure names the file and the record, and leaves the records before it in the chunk. */
NVB_NODISCARD nvb_status nvb_fastq_read(nvb_fastq *fastq, uint64_t most_records,
                                        uint64_t enough_bytes, nvb_fastq_chunk *chunk,
                                        nvb_error *err);

uint64_t nvb_fastq_records_read(const nvb_fastq *fastq);

NVB_END_DECLS
