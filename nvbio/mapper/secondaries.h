/* Stage, for -k and -a: lists from the best down what was not chosen: a read's other places, or a
 * template's other concordant pairs. */
#pragma once
#include "nvbio/mapper/pair.h"
#include "nvbio/mapper/ranking.h"

/* By mate. A read by itself has only its own. */
typedef struct {
    const nvb_place *places[2];
} nvb_entry;

/* By read. The pairs of a concordant template are under its first read. */
typedef struct {
    uint64_t *offsets; /* NULL if only the choices are reported. */
    uint64_t *keys;
    nvb_entry *entries;
} nvb_runners_up;

NVB_HD uint32_t nvb_runner_up_count(const nvb_runners_up *list, uint64_t read) {
    return list->offsets ? (uint32_t)(list->offsets[read + 1] - list->offsets[read]) : 0;
}

NVB_HD const nvb_entry *nvb_runner_up(const nvb_runners_up *list, uint64_t read, uint32_t nth) {
    const uint64_t first = list->offsets[read];
    return &list->entries[first + nvb_ranked_index(list->keys[first + nth])];
}

NVB_BEGIN_DECLS
nvb_runners_up nvb_list_runners_up(nvb_stream *stream, const nvb_batch *batch, uint64_t reads);
NVB_END_DECLS

typedef struct {
    nvb_batch batch;
    uint32_t *place_counts;
    nvb_groups places_by_read;
    int32_t *top_partners;  /* By read: the best score of its mate. */
    uint64_t *bids;         /* By place, and then sorted: the ranking key of its best entry. */
    uint32_t *entry_counts; /* Until they are counted, whether a place has any that are wanted. */
    const uint64_t *entry_offsets; /* By place. */
    nvb_runners_up list;
} nvb_runners_up_args;

NVB_HD void nvb_count_entering_places(const nvb_runners_up_args *args, uint64_t r) {
    const nvb_batch *batch = &args->batch;
    const bool is_paired = batch->choices[r >> (batch->mates - 1)].is_concordant;
    const int32_t top = is_paired ? nvb_top_score(&batch->reads[r ^ 1]) : 0;
    if (nvb_team_lane() > 0) return;
    args->top_partners[r] = top;
    args->place_counts[r] = is_paired && r % 2 ? 0 : batch->reads[r].place_count;
}
NVB_TEAM_KERNEL(nvb_count_entering_places, nvb_runners_up_args)

/* Equal pairs go by their first mate's lot. */
NVB_HD uint64_t nvb_entry_key(const nvb_batch *batch, uint32_t r, const nvb_place *own,
                              int32_t partner_score, uint64_t index) {
    const nvb_choice *choice = &batch->choices[r >> (batch->mates - 1)];
    int32_t loss = choice->best[r & (batch->mates - 1)]->alignment.score - own->alignment.score;
    if (choice->is_concordant) loss += choice->best[1]->alignment.score - partner_score;
    return nvb_ranking_key((uint32_t)loss, nvb_lot(&batch->reads[r], nvb_place_key(own)),
                           (uint32_t)index);
}

/* The best N pairs are among those of the N places with the best bids. In a tandem repeat, all
 * pairs would be millions. */
NVB_HD void nvb_bid_for_entry(const nvb_runners_up_args *args, uint64_t p) {
    const nvb_batch *batch = &args->batch;
    const uint32_t r = args->places_by_read.owners[p];
    const uint64_t index = p - args->places_by_read.offsets[r];
    const nvb_read *read = &batch->reads[r];
    const nvb_place *own = &read->places[index];
    const int32_t partner = batch->choices[r >> (batch->mates - 1)].is_concordant
                                ? nvb_best_partners(batch, read, own, args->top_partners[r]).best
                                : 0;
    args->bids[p] =
        partner == NVB_NO_SCORE ? UINT64_MAX : nvb_entry_key(batch, r, own, partner, index);
    args->entry_counts[p] = 0;
}
NVB_KERNEL(nvb_bid_for_entry, nvb_runners_up_args)

NVB_HD void nvb_grant_entry(const nvb_runners_up_args *args, uint64_t rank) {
    const uint64_t first = args->places_by_read.offsets[args->places_by_read.owners[rank]];
    if (args->bids[rank] != UINT64_MAX && rank - first < args->batch.plan.most_reported)
        args->entry_counts[first + nvb_ranked_index(args->bids[rank])] = 1;
}
NVB_KERNEL(nvb_grant_entry, nvb_runners_up_args)

/* Counts a place's entries and, once there is room for them, writes them. */
NVB_HD void nvb_enter_place(const nvb_runners_up_args *args, uint64_t p) {
    if (args->entry_counts[p] == 0) return;
    const nvb_batch *batch = &args->batch;
    const uint32_t r = args->places_by_read.owners[p], mate = r & (batch->mates - 1);
    const nvb_read *read = &batch->reads[r];
    const nvb_choice *choice = &batch->choices[r >> (batch->mates - 1)];
    const nvb_place *own = &read->places[p - args->places_by_read.offsets[r]];
    const nvb_place_range alone = {0, 1};
    const nvb_place_range near =
        choice->is_concordant ? nvb_places_near(batch, read, 0, own) : alone;
    uint32_t count = 0;
    for (uint32_t j = near.begin; j < near.end && count < NVB_MOST_RANKED / read->place_count;
         j++) {
        const nvb_place *partner = choice->is_concordant ? &read[1].places[j] : NULL;
        if (own == choice->best[mate] && (!partner || partner == choice->best[1])) continue;
        if (partner && !nvb_is_concordant(&batch->plan.pairs, own, partner)) continue;
        count++;
        if (!args->entry_offsets) continue;
        const uint64_t at = args->entry_offsets[p] + count - 1;
        const nvb_entry entry = {{own, partner ? partner : own}};
        args->list.keys[at] = nvb_entry_key(batch, r, own, entry.places[1]->alignment.score,
                                            at - args->list.offsets[r]);
        args->list.entries[at] = entry;
    }
    args->entry_counts[p] = count;
}
NVB_KERNEL(nvb_enter_place, nvb_runners_up_args)

NVB_HD void nvb_bound_entries(const nvb_runners_up_args *args, uint64_t r) {
    args->list.offsets[r] = args->entry_offsets[args->places_by_read.offsets[r]];
}
NVB_KERNEL(nvb_bound_entries, nvb_runners_up_args)
