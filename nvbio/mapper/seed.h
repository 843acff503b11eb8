/* Stage: finds each read's seeds in the index, and shares its budget of hits among them. */
#pragma once
#include "nvbio/mapper/seed_search.h"

/* The hits of the seeds that have at most `max` each. */
NVB_HD uint32_t nvb_hits_up_to(const uint32_t *rows, uint32_t count, uint32_t max) {
    uint64_t hits = 0;
    for (uint32_t s = 0; s < count; s++) hits += rows[s] <= max ? rows[s] : 0;
    return (uint32_t)NVB_MIN(hits, UINT32_MAX);
}

/* The rarest seeds are located in full, and the next rarest is sampled with what remains. `rows`
 * may be `quotas`. */
NVB_HD void nvb_share_among(const uint32_t *rows, uint32_t count, uint32_t budget,
                            uint32_t *quotas) {
    uint32_t max = budget, spent = nvb_hits_up_to(rows, count, max);
    if (spent > budget) {
        max = 0;
        for (uint32_t too_high = budget; too_high - max > 1;) {
            const uint32_t middle = (max + too_high) / 2;
            if (nvb_hits_up_to(rows, count, middle) <= budget)
                max = middle;
            else
                too_high = middle;
        }
        spent = nvb_hits_up_to(rows, count, max);
    }
    uint32_t next_rarest = UINT32_MAX;
    for (uint32_t s = 0; s < count; s++)
        next_rarest = NVB_MIN(next_rarest, rows[s] > max ? rows[s] : UINT32_MAX);
    for (uint32_t s = 0; s < count; s++) {
        const uint32_t sampled = rows[s] == next_rarest ? NVB_MIN(rows[s], budget - spent) : 0;
        quotas[s] = rows[s] <= max ? rows[s] : sampled;
        spent += sampled;
    }
}

/* A thread's own array is the one that a warp can read again and again in step. */
NVB_HD void nvb_share_budget(const nvb_seed *seeds, uint32_t count, uint32_t budget,
                             uint32_t *quotas) {
    uint32_t own[NVB_MAX_SEEDS_PER_STRAND];
    if (count <= NVB_COUNT_OF(own)) {
        for (uint32_t s = 0; s < count; s++) own[s] = seeds[s].rows;
        nvb_share_among(own, count, budget, quotas);
    } else {
        for (uint32_t s = 0; s < count; s++) quotas[s] = seeds[s].rows;
        nvb_share_among(quotas, count, budget, quotas);
    }
}

/* The seed of each strand that is a slot's whole read. */
NVB_HD uint64_t nvb_first_whole_seed(const nvb_seed_args *args, uint64_t slot) {
    return args->seeding.by_slot.offsets[slot + 1] -
           nvb_popcount32(nvb_slot_read(&args->pass, slot)->strands);
}

/* A perfect pair may be the only one among thousands of perfect alignments of each mate. */
NVB_HD uint32_t nvb_budget_for_whole(const nvb_seed_args *args, uint64_t slot, uint32_t usual) {
    enum { MAX_PERFECT_HITS = 1 << 14 };
    if (args->pass.batch.mates == 1 || nvb_slot_unit(&args->pass, slot)->seeks_ties) return usual;
    const uint64_t end = args->seeding.by_slot.offsets[(slot ^ 1) + 1];
    for (uint64_t s = nvb_first_whole_seed(args, slot ^ 1); s < end; s++)
        if (args->seeding.seeds[s].rows) return NVB_MAX(usual, (uint32_t)MAX_PERFECT_HITS);
    return args->pass.batch.plan.calls_variants ? usual : 0;
}

/* Where an exact seed was laid, or if it is given and has hits, where it was lengthened to. Where a
 * search with no hits stopped depends on the index's table. */
NVB_HD uint32_t nvb_seed_start(const nvb_read *read, const nvb_seed *seeds, nvb_seed_layout layout,
                               uint32_t s) {
    if (seeds && seeds[s].rows) return seeds[s].offset;
    return (uint32_t)nvb_seed_offset(nvb_spread_seeds(read->length, layout.length, layout.exact),
                                     s < layout.exact ? s : s - layout.exact);
}

/* A place that the search has missed differs from the read in each of these. */
NVB_HD void nvb_count_sure_seeds(nvb_read *read, const nvb_seed *seeds, const uint32_t *quotas,
                                 nvb_seed_layout layout) {
    enum { OVERLAP = 4 };
    uint32_t sure = 0, reached = 0;
    for (uint32_t s = 0; s < layout.exact; s++) {
        const uint32_t mirror = layout.strands == 2 ? 2 * layout.exact - 1 - s : s;
        const uint32_t begin = nvb_seed_start(read, seeds, layout, s);
        const uint32_t lengthened = mirror == s ? 0
                                                : nvb_seed_start(read, NULL, layout, mirror) -
                                                      nvb_seed_start(read, seeds, layout, mirror);
        const uint32_t end = nvb_seed_start(read, NULL, layout, s) + layout.length + lengthened;
        const bool is_whole = quotas[s] == seeds[s].rows && quotas[mirror] == seeds[mirror].rows;
        read->is_cut_short |= !is_whole || end > begin + layout.length;
        if (!is_whole || !(quotas[s] | quotas[mirror]) || begin + OVERLAP < reached) continue;
        sure++;
        reached = end;
    }
    read->sure_seeds = (uint8_t)NVB_MAX(read->sure_seeds, sure);
}

/* Variants have a budget of their own: in a repeat, many are rarer than any exact seed. */
NVB_HD void nvb_share_hits(const nvb_seed_args *args, uint64_t slot) {
    const nvb_seed_layout layout = args->layouts[slot];
    const uint32_t exact = layout.strands * layout.exact,
                   variants = layout.strands * layout.variants;
    const uint32_t budget = NVB_MAX(nvb_slot_effort(&args->pass, slot)->hits, 2 * exact);
    const nvb_seed *seeds = args->seeding.seeds + args->seeding.by_slot.offsets[slot];
    uint32_t *quotas = args->seeding.quotas + args->seeding.by_slot.offsets[slot];
    nvb_share_budget(seeds, exact, budget, quotas);
    if (variants) nvb_share_budget(seeds + exact, variants, budget, quotas + exact);
    if (layout.whole)
        nvb_share_budget(seeds + exact + variants, layout.strands,
                         nvb_budget_for_whole(args, slot, budget), quotas + exact + variants);

    bool may_miss = false;
    for (uint32_t first = 0; first < exact; first += layout.exact) {
        uint32_t s = first;
        while (s < first + layout.exact && quotas[s] < seeds[s].rows) s++;
        may_miss |= s == first + layout.exact;
    }
    if (args->pass.batch.plan.calls_variants && exact > 0)
        nvb_count_sure_seeds(nvb_slot_read(&args->pass, slot), seeds, quotas, layout);
    nvb_slot_read(&args->pass, slot)->may_miss_perfect = may_miss;
}
NVB_KERNEL(nvb_share_hits, nvb_seed_args)

#ifndef __CUDACC__
static inline nvb_seeding nvb_find_seeds(nvb_worker *worker, const nvb_pass *pass) {
    /* Shares of the lengthening. More warps would have more idle lanes. */
    enum { SEEDS_PER_CORE = 1 << 15, SEEDS_PER_WARP = 256, MAX_WARPS = 1024 };
    nvb_start_lap(worker, NVB_STAGE_SEED);
    nvb_stream *stream = worker->stream;
    nvb_seed_args args = {.pass = *pass,
                          .layouts = NVB_SCRATCH(stream, nvb_seed_layout, pass->slot_count),
                          .counts = NVB_SCRATCH(stream, uint32_t, pass->slot_count),
                          .lengthening_count = NVB_SCRATCH(stream, uint64_t, 1)};
    nvb_seeding *seeding = &args.seeding;
    nvb_count_seeds_each(stream, &args, pass->slot_count);
    seeding->by_slot = nvb_expand(stream, args.counts, pass->slot_count);
    const uint64_t seeds = seeding->by_slot.total;
    seeding->seeds = NVB_SCRATCH(stream, nvb_seed, seeds);
    seeding->quotas = NVB_SCRATCH(stream, uint32_t, seeds);
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    args.lengthenings = NVB_SCRATCH(stream, nvb_lengthening, seeds);
    args.lengthening_shares = nvb_stream_on_gpu(stream)
                                  ? NVB_MIN(nvb_divide_up(seeds, SEEDS_PER_WARP), MAX_WARPS)
                                  : nvb_divide_up(seeds, SEEDS_PER_CORE);
    nvb_search_seeds_each(stream, &args, nvb_prefetch_batches(stream, seeds));
    nvb_lengthen_seeds_each(stream, &args, args.lengthening_shares);
    nvb_scratch_release(stream, mark);
    nvb_share_hits_each(stream, &args, pass->slot_count);
    worker->stats->seeds += seeds;
    return *seeding;
}
#endif
