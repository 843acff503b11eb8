/* Recovers the text from one direction's BWT and samples. */
#pragma once
#include "nvbio/fmindex/fmindex.h"
#include "nvbio/index/bt2.h"

/* On the stream's device. Start from all zeros, and always call nvb_recovery_free. */
typedef struct {
    nvb_fm_index fm;
    nvb_buffer text; /* Packed, with unused bits zero. */
    nvb_fm_result result;
} nvb_recovery;

/* Fails if `samples` does not fit the header, or the stream fails. Other damage is the result. */
NVB_NODISCARD nvb_status nvb_recover_text(nvb_stream *stream, const nvb_bt2_header *header,
                                          const nvb_bt2_image *samples, nvb_recovery *out,
                                          nvb_error *err);
void nvb_recovery_free(nvb_recovery *recovery);
