#pragma once
#include "nvbio/device/kernel.h"

typedef struct {
    const uint64_t *offsets;
    uint32_t *owners;
} nvb_owner_args;

NVB_HD void nvb_claim_items(const nvb_owner_args *args, uint64_t group) {
    const uint64_t end = args->offsets[group + 1];
    for (uint64_t item = args->offsets[group]; item < end; item++)
        args->owners[item] = (uint32_t)group;
}
NVB_KERNEL(nvb_claim_items, nvb_owner_args)
