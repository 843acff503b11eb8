/* Formats an alignment batch as SAM or BAM, or packs it for sorting, on its device. */
#pragma once
#include <pthread.h>

#include "nvbio/output/packed.h"

typedef enum { NVB_SAM_LINES, NVB_BAM_RECORDS, NVB_SORT_ITEMS, NVB_FRAGMENT_LINES } nvb_record_form;

/* What a BAM index needs to know of a record. */
typedef struct {
    int32_t contig, begin;
    uint32_t span; /* 0 if it is unaligned. */
    uint32_t bytes;
} nvb_index_entry;

/* Whole records, in a buffer that the writer may overwrite. */
typedef struct {
    char *bytes; /* BAM's are as in the uncompressed file, each with its length first. */
    size_t size;
    uint64_t count;
    nvb_record_form form;
    const uint32_t *d_sizes;  /* Each one's bytes. NULL unless the records are on the device too. */
    nvb_index_entry *entries; /* If they were asked for. */
} nvb_records;

/* Threads share it, and the first to pack a record sets it. Start from all zeros. */
typedef struct {
    pthread_mutex_t lock;
    bool is_set;
    nvb_model_name name;
} nvb_shared_model;

typedef struct {
    uint64_t room;           /* More bytes than this fail the stream, for want of memory. */
    nvb_shared_model *model; /* With one, records are packed. */
    bool stays_on_device, wants_entries;
} nvb_format_request;

/* Start from all zeros, and reuse it. */
typedef struct {
    uint64_t templates;
    nvb_records records;
    const nvb_outcome *outcomes; /* On the host. */
    nvb_buffer staging, kept;    /* What is on the host, and what is on the device. */

    nvb_records items; /* For the sort, besides the records (items.h). */
    nvb_buffer item_memory;

    uint64_t taken; /* Templates that nvb_interleave has had, and their bytes. */
    size_t taken_bytes;
} nvb_formatted;

/* On their way out, records are held this many times over: formatted, interleaved, converted and
 * compressed. */
enum { NVB_COPIES_OF_RECORDS = 4 };

void nvb_format_batch(nvb_stream *stream, const nvb_record_context *context,
                      const nvb_alignment_batch *alignments, nvb_format_request request,
                      nvb_formatted *out);
void nvb_formatted_free(nvb_formatted *formatted);

/* The size of the record that starts `at` bytes into records on the host. */
size_t nvb_record_size(const nvb_records *records, size_t at);

/* A batch is of single reads or of pairs. Where a file mixes them, each kind is mapped by itself,
 * and this puts their records, from the host, back in the file's order in `staging`. It takes
 * templates in the order of *is_pair, and moves that on, until the one at `end` or one that is not
 * formatted yet. */
NVB_NODISCARD nvb_status nvb_interleave(nvb_formatted *by_kind, const bool **is_pair,
                                        const bool *end, nvb_device *device, nvb_buffer *staging,
                                        nvb_records *interleaved, nvb_error *err);
