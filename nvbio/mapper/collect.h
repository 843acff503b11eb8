/* Stage: merges new alignments into each read's places, and keeps the distinct ones. */
#pragma once
#include "nvbio/mapper/score.h"

NVB_BEGIN_DECLS
void nvb_collect(nvb_worker *worker, const nvb_pass *pass, const nvb_candidates *candidates,
                 const nvb_traced *traced);
NVB_END_DECLS

typedef struct {
    nvb_pass pass;
    nvb_candidates candidates;
    nvb_traced traced;
    uint32_t *room;
    const uint64_t *room_offsets;
    nvb_place *places;
} nvb_collect_args;

/* A read with nothing new keeps the list that it has. */
NVB_HD void nvb_size_places(const nvb_collect_args *args, uint64_t slot) {
    uint32_t fresh = (uint32_t)(args->traced.offsets[slot + 1] - args->traced.offsets[slot]);
    for (uint64_t i = args->candidates.offsets[slot]; i < args->candidates.offsets[slot + 1]; i++)
        fresh += args->candidates.all[i].is_valid;
    args->room[slot] = fresh ? fresh + nvb_slot_read(&args->pass, slot)->place_count : 0;
}
NVB_KERNEL(nvb_size_places, nvb_collect_args)

NVB_HD nvb_place nvb_ungapped_place(const nvb_candidate *c, uint32_t length) {
    const nvb_alignment alignment = {
        c->diagonal + c->begin,     NULL, (uint32_t)(c->end - c->begin), c->score, 1, c->begin,
        (uint16_t)(length - c->end)};
    const nvb_place place = {alignment, c->diagonal, 0, c->contig, c->strand, false, false, false};
    return place;
}

/* The three sources are each in order or nearly so, which keeps this insertion short. */
NVB_HD void nvb_insert_place(nvb_place *places, uint32_t count, const nvb_place *place) {
    for (; count > 0 && nvb_place_key(&places[count - 1]) > nvb_place_key(place); count--)
        places[count] = places[count - 1];
    places[count] = *place;
}

NVB_HD uint32_t nvb_merge_places(const nvb_collect_args *args, uint64_t slot, nvb_place *places) {
    const nvb_read *read = nvb_slot_read(&args->pass, slot);
    const nvb_candidate *candidates = args->candidates.all;
    const uint64_t past_candidates = args->candidates.offsets[slot + 1];
    const uint64_t past_traced = args->traced.offsets[slot + 1];
    uint64_t c = args->candidates.offsets[slot], t = args->traced.offsets[slot];
    for (uint32_t count = 0, old = 0;; count++) {
        while (c < past_candidates && !candidates[c].is_valid) c++;
        while (t < past_traced && args->traced.all[t].is_redundant) t++;
        const uint64_t old_key =
            old < read->place_count ? nvb_place_key(&read->places[old]) : UINT64_MAX;
        const uint64_t traced_key =
            t < past_traced ? nvb_place_key(&args->traced.all[t]) : UINT64_MAX;
        const uint64_t candidate_key =
            c < past_candidates ? nvb_candidate_key(&candidates[c]) : UINT64_MAX;
        const uint64_t key = NVB_MIN(old_key, NVB_MIN(traced_key, candidate_key));
        if (key == UINT64_MAX) return count;
        const nvb_place place = key == old_key ? read->places[old++]
                                : key == traced_key
                                    ? args->traced.all[t++]
                                    : nvb_ungapped_place(&candidates[c++], read->length);
        nvb_insert_place(places, count, &place);
    }
}

enum { NVB_VARIANT_REACH = 32 };

/* Two places are one alignment if they share a diagonal. So are neighbours if the worse would gain
 * by joining the better through a gap; the shifts of a tandem repeat would not, and stay apart. */
NVB_HD void nvb_mark_variants(const nvb_scoring *scoring, nvb_place *places, uint32_t count) {
    for (uint32_t i = 0; i + 1 < count; i++) {
        nvb_place *a = &places[i];
        const uint64_t high = nvb_place_key(a) + a->diagonal_range;
        for (nvb_place *b = a + 1;
             b < places + count && nvb_place_key(b) <= high + NVB_VARIANT_REACH; b++) {
            const uint32_t apart = (uint32_t)(NVB_MAX(nvb_place_key(b), high) - high);
            const int32_t lead = a->alignment.score - b->alignment.score;
            if (a->contig != b->contig ||
                (apart > 0 && NVB_MAX(lead, -lead) <= nvb_cheapest_gap(scoring, apart)))
                continue;
            const bool keeps_a = lead > 0 || (lead == 0 && a->is_traced >= b->is_traced);
            (keeps_a ? b : a)->is_redundant = true;
        }
    }
}

NVB_HD void nvb_collect_places(const nvb_collect_args *args, uint64_t slot) {
    if (args->room[slot] == 0) return;
    nvb_place *places = args->places + args->room_offsets[slot];
    const uint32_t count = nvb_merge_places(args, slot, places);
    nvb_mark_variants(&args->pass.batch.problem.scoring, places, count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (places[i].is_redundant) continue;
        if (kept < i) places[kept] = places[i];
        kept++;
    }
    nvb_read *read = nvb_slot_read(&args->pass, slot);
    read->places = places;
    read->place_count = kept;
}
NVB_KERNEL(nvb_collect_places, nvb_collect_args)
