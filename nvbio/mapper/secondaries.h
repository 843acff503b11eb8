/* Stage, for -k and -a: lists from the best down what was not chosen: a read's other alignments, or
 * a template's other concordant pairs. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/mapper/pair.h"

/* By mate. A read by itself has only its own. */
typedef struct {
    const nvb_read_alignment *alignments[2];
} nvb_entry;

/* By read. The pairs of a concordant template are under its first read. */
typedef struct {
    uint64_t *offsets; /* NULL if only the choices are reported. */
    uint64_t *keys;
    nvb_entry *entries;
} nvb_secondaries;

NVB_HD uint32_t nvb_secondary_count(const nvb_secondaries *list, uint64_t read) {
    return list->offsets ? (uint32_t)(list->offsets[read + 1] - list->offsets[read]) : 0;
}

NVB_HD const nvb_entry *nvb_secondary(const nvb_secondaries *list, uint64_t read, uint32_t nth) {
    const uint64_t first = list->offsets[read];
    return &list->entries[first + nvb_ranked_index(list->keys[first + nth])];
}

typedef struct {
    nvb_batch batch;
    uint32_t *alignment_counts;
    nvb_groups alignments_by_read;
    int32_t *top_partners; /* By read: the best score of its mate. */
    uint64_t *best_keys;   /* By alignment, and then sorted: the ranking key of its best entry. */
    uint32_t
        *entry_counts; /* Until they are counted, whether an alignment has any that are wanted. */
    const uint64_t *entry_offsets; /* By alignment. */
    nvb_secondaries list;
} nvb_secondaries_args;

NVB_HD void nvb_count_entering_alignments(const nvb_secondaries_args *args, uint64_t r) {
    const nvb_batch *batch = &args->batch;
    const bool is_paired = batch->choices[r >> (batch->mates - 1)].is_concordant;
    const int32_t top = is_paired ? nvb_top_score(&batch->reads[r ^ 1]) : 0;
    if (nvb_warp_lane() > 0) return;
    args->top_partners[r] = top;
    args->alignment_counts[r] = is_paired && r % 2 ? 0 : batch->reads[r].alignment_count;
}
NVB_WARP_KERNEL(nvb_count_entering_alignments, nvb_secondaries_args)

/* Equal pairs go by their first mate's tie hash. */
NVB_HD uint64_t nvb_entry_key(const nvb_batch *batch, uint32_t r, const nvb_read_alignment *own,
                              int32_t partner_score, uint64_t index) {
    const nvb_choice *choice = &batch->choices[r >> (batch->mates - 1)];
    int32_t loss = choice->best[r & (batch->mates - 1)]->core.score - own->core.score;
    if (choice->is_concordant) loss += choice->best[1]->core.score - partner_score;
    return nvb_ranking_key((uint32_t)loss, nvb_tie_hash(&batch->reads[r], nvb_alignment_key(own)),
                           (uint32_t)index);
}

/* The best N pairs are among those of the N alignments with the best keys. In a tandem repeat, all
 * pairs would be millions. */
NVB_HD void nvb_key_best_entry(const nvb_secondaries_args *args, uint64_t p) {
    const nvb_batch *batch = &args->batch;
    const uint32_t r = args->alignments_by_read.owners[p];
    const uint64_t index = p - args->alignments_by_read.offsets[r];
    const nvb_read *read = &batch->reads[r];
    const nvb_read_alignment *own = &read->alignments[index];
    const int32_t partner = batch->choices[r >> (batch->mates - 1)].is_concordant
                                ? nvb_best_partners(batch, read, own, args->top_partners[r]).best
                                : 0;
    args->best_keys[p] =
        partner == NVB_NO_SCORE ? UINT64_MAX : nvb_entry_key(batch, r, own, partner, index);
    args->entry_counts[p] = 0;
}
NVB_KERNEL(nvb_key_best_entry, nvb_secondaries_args)

NVB_HD void nvb_grant_entry(const nvb_secondaries_args *args, uint64_t rank) {
    const uint64_t first = args->alignments_by_read.offsets[args->alignments_by_read.owners[rank]];
    if (args->best_keys[rank] != UINT64_MAX && rank - first < args->batch.plan.max_reported)
        args->entry_counts[first + nvb_ranked_index(args->best_keys[rank])] = 1;
}
NVB_KERNEL(nvb_grant_entry, nvb_secondaries_args)

/* Counts an alignment's entries and, once there is room for them, writes them. */
NVB_HD void nvb_enter_alignment(const nvb_secondaries_args *args, uint64_t p) {
    if (args->entry_counts[p] == 0) return;
    const nvb_batch *batch = &args->batch;
    const uint32_t r = args->alignments_by_read.owners[p], mate = r & (batch->mates - 1);
    const nvb_read *read = &batch->reads[r];
    const nvb_choice *choice = &batch->choices[r >> (batch->mates - 1)];
    const nvb_read_alignment *own = &read->alignments[p - args->alignments_by_read.offsets[r]];
    const nvb_alignment_range alone = {0, 1};
    const nvb_alignment_range near =
        choice->is_concordant ? nvb_alignments_near(batch, read, 0, own) : alone;
    uint32_t count = 0;
    for (uint32_t j = near.begin; j < near.end && count < NVB_MAX_RANKED / read->alignment_count;
         j++) {
        const nvb_read_alignment *partner = choice->is_concordant ? &read[1].alignments[j] : NULL;
        if (own == choice->best[mate] && (!partner || partner == choice->best[1])) continue;
        if (partner && !nvb_is_concordant(&batch->plan.pairs, own, partner)) continue;
        count++;
        if (!args->entry_offsets) continue;
        const uint64_t at = args->entry_offsets[p] + count - 1;
        const nvb_entry entry = {{own, partner ? partner : own}};
        args->list.keys[at] = nvb_entry_key(batch, r, own, entry.alignments[1]->core.score,
                                            at - args->list.offsets[r]);
        args->list.entries[at] = entry;
    }
    args->entry_counts[p] = count;
}
NVB_KERNEL(nvb_enter_alignment, nvb_secondaries_args)

NVB_HD void nvb_bound_entries(const nvb_secondaries_args *args, uint64_t r) {
    args->list.offsets[r] = args->entry_offsets[args->alignments_by_read.offsets[r]];
}
NVB_KERNEL(nvb_bound_entries, nvb_secondaries_args)

#ifndef __CUDACC__
static inline nvb_secondaries nvb_list_secondaries(nvb_stream *stream, const nvb_batch *batch,
                                                   uint64_t reads) {
    nvb_secondaries_args args = {.batch = *batch,
                                 .alignment_counts = NVB_SCRATCH(stream, uint32_t, reads),
                                 .top_partners = NVB_SCRATCH(stream, int32_t, reads)};
    nvb_count_entering_alignments_each(stream, &args, reads);
    args.alignments_by_read = nvb_expand(stream, args.alignment_counts, reads);
    const uint64_t alignments = args.alignments_by_read.total;
    args.entry_counts = NVB_SCRATCH(stream, uint32_t, alignments);
    args.best_keys = NVB_SCRATCH(stream, uint64_t, alignments);
    nvb_key_best_entry_each(stream, &args, alignments);
    nvb_sort_groups(stream, args.best_keys, args.alignments_by_read.offsets, reads);
    nvb_grant_entry_each(stream, &args, alignments);
    nvb_enter_alignment_each(stream, &args, alignments);

    const nvb_groups entries = nvb_scan(stream, args.entry_counts, alignments);
    args.entry_offsets = entries.offsets;
    args.list = (nvb_secondaries){NVB_SCRATCH(stream, uint64_t, reads + 1),
                                  NVB_SCRATCH(stream, uint64_t, entries.total),
                                  NVB_SCRATCH(stream, nvb_entry, entries.total)};
    nvb_bound_entries_each(stream, &args, reads + 1);
    nvb_enter_alignment_each(stream, &args, alignments);
    nvb_sort_groups(stream, args.list.keys, args.list.offsets, reads);
    return args.list;
}
#endif
