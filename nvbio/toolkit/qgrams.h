/* A set's q-grams, numbered string by string. Work is shared by q-gram, so that one long string
 * keeps a device as busy as many short ones. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/device/kernel.h"
#include "nvbio/parallel/sort.h"
#include "nvbio/qgram.h"
#include "nvbio/strings/seeds.h"

NVB_BEGIN_DECLS
/* As nvb_number_seeds, within the limits of q-grams. */
nvb_seed_set nvb_number_grams(nvb_stream *stream, const nvb_strings *set, uint32_t q,
                              uint32_t step);

/* `d_positions` may be NULL. A position is string << 32 | offset. */
void nvb_encode_grams(nvb_stream *stream, const nvb_seed_set *grams, uint64_t *d_codes,
                      uint64_t *d_positions);
NVB_END_DECLS

/* Goes through a prefetch batch's items, of `count` in all. */
#define NVB_PREFETCH_FOR(i, batch, count)                                                          \
    for (uint64_t i = (batch)*NVB_PREFETCH_BATCH;                                                  \
         (i) < NVB_MIN(((batch) + 1) * NVB_PREFETCH_BATCH, count); (i)++)

/* Moves *group, which starts as 0, on to the one of n that owns `item`. Returns the item's number
 * within it. */
NVB_HD uint64_t nvb_seek_group(const uint64_t *offsets, uint64_t n, uint64_t item,
                               uint64_t *group) {
    if (offsets[*group + 1] <= item && offsets[++*group + 1] <= item)
        *group = nvb_first_above(offsets, *group + 1, n, item) - 1;
    return item - offsets[*group];
}

/* The same for q-gram i, whose offset it returns. */
NVB_HD uint64_t nvb_seek_gram(const nvb_seed_set *grams, uint64_t i, uint64_t *string) {
    return nvb_nth_seed(grams,
                        nvb_seek_group(grams->by_string.offsets, grams->set.count, i, string));
}

typedef struct {
    nvb_seed_set grams;
    uint64_t *codes, *positions;
} nvb_gram_args;

NVB_HD void nvb_encode_batch(const nvb_gram_args *args, uint64_t batch) {
    const nvb_seed_set grams = args->grams;
    uint64_t string = 0;
    NVB_PREFETCH_FOR(i, batch, grams.by_string.total) {
        const uint64_t offset = nvb_seek_gram(&grams, i, &string);
        args->codes[i] = nvb_qgram_at(nvb_strings_at(&grams.set, string), offset, grams.length);
        if (args->positions) args->positions[i] = string << 32 | offset;
    }
}
NVB_KERNEL(nvb_encode_batch, nvb_gram_args)
