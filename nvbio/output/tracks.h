/* Files that describe the written fragments by position: their depth, and their list. */
#pragma once
#include "nvbio/output/slices.h"

typedef struct {
    const nvb_slicing *slicing;
    const nvb_index *index;
    const uint64_t *d_removed; /* A mark for each template that is left out, or NULL. */
    unsigned cores;
} nvb_track_source;

/* A bigWig file is not written from start to end, so it is made in `folder`. */
NVB_NODISCARD nvb_status nvb_write_coverage(const nvb_track_source *source,
                                            const nvb_track_options *options, const char *folder,
                                            const nvb_pending_file *file, nvb_error *err);

NVB_NODISCARD nvb_status nvb_write_fragments(const nvb_track_source *source, const char *barcode,
                                             nvb_encoder *encoder, nvb_error *err);
