#pragma once
#include "nvbio/bloom_filter.h"
#include "nvbio/toolkit/qgrams.h"

typedef struct {
    nvb_bloom_view filter;
    const uint64_t *keys; /* Or, if NULL, the codes of `grams`. */
    nvb_seed_set grams;
    uint64_t count;
    uint8_t *found; /* NULL to insert. */
} nvb_bloom_args;

NVB_HD void nvb_bloom_batch(const nvb_bloom_args *args, uint64_t batch) {
    const nvb_seed_set *grams = &args->grams;
    uint64_t keys[NVB_PREFETCH_BATCH], string = 0, picks;
    NVB_PREFETCH_FOR(i, batch, args->count) {
        uint64_t *key = &keys[i % NVB_PREFETCH_BATCH];
        if (args->keys) {
            *key = args->keys[i];
        } else {
            const uint64_t offset = nvb_seek_gram(grams, i, &string);
            *key = nvb_qgram_at(nvb_strings_at(&grams->set, string), offset, grams->length);
        }
        nvb_prefetch(nvb_bloom_block_(args->filter, *key, &picks));
    }
    NVB_PREFETCH_FOR(i, batch, args->count) {
        if (args->found)
            args->found[i] = nvb_bloom_has(args->filter, keys[i % NVB_PREFETCH_BATCH]);
        else
            nvb_bloom_add(args->filter, keys[i % NVB_PREFETCH_BATCH]);
    }
}
NVB_KERNEL(nvb_bloom_batch, nvb_bloom_args)
