/* Hits are made query by query, then sorted by string and band. The sort is stable, so the hits of
 * one query in one band form a *run*. The runs that are long enough are sorted back by query. */
#pragma once
#include "nvbio/toolkit/qgram_index.h"

typedef struct {
    nvb_qgram_hits hits;
    const uint64_t *query_positions; /* Of each code. */
    uint64_t band, min_hits;
    uint64_t lift; /* A multiple of `band` that makes every diagonal positive. */
    uint32_t band_bits;

    uint64_t *keys, *queries; /* Of each hit. A key is a string, then a band. */
    uint32_t *is_kept;        /* Whether it starts a run that is long enough. */
    nvb_groups kept;
    uint64_t *run_queries, *run_starts, *offsets;
    nvb_qgram_band *bands;
} nvb_filter_args;

NVB_HD void nvb_key_hits(const nvb_filter_args *args, uint64_t batch) {
    uint64_t code = 0;
    NVB_PREFETCH_FOR(hit, batch, args->hits.by_code.total) {
        const uint64_t position = nvb_seek_hit(&args->hits, hit, &code);
        const uint64_t query_position = args->query_positions[code];
        const uint64_t diagonal = args->lift + (uint32_t)position - (uint32_t)query_position;
        args->keys[hit] = position >> 32 << args->band_bits | diagonal / args->band;
        args->queries[hit] = query_position >> 32;
    }
}
NVB_KERNEL(nvb_key_hits, nvb_filter_args)

NVB_HD bool nvb_run_reaches(const nvb_filter_args *args, uint64_t hit, uint64_t further) {
    return further < args->hits.by_code.total - hit &&
           args->keys[hit + further] == args->keys[hit] &&
           args->queries[hit + further] == args->queries[hit];
}

NVB_HD void nvb_flag_run(const nvb_filter_args *args, uint64_t hit) {
    args->is_kept[hit] = (hit == 0 || !nvb_run_reaches(args, hit - 1, 1)) &&
                         nvb_run_reaches(args, hit, args->min_hits - 1);
}
NVB_KERNEL(nvb_flag_run, nvb_filter_args)

NVB_HD void nvb_list_run(const nvb_filter_args *args, uint64_t run) {
    args->run_starts[run] = args->kept.owners[run];
    args->run_queries[run] = args->queries[args->kept.owners[run]];
}
NVB_KERNEL(nvb_list_run, nvb_filter_args)

NVB_HD void nvb_find_runs_of(const nvb_filter_args *args, uint64_t query) {
    args->offsets[query] = nvb_first_from(args->run_queries, 0, args->kept.total, query);
}
NVB_KERNEL(nvb_find_runs_of, nvb_filter_args)

NVB_HD void nvb_write_run(const nvb_filter_args *args, uint64_t run) {
    const uint64_t start = args->run_starts[run], key = args->keys[start];
    const uint64_t lifted = (key & nvb_low_mask(args->band_bits)) * args->band;
    nvb_qgram_band band = {key >> args->band_bits, (int64_t)lifted - (int64_t)args->lift,
                           args->min_hits};
    while (nvb_run_reaches(args, start, band.hits)) band.hits++;
    args->bands[run] = band;
}
NVB_KERNEL(nvb_write_run, nvb_filter_args)
