#pragma once
#include "nvbio/device/kernel.h"

typedef struct {
    const uint64_t *values;
    const uint8_t *flags;
    uint32_t *sizes;
    const uint64_t *positions;
    uint64_t *out;
} nvb_compact_args;

NVB_HD void nvb_size_flagged(const nvb_compact_args *args, uint64_t i) {
    args->sizes[i] = args->flags[i] != 0;
}
NVB_KERNEL(nvb_size_flagged, nvb_compact_args)

NVB_HD void nvb_copy_flagged(const nvb_compact_args *args, uint64_t i) {
    if (args->flags[i]) args->out[args->positions[i]] = args->values ? args->values[i] : i;
}
NVB_KERNEL(nvb_copy_flagged, nvb_compact_args)
