#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/search.h"

typedef struct {
    nvb_fm_view fm;
    uint32_t prefix_length;
    uint64_t first_prefix;
    nvb_rows *rows;
} nvb_prefix_search_args;

NVB_HD void nvb_search_prefix(const nvb_prefix_search_args *args, uint64_t i) {
    const uint64_t key = (args->first_prefix + i) << (64 - 2 * args->prefix_length);
    const uint64_t bases[2] = {nvb_dna_reverse(key), 0};
    args->rows[i] = nvb_fm_search(&args->fm, bases, 0, args->prefix_length);
}
NVB_KERNEL(nvb_search_prefix, nvb_prefix_search_args)
