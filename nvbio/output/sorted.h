/* Takes the records from the sorter to the encoder: unpacked, marked, formatted and compressed. */
#pragma once
#include "nvbio/output/slices.h"

typedef struct {
    nvb_encoder *encoder;
    nvb_record_context context; /* But for its reads. */
    nvb_model_name model;
    uint64_t records; /* In all, for the progress. */

    const uint64_t *d_duplicates; /* A mark for each template, or NULL. */
    bool removes_duplicates;
    uint64_t *duplicate_reads; /* Counts those that it meets. */
} nvb_sorted_output;

NVB_NODISCARD nvb_status nvb_write_sorted(const nvb_slicing *slicing,
                                          const nvb_sorted_output *output, nvb_error *err);
