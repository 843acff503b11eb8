#pragma once
#include "nvbio/output/spill.h"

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
