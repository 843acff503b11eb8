/* Takes everything from the sorter to the encoder. Each thread carries a slice: it is loaded,
 * unpacked, formatted and compressed on the device, and then written and indexed in order. */
#pragma once
#include "nvbio/output/encoder.h"

typedef struct {
    nvb_sorter *sorter; /* It has ended. */
    nvb_encoder *encoder;
    nvb_device *device;
    nvb_record_context context; /* But for its reads. */
    nvb_model_name model;
    unsigned threads;
    uint64_t host_memory;
    uint64_t records; /* In all, for the progress. */
    const nvb_listener *listener;
} nvb_sorted_output;

NVB_NODISCARD nvb_status nvb_write_sorted(const nvb_sorted_output *output, nvb_error *err);
