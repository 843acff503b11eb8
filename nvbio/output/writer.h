/* Writes a run's records as SAM, BAM or CRAM, as they come or sorted (docs/output.md). */
#pragma once
#include "nvbio/index/load.h"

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

/* What the run around the writer supplies. */
typedef struct {
    const char *header;               /* With every contig. Only unsorted SAM can do with less. */
    bool hides_header, hides_contigs; /* In SAM; the other formats need them. */
    const nvb_index *index;           /* For CRAM, to check the reference or to embed. */
    nvb_device *device;               /* Must outlive the writer. */
    bool deflates_on_device;          /* At BAM's default level. Only a GPU does it quickly. */
    unsigned threads;
    uint64_t sort_memory, cram_memory; /* The second bounds htslib's threads, unless it is 0. */
    const nvb_listener *listener;      /* May cancel the writing. */
} nvb_writer_setup;

typedef struct nvb_writer nvb_writer;

/* Checks all that can be checked before there are records, and writes the header. */
NVB_NODISCARD nvb_status nvb_writer_open(const nvb_output_options *options,
                                         const nvb_writer_setup *setup, nvb_writer **out,
                                         nvb_error *err);

/* Whether it would rather be given BAM records than SAM lines. */
bool nvb_writer_takes_bam(const nvb_writer *writer);

/* Whole records, in a staging buffer that the writer may overwrite. */
typedef struct {
    char *bytes;
    size_t size;
    uint64_t count;
    bool is_bam; /* Each as in the uncompressed file, its length first. Else SAM lines. */
} nvb_records;

typedef struct nvb_output_batch nvb_output_batch; /* In encoder.h. */

/* Does what needs no order, so threads may call it at once. The records must stay until sent. */
NVB_NODISCARD nvb_status nvb_writer_pack(const nvb_writer *writer, nvb_stream *stream,
                                         nvb_records records, nvb_output_batch *output,
                                         nvb_error *err);

/* One thread at a time, in the output's order. A failure names the file and the record. */
NVB_NODISCARD nvb_status nvb_writer_send(nvb_writer *writer, nvb_output_batch *output,
                                         nvb_error *err);

void nvb_output_batch_free(nvb_output_batch *output);

/* Writes what is held, names the files and frees. Only success here shows that everything was
 * written. Accepts NULL. */
NVB_NODISCARD nvb_status nvb_writer_close(nvb_writer *writer, nvb_error *err);

/* Frees after a failure. No file appears, and a pipe gets no end marker. Accepts NULL. */
void nvb_writer_abandon(nvb_writer *writer);

/* Replaces NVB_OUTPUT_BY_NAME with a format, and refuses options that do not go together. */
NVB_NODISCARD nvb_status nvb_settle_format(nvb_output_options *options, nvb_error *err);

typedef struct {
    const char *read_groups; /* @RG lines, or NULL. */
    bool is_sorted;
    const char *program, *version;
    const char *const *arguments; /* The command line, ending in NULL. */
} nvb_header_options;

/* The header's text, which the caller frees. Refuses a contig that SAM cannot name. */
NVB_NODISCARD nvb_status nvb_sam_header(const nvb_index *index, const nvb_header_options *options,
                                        char **text, nvb_error *err);
