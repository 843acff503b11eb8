#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/device/kernel.h"
#include "nvbio/parallel/groups.h"
#include "nvbio/strings.h"
#include "nvbio/strings/seeds.h"

typedef struct {
    nvb_strings from;
    const nvb_infix *infixes;
    uint64_t *bounds;
    uint64_t *first_fault; /* Inverted. */
} nvb_infix_args;

NVB_HD void nvb_bound_infix(const nvb_infix_args *args, uint64_t i) {
    const nvb_infix infix = args->infixes[i];
    if (infix.string >= args->from.count || infix.begin > infix.end ||
        infix.end > nvb_strings_at(&args->from, infix.string).length) {
        nvb_atomic_max(args->first_fault, ~i);
        return;
    }
    const uint64_t start = nvb_strings_at(&args->from, infix.string).begin;
    args->bounds[2 * i] = start + infix.begin;
    args->bounds[2 * i + 1] = start + infix.end;
}
NVB_KERNEL(nvb_bound_infix, nvb_infix_args)

typedef struct {
    nvb_strings from;
    uint32_t length, step;
    uint32_t *counts;
    uint64_t *max;
    nvb_groups by_string;
    nvb_infix *seeds;
} nvb_stepped_seed_args;

NVB_HD nvb_seeds nvb_seeds_of(const nvb_stepped_seed_args *args, uint64_t i) {
    return nvb_stepped_seeds(nvb_strings_at(&args->from, i).length, args->length, args->step);
}

NVB_HD void nvb_count_stepped_seeds(const nvb_stepped_seed_args *args, uint64_t i) {
    const uint64_t count = nvb_seeds_of(args, i).count;
    args->counts[i] = (uint32_t)count;
    if (count > UINT32_MAX) nvb_atomic_max(args->max, count);
}
NVB_KERNEL(nvb_count_stepped_seeds, nvb_stepped_seed_args)

NVB_HD void nvb_lay_stepped_seed(const nvb_stepped_seed_args *args, uint64_t s) {
    const uint32_t string = args->by_string.owners[s];
    const uint64_t begin = nvb_seed_offset(nvb_seeds_of(args, string),
                                           (uint32_t)(s - args->by_string.offsets[string]));
    const nvb_infix seed = {string, begin, begin + args->length};
    args->seeds[s] = seed;
}
NVB_KERNEL(nvb_lay_stepped_seed, nvb_stepped_seed_args)
