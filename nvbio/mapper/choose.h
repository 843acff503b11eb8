/* Stage: picks each template's best places, a concordant pair before all else. */
#pragma once
#include "nvbio/mapper/contest.h"
#include "nvbio/mapper/fragment.h"

NVB_HD uint32_t nvb_first_place_from(const nvb_read *read, uint64_t key) {
    uint32_t low = 0;
    for (uint32_t high = read->place_count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (nvb_place_key(&read->places[middle]) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    uint32_t begin, end;
} nvb_place_range;

/* The places of a template's second read that may be concordant with one of its first. */
NVB_HD nvb_place_range nvb_places_near(const nvb_pair_rules *rules, const nvb_read *reads,
                                       const nvb_place *a) {
    const uint64_t reach = NVB_MAX(rules->longest, reads[0].length) + 3 * (uint64_t)reads[1].length;
    const uint32_t strand = nvb_partner_strand(rules, a->strand);
    const uint64_t begin = a->alignment.begin, last = nvb_order_key(strand, begin + reach);
    nvb_place_range near;
    near.begin = near.end =
        nvb_first_place_from(&reads[1], nvb_order_key(strand, begin - NVB_MIN(reach, begin)));
    while (near.end < reads[1].place_count && nvb_place_key(&reads[1].places[near.end]) <= last)
        near.end++;
    return near;
}

NVB_HD uint32_t nvb_pair_lot(const nvb_read *reads, const nvb_place *a, const nvb_place *b) {
    return nvb_lot(&reads[1], nvb_lot(&reads[0], nvb_place_key(a)) + nvb_place_key(b));
}

NVB_HD void nvb_choose_pair(const nvb_pair_rules *rules, const nvb_read *reads,
                            nvb_choice *choice) {
    const nvb_read *first = &reads[0], *second = &reads[1];
    nvb_contest own = nvb_open_contest();
    uint32_t partner = 0;
    NVB_TEAM_FOR(i, first->place_count) {
        const nvb_place a = first->places[i];
        const nvb_place_range near = nvb_places_near(rules, reads, &a);
        for (uint32_t j = near.begin; j < near.end; j++) {
            nvb_place *b = &second->places[j];
            if (!nvb_is_concordant(rules, &a, b)) continue;
            first->places[i].has_partner = b->has_partner = true;
            const int32_t score = a.alignment.score + b->alignment.score;
            if (nvb_enter(&own, score, score < own.best ? 0 : nvb_pair_lot(reads, &a, b), i))
                partner = j;
        }
    }
    const nvb_contest all = nvb_close_contest(own);
    partner = nvb_team_max(own.entry == all.entry ? partner : 0);
    if (all.best == NVB_NO_SCORE) return;
    choice->is_concordant = true;
    choice->best[0] = &first->places[all.entry];
    choice->best[1] = &second->places[partner];
    choice->second_pair_score = all.second;
}

NVB_HD void nvb_choose_places(const nvb_pass *pass, uint64_t unit) {
    const nvb_batch *batch = &pass->batch;
    const uint64_t index = pass->units[unit].template_index;
    const nvb_read *reads = &batch->reads[index * batch->mates];
    nvb_choice choice = {{NULL, NULL}, {NVB_NO_SCORE, NVB_NO_SCORE}, NVB_NO_SCORE, false};
    if (batch->mates == 2 && reads[0].place_count && reads[1].place_count)
        nvb_choose_pair(&batch->plan.pairs, reads, &choice);
    nvb_team_sync();
    /* Under --no-mixed, Bowtie 2's XS comes only from other concordant pairs. */
    const bool needs_partner = choice.is_concordant && batch->plan.pairs.no_mixed;

    NVB_UNROLL
    for (uint32_t mate = 0; mate < 2; mate++) {
        if (mate == batch->mates) break;
        const nvb_read *read = &reads[mate];
        if (read->place_count == 1) choice.best[mate] = read->places;
        if (read->place_count <= 1) continue;
        nvb_contest contest = nvb_open_contest();
        NVB_TEAM_FOR(i, read->place_count) {
            const nvb_place *place = &read->places[i];
            const int32_t score = place->alignment.score;
            if (place == choice.best[mate] || (needs_partner && !place->has_partner)) continue;
            nvb_enter(&contest, score,
                      score < contest.best ? 0 : nvb_lot(read, nvb_place_key(place)), i);
        }
        contest = nvb_close_contest(contest);
        if (!choice.is_concordant) choice.best[mate] = &read->places[contest.entry];
        choice.second_score[mate] = choice.is_concordant ? contest.best : contest.second;
    }
    if (nvb_team_lane() == 0) batch->choices[index] = choice;
}
NVB_TEAM_KERNEL(nvb_choose_places, nvb_pass)
