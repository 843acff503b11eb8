/* Stage: picks each template's best alignments, a concordant pair unless it gives up more than
 * the cost of being apart. */
#pragma once
#include "nvbio/mapper/fragment.h"
#include "nvbio/mapper/top_two.h"

typedef struct {
    uint32_t begin, end;
} nvb_alignment_range;

/* Those with keys from `low` up to `high`. The two searches wait for memory together, and have no
 * branch to guess. */
NVB_HD nvb_alignment_range nvb_alignments_between(const nvb_read *read, uint64_t low,
                                                  uint64_t high) {
    const nvb_read_alignment *all = read->alignments;
    nvb_alignment_range range = {0, 0};
    for (uint32_t left = read->alignment_count; left > 0; left /= 2) {
        const uint32_t half = left / 2, rest = left - half;
        range.begin += rest & -(uint32_t)(nvb_alignment_key(&all[range.begin + half]) < low);
        range.end += rest & -(uint32_t)(nvb_alignment_key(&all[range.end + half]) < high);
    }
    return range;
}

/* The other mate's alignments that may be concordant with one of this mate's. They are ordered by
 * their lowest diagonals, which lie up to a read's length before their starts. */
NVB_HD nvb_alignment_range nvb_alignments_near(const nvb_batch *batch, const nvb_read *reads,
                                               uint32_t mate, const nvb_read_alignment *own) {
    const nvb_pair_rules *rules = &batch->plan.pairs;
    const nvb_read *other = &reads[!mate];
    const nvb_alignment_range all = {0, other->alignment_count};
    if (all.end == 1) return all;
    const nvb_contig *contig = &batch->problem.genome.contigs[own->contig];
    const int64_t begin = (int64_t)own->core.begin, span = own->core.span;
    const int64_t longest = NVB_MAX(NVB_MAX(rules->longest, span), 3 * (int64_t)other->length);
    int64_t low = NVB_MAX(begin + span - longest, (int64_t)contig->begin);
    int64_t high = NVB_MIN(begin + longest, (int64_t)contig->end);
    if (!rules->dovetail) *(nvb_is_upstream(rules, mate, own->strand) ? &low : &high) = begin;
    const uint32_t strand = nvb_partner_strand(rules, own->strand);
    return nvb_alignments_between(other,
                                  nvb_order_key(strand, (uint64_t)NVB_MAX(low - other->length, 0)),
                                  nvb_order_key(strand, (uint64_t)high + 1));
}

/* The nth of a range, starting from its middle: those at its edges are seldom concordant. */
NVB_HD uint32_t nvb_from_middle(nvb_alignment_range range, uint32_t nth) {
    const uint32_t at = (range.begin + range.end) / 2 + nth;
    return at < range.end ? at : at - (range.end - range.begin);
}

NVB_HD int32_t nvb_top_score(const nvb_read *read) {
    int32_t top = NVB_NO_SCORE;
    NVB_WARP_FOR(i, read->alignment_count) top = NVB_MAX(top, read->alignments[i].core.score);
    return nvb_warp_max_signed(top);
}

/* The two best partners of an alignment of the first read. In a tandem repeat it has hundreds, so
 * the search ends at two that score `top`, than which none can do better. Marks those that it
 * meets. */
NVB_HD nvb_top_two nvb_best_partners(const nvb_batch *batch, const nvb_read *reads,
                                     const nvb_read_alignment *a, int32_t top) {
    const nvb_alignment_range near = nvb_alignments_near(batch, reads, 0, a);
    nvb_top_two partners = nvb_empty_top_two();
    for (uint32_t nth = 0; nth < near.end - near.begin && partners.second < top; nth++) {
        const uint32_t j = nvb_from_middle(near, nth);
        nvb_read_alignment *b = &reads[1].alignments[j];
        if ((b->has_partner && b->core.score <= partners.second) ||
            !nvb_is_concordant(&batch->plan.pairs, a, b))
            continue;
        b->has_partner = true;
        nvb_add_to_top_two(&partners, b->core.score, 0, j);
    }
    return partners;
}

/* Marks the second read's alignments that nvb_best_partners did not reach. */
NVB_HD void nvb_mark_partners(const nvb_batch *batch, const nvb_read *reads) {
    nvb_warp_sync();
    NVB_WARP_FOR(j, reads[1].alignment_count) {
        nvb_read_alignment *b = &reads[1].alignments[j];
        if (b->has_partner) continue;
        const nvb_alignment_range near = nvb_alignments_near(batch, reads, 1, b);
        for (uint32_t nth = 0; nth < near.end - near.begin && !b->has_partner; nth++)
            b->has_partner = nvb_is_concordant(&batch->plan.pairs,
                                               &reads[0].alignments[nvb_from_middle(near, nth)], b);
    }
}

NVB_HD uint32_t nvb_pair_tie_hash(const nvb_read *reads, const nvb_read_alignment *a,
                                  const nvb_read_alignment *b) {
    return nvb_tie_hash(&reads[1],
                        nvb_tie_hash(&reads[0], nvb_alignment_key(a)) + nvb_alignment_key(b));
}

NVB_HD uint32_t nvb_draw_partner(const nvb_batch *batch, const nvb_read *reads,
                                 const nvb_read_alignment *a) {
    const nvb_alignment_range near = nvb_alignments_near(batch, reads, 0, a);
    nvb_top_two partners = nvb_empty_top_two();
    NVB_WARP_FOR(nth, near.end - near.begin) {
        const nvb_read_alignment *b = &reads[1].alignments[near.begin + nth];
        if (nvb_is_concordant(&batch->plan.pairs, a, b))
            nvb_add_to_top_two(&partners, b->core.score, nvb_pair_tie_hash(reads, a, b),
                               near.begin + nth);
    }
    return nvb_warp_top_two(partners).entry;
}

NVB_HD void nvb_choose_pair(const nvb_batch *batch, const nvb_read *reads, nvb_choice *choice) {
    const nvb_read *first = &reads[0], *second = &reads[1];
    const int32_t top = nvb_top_score(second);
    nvb_top_two own = nvb_empty_top_two();
    uint32_t partner = 0;
    bool has_stopped_early = false;
    NVB_WARP_FOR(i, first->alignment_count) {
        const nvb_read_alignment a = first->alignments[i];
        const nvb_top_two partners = nvb_best_partners(batch, reads, &a, top);
        if (partners.best == NVB_NO_SCORE) continue;
        first->alignments[i].has_partner = true;
        has_stopped_early |= partners.second == top;
        const int32_t score = a.core.score + partners.best;
        const nvb_read_alignment *b = &second->alignments[partners.entry];
        if (nvb_add_to_top_two(&own, score, score < own.best ? 0 : nvb_pair_tie_hash(reads, &a, b),
                               i))
            partner = partners.entry;
        if (partners.second != NVB_NO_SCORE)
            own.second = NVB_MAX(own.second, a.core.score + partners.second);
    }
    if (nvb_warp_max(has_stopped_early)) nvb_mark_partners(batch, reads);
    const nvb_top_two all = nvb_warp_top_two(own);
    if (all.best == NVB_NO_SCORE) return;
    const int32_t sacrifice = nvb_top_score(first) + top - all.best;
    if (sacrifice > batch->plan.apart_cost) return;
    partner = all.second == all.best ? nvb_draw_partner(batch, reads, &first->alignments[all.entry])
                                     : nvb_warp_max(own.entry == all.entry ? partner : 0);
    choice->is_concordant = true;
    choice->best[0] = &first->alignments[all.entry];
    choice->best[1] = &second->alignments[partner];
    choice->second_pair_score = all.second;
    choice->sacrifice = sacrifice;
}

typedef struct {
    nvb_pass pass;
    const uint32_t *has_changed; /* By slot. NULL if no choice has been made yet. */
} nvb_choice_args;

NVB_HD bool nvb_choice_stands(const nvb_choice_args *args, uint64_t unit) {
    const uint32_t mates = args->pass.batch.mates;
    return args->has_changed &&
           !(args->has_changed[unit * mates] | args->has_changed[(unit + 1) * mates - 1]);
}

NVB_HD uint32_t nvb_alignments_to_weigh(const nvb_choice_args *args, uint64_t unit) {
    const uint32_t mates = args->pass.batch.mates;
    if (nvb_choice_stands(args, unit)) return 0;
    const nvb_read *reads = nvb_slot_read(&args->pass, unit * mates);
    return reads[0].alignment_count + (mates == 2 ? reads[1].alignment_count : 0);
}

NVB_HD void nvb_choose_alignments(const nvb_choice_args *args, uint64_t unit) {
    if (nvb_choice_stands(args, unit)) return;
    const nvb_batch *batch = &args->pass.batch;
    const uint64_t index = args->pass.units[unit].template_index;
    const nvb_read *reads = &batch->reads[index * batch->mates];
    nvb_choice choice = {{NULL, NULL}, {NVB_NO_SCORE, NVB_NO_SCORE}, NVB_NO_SCORE, 0, false};
    if (batch->mates == 2 && reads[0].alignment_count && reads[1].alignment_count)
        nvb_choose_pair(batch, reads, &choice);
    nvb_warp_sync();
    /* Under --no-mixed, Bowtie 2's XS comes only from other concordant pairs. */
    const bool needs_partner = choice.is_concordant && batch->plan.pairs.no_mixed;

    NVB_UNROLL
    for (uint32_t mate = 0; mate < 2; mate++) {
        if (mate == batch->mates) break;
        const nvb_read *read = &reads[mate];
        if (read->alignment_count == 1) choice.best[mate] = read->alignments;
        if (read->alignment_count <= 1) continue;
        nvb_top_two top_two = nvb_empty_top_two();
        NVB_WARP_FOR(i, read->alignment_count) {
            const nvb_read_alignment *alignment = &read->alignments[i];
            const int32_t score = alignment->core.score;
            if (alignment == choice.best[mate] || (needs_partner && !alignment->has_partner))
                continue;
            nvb_add_to_top_two(
                &top_two, score,
                score < top_two.best ? 0 : nvb_tie_hash(read, nvb_alignment_key(alignment)), i);
        }
        top_two = nvb_warp_top_two(top_two);
        if (!choice.is_concordant) choice.best[mate] = &read->alignments[top_two.entry];
        choice.second_score[mate] = choice.is_concordant ? top_two.best : top_two.second;
    }
    if (nvb_warp_lane() == 0) batch->choices[index] = choice;
}
NVB_LIST_KERNEL(nvb_choose_alignments, nvb_choice_args, nvb_alignments_to_weigh)
