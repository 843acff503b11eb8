/* Stage: locates the seeds' hits, merges them by diagonal, and ranks those candidates by their own
 * look, their neighbours and their mates. */
#pragma once
#include "nvbio/fmindex/search.h"
#include "nvbio/mapper/candidate.h"
#include "nvbio/mapper/fragment.h"
#include "nvbio/mapper/seed.h"

/* A hit is its order key, tagged with the seed's offset in the read. */
#define NVB_NO_HIT UINT64_MAX

typedef struct {
    nvb_pass pass;
    nvb_seeding seeding;
    nvb_groups hits_by_seed;
    uint64_t *hit_offsets; /* By slot. */
    uint64_t *hits;
    uint32_t *starts_diagonal;
    nvb_groups firsts; /* The hits that do. */
    uint64_t *candidate_offsets;
    nvb_candidates candidates;
} nvb_gather_args;

/* A seed with more rows than its quota is sampled evenly, from a start that the read draws. */
NVB_HD uint64_t nvb_hit_row(const nvb_gather_args *args, uint64_t i) {
    const uint32_t s = args->hits_by_seed.owners[i], quota = args->seeding.quotas[s];
    const nvb_seed *seed = &args->seeding.seeds[s];
    const uint32_t nth = (uint32_t)(i - args->hits_by_seed.offsets[s]);
    if (quota == seed->rows) return seed->first_row + nth;
    const nvb_read *read = nvb_slot_read(&args->pass, args->seeding.by_slot.owners[s]);
    return seed->first_row +
           ((uint64_t)nth * seed->rows + (uint32_t)read->hash % seed->rows) / quota;
}

NVB_HD void nvb_locate_hits(const nvb_gather_args *args, uint64_t item) {
    const nvb_batch *batch = &args->pass.batch;
    const uint64_t first = item * NVB_PREFETCH_BATCH;
    const uint32_t count = (uint32_t)NVB_MIN(args->hits_by_seed.total - first, NVB_PREFETCH_BATCH);
    uint64_t rows[NVB_PREFETCH_BATCH];
    for (uint32_t k = 0; k < count; k++) rows[k] = nvb_hit_row(args, first + k);
    nvb_fm_locate_batch(&batch->fm, rows, count);
    for (uint32_t k = 0; k < count; k++) {
        const nvb_seed *seed = &args->seeding.seeds[args->hits_by_seed.owners[first + k]];
        const uint64_t position = nvb_position_of(&batch->problem.genome, rows[k], seed->length);
        args->hits[first + k] =
            position
                ? nvb_tag_key(nvb_order_key(seed->strand, position - seed->offset), seed->offset)
                : NVB_NO_HIT;
    }
}
NVB_KERNEL(nvb_locate_hits, nvb_gather_args)

NVB_HD void nvb_bound_hits(const nvb_gather_args *args, uint64_t slot) {
    args->hit_offsets[slot] = args->hits_by_seed.offsets[args->seeding.by_slot.offsets[slot]];
}
NVB_KERNEL(nvb_bound_hits, nvb_gather_args)

/* Sorting keeps each hit among its slot's. */
NVB_HD uint32_t nvb_hit_slot(const nvb_gather_args *args, uint64_t i) {
    return args->seeding.by_slot.owners[args->hits_by_seed.owners[i]];
}

NVB_HD bool nvb_same_diagonal(uint64_t a, uint64_t b) { return nvb_untagged(a ^ b) == 0; }

NVB_HD uint64_t nvb_hit_diagonal(uint64_t hit) {
    return nvb_untagged(hit) & nvb_low_mask(NVB_POSITION_BITS);
}

NVB_HD void nvb_flag_diagonal(const nvb_gather_args *args, uint64_t i) {
    const uint64_t hit = args->hits[i];
    args->starts_diagonal[i] =
        hit != NVB_NO_HIT && (i == args->hit_offsets[nvb_hit_slot(args, i)] ||
                              !nvb_same_diagonal(hit, args->hits[i - 1]));
}
NVB_KERNEL(nvb_flag_diagonal, nvb_gather_args)

NVB_HD void nvb_bound_candidates(const nvb_gather_args *args, uint64_t slot) {
    args->candidate_offsets[slot] = args->firsts.offsets[args->hit_offsets[slot]];
}
NVB_KERNEL(nvb_bound_candidates, nvb_gather_args)

NVB_HD void nvb_check_diagonal(const nvb_gather_args *args, uint64_t c) {
    const uint64_t first = args->firsts.owners[c], hit = args->hits[first];
    const uint32_t slot = nvb_hit_slot(args, first);
    uint64_t past = first + 1;
    while (past < args->hit_offsets[slot + 1] && nvb_same_diagonal(hit, args->hits[past])) past++;

    enum { AHEAD = 8 };
    if (NVB_PREFETCH_BATCH > 1 && c + AHEAD < args->candidates.total) {
        const uint64_t *soon =
            args->pass.batch.problem.genome.bases +
            nvb_hit_diagonal(args->hits[args->firsts.owners[c + AHEAD]]) / NVB_BASES_PER_WORD;
        nvb_prefetch(soon);
        nvb_prefetch(soon + 6);
    }

    const uint64_t diagonal = nvb_hit_diagonal(hit);
    const nvb_run *run = nvb_run_at(&args->pass.batch.problem.genome, diagonal + nvb_tag_of(hit));
    nvb_candidate candidate = nvb_make_candidate(&args->pass, slot, (uint32_t)(hit >> 63), diagonal,
                                                 run, args->pass.batch.plan.calls_variants);
    candidate.votes = (uint8_t)(past - first);
    args->candidates.all[c] = candidate;
    args->candidates.slots[c] = slot;
}
NVB_KERNEL(nvb_check_diagonal, nvb_gather_args)

/* For variant calling. Once a nearly whole alignment is known, a far worse one can be neither a
 * part nor a rival. */
NVB_HD void nvb_raise_min_useful(const nvb_gather_args *args, uint64_t slot) {
    enum { SHORTEST_PART = 20 };
    const nvb_map_plan *plan = &args->pass.batch.plan;
    const uint64_t first = args->candidates.offsets[slot];
    nvb_read *read = nvb_slot_read(&args->pass, slot);
    int32_t top = NVB_NO_SCORE;
    NVB_WARP_FOR(i, NVB_CANDIDATES_IN(args, slot)) {
        const nvb_candidate *c = &args->candidates.all[first + i];
        if (c->is_valid && c->end - c->begin + (uint32_t)SHORTEST_PART > read->length)
            top = NVB_MAX(top, c->score);
    }
    top = nvb_warp_max_signed(top) - plan->horizon - plan->apart_cost;
    if (nvb_warp_lane() == 0) read->min_useful = NVB_MAX(read->min_useful, top);
}
NVB_LIST_KERNEL(nvb_raise_min_useful, nvb_gather_args, NVB_CANDIDATES_IN)

/* Scores a diagonal that was put off, unless it would not be useful even at half the cost. */
NVB_HD void nvb_finish_diagonal(const nvb_gather_args *args, uint64_t i) {
    nvb_candidate *c = &args->candidates.all[i];
    if (c->cost == 0) return;
    const uint32_t slot = args->candidates.slots[i];
    const nvb_read *read = nvb_slot_read(&args->pass, slot);
    const int32_t range = read->perfect_score - read->min_useful;
    if (read->min_useful > read->min_score &&
        (int64_t)c->cost * (args->pass.batch.problem.scoring.match + read->usual_cost) / 2 >
            range) {
        if (c->loss > range) c->need = NVB_NO_BAND;
        return;
    }
    const nvb_run none = {0, 0, 0, c->contig};
    const uint8_t votes = c->votes;
    *c = nvb_make_candidate(&args->pass, slot, c->strand, c->diagonal, &none, false);
    c->votes = votes;
}
NVB_KERNEL(nvb_finish_diagonal, nvb_gather_args)

/* Fits the band round the candidates close enough to be one alignment with it. Returns how many
 * seeds hit those others. */
NVB_HD uint32_t nvb_fit_band(const nvb_gather_args *args, uint64_t i, uint32_t length) {
    enum { EDGE = 4 };
    nvb_candidate *all = args->candidates.all, *c = &all[i];
    const uint32_t slot = args->candidates.slots[i];
    const uint64_t key = nvb_candidate_key(c), reach = NVB_MAX(30, length / 32);
    uint64_t first = i, last = i;
    uint32_t votes = 0;
    while (first > args->candidates.offsets[slot] &&
           nvb_candidate_key(&all[first - 1]) + reach >= key)
        votes += all[--first].votes;
    while (last + 1 < args->candidates.offsets[slot + 1] &&
           nvb_candidate_key(&all[last + 1]) <= key + reach)
        votes += all[++last].votes;

    const uint32_t spread = (uint32_t)(all[last].diagonal - all[first].diagonal);
    const uint32_t padding = length > 400 ? (uint32_t)NVB_BAND_STEP : (uint32_t)EDGE;
    c->band_width = (uint16_t)NVB_MAX(nvb_round_up(spread + padding, NVB_BAND_STEP),
                                      args->pass.batch.plan.band_width);
    c->band_before = (uint16_t)(c->diagonal - all[first].diagonal + (c->band_width - spread) / 2);
    return votes;
}

/* The lowest loss among the mate's candidates that could pair with this one, or INT32_MAX. */
NVB_HD int32_t nvb_partner_loss(const nvb_gather_args *args, const nvb_candidate *c,
                                uint32_t slot) {
    const nvb_pass *pass = &args->pass;
    const nvb_pair_rules *rules = &pass->batch.plan.pairs;
    const uint32_t partner_length = nvb_slot_read(pass, slot ^ 1)->length;
    const nvb_window window =
        nvb_partner_window(rules, nvb_is_upstream(rules, nvb_slot_mate(pass, slot), c->strand),
                           c->diagonal + c->begin, c->diagonal + c->end, partner_length);
    const nvb_window diagonals =
        nvb_window_diagonals(window, partner_length, pass->batch.problem.scoring.local);
    const uint32_t strand = nvb_partner_strand(rules, c->strand);
    const uint64_t begin = nvb_order_key(strand, (uint64_t)NVB_MAX(diagonals.begin, 0));
    const uint64_t end = nvb_order_key(strand, (uint64_t)NVB_MAX(diagonals.end, 0));

    const nvb_candidate *all = args->candidates.all;
    const uint64_t past = args->candidates.offsets[(slot ^ 1) + 1];
    uint64_t low = args->candidates.offsets[slot ^ 1];
    for (uint64_t left = past - low; left > 0; left /= 2) /* With no branch for a core to guess. */
        low += (left - left / 2) & -(uint64_t)(nvb_candidate_key(&all[low + left / 2]) < begin);
    int32_t loss = INT32_MAX;
    for (; low < past && nvb_candidate_key(&all[low]) < end; low++)
        loss = NVB_MIN(loss, all[low].loss);
    return loss;
}

NVB_HD void nvb_rank_candidate(const nvb_gather_args *args, uint64_t i) {
    const nvb_pass *pass = &args->pass;
    nvb_candidate *c = &args->candidates.all[i];
    if (c->need == NVB_NO_BAND) return;
    const uint32_t slot = args->candidates.slots[i];
    const nvb_read *read = nvb_slot_read(pass, slot);
    const nvb_scoring *scoring = &pass->batch.problem.scoring;
    const uint32_t votes = NVB_MIN(nvb_fit_band(args, i, read->length), 8U) + c->votes;
    int32_t loss =
        c->loss - (int32_t)votes * (nvb_guessed_cost(scoring->mismatch_max) + scoring->match) / 2;
    if (pass->batch.mates == 2) {
        const nvb_read *mate = nvb_slot_read(pass, slot ^ 1);
        const int32_t partner = nvb_partner_loss(args, c, slot);
        c->has_partner = partner != INT32_MAX;
        loss += NVB_MIN(partner, mate->perfect_score - mate->min_score);
    }
    c->cost = nvb_candidate_cost(read, c, loss);
}
NVB_KERNEL(nvb_rank_candidate, nvb_gather_args)

#ifndef __CUDACC__
/* Each slot's candidates are ordered by strand and diagonal. */
static inline nvb_candidates nvb_gather(nvb_worker *worker, const nvb_pass *pass,
                                        const nvb_seeding *seeding) {
    nvb_start_lap(worker, NVB_STAGE_GATHER);
    nvb_stream *stream = worker->stream;
    const uint64_t slots = pass->slot_count;
    nvb_gather_args args = {.pass = *pass, .seeding = *seeding};

    args.hits_by_seed = nvb_expand(stream, seeding->quotas, seeding->by_slot.total);
    const uint64_t hits = args.hits_by_seed.total;
    args.hits = NVB_SCRATCH(stream, uint64_t, hits);
    args.hit_offsets = NVB_SCRATCH(stream, uint64_t, slots + 1);
    nvb_locate_hits_each(stream, &args, nvb_prefetch_batches(stream, hits));
    nvb_bound_hits_each(stream, &args, slots + 1);
    nvb_sort_groups(stream, args.hits, args.hit_offsets, slots);

    args.starts_diagonal = NVB_SCRATCH(stream, uint32_t, hits);
    nvb_flag_diagonal_each(stream, &args, hits);
    args.firsts = nvb_expand(stream, args.starts_diagonal, hits);
    const uint64_t total = args.firsts.total;
    args.candidate_offsets = NVB_SCRATCH(stream, uint64_t, slots + 1);
    args.candidates = (nvb_candidates){args.candidate_offsets, NVB_SCRATCH(stream, uint32_t, total),
                                       NVB_SCRATCH(stream, nvb_candidate, total), total};
    nvb_bound_candidates_each(stream, &args, slots + 1);
    nvb_check_diagonal_each(stream, &args, total);
    if (pass->batch.plan.calls_variants) {
        nvb_raise_min_useful_each(stream, &args, slots);
        nvb_finish_diagonal_each(stream, &args, total);
    }
    nvb_rank_candidate_each(stream, &args, total);

    worker->stats->hits += hits;
    worker->stats->candidates += total;
    return args.candidates;
}
#endif
