/* Stage, for variant calling: divides a read into *parts*, each with its own alignment, and weighs
 * each part against its *rivals*, the other alignments of the same bases. */
#pragma once
#include "nvbio/device/block.h"
#include "nvbio/mapper/pair.h"

enum { NVB_MAX_PARTS = 4, NVB_TOP_MAPQ = 60 };

typedef struct {
    const nvb_read_alignment *alignment;
    int32_t rival_score; /* 0 if there is none. */
    uint8_t mapq;
    bool is_contested; /* A rival is close enough to lower its MAPQ. */
} nvb_part;

/* The first is primary. */
typedef struct {
    nvb_part items[NVB_MAX_PARTS];
    uint32_t count;
} nvb_parts;

typedef struct {
    nvb_batch batch;
    nvb_parts *parts; /* By read. */
} nvb_parts_args;

/* The bases that an alignment takes, counted from the read's 5' end. */
NVB_HD nvb_window nvb_bases_of(const nvb_read_alignment *a, uint32_t length) {
    const nvb_window bases = {a->strand ? a->core.clip_right : a->core.clip_left,
                              length - (a->strand ? a->core.clip_left : a->core.clip_right)};
    return bases;
}

NVB_HD bool nvb_share_half(nvb_window a, nvb_window b) {
    return 2 * (NVB_MIN(a.end, b.end) - NVB_MAX(a.begin, b.begin)) >=
           NVB_MIN(a.end - a.begin, b.end - b.begin);
}

/* A read, and what its template's other read allows. */
typedef struct {
    const nvb_batch *batch;
    const nvb_read *reads, *read;
    const nvb_choice *choice;
    uint32_t mate;
    int32_t mate_top;
} nvb_weighing;

/* Its score, and what it saves of the cost of being apart by its best partner. */
NVB_HD int32_t nvb_merit(const nvb_weighing *w, const nvb_read_alignment *a) {
    const nvb_pair_rules *rules = &w->batch->plan.pairs;
    if (!a->has_partner) return a->core.score;
    const int32_t alone = w->mate_top - w->batch->plan.apart_cost;
    const nvb_alignment_range near = nvb_alignments_near(w->batch, w->reads, w->mate, a);
    int32_t partner = alone;
    for (uint32_t nth = 0; nth < near.end - near.begin && partner < w->mate_top; nth++) {
        const nvb_read_alignment *b = &w->reads[!w->mate].alignments[nvb_from_middle(near, nth)];
        if (b->core.score > partner && nvb_is_concordant(rules, w->mate ? b : a, w->mate ? a : b))
            partner = b->core.score;
    }
    return a->core.score + partner - alone;
}

/* Odds are in these units. */
enum { NVB_EVEN_ODDS = 1 << 23 };

/* 10^(-phred / 10), taking a factor of 2 for each 3. */
NVB_HD uint32_t nvb_odds_of(int32_t phred) {
    if (phred >= 72) return 0;
    const uint32_t p = (uint32_t)NVB_MAX(phred, 0);
    return (p % 3 == 0 ? 64U : p % 3 == 1 ? 51U : 40U) * (NVB_EVEN_ODDS / 64) >> p / 3;
}

NVB_HD uint8_t nvb_phred_of(uint32_t odds) {
    int32_t phred = NVB_TOP_MAPQ;
    while (phred > 0 && nvb_odds_of(phred) < odds) phred--;
    return (uint8_t)phred;
}

/* In Phred. The first mismatch of a lead says most: further ones may come from one event. */
NVB_HD int32_t nvb_worth_of_lead(int32_t lead, int32_t mismatch, int32_t divergence) {
    const int32_t first = divergence < 8 ? 28 : divergence < 14 ? 18 : 13;
    lead = NVB_MIN(lead, 8 * mismatch);
    return (first * NVB_MIN(lead, mismatch) + 10 * NVB_MAX(lead - mismatch, 0)) / mismatch;
}

/* In Phred, against a better place that every sure seed has missed. */
NVB_HD int32_t nvb_worth_of_seeds(uint32_t sure_seeds, int32_t divergence) {
    const int32_t each = divergence < 3 ? 12 : divergence < 10 ? 8 : divergence < 20 ? 5 : 3;
    return each * (2 + (int32_t)sure_seeds);
}

NVB_HD nvb_part nvb_weigh_part(const nvb_weighing *w, const nvb_read_alignment *own) {
    enum { MAX_ODDS = 8 * NVB_EVEN_ODDS }; /* A warp's sum fits in 32 bits. */
    const nvb_read *read = w->read;
    const nvb_scoring *s = &w->batch->problem.scoring;
    const nvb_window bases = nvb_bases_of(own, read->length);
    const int32_t merit = nvb_merit(w, own), mismatch = s->match + s->mismatch_max;
    int32_t divergence = nvb_divergence(s, read, &own->core), rival_score = 0;
    uint32_t sure_seeds = read->sure_seeds, odds = 0, sum = 0;
    bool is_cut_short = read->is_cut_short;
    if (w->choice->is_concordant && own == w->choice->best[w->mate]) {
        const nvb_read_alignment *partner = w->choice->best[!w->mate];
        divergence = (divergence + nvb_divergence(s, &w->reads[!w->mate], &partner->core)) / 2;
        if (divergence < 10 || w->choice->second_score[!w->mate] + mismatch <= partner->core.score)
            sure_seeds += w->reads[!w->mate].sure_seeds;
        is_cut_short &= w->reads[!w->mate].is_cut_short;
    }
    NVB_WARP_FOR(i, read->alignment_count) {
        const nvb_read_alignment *a = &read->alignments[i];
        if (a == own || !nvb_share_half(bases, nvb_bases_of(a, read->length))) continue;
        rival_score = NVB_MAX(rival_score, a->core.score);
        const int32_t least_lead = merit - a->core.score - w->batch->plan.apart_cost;
        if (odds < MAX_ODDS && nvb_odds_of(nvb_worth_of_lead(least_lead, mismatch, divergence)))
            odds += nvb_odds_of(nvb_worth_of_lead(merit - nvb_merit(w, a), mismatch, divergence));
    }
    nvb_warp_sum_before(odds, &sum);
    rival_score = nvb_warp_max_signed(rival_score);
    /* An alignment just short of valid may exist by chance. */
    odds = nvb_odds_of(nvb_worth_of_lead(merit - read->min_score + mismatch, mismatch, divergence));
    if (is_cut_short) odds += nvb_odds_of(nvb_worth_of_seeds(sure_seeds, divergence));
    const nvb_part part = {own, rival_score, nvb_phred_of(sum + odds),
                           nvb_phred_of(sum) < NVB_TOP_MAPQ};
    return part;
}

/* The best alignment of bases before `limit` that is no rival of any part so far, or NULL. */
NVB_HD const nvb_read_alignment *nvb_next_part(const nvb_weighing *w, const nvb_parts *parts,
                                               int64_t limit) {
    const nvb_read *read = w->read;
    nvb_top_two top_two = nvb_empty_top_two();
    NVB_WARP_FOR(i, read->alignment_count) {
        const nvb_read_alignment *a = &read->alignments[i];
        const nvb_window bases = nvb_bases_of(a, read->length);
        bool is_apart = bases.begin + bases.end < 2 * limit;
        for (uint32_t p = 0; p < parts->count && is_apart; p++)
            is_apart =
                !nvb_share_half(bases, nvb_bases_of(parts->items[p].alignment, read->length));
        if (is_apart)
            nvb_add_to_top_two(&top_two, nvb_merit(w, a), nvb_tie_hash(read, nvb_alignment_key(a)),
                               i);
    }
    top_two = nvb_warp_top_two(top_two);
    return top_two.best == NVB_NO_SCORE ? NULL : &read->alignments[top_two.entry];
}

/* Where a read passes its mate's first base, the rest of it is adapter. */
NVB_HD int64_t nvb_insert_bases(const nvb_weighing *w) {
    const nvb_choice *choice = w->choice;
    const nvb_read_alignment *own = choice->best[w->mate], *other = choice->best[!w->mate];
    if (!choice->is_concordant || w->batch->plan.pairs.orientation != NVB_FORWARD_REVERSE)
        return w->read->length;
    const nvb_alignment *up = &(own->strand ? other : own)->core;
    const nvb_alignment *down = &(own->strand ? own : other)->core;
    return (int64_t)(nvb_alignment_end(down) + down->clip_right - (up->begin - up->clip_left));
}

NVB_HD void nvb_divide_read(const nvb_parts_args *args, uint64_t r) {
    const nvb_batch *batch = &args->batch;
    const uint32_t mate = (uint32_t)r & (batch->mates - 1);
    const nvb_choice *choice = &batch->choices[r >> (batch->mates - 1)];
    const nvb_weighing w = {batch,
                            &batch->reads[r - mate],
                            &batch->reads[r],
                            choice,
                            mate,
                            batch->mates == 2 ? nvb_top_score(&batch->reads[r ^ 1]) : 0};
    nvb_parts *parts = &args->parts[r];
    if (nvb_warp_lane() == 0) parts->count = 0;
    const nvb_read_alignment *next = choice->best[mate];
    const bool is_whole = next && !next->core.clip_left && !next->core.clip_right;
    for (uint32_t count = 1; next; count++) {
        nvb_part part = nvb_weigh_part(&w, next);
        if (nvb_warp_lane() == 0) {
            if (count > 1) part.mapq = NVB_MIN(part.mapq, parts->items[0].mapq);
            parts->items[parts->count++] = part;
        }
        nvb_warp_sync();
        next = is_whole || count == NVB_MAX_PARTS ? NULL
                                                  : nvb_next_part(&w, parts, nvb_insert_bases(&w));
        nvb_warp_sync();
    }
}

NVB_HD uint32_t nvb_alignments_to_divide(const nvb_parts_args *args, uint64_t r) {
    const nvb_read *reads = args->batch.reads;
    return NVB_MAX(reads[r].alignment_count, reads[r ^ (args->batch.mates - 1)].alignment_count);
}
NVB_LIST_KERNEL(nvb_divide_read, nvb_parts_args, nvb_alignments_to_divide)
