#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/device/warp.h"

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
    const uint64_t *offsets;
    uint32_t *owners;
    uint64_t groups;
} nvb_owner_args;

enum { NVB_CLAIMED_GROUPS = 32 };

/* A warp writes the owners of neighbouring groups. Where some are large, its lanes take items
 * rather than groups, so that their stores coalesce. */
NVB_HD void nvb_claim_items(const nvb_owner_args *args, uint64_t share) {
    const uint64_t first = share * NVB_CLAIMED_GROUPS;
    const uint64_t past = NVB_MIN(first + NVB_CLAIMED_GROUPS, args->groups);
#if NVB_HAS_WARPS
    const uint64_t group = first + nvb_warp_lane(), begin = args->offsets[NVB_MIN(group, past)];
    const uint64_t end = args->offsets[NVB_MIN(group + 1, past)];
    if (!nvb_warp_ballot(end - begin > 1)) {
        if (begin < end) args->owners[begin] = (uint32_t)group;
        return;
    }
    const uint64_t last = args->offsets[past];
    for (uint64_t start = args->offsets[first]; start < last; start += NVB_WARP_SIZE) {
        const uint32_t own = (uint32_t)NVB_MIN(NVB_MAX(begin, start) - start, NVB_WARP_SIZE);
        uint32_t owner = 0;
        NVB_UNROLL
        for (uint32_t step = NVB_WARP_SIZE / 2; step > 0; step /= 2)
            if (nvb_warp_read(own, owner + step) <= nvb_warp_lane()) owner += step;
        if (start + nvb_warp_lane() < last)
            args->owners[start + nvb_warp_lane()] = (uint32_t)first + owner;
    }
#else
    enum { STEP = 8 }; /* Later groups overwrite the excess, and a core has no size to guess. */
    uint32_t *const owners = args->owners;
    const uint64_t *const offsets = args->offsets, last = offsets[past];
    for (uint64_t group = first; group < past; group++) {
        uint64_t item = offsets[group];
        for (; item + STEP <= last; item += STEP) {
            for (uint32_t k = 0; k < STEP; k++) owners[item + k] = (uint32_t)group;
            if (item + STEP >= offsets[group + 1]) break;
        }
        if (item + STEP <= last) continue;
        for (; item < offsets[group + 1]; item++) owners[item] = (uint32_t)group;
    }
#endif
}
NVB_WARP_KERNEL(nvb_claim_items, nvb_owner_args)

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
