/* What is said of a template: how its mates pair, and each of its records. */
#pragma once
#include "nvbio/mapper/mapq.h"
#include "nvbio/mapper/parts.h"
#include "nvbio/mapper/secondaries.h"

/* What reads have beyond their choices. Either or both may be absent. */
typedef struct {
    nvb_secondaries secondaries;
    const nvb_parts *parts; /* By read. */
} nvb_extras;

typedef struct {
    const nvb_read *reads;
    const nvb_choice *choice;
    const nvb_parts *parts; /* Of its reads, or NULL. */
    uint64_t first_read;
    nvb_pairing pairing;
    uint32_t reported[2]; /* Alignments of each read. */
} nvb_result;

/* With --no-mixed, Bowtie 2 meets a discordant mate only in the window of its partner. */
NVB_HD bool nvb_are_neighbours(const nvb_pair_rules *rules, const nvb_choice *choice) {
    const nvb_pair_rules lenient = {0,     rules->longest, rules->orientation, true, false, false,
                                    false, false};
    return nvb_is_concordant(&lenient, choice->best[0], choice->best[1]);
}

/* Under -k 1, no second alignment counts as found. */
NVB_HD nvb_pairing nvb_pairing_of(const nvb_batch *batch, const nvb_read *reads,
                                  const nvb_choice *choice) {
    const nvb_pair_rules *rules = &batch->plan.pairs;
    if (batch->mates == 1) return NVB_UNPAIRED;
    if (choice->is_concordant) return NVB_CONCORDANT;
    const bool each_once = choice->best[0] && choice->best[1] &&
                           (batch->plan.max_reported == 1 || batch->plan.calls_variants ||
                            reads[0].alignment_count + reads[1].alignment_count == 2);
    return each_once && !rules->no_discordant &&
                   (!rules->no_mixed || nvb_are_neighbours(rules, choice))
               ? NVB_DISCORDANT
               : NVB_MATES_APART;
}

NVB_HD nvb_result nvb_result_of(const nvb_batch *batch, const nvb_extras *extras, uint64_t index) {
    const uint64_t first = index * batch->mates;
    nvb_result v = {&batch->reads[first],
                    &batch->choices[index],
                    extras->parts ? extras->parts + first : NULL,
                    first,
                    NVB_UNPAIRED,
                    {0, 0}};
    v.pairing = nvb_pairing_of(batch, v.reads, v.choice);
    const bool is_withheld = v.pairing == NVB_MATES_APART && batch->plan.pairs.no_mixed;
    NVB_UNROLL
    for (uint32_t mate = 0; mate < 2; mate++) {
        if (is_withheld || !v.choice->best[mate]) continue;
        const uint32_t others = nvb_secondary_count(
            &extras->secondaries, first + (v.pairing == NVB_CONCORDANT ? 0 : mate));
        v.reported[mate] =
            v.parts ? v.parts[mate].count : 1 + NVB_MIN(others, batch->plan.max_reported - 1);
    }
    return v;
}

NVB_HD uint32_t nvb_reported(const nvb_result *v, uint32_t mate) {
    return mate ? v->reported[1] : v->reported[0];
}

NVB_HD bool nvb_is_together(const nvb_result *v) {
    return v->pairing == NVB_CONCORDANT || v->pairing == NVB_DISCORDANT;
}

/* The second best that a read's MAPQ reckons with: of the pair, if it has one. */
NVB_HD int32_t nvb_rival_score(const nvb_batch *batch, const nvb_result *v, uint32_t mate) {
    if (batch->plan.max_reported == 1) return NVB_NO_SCORE;
    return nvb_is_together(v) ? v->choice->second_pair_score : v->choice->second_score[mate];
}

/* Whether a read counts as aligned more than once. */
NVB_HD bool nvb_is_repeated(const nvb_batch *batch, const nvb_result *v, uint32_t mate) {
    if (!v->parts) return nvb_rival_score(batch, v, mate) != NVB_NO_SCORE;
    return v->parts[mate].items->is_contested ||
           (nvb_is_together(v) && v->parts[!mate].items->is_contested);
}

/* A pair that gives up more than three mismatches' worth to be concordant may well be a longer
 * fragment or a rearrangement, with one mate moved to a copy of its true alignment. */
NVB_HD bool nvb_is_forced(const nvb_batch *batch, const nvb_choice *choice) {
    const nvb_scoring *scoring = &batch->problem.scoring;
    return choice->sacrifice > 3 * (scoring->mismatch_max + scoring->match) &&
           batch->plan.max_reported != 1;
}

/* Of a read's primary alignment. The mates of a concordant or discordant pair share one. */
NVB_HD uint8_t nvb_mapq_of(const nvb_batch *batch, const nvb_result *v, uint32_t mate) {
    const int32_t rival = nvb_rival_score(batch, v, mate);
    const bool is_forced = nvb_is_forced(batch, v->choice);
    if (batch->plan.max_reported && !is_forced && rival == NVB_NO_SCORE) return NVB_SAM_NO_MAPQ;
    int32_t best = 0, min = 0, perfect = 0;
    for (uint32_t m = 0; m < 2; m++) {
        if (m != mate && !nvb_is_together(v)) continue;
        best += v->choice->best[m]->core.score;
        min += v->reads[m].min_score;
        perfect += v->reads[m].perfect_score;
    }
    return nvb_mapq(best, is_forced ? best : rival, min, perfect, batch->problem.scoring.local);
}

/* The outer span, positive for the mate that starts first. */
NVB_HD int64_t nvb_fragment_length(const nvb_read_alignment *own, const nvb_read_alignment *other,
                                   uint32_t mate, bool has_clips) {
    if (own->contig != other->contig) return 0;
    const nvb_alignment *a = &own->core, *b = &other->core;
    const uint64_t a_begin = a->begin - (has_clips ? a->clip_left : 0),
                   b_begin = b->begin - (has_clips ? b->clip_left : 0);
    const uint64_t end = NVB_MAX(nvb_alignment_end(a) + (has_clips ? a->clip_right : 0),
                                 nvb_alignment_end(b) + (has_clips ? b->clip_right : 0));
    const int64_t length = (int64_t)(end - NVB_MIN(a_begin, b_begin));
    const bool leads = a_begin != b_begin             ? a_begin < b_begin
                       : own->strand != other->strand ? own->strand == NVB_FORWARD
                                                      : (mate == 0) == (own->strand == NVB_FORWARD);
    return leads ? length : -length;
}

NVB_HD uint32_t nvb_flags_of(const nvb_read_alignment *own, const nvb_read_alignment *other,
                             uint32_t mate, nvb_pairing pairing) {
    uint32_t flags = !own ? NVB_SAM_UNMAPPED : own->strand ? NVB_SAM_REVERSE : 0;
    if (pairing == NVB_UNPAIRED) return flags;
    flags |= NVB_SAM_PAIRED | (mate ? NVB_SAM_SECOND : NVB_SAM_FIRST);
    flags |= !other ? NVB_SAM_MATE_UNMAPPED : other->strand ? NVB_SAM_MATE_REVERSE : 0;
    return flags | (pairing == NVB_CONCORDANT ? NVB_SAM_PROPER : 0);
}

/* The record of a read's nth alignment, or of the read if it has none. Leaves `mate` unset. */
NVB_HD nvb_record nvb_record_of(const nvb_batch *batch, const nvb_secondaries *list,
                                const nvb_result *v, uint32_t mate, uint32_t nth) {
    const bool is_concordant = v->pairing == NVB_CONCORDANT, is_together = nvb_is_together(v);
    const nvb_read_alignment *own = nvb_reported(v, mate) ? v->choice->best[mate] : NULL;
    const nvb_read_alignment *other = nvb_reported(v, !mate) ? v->choice->best[!mate] : NULL;
    const nvb_part *part = own && v->parts ? &v->parts[mate].items[nth] : NULL;
    if (part) {
        own = part->alignment;
    } else if (nth > 0) {
        const nvb_entry *entry =
            nvb_secondary(list, v->first_read + (is_concordant ? 0 : mate), nth - 1);
        own = entry->alignments[mate];
        if (is_concordant) other = entry->alignments[!mate];
    }
    const bool has_xs = v->pairing != NVB_MATES_APART && batch->plan.max_reported != 1;

    const nvb_alignment none = {0, NULL, 0, 0, 0, 0, 0};
    nvb_record record;
    record.core = own ? own->core : none;
    record.contig = own ? own->contig : 0;
    record.read = (uint32_t)(v->first_read + mate);
    record.fragment_length =
        is_together ? nvb_fragment_length(own, other, mate, !batch->plan.tlen_omits_clips) : 0;
    record.flags = (uint16_t)nvb_flags_of(own, other, mate, v->pairing);
    record.parts_before = (uint8_t)(part ? nth : 0);
    record.parts_after = (uint8_t)(part ? nvb_reported(v, mate) - 1 - nth : 0);
    if (part) {
        record.reported = 1;
        record.second_score = part->rival_score;
        record.flags |= nth ? NVB_SAM_SUPPLEMENTARY : 0;
        record.mapq = part->mapq;
    } else {
        record.reported = nvb_reported(v, mate);
        record.second_score = own && has_xs ? v->choice->second_score[mate] : NVB_NO_SCORE;
        record.flags |= nth ? NVB_SAM_SECONDARY : 0;
        record.mapq = nth ? (uint8_t)NVB_SAM_NO_MAPQ : own ? nvb_mapq_of(batch, v, mate) : 0;
    }
    record.pairing = (uint8_t)v->pairing;
    record.filter = v->reads[mate].filter;
    return record;
}
