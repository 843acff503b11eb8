/* Ranks the suffixes of a difference cover's sample: by their first period, then by doubling the
 * prefix of those still tied. A whole number of periods after a sampled suffix lies another, so the
 * doubling never leaves the sample. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/sufsort/block.h"

enum { NVB_RANKED_AT_ONCE = 64 };

/* A suffix's rank is how many in the sample are known to come before it. */
typedef struct {
    nvb_suffix_order order;
    nvb_suffix_block block; /* Its workspace lists the starts of the suffixes left tied. */
    uint64_t count;
    uint32_t *ranks;
    uint64_t known; /* The length of the prefixes that the ranks stand for. */
} nvb_rank_args;

NVB_HD void nvb_list_sample(const nvb_rank_args *args, uint64_t i) {
    args->block.suffixes[i] =
        nvb_suffix_at(args->order.text, nvb_sample_position(args->order.cover, (uint32_t)i));
}
NVB_KERNEL(nvb_list_sample, nvb_rank_args)

NVB_HD void nvb_pair_ranks(const nvb_rank_args *args, uint64_t i) {
    const uint64_t start = ((const uint64_t *)args->block.workspace)[i];
    const uint64_t first = args->ranks[nvb_sample_number(args->order.cover, start)];
    const uint64_t second = args->ranks[nvb_sample_number(args->order.cover, start + args->known)];
    const nvb_suffix suffix = {first << 32 | second, start};
    args->block.suffixes[i] = suffix;
}
NVB_KERNEL(nvb_pair_ranks, nvb_rank_args)

NVB_HD uint64_t nvb_old_rank(const nvb_rank_args *args, uint64_t i) {
    return args->order.kind == NVB_BY_KEY ? args->block.suffixes[i].key >> 32 : 0;
}

/* Whether sorted suffixes i <= j were tied before this round's sort, or still are. */
NVB_HD bool nvb_are_tied(const nvb_rank_args *args, uint64_t i, uint64_t j, bool still) {
    if (!still) return nvb_old_rank(args, i) == nvb_old_rank(args, j);
    return !nvb_suffix_before(&args->order, args->block.suffixes[i], args->block.suffixes[j]);
}

/* Gallops, since most ties are short. */
NVB_HD uint64_t nvb_first_of_tie(const nvb_rank_args *args, uint64_t i, bool still) {
    uint64_t step = 1;
    while (step <= i && nvb_are_tied(args, i - step, i, still)) step *= 2;
    uint64_t back = step / 2;
    for (step /= 4; step > 0; step /= 2)
        if (back + step <= i && nvb_are_tied(args, i - back - step, i, still)) back += step;
    return i - back;
}

NVB_HD void nvb_update_ranks(const nvb_rank_args *args, uint64_t chunk) {
    const uint64_t first = chunk * NVB_RANKED_AT_ONCE;
    const uint64_t end = NVB_MIN(first + NVB_RANKED_AT_ONCE, args->count);
    const nvb_suffix *suffixes = args->block.suffixes;
    uint64_t old_head = args->order.kind == NVB_BY_KEY ? nvb_first_of_tie(args, first, false) : 0;
    uint64_t head = nvb_first_of_tie(args, first, true), tied = 0;
    for (uint64_t i = first; i < end; i++) {
        if (!nvb_are_tied(args, old_head, i, false)) old_head = i;
        args->ranks[nvb_sample_number(args->order.cover, suffixes[i].start)] =
            (uint32_t)(nvb_old_rank(args, i) + head - old_head);
        const bool tied_to_next = i + 1 < args->count && nvb_are_tied(args, i, i + 1, true);
        tied |= (uint64_t)(head < i || tied_to_next) << (i - first);
        if (!tied_to_next) head = i + 1;
    }
    if (!tied) return;
    uint64_t *starts = (uint64_t *)args->block.workspace +
                       nvb_atomic_add(args->block.counter, nvb_popcount64(tied));
    for (; tied; tied &= tied - 1) *starts++ = suffixes[first + nvb_lowest_bit(tied)].start;
}
NVB_KERNEL(nvb_update_ranks, nvb_rank_args)
