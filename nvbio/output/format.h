/* Formats an alignment batch as SAM or BAM, on its device, and brings the bytes to the host. */
#pragma once
#include "nvbio/output/record.h"
#include "nvbio/output/writer.h"

/* Start from all zeros and reuse it; then free its buffer. */
typedef struct {
    uint64_t templates;
    nvb_records records;
    const nvb_outcome *outcomes;
    nvb_buffer staging; /* Holds both. */

    uint64_t taken; /* Templates that nvb_interleave has had, and their bytes. */
    size_t taken_bytes;
} nvb_formatted;

/* On their way out, records are held this many times over: formatted, converted, compressed and
 * copied for sorting. */
enum { NVB_COPIES_OF_RECORDS = 4 };

/* Fails the stream, for want of memory, if the records would take more than `room` bytes. */
void nvb_format_batch(nvb_stream *stream, const nvb_record_context *context,
                      const nvb_alignment_batch *alignments, uint64_t room, nvb_formatted *out);

/* A batch is of single reads or of pairs. Where a file mixes them, each kind is mapped by itself,
 * and this puts their records back in the file's order, in `staging`. It takes templates in the
 * order of *is_pair, and moves that on, until the one at `end` or one that is not formatted yet. */
NVB_NODISCARD nvb_status nvb_interleave(nvb_formatted *by_kind, const bool **is_pair,
                                        const bool *end, nvb_device *device, nvb_buffer *staging,
                                        nvb_records *interleaved, nvb_error *err);
