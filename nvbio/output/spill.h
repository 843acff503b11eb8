/* Sorted runs of records in one temporary file, which has no name and so cannot be left behind.
 * A run is a chain of small segments, each compressed by itself, whose keys stay in memory. */
#pragma once
#include <htslib/kstring.h>

#include "nvbio/output/pieces.h"

enum { NVB_SEGMENT_BYTES = 64 << 10 }; /* A segment ends with the record that passes this. */

typedef struct {
    uint64_t first_key, last_key, offset;
    uint32_t stored_bytes, bytes;
} nvb_segment;

/* A stretch of the list of segments. */
typedef struct {
    size_t begin, end;
} nvb_spilled_run;

typedef struct {
    char *folder;
    int descriptor;
    uint64_t size;
    nvb_segment *segments;
    size_t segment_count;
    kstring_t fresh; /* The segments of the run being written, while others may be read. */
} nvb_spill;

/* Call nvb_spill_close afterwards, even on failure. It accepts all zeros. */
NVB_NODISCARD nvb_status nvb_spill_open(const char *folder, nvb_spill *spill, nvb_error *err);
void nvb_spill_close(nvb_spill *spill);

/* What this sink is given becomes a run when it is sealed. */
nvb_piece_sink nvb_spill_sink(nvb_spill *spill);
NVB_NODISCARD nvb_status nvb_spill_seal(nvb_spill *spill, nvb_spilled_run *run, nvb_error *err);

/* Gives a run's space back, where the file system can. */
void nvb_spill_discard(const nvb_spill *spill, nvb_spilled_run run);

/* Start from all zeros. */
typedef struct {
    struct ZSTD_DCtx_s *zstd;
    kstring_t stored;
} nvb_spill_reader;

void nvb_spill_reader_free(nvb_spill_reader *reader);

/* Fills segment->bytes bytes at `to`. Threads may call it at once, each with its own reader. */
NVB_NODISCARD nvb_status nvb_spill_read(const nvb_spill *spill, nvb_spill_reader *reader,
                                        const nvb_segment *segment, char *to, nvb_error *err);

/* The record at a position in those bytes. The next follows its last byte. */
nvb_sort_entry nvb_spilled_entry(const char *at);

/* Each thread reads a segment of every run for every piece, so these must not outweigh it. */
enum { NVB_MAX_MERGED_RUNS = 128 };

typedef struct {
    unsigned threads;
    size_t piece_bytes;
} nvb_piece_plan;

/* Gives the sink the runs' records in order of key. Ties go to the earlier run. */
NVB_NODISCARD nvb_status nvb_merge(const nvb_spill *spill, const nvb_spilled_run *runs,
                                   size_t count, nvb_piece_plan shape, const nvb_piece_sink *sink,
                                   nvb_error *err);
