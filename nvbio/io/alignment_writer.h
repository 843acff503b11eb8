/* Writes SAM text as it is, or as BAM through htslib. One thread at a time may use a writer. */
#pragma once
#include "nvbio/base.h"

typedef struct nvb_writer nvb_writer;

/* A path that ends in .bam gets BAM, compressed on `threads` threads; "-" is standard output.
 * `path` must outlive the writer. BAM needs a header; for SAM it may be empty. */
NVB_NODISCARD nvb_status nvb_writer_open(const char *path, const char *header, unsigned threads,
                                         nvb_writer **out, nvb_error *err);

/* Takes whole lines, and may overwrite them. A failure names the file and the record. */
NVB_NODISCARD nvb_status nvb_writer_write(nvb_writer *writer, char *lines, size_t bytes,
                                          uint64_t records, nvb_error *err);

/* Flushes and frees. Only success here shows that everything was written. Accepts NULL. */
NVB_NODISCARD nvb_status nvb_writer_close(nvb_writer *writer, nvb_error *err);

/* Frees after a failure. A BAM file is left without its end marker, so readers see it as cut. */
void nvb_writer_abandon(nvb_writer *writer);

bool nvb_is_bam_path(const char *path);
