/* Stage: looks for a read in the fragment window of its mate's partnerless alignments, the
 * *anchors*. A window is cut into tiles of 32 diagonals, and shared 8-mers vote for the best in
 * each. */
#pragma once
#include "nvbio/mapper/candidate.h"
#include "nvbio/mapper/fragment.h"
#include "nvbio/mapper/top_two.h"
#include "nvbio/mapper/votes.h"

enum { NVB_MAX_RESCUE_WINDOW = 1 << 16 };

/* Bands over a whole window cost the square of a read's length. Long reads have enough votes. */
enum { NVB_LONGEST_EXHAUSTIVE_READ = 1000 };

/* Belongs to the slot of the read that is sought. */
typedef struct {
    const nvb_read_alignment *alignment;
    uint64_t first_diagonal;
    bool is_exhaustive; /* Every tile gets a band, whatever its votes. */
} nvb_anchor;

typedef struct {
    nvb_pass pass;
    uint32_t *eligible_counts, *anchor_counts;
    const uint64_t *eligible_offsets;
    uint64_t *eligible; /* Ranking keys of the alignments that could be anchors. */
    nvb_groups anchors_by_slot;
    nvb_anchor *anchors;
    uint32_t *tile_counts;
    nvb_groups tiles_by_anchor;
    uint8_t *best_in_tile;
    uint32_t *is_promising;
    nvb_groups promising;
    uint64_t *candidate_offsets;
    nvb_candidates candidates;
} nvb_rescue_args;

/* Which of the mate's alignments may anchor a search for a slot's read. */
typedef struct {
    int32_t min_score; /* A lower one could change neither the best nor the second-best pair. */
    uint32_t max;
    bool is_wanting; /* A thorough round, and the read has no good, concordant alignment yet. */
} nvb_anchor_rule;

NVB_HD nvb_anchor_rule nvb_anchor_rule_for(const nvb_pass *pass, uint64_t slot) {
    const nvb_choice *choice = &pass->batch.choices[nvb_slot_unit(pass, slot)->template_index];
    const nvb_read *read = nvb_slot_read(pass, slot);
    const nvb_effort *effort = nvb_slot_effort(pass, slot);
    const bool is_wanting =
        effort->is_thorough &&
        (!choice->is_concordant || nvb_is_poor(read, choice->best[nvb_slot_mate(pass, slot)]));
    int32_t min_pair = choice->second_pair_score;
    if (pass->batch.plan.calls_variants && choice->is_concordant)
        min_pair =
            choice->best[0]->core.score + choice->best[1]->core.score - pass->batch.plan.horizon;
    const nvb_anchor_rule rule = {
        pass->batch.plan.max_reported > 1 ? NVB_NO_SCORE : min_pair - read->perfect_score,
        choice->is_concordant && !is_wanting ? effort->secondary_anchors : effort->anchors,
        is_wanting};
    return rule;
}

NVB_HD bool nvb_can_anchor(const nvb_read_alignment *alignment, nvb_anchor_rule rule) {
    return (rule.is_wanting || !alignment->has_partner) && alignment->core.score >= rule.min_score;
}

/* Counts the mate's eligible alignments and, once there is room for them, lists them. */
NVB_HD void nvb_find_anchors(const nvb_rescue_args *args, uint64_t slot) {
    const nvb_pass *pass = &args->pass;
    if (args->eligible && args->eligible_counts[slot] == 0) return;
    const nvb_read *mate = nvb_slot_read(pass, slot ^ 1);
    const nvb_anchor_rule rule = nvb_anchor_rule_for(pass, slot);
    const uint32_t alignments = nvb_slot_read(pass, slot)->strands ? mate->alignment_count : 0;
    uint32_t count = 0;
    NVB_WARP_ROUNDS(i, alignments) {
        const nvb_read_alignment *alignment = &mate->alignments[NVB_MIN(i, alignments - 1)];
        const bool is_eligible = i < alignments && nvb_can_anchor(alignment, rule);
        const uint32_t at = nvb_warp_compact(is_eligible, &count);
        if (is_eligible && args->eligible)
            args->eligible[args->eligible_offsets[slot] + at] =
                nvb_ranking_key((uint32_t)(mate->perfect_score - alignment->core.score),
                                nvb_tie_hash(mate, nvb_alignment_key(alignment)), i);
    }
    if (args->eligible || nvb_warp_lane() > 0) return;
    args->eligible_counts[slot] = count;
    args->anchor_counts[slot] = NVB_MIN(count, rule.max);
}

NVB_HD uint32_t nvb_anchors_to_weigh(const nvb_rescue_args *args, uint64_t slot) {
    return args->eligible && args->eligible_counts[slot] == 0
               ? 0
               : nvb_slot_read(&args->pass, slot ^ 1)->alignment_count;
}
NVB_LIST_KERNEL(nvb_find_anchors, nvb_rescue_args, nvb_anchors_to_weigh)

NVB_HD void nvb_open_window(const nvb_rescue_args *args, uint64_t a) {
    const nvb_pass *pass = &args->pass;
    const nvb_batch *batch = &pass->batch;
    const uint32_t slot = args->anchors_by_slot.owners[a],
                   length = nvb_slot_read(pass, slot)->length;
    nvb_anchor *anchor = &args->anchors[a];
    const uint64_t rank = a - args->anchors_by_slot.offsets[slot];
    const nvb_read_alignment *alignment =
        &nvb_slot_read(pass, slot ^ 1)
             ->alignments[nvb_ranked_index(args->eligible[args->eligible_offsets[slot] + rank])];
    const nvb_contig *contig = &batch->problem.genome.contigs[alignment->contig];
    nvb_window window = nvb_partner_window(
        &batch->plan.pairs,
        nvb_is_upstream(&batch->plan.pairs, nvb_slot_mate(pass, slot ^ 1), alignment->strand),
        alignment->core.begin, nvb_alignment_end(&alignment->core), length);
    const int64_t begin = (int64_t)alignment->core.begin;
    window.begin =
        NVB_MAX(window.begin, NVB_MAX((int64_t)contig->begin, begin - NVB_MAX_RESCUE_WINDOW));
    window.end = NVB_MIN(window.end, NVB_MIN((int64_t)contig->end, begin + NVB_MAX_RESCUE_WINDOW));
    const nvb_window diagonals = nvb_window_diagonals(window, length, batch->problem.scoring.local);
    const bool is_open = window.begin < window.end && diagonals.begin < diagonals.end;

    anchor->first_diagonal = (uint64_t)diagonals.begin;
    anchor->alignment = alignment;
    anchor->is_exhaustive = rank < nvb_slot_effort(pass, slot)->full_windows &&
                            length <= NVB_LONGEST_EXHAUSTIVE_READ &&
                            nvb_anchor_rule_for(pass, slot).is_wanting;
    args->tile_counts[a] =
        is_open ? (uint32_t)nvb_divide_up((uint64_t)(diagonals.end - diagonals.begin), NVB_TILE)
                : 0;
}
NVB_KERNEL(nvb_open_window, nvb_rescue_args)

NVB_HD nvb_string nvb_string_sought(const nvb_rescue_args *args, uint64_t a) {
    return nvb_slot_string(
        &args->pass, args->anchors_by_slot.owners[a],
        nvb_partner_strand(&args->pass.batch.plan.pairs, args->anchors[a].alignment->strand));
}

NVB_HD void nvb_elect_diagonal(const nvb_rescue_args *args, uint64_t t, const nvb_anchor *anchor,
                               uint32_t length, const uint32_t votes[NVB_TILE]) {
    uint32_t best = 0;
    NVB_UNROLL
    for (uint32_t d = 0; d < NVB_TILE; d++) best = NVB_MAX(best, votes[d] * NVB_TILE + d);
    args->best_in_tile[t] = (uint8_t)(best % NVB_TILE);
    args->is_promising[t] = anchor->is_exhaustive || best / NVB_TILE >= 2 + length / 32;
}

NVB_HD void nvb_vote_in_tile(const nvb_rescue_args *args, uint64_t t) {
    const uint32_t a = args->tiles_by_anchor.owners[t];
    const nvb_anchor *anchor = &args->anchors[a];
    const uint32_t skipped = (uint32_t)(t - args->tiles_by_anchor.offsets[a]) * NVB_TILE;
    const nvb_string string = nvb_string_sought(args, a);
    uint32_t votes[NVB_TILE] = {0};
    nvb_count_votes(&args->pass.batch.problem.genome, &string, anchor->first_diagonal + skipped,
                    votes);
    nvb_elect_diagonal(args, t, anchor, string.length, votes);
}

/* An item is a tile on a GPU, and a whole window on the CPU. */
NVB_HD void nvb_vote_in_tiles(const nvb_rescue_args *args, uint64_t item) {
#ifdef __CUDACC__
    nvb_vote_in_tile(args, item);
#else
    const nvb_anchor *anchor = &args->anchors[item];
    const nvb_string string = nvb_string_sought(args, item);
    const uint64_t first = args->tiles_by_anchor.offsets[item],
                   past = args->tiles_by_anchor.offsets[item + 1];
    for (uint64_t t = first; t < past; t += NVB_TILES_PER_LOOKUP) {
        const uint32_t tiles = (uint32_t)NVB_MIN(past - t, NVB_TILES_PER_LOOKUP);
        uint32_t votes[NVB_TILES_PER_LOOKUP][NVB_TILE];
        const bool has_votes = nvb_look_up_votes(&args->pass.batch.problem.genome, &string,
                                                 anchor->first_diagonal + (t - first) * NVB_TILE,
                                                 tiles, (uint32_t *)votes);
        for (uint32_t k = 0; k < tiles; k++)
            has_votes ? nvb_elect_diagonal(args, t + k, anchor, string.length, votes[k])
                      : nvb_vote_in_tile(args, t + k);
    }
#endif
}
NVB_KERNEL(nvb_vote_in_tiles, nvb_rescue_args)

NVB_HD void nvb_check_tile(const nvb_rescue_args *args, uint64_t i) {
    const nvb_pass *pass = &args->pass;
    const uint32_t t = args->promising.owners[i], a = args->tiles_by_anchor.owners[t];
    const uint32_t slot = args->anchors_by_slot.owners[a], within = args->best_in_tile[t];
    const nvb_anchor *anchor = &args->anchors[a];
    const nvb_read_alignment *alignment = anchor->alignment;
    const uint64_t diagonal =
        anchor->first_diagonal + (t - args->tiles_by_anchor.offsets[a]) * NVB_TILE + within;
    nvb_candidate c = nvb_make_candidate(
        pass, slot, nvb_partner_strand(&pass->batch.plan.pairs, alignment->strand), diagonal,
        alignment->contig);
    c.cost = nvb_candidate_cost(nvb_slot_read(pass, slot), &c, c.loss - alignment->core.score);
    if (anchor->is_exhaustive) {
        c.need = NVB_BAND_REQUIRED;
        c.band_before = (uint16_t)(within + NVB_TILE / 2);
        c.band_width = 2 * NVB_TILE;
    }
    args->candidates.all[i] = c;
    args->candidates.slots[i] = slot;
}
NVB_KERNEL(nvb_check_tile, nvb_rescue_args)

NVB_HD void nvb_bound_rescued(const nvb_rescue_args *args, uint64_t slot) {
    args->candidate_offsets[slot] =
        args->promising.offsets[args->tiles_by_anchor.offsets[args->anchors_by_slot.offsets[slot]]];
}
NVB_KERNEL(nvb_bound_rescued, nvb_rescue_args)

#ifndef __CUDACC__
static inline void open_windows(nvb_stream *stream, nvb_rescue_args *args) {
    const uint64_t slots = args->pass.slot_count;
    args->anchor_counts = NVB_SCRATCH(stream, uint32_t, slots);
    args->eligible_counts = NVB_SCRATCH(stream, uint32_t, slots);
    nvb_find_anchors_each(stream, args, slots);
    const nvb_groups eligible = nvb_scan(stream, args->eligible_counts, slots);
    args->eligible_offsets = eligible.offsets;
    args->eligible = NVB_SCRATCH(stream, uint64_t, eligible.total);
    nvb_find_anchors_each(stream, args, slots);
    nvb_sort_groups(stream, args->eligible, eligible.offsets, slots);
    args->anchors_by_slot = nvb_expand(stream, args->anchor_counts, slots);
    const uint64_t anchors = args->anchors_by_slot.total;
    args->anchors = NVB_SCRATCH(stream, nvb_anchor, anchors);
    args->tile_counts = NVB_SCRATCH(stream, uint32_t, anchors);

    nvb_open_window_each(stream, args, anchors);
    args->tiles_by_anchor = nvb_expand(stream, args->tile_counts, anchors);
}

/* Requires pairs, and their choices. */
static inline nvb_candidates nvb_rescue(nvb_worker *worker, const nvb_pass *pass) {
    nvb_start_lap(worker, NVB_STAGE_RESCUE);
    nvb_stream *stream = worker->stream;
    nvb_rescue_args args = {.pass = *pass};
    open_windows(stream, &args);

    const uint64_t tiles = args.tiles_by_anchor.total;
    args.best_in_tile = NVB_SCRATCH(stream, uint8_t, tiles);
    args.is_promising = NVB_SCRATCH(stream, uint32_t, tiles);
    nvb_vote_in_tiles_each(stream, &args,
                           nvb_stream_on_gpu(stream) ? tiles : args.anchors_by_slot.total);
    args.promising = nvb_expand(stream, args.is_promising, tiles);

    const uint64_t total = args.promising.total;
    args.candidate_offsets = NVB_SCRATCH(stream, uint64_t, pass->slot_count + 1);
    args.candidates = (nvb_candidates){args.candidate_offsets, NVB_SCRATCH(stream, uint32_t, total),
                                       NVB_SCRATCH(stream, nvb_candidate, total), total};
    nvb_check_tile_each(stream, &args, total);
    nvb_bound_rescued_each(stream, &args, pass->slot_count + 1);

    worker->stats->anchors += args.anchors_by_slot.total;
    worker->stats->tiles += tiles;
    worker->stats->candidates += total;
    return args.candidates;
}
#endif
