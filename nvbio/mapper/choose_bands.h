/* Spends each read's budget of bands on its best candidates. */
#pragma once
#include "nvbio/mapper/candidate.h"
#include "nvbio/mapper/top_two.h"

typedef struct {
    nvb_pass pass;
    nvb_candidates candidates;
    uint64_t *costs; /* For -k and -a: each with the number of its candidate. */
    uint32_t *bids;  /* Otherwise: the cost of each candidate that may yet get a band. */
    uint32_t *gets_band;
    uint32_t *ungapped, *ungapped_counts; /* See nvb_scored in score.h. */
} nvb_spend_args;

/* The candidates whose bands would find nothing that one band does not. */
typedef struct {
    uint64_t first_key;
    uint32_t keys, contig;
} nvb_band_cover;

NVB_HD nvb_band_cover nvb_cover_of(const nvb_candidate *c) {
    enum { EDGE = 2 };
    const nvb_band_cover cover = {nvb_candidate_key(c) - c->band_before + EDGE,
                                  (uint32_t)c->band_width - 2 * EDGE, c->contig};
    return cover;
}

NVB_HD bool nvb_covers(nvb_band_cover cover, const nvb_candidate *c) {
    return (nvb_candidate_key(c) - cover.first_key < cover.keys) & (c->contig == cover.contig);
}

NVB_HD void nvb_widen_band(nvb_candidate *c) {
    if (c->band_width > NVB_BAND_STEP) return;
    c->band_width += NVB_BAND_STEP;
    c->band_before += NVB_BAND_STEP / 2;
}

NVB_HD void nvb_list_ungapped(const nvb_spend_args *args, uint64_t slot) {
    const uint64_t first = args->candidates.offsets[slot];
    const uint32_t count = (uint32_t)NVB_CANDIDATES_IN(args, slot);
    const int32_t min_useful = count ? nvb_slot_read(&args->pass, slot)->min_useful : 0;
    uint32_t listed = 0;
    NVB_WARP_ROUNDS(i, count) {
        const nvb_candidate *c = &args->candidates.all[first + NVB_MIN(i, count - 1)];
        const bool is_valid = (i < count) & c->is_valid & (c->score >= min_useful);
        const uint32_t at = nvb_warp_compact(is_valid, &listed);
        if (is_valid || NVB_WARP_SIZE == 1) args->ungapped[first + at] = i;
    }
    if (nvb_warp_lane() == 0) args->ungapped_counts[slot] = listed;
}
NVB_LIST_KERNEL(nvb_list_ungapped, nvb_spend_args, NVB_CANDIDATES_IN)

#define NVB_NO_BID UINT32_MAX

/* Returns the lowest loss of all. */
NVB_HD int32_t nvb_open_bids(const nvb_candidate *all, uint32_t count, uint32_t *bids,
                             uint32_t *gets_band) {
    nvb_top_two looks = nvb_empty_top_two(); /* Of negated losses. */
    NVB_WARP_FOR(i, count) nvb_add_to_top_two(&looks, -all[i].loss, 0, i);
    looks = nvb_warp_top_two(looks);
    NVB_WARP_FOR(i, count) {
        const uint32_t need = all[i].need;
        const bool wants = (need == NVB_BAND_WANTED) |
                           ((need == NVB_BAND_IF_BEST) & (-all[i].loss >= looks.second));
        bids[i] = all[i].cost | (NVB_NO_BID * !wants);
        gets_band[i] = need == NVB_BAND_REQUIRED;
    }
    return -looks.best;
}

/* The first of the lowest among some bids. */
typedef struct {
    uint32_t cost, index;
} nvb_bid;

NVB_HD nvb_bid nvb_lowest_bid(const uint32_t *bids, uint32_t first, uint32_t count, uint32_t step) {
    nvb_bid lowest = {NVB_NO_BID, UINT32_MAX};
#if NVB_HAS_WARPS
#pragma unroll 1
    for (uint32_t i = first; i < count; i += step)
        if (bids[i] < lowest.cost) lowest.cost = bids[i], lowest.index = i;
#else /* Two passes suit a core's vectors. */
    for (uint32_t i = first; i < count; i += step) lowest.cost = NVB_MIN(lowest.cost, bids[i]);
    for (uint32_t i = first; i < count; i += step)
        lowest.index = NVB_MIN(lowest.index, i | -(uint32_t)(bids[i] != lowest.cost));
#endif
    return lowest;
}

NVB_HD nvb_bid nvb_warp_lowest_bid(nvb_bid own) {
    const uint32_t cost = nvb_warp_min(own.cost);
    const nvb_bid lowest = {cost, nvb_warp_min(own.cost == cost ? own.index : UINT32_MAX)};
    return lowest;
}

/* Each lane keeps the lowest of its share. When that is taken, the whole warp finds the next. */
NVB_HD void nvb_withdraw_bid(uint32_t *bids, uint32_t count, uint32_t taken, nvb_bid *own) {
    const uint32_t owner = taken % NVB_WARP_SIZE;
    if (owner == nvb_warp_lane()) bids[taken] = NVB_NO_BID;
    nvb_warp_sync();
    const nvb_bid next = nvb_warp_lowest_bid(nvb_lowest_bid(
        bids, owner + NVB_WARP_SIZE * nvb_warp_lane(), count, NVB_WARP_SIZE * NVB_WARP_SIZE));
    if (owner == nvb_warp_lane()) *own = next;
}

/* Takes the cheapest candidate each time, unless an earlier band covers it. */
NVB_HD void nvb_choose_bands(const nvb_spend_args *args, uint64_t slot) {
    const uint64_t first = args->candidates.offsets[slot];
    const uint32_t count = (uint32_t)(args->candidates.offsets[slot + 1] - first);
    nvb_candidate *all = args->candidates.all + first;
    uint32_t *gets_band = args->gets_band + first, *bids = args->bids + first;
    nvb_list_ungapped(args, slot); /* Here, so that the candidates are fetched once. */
    if (count == 0) return;
    const nvb_effort effort = *nvb_slot_effort(&args->pass, slot);
    const int32_t lowest_loss = nvb_open_bids(all, count, bids, gets_band);

    nvb_band_cover covers[NVB_MAX_BANDS / NVB_WARP_SIZE]; /* The lanes take turns to keep one. */
    uint32_t spent = 0, partnerless = 0;
    nvb_bid own = nvb_lowest_bid(bids, nvb_warp_lane(), count, NVB_WARP_SIZE);
    for (nvb_bid lowest;
         spent < effort.bands && (lowest = nvb_warp_lowest_bid(own)).cost != NVB_NO_BID;) {
        const uint32_t pick = lowest.index;
        const bool is_own = pick % NVB_WARP_SIZE == nvb_warp_lane();
        nvb_candidate c = all[pick];
        nvb_withdraw_bid(bids, count, pick, &own);
        bool is_covered = false;
        NVB_WARP_FOR(b, spent) is_covered |= nvb_covers(covers[b / NVB_WARP_SIZE], &c);
        if (nvb_warp_ballot(is_covered)) continue;
        if (spent == 0 && effort.is_thorough) nvb_widen_band(&c);
        c.is_leading = c.loss == lowest_loss;
        if (is_own) nvb_store_rank(&all[pick], &c), gets_band[pick] = 1;
        if (spent % NVB_WARP_SIZE == nvb_warp_lane())
            covers[spent / NVB_WARP_SIZE] = nvb_cover_of(&c);
        spent++;
        if (c.has_partner || ++partnerless < effort.partnerless_bands) continue;
        NVB_WARP_FOR(i, count) bids[i] |= NVB_NO_BID * !all[i].has_partner;
        own = nvb_lowest_bid(bids, nvb_warp_lane(), count, NVB_WARP_SIZE);
    }
    if ((spent == effort.bands || partnerless == effort.partnerless_bands) && nvb_warp_lane() == 0)
        nvb_slot_read(&args->pass, slot)->is_cut_short = true;
}
NVB_LIST_KERNEL(nvb_choose_bands, nvb_spend_args, NVB_CANDIDATES_IN)

/* The budgets of -k and -a are too large to spend one band at a time. Instead, a candidate gives
 * way to any cheaper neighbour that covers it, and the rest are sorted. */
NVB_HD void nvb_key_band(const nvb_spend_args *args, uint64_t i) {
    const nvb_candidates *candidates = &args->candidates;
    const nvb_candidate *c = &candidates->all[i];
    const uint64_t *bounds = &candidates->offsets[candidates->slots[i]];
    bool is_wanted = c->need == NVB_BAND_WANTED || c->need == NVB_BAND_IF_BEST;
    for (int step = -1; step <= 1; step += 2) {
        for (uint64_t j = i + step; is_wanted && j - bounds[0] < bounds[1] - bounds[0] &&
                                    nvb_covers(nvb_cover_of(&candidates->all[j]), c);
             j += step) {
            const nvb_candidate *other = &candidates->all[j];
            is_wanted = other->need == NVB_NO_BAND || other->cost >= c->cost;
        }
    }
    args->gets_band[i] = c->need == NVB_BAND_REQUIRED;
    args->costs[i] = is_wanted ? (uint64_t)c->cost << 32 | (i - bounds[0]) : UINT64_MAX;
}
NVB_KERNEL(nvb_key_band, nvb_spend_args)

NVB_HD void nvb_grant_band(const nvb_spend_args *args, uint64_t rank) {
    const uint32_t slot = args->candidates.slots[rank];
    const uint64_t first = args->candidates.offsets[slot], i = first + (uint32_t)args->costs[rank];
    const nvb_effort *effort = nvb_slot_effort(&args->pass, slot);
    if (args->costs[rank] == UINT64_MAX || rank - first >= effort->bands) return;
    if (rank == first && effort->is_thorough) nvb_widen_band(&args->candidates.all[i]);
    args->candidates.all[i].is_leading = true;
    args->gets_band[i] = 1;
}
NVB_KERNEL(nvb_grant_band, nvb_spend_args)

#ifndef __CUDACC__
static inline void choose_many_bands(nvb_stream *stream, nvb_spend_args *args) {
    args->costs = NVB_SCRATCH(stream, uint64_t, args->candidates.total);
    nvb_list_ungapped_each(stream, args, args->pass.slot_count);
    nvb_key_band_each(stream, args, args->candidates.total);
    nvb_sort_groups(stream, args->costs, args->candidates.offsets, args->pass.slot_count);
    nvb_grant_band_each(stream, args, args->candidates.total);
}

static inline nvb_spend_args nvb_spend_bands(nvb_stream *stream, const nvb_pass *pass,
                                             const nvb_candidates *candidates) {
    nvb_spend_args args = {.pass = *pass, .candidates = *candidates};
    args.ungapped = NVB_SCRATCH(stream, uint32_t, candidates->total);
    args.ungapped_counts = NVB_SCRATCH(stream, uint32_t, pass->slot_count);
    args.gets_band = NVB_SCRATCH(stream, uint32_t, candidates->total);
    if (pass->batch.plan.max_reported > 1) {
        choose_many_bands(stream, &args);
    } else {
        args.bids = NVB_SCRATCH(stream, uint32_t, candidates->total);
        nvb_choose_bands_each(stream, &args, pass->slot_count);
    }
    return args;
}
#endif
