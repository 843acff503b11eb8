#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/parallel/call.h"
#include "nvbio/strings/seeds.h"

typedef struct {
    nvb_strings from;
    const nvb_infix *infixes;
    uint64_t *bounds;
    uint64_t *fault;
} nvb_infix_args;

NVB_HD void nvb_bound_infix(const nvb_infix_args *args, uint64_t i) {
    const nvb_infix infix = args->infixes[i];
    if (infix.string >= args->from.count || infix.begin > infix.end ||
        infix.end > nvb_strings_at(&args->from, infix.string).length) {
        nvb_note_fault(args->fault, i);
        return;
    }
    const uint64_t start = nvb_strings_at(&args->from, infix.string).begin;
    args->bounds[2 * i] = start + infix.begin;
    args->bounds[2 * i + 1] = start + infix.end;
}
NVB_KERNEL(nvb_bound_infix, nvb_infix_args)

typedef struct {
    nvb_seed_set seeds;
    uint32_t *counts;
    uint64_t *longest;
    nvb_infix *infixes;
} nvb_seed_set_args;

NVB_HD void nvb_count_stepped_seeds(const nvb_seed_set_args *args, uint64_t i) {
    const uint64_t length = nvb_strings_at(&args->seeds.set, i).length;
    args->counts[i] =
        (uint32_t)nvb_stepped_seeds(length, args->seeds.length, args->seeds.step).count;
    nvb_atomic_max(args->longest, length);
}
NVB_KERNEL(nvb_count_stepped_seeds, nvb_seed_set_args)

NVB_HD void nvb_lay_stepped_seed(const nvb_seed_set_args *args, uint64_t s) {
    const uint32_t string = args->seeds.by_string.owners[s];
    const uint64_t begin = nvb_nth_seed(&args->seeds, s - args->seeds.by_string.offsets[string]);
    const nvb_infix seed = {string, begin, begin + args->seeds.length};
    args->infixes[s] = seed;
}
NVB_KERNEL(nvb_lay_stepped_seed, nvb_seed_set_args)
