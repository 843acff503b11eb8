/* The index has a *row* for each q-gram, sorted by code. A directory gives the rows of each
 * *bucket*: the codes that share their highest bits. */
#pragma once
#include "nvbio/toolkit/qgrams.h"

typedef struct {
    uint64_t *codes, *positions;
    uint32_t *directory; /* Each bucket's first row, then the count of rows. */
    uint64_t rows, buckets;
    uint32_t shift; /* From a code to its bucket. */
} nvb_qgram_rows;

struct nvb_qgram_index {
    nvb_qgram_rows view;
    nvb_buffer codes, positions, directory;
    nvb_alphabet alphabet;
    uint32_t q;
    uint64_t strings, longest;
};

/* The rows that some codes have, as hits that are numbered code by code. */
typedef struct {
    nvb_qgram_rows index;
    const uint64_t *codes;
    uint64_t count;
    uint64_t max; /* A code with more rows has none. */
    uint32_t *first_rows, *sizes;
    nvb_groups by_code;
} nvb_qgram_hits;

NVB_BEGIN_DECLS
/* In scratch memory. */
nvb_qgram_hits nvb_find_qgram_hits(nvb_stream *stream, const nvb_qgram_index *index,
                                   const uint64_t *d_codes, uint64_t count, uint64_t max);
NVB_END_DECLS

/* Returns a hit's position in the index, and moves *code on to its code. */
NVB_HD uint64_t nvb_seek_hit(const nvb_qgram_hits *hits, uint64_t hit, uint64_t *code) {
    const uint64_t rank = nvb_seek_group(hits->by_code.offsets, hits->count, hit, code);
    return hits->index.positions[hits->first_rows[*code] + rank];
}

NVB_HD void nvb_list_buckets(const nvb_qgram_rows *index, uint64_t batch) {
    const uint64_t first = batch * NVB_PREFETCH_BATCH;
    const uint64_t end = NVB_MIN(first + NVB_PREFETCH_BATCH, index->buckets);
    uint64_t row = nvb_first_from(index->codes, 0, index->rows, first << index->shift);
    index->directory[first] = (uint32_t)row;
    for (uint64_t bucket = first + 1; bucket < end; bucket++) {
        while (row < index->rows && index->codes[row] >> index->shift < bucket) row++;
        index->directory[bucket] = (uint32_t)row;
    }
    if (end == index->buckets) index->directory[end] = (uint32_t)index->rows;
}
NVB_KERNEL(nvb_list_buckets, nvb_qgram_rows)

typedef struct {
    nvb_qgram_hits hits;
    uint64_t *counts; /* If not NULL, all that is written. */
    nvb_qgram_place *positions;
} nvb_qgram_find_args;

/* Of a code that is too long, the last bucket, where it is not found. */
NVB_HD const uint32_t *nvb_bucket_of(const nvb_qgram_rows *index, uint64_t code) {
    return index->directory + NVB_MIN(code >> index->shift, index->buckets - 1);
}

NVB_HD void nvb_find_codes(const nvb_qgram_find_args *args, uint64_t batch) {
    const nvb_qgram_hits *hits = &args->hits;
    const nvb_qgram_rows index = hits->index;
    NVB_PREFETCH_FOR(i, batch, hits->count) nvb_prefetch(nvb_bucket_of(&index, hits->codes[i]));
    NVB_PREFETCH_FOR(i, batch, hits->count) {
        nvb_prefetch(index.codes + *nvb_bucket_of(&index, hits->codes[i]));
    }
    NVB_PREFETCH_FOR(i, batch, hits->count) {
        const uint64_t code = hits->codes[i];
        const uint32_t *bucket = nvb_bucket_of(&index, code);
        const uint64_t first = nvb_first_from(index.codes, bucket[0], bucket[1], code);
        const uint64_t size = nvb_first_above(index.codes, first, bucket[1], code) - first;
        if (args->counts) {
            args->counts[i] = size;
        } else {
            hits->first_rows[i] = (uint32_t)first;
            hits->sizes[i] = size <= hits->max ? (uint32_t)size : 0;
        }
    }
}
NVB_KERNEL(nvb_find_codes, nvb_qgram_find_args)

NVB_HD void nvb_position_hits(const nvb_qgram_find_args *args, uint64_t batch) {
    uint64_t code = 0;
    NVB_PREFETCH_FOR(hit, batch, args->hits.by_code.total) {
        const uint64_t packed = nvb_seek_hit(&args->hits, hit, &code);
        const nvb_qgram_place position = {packed >> 32, (uint32_t)packed};
        args->positions[hit] = position;
    }
}
NVB_KERNEL(nvb_position_hits, nvb_qgram_find_args)
