/* Stage: picks each template's best places, a concordant pair before all else. */
#pragma once
#include "nvbio/mapper/fragment.h"

/* Keeps the best two scores offered, and for the best, whose it was. */
typedef struct {
    int32_t best, second;
    uint64_t lot;
} nvb_contest;

/* Returns whether the offer takes the lead. */
NVB_HD bool nvb_offer(nvb_contest *contest, int32_t score, uint64_t lot) {
    const bool leads = score > contest->best || (score == contest->best && lot > contest->lot);
    contest->second = NVB_MAX(contest->second, NVB_MIN(contest->best, score));
    if (leads) {
        contest->best = score;
        contest->lot = lot;
    }
    return leads;
}

NVB_HD void nvb_choose_pair(const nvb_pair_rules *rules, const nvb_read *reads,
                            nvb_choice *choice) {
    nvb_contest contest = {NVB_NO_SCORE, NVB_NO_SCORE, 0};
    nvb_place *const seconds = reads[1].places;
    const uint64_t reach = NVB_MAX(rules->longest, reads[0].length) + 3 * (uint64_t)reads[1].length;
    for (nvb_place *a = reads[0].places; a < reads[0].places + reads[0].place_count; a++) {
        const uint32_t strand = nvb_partner_strand(rules, a->strand);
        const uint64_t begin = a->alignment.begin;
        const uint64_t from = nvb_order_key(strand, begin - NVB_MIN(reach, begin));
        uint32_t i = 0;
        for (uint32_t high = reads[1].place_count; i < high;) {
            const uint32_t middle = (i + high) / 2;
            if (nvb_place_key(&seconds[middle]) < from)
                i = middle + 1;
            else
                high = middle;
        }
        for (; i < reads[1].place_count &&
               nvb_place_key(&seconds[i]) <= nvb_order_key(strand, begin + reach);
             i++) {
            nvb_place *b = &seconds[i];
            if (!nvb_is_concordant(rules, a, b)) continue;
            a->has_partner = b->has_partner = true;
            const int32_t score = a->alignment.score + b->alignment.score;
            const uint64_t lot =
                score < contest.best
                    ? 0
                    : nvb_lot(&reads[1], nvb_lot(&reads[0], nvb_place_key(a)) + nvb_place_key(b));
            if (!nvb_offer(&contest, score, lot)) continue;
            choice->best[0] = a;
            choice->best[1] = b;
        }
    }
    choice->is_concordant = contest.best != NVB_NO_SCORE;
    choice->second_pair_score = contest.second;
}

NVB_HD void nvb_choose_places(const nvb_pass *pass, uint64_t unit) {
    const nvb_batch *batch = &pass->batch;
    const uint64_t index = pass->units[unit].template_index;
    const nvb_read *reads = &batch->reads[index * batch->mates];
    nvb_choice choice = {{NULL, NULL}, {NVB_NO_SCORE, NVB_NO_SCORE}, NVB_NO_SCORE, false};
    if (batch->mates == 2 && reads[0].place_count && reads[1].place_count)
        nvb_choose_pair(&batch->plan.pairs, reads, &choice);

    NVB_UNROLL
    for (uint32_t mate = 0; mate < 2; mate++) {
        if (mate == batch->mates) break;
        const nvb_read *read = &reads[mate];
        nvb_contest contest = {NVB_NO_SCORE, NVB_NO_SCORE, 0};
        for (uint32_t i = 0; i < read->place_count; i++) {
            const nvb_place *place = &read->places[i];
            const int32_t score = place->alignment.score;
            if (choice.is_concordant) {
                if (place != choice.best[mate]) contest.second = NVB_MAX(contest.second, score);
            } else if (nvb_offer(&contest, score, nvb_lot(read, nvb_place_key(place)))) {
                choice.best[mate] = place;
            }
        }
        choice.second_score[mate] = contest.second;
    }
    batch->choices[index] = choice;
}
NVB_KERNEL(nvb_choose_places, nvb_pass)
