/* Writes SAM text as it is, or as BAM through htslib. One thread at a time may use a writer. */
#pragma once
#include "nvbio/device/stream.h"

typedef enum {
    NVB_OUTPUT_BY_NAME,
    NVB_OUTPUT_SAM,
    NVB_OUTPUT_BAM,
    NVB_OUTPUT_CRAM
} nvb_output_format;

typedef struct {
    const char *path; /* "-" is standard output. */
    nvb_output_format format;
    int32_t compression; /* 0 to 9, or -1 for the default. */
    bool sorts;
    const char *temporary_folder, *reference; /* Either may be NULL. */
} nvb_output_options;

typedef struct nvb_writer nvb_writer;

/* A path that ends in .bam gets BAM, compressed on `threads` threads; "-" is standard output.
 * `path` must outlive the writer. BAM needs a header; for SAM it may be empty. */
NVB_NODISCARD nvb_status nvb_writer_open(const char *path, const char *header, unsigned threads,
                                         nvb_writer **out, nvb_error *err);

/* Whether it would rather be given BAM records than SAM lines. */
bool nvb_writer_takes_bam(const nvb_writer *writer);

/* Whole records, in a staging buffer that the writer may overwrite. */
typedef struct {
    char *bytes;
    size_t size;
    uint64_t count;
    bool is_bam; /* Each as in the uncompressed file, its length first. Else SAM lines. */
} nvb_records;

/* One thread's records on their way out. Start from all zeros, and reuse it. */
typedef struct {
    nvb_records records;
} nvb_parcel;

/* Does what needs no order, so threads may call it at once. The records must stay until sent. */
NVB_NODISCARD nvb_status nvb_writer_pack(const nvb_writer *writer, nvb_stream *stream,
                                         nvb_records records, nvb_parcel *parcel, nvb_error *err);

/* One thread at a time, in the output's order. A failure names the file and the record. */
NVB_NODISCARD nvb_status nvb_writer_send(nvb_writer *writer, nvb_parcel *parcel, nvb_error *err);

void nvb_parcel_free(nvb_parcel *parcel);

/* Flushes and frees. Only success here shows that everything was written. Accepts NULL. */
NVB_NODISCARD nvb_status nvb_writer_close(nvb_writer *writer, nvb_error *err);

/* Frees after a failure. A BAM file is left without its end marker, so readers see it as cut. */
void nvb_writer_abandon(nvb_writer *writer);

bool nvb_is_bam_path(const char *path);
