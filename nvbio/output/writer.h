/* Writes a run's records as SAM, BAM or CRAM, as they come or sorted, and the tracks that
 * describe them (docs/output.md). */
#pragma once
#include "nvbio/index/load.h"
#include "nvbio/output/duplicates.h"
#include "nvbio/output/filter.h"
#include "nvbio/output/items.h"
#include "nvbio/output/sorter.h"

typedef enum {
    NVB_OUTPUT_BY_NAME,
    NVB_OUTPUT_SAM,
    NVB_OUTPUT_BAM,
    NVB_OUTPUT_CRAM,
    NVB_OUTPUT_FRAGMENTS /* Only for that track. */
} nvb_output_format;

enum { NVB_PER_MILLION = -1 };

/* All zeros ask for none. */
typedef struct {
    const char *coverage, *fragments; /* Paths. */
    uint32_t bin_bases, extension;
    double scale; /* Of the depth: a factor, 0 for none, or NVB_PER_MILLION. */
    bool shifts;
} nvb_track_options;

typedef struct {
    const char *path; /* "-" is standard output. */
    nvb_output_format format;
    int32_t compression; /* 0 to 9, or -1 for the default. */
    bool sorts, wants_csi;
    const char *temporary_folder, *reference; /* Either may be NULL. */
    bool removes_duplicates;
    nvb_track_options tracks;
} nvb_output_options;

static inline bool nvb_needs_sorter(const nvb_output_options *options) {
    return options->sorts || options->tracks.coverage || options->tracks.fragments;
}

/* What the run around the writer supplies. */
typedef struct {
    const char *header;               /* With every contig. Only unsorted SAM can do with less. */
    bool hides_header, hides_contigs; /* In SAM; the other formats need them. */
    nvb_record_style style;
    bool marks_mismatches;
    const nvb_read_groups *groups; /* May be NULL. */
    bool tags_groups;              /* With RG, which else comes only with a read's own tags. */
    nvb_filters filters;           /* With their regions on the host. */
    nvb_duplicates *duplicates;    /* NULL, or where to count them as they are marked. */
    const nvb_index *index;        /* On the device. Sorting and CRAM need it. */
    nvb_device *device;            /* Must outlive the writer. */
    bool deflates_on_device;       /* At BAM's default level. Only a GPU does it quickly. */
    unsigned threads;
    nvb_sort_memory sort_memory;
    uint64_t cram_memory;         /* Bounds htslib's threads, unless it is 0. */
    const nvb_listener *listener; /* Follows the sort, and may cancel the writing. */
} nvb_writer_setup;

typedef struct nvb_writer nvb_writer;

/* Checks all that can be checked before there are records, and writes the header. */
NVB_NODISCARD nvb_status nvb_writer_open(const nvb_output_options *options,
                                         const nvb_writer_setup *setup, nvb_writer **out,
                                         nvb_error *err);

/* All that a device needs to make the writer's records. Start from all zeros. */
typedef struct {
    nvb_record_context context; /* But for its reads. */
    nvb_filters filters;
    nvb_item_request items;
    nvb_format_request request; /* But for its room. The writer takes records from the host too. */
    nvb_buffer groups, regions;
} nvb_formatter;

/* Failure is the stream's. Free it either way. */
void nvb_formatter_init(nvb_formatter *formatter, nvb_writer *writer, nvb_stream *stream,
                        const nvb_index *index);
void nvb_formatter_free(nvb_formatter *formatter);

/* Filters and formats a batch, and lists its items for the sort. */
void nvb_format_for_writer(nvb_stream *stream, const nvb_formatter *formatter,
                           const nvb_read_batch *reads, const nvb_alignment_batch *alignments,
                           nvb_formatted *out);

/* Tells it once of each batch that was formatted, with the number of its first template. Threads
 * may call it at once. */
void nvb_writer_count(nvb_writer *writer, const nvb_formatted *formatted, uint64_t first_number);

typedef struct nvb_encoded nvb_encoded; /* In encoder.h. */

/* Does what needs no order, so threads may call it at once. The records must stay until sent. */
NVB_NODISCARD nvb_status nvb_writer_prepare(const nvb_writer *writer, nvb_stream *stream,
                                            nvb_records records, nvb_encoded *output,
                                            nvb_error *err);

/* One thread at a time, in the output's order. A failure names the file and the record. */
NVB_NODISCARD nvb_status nvb_writer_send(nvb_writer *writer, nvb_stream *stream,
                                         nvb_encoded *output, nvb_error *err);

/* Takes a batch's items, if it still has them. One thread at a time. */
NVB_NODISCARD nvb_status nvb_writer_take_items(nvb_writer *writer, nvb_stream *stream,
                                               nvb_formatted *formatted, nvb_error *err);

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
