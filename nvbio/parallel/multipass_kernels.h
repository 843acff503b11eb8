#pragma once
#include "nvbio/device/kernel.h"

typedef struct {
    const uint32_t *from, *old_slots;
    uint32_t *to;
    uint64_t unit_words;
} nvb_move_args;

NVB_HD void nvb_move_unit(const nvb_move_args *args, uint64_t slot) {
    const uint32_t *from = args->from + args->old_slots[slot] * args->unit_words;
    for (uint64_t w = 0; w < args->unit_words; w++) args->to[slot * args->unit_words + w] = from[w];
}
NVB_KERNEL(nvb_move_unit, nvb_move_args)
