#pragma once
#include "nvbio/base/bits.h"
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

typedef struct {
    const uint32_t *from, *old_slots;
    uint32_t *to;
    uint64_t unit_words;
} nvb_move_args;

/* A thread moves one sector, so that a warp's accesses to large units coalesce. */
enum { NVB_MOVED_WORDS = 8 };

NVB_HD void nvb_move_unit(const nvb_move_args *args, uint64_t i) {
    const uint64_t words = args->unit_words, sectors = nvb_divide_up(words, NVB_MOVED_WORDS);
    const uint64_t slot = i / sectors, first = i % sectors * NVB_MOVED_WORDS;
    const uint32_t *from = args->from + args->old_slots[slot] * words;
    for (uint64_t w = first; w < NVB_MIN(first + NVB_MOVED_WORDS, words); w++)
        args->to[slot * words + w] = from[w];
}
NVB_KERNEL(nvb_move_unit, nvb_move_args)
