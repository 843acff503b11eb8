/* Stage: locates the seeds' hits, merges them by diagonal, and ranks those candidates by their own
 * look, their neighbours and their mates. */
#pragma once
#include "nvbio/fmindex/search.h"
#include "nvbio/mapper/candidate.h"
#include "nvbio/mapper/fragment.h"
#include "nvbio/mapper/seed.h"
#ifndef __CUDACC__
#include "nvbio/mapper/prefilter_batch.h"
#endif

/* A hit is its order key, tagged with the seed's offset in the read. */
#define NVB_NO_HIT UINT64_MAX

typedef struct {
    nvb_pass pass;
    nvb_seeding seeding;
    nvb_groups hits_by_seed;
    uint64_t *hit_offsets; /* By slot. */
    uint64_t *hits;
    uint32_t *firsts; /* See nvb_firsts_of. */
    uint32_t *candidate_counts;
    nvb_candidates candidates;
    uint64_t *keys; /* The candidates' again, for searching. */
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

NVB_HD bool nvb_same_diagonal(uint64_t a, uint64_t b) { return nvb_untagged(a ^ b) == 0; }

NVB_HD uint64_t nvb_hit_diagonal(uint64_t hit) {
    return nvb_untagged(hit) & nvb_low_mask(NVB_POSITION_BITS);
}

NVB_HD uint32_t nvb_hits_in(const nvb_gather_args *args, uint64_t slot) {
    return (uint32_t)(args->hit_offsets[slot + 1] - args->hit_offsets[slot]);
}

/* Where each of a slot's diagonals starts among its sorted hits, and then where the last ends. */
NVB_HD uint32_t *nvb_firsts_of(const nvb_gather_args *args, uint64_t slot) {
    return args->firsts + args->hit_offsets[slot] + slot;
}

/* Also moves the first hit of each to the front. */
NVB_HD void nvb_list_diagonals(const nvb_gather_args *args, uint64_t slot) {
    uint64_t *hits = args->hits + args->hit_offsets[slot];
    const uint32_t count = nvb_hits_in(args, slot);
    uint32_t *firsts = nvb_firsts_of(args, slot), listed = 0;
    NVB_WARP_ROUNDS(i, count) {
        const uint64_t hit = i < count ? hits[i] : 0;
        const bool starts = i < count && (i == 0 || !nvb_same_diagonal(hit, hits[i - 1]));
        const uint32_t at = nvb_warp_compact(starts, &listed);
        nvb_warp_sync();
        if (starts || NVB_WARP_SIZE == 1) /* A core would guess that wrong. */
            firsts[at] = i, hits[at] = hit;
        nvb_warp_sync();
    }
    if (nvb_warp_lane() > 0) return;
    firsts[listed] = count;
    args->candidate_counts[slot] = listed - (count > 0 && hits[count - 1] == NVB_NO_HIT);
}
NVB_LIST_KERNEL(nvb_list_diagonals, nvb_gather_args, nvb_hits_in)

/* The candidates of an item, which a GPU has one of. */
#define NVB_FOR_CANDIDATES(c, args, item)                                                          \
    for (uint64_t c = (item)*NVB_PREFETCH_BATCH,                                                   \
                  past = NVB_MIN((c) + NVB_PREFETCH_BATCH, (args)->candidates.total);              \
         (c) < past; (c)++)

NVB_HD void nvb_check_diagonals(const nvb_gather_args *args, uint64_t item) {
    const nvb_align_problem *problem = &args->pass.batch.problem;
    nvb_diagonal_view views[NVB_PREFETCH_BATCH];
    uint32_t contigs[NVB_PREFETCH_BATCH], count = 0;
    uint8_t votes[NVB_PREFETCH_BATCH];
    NVB_FOR_CANDIDATES(c, args, item) {
        const uint32_t slot = args->candidates.slots[c], k = count++ % NVB_PREFETCH_BATCH;
        const uint64_t nth = c - args->candidates.offsets[slot];
        const uint32_t *first = nvb_firsts_of(args, slot) + nth;
        const uint64_t hit = args->hits[args->hit_offsets[slot] + nth];
        votes[k] = (uint8_t)(first[1] - first[0]);
        const uint64_t diagonal = nvb_hit_diagonal(hit);
        const uint64_t *bases = problem->genome.bases + diagonal / NVB_BASES_PER_WORD;
        nvb_prefetch(bases), nvb_prefetch(bases + 8);
        const nvb_run *run = nvb_run_at(&problem->genome, diagonal + nvb_tag_of(hit));
        views[k] = nvb_view_diagonal(&args->pass, slot, (uint32_t)(hit >> 63), diagonal, run);
        contigs[k] = run->contig;
        args->keys[c] = nvb_untagged(hit);
    }
#ifndef __CUDACC__
    nvb_prefilter prefilters[NVB_PREFETCH_BATCH];
    if (problem->losses) nvb_prefilter_batch(problem, views, count, prefilters);
#endif
    NVB_FOR_CANDIDATES(c, args, item) {
        const uint32_t k = c % NVB_PREFETCH_BATCH;
#ifdef __CUDACC__
        const nvb_prefilter *if_plain = NULL;
#else
        const nvb_prefilter *if_plain = &prefilters[k];
#endif
        nvb_candidate candidate = nvb_judge_diagonal(
            problem, nvb_slot_read(&args->pass, args->candidates.slots[c]), &views[k], contigs[k],
            if_plain, args->pass.batch.plan.calls_variants);
        candidate.votes = votes[k];
        args->candidates.all[c] = candidate;
    }
}
NVB_LEAN_KERNEL(nvb_check_diagonals, nvb_gather_args)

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
    const uint8_t votes = (uint8_t)c->votes;
    *c = nvb_make_candidate(&args->pass, slot, c->strand, c->diagonal, c->contig);
    c->votes = votes;
}
NVB_KERNEL(nvb_finish_diagonal, nvb_gather_args)

/* What a slot's candidates are ranked against. */
typedef struct {
    uint32_t slot;
    const nvb_read *read;
    uint64_t first, past, mate_first, mate_past; /* Its candidates, and its mate's. */
    uint32_t mate_length;
    int32_t mate_range;       /* The most that the mate may lose. */
    uint64_t sought, reached; /* The latest search among the mate's keys, and where it ended. */
} nvb_ranking;

NVB_HD nvb_ranking nvb_start_ranking(const nvb_gather_args *args, uint32_t slot) {
    const uint32_t other = slot ^ (args->pass.batch.mates - 1);
    const uint64_t *offsets = args->candidates.offsets;
    const nvb_read *mate = nvb_slot_read(&args->pass, other);
    const nvb_ranking r = {slot,           nvb_slot_read(&args->pass, slot),
                           offsets[slot],  offsets[slot + 1],
                           offsets[other], offsets[other + 1],
                           mate->length,   mate->perfect_score - mate->min_score,
                           UINT64_MAX,     0};
    return r;
}

/* Fits the band round the candidates close enough to be one alignment with it. Returns how many
 * seeds hit those others. */
NVB_HD uint32_t nvb_fit_band(const nvb_gather_args *args, const nvb_ranking *r, uint64_t i,
                             nvb_candidate *c) {
    enum { EDGE = 4 };
    const nvb_candidate *all = args->candidates.all;
    const uint64_t *keys = args->keys, key = keys[i], reach = NVB_MAX(30, r->read->length / 32);
    uint64_t first = i, last = i;
    uint32_t votes = 0;
    while (first > r->first && keys[first - 1] + reach >= key) votes += all[--first].votes;
    while (last + 1 < r->past && keys[last + 1] <= key + reach) votes += all[++last].votes;

    const uint32_t spread = (uint32_t)(keys[last] - keys[first]);
    const uint32_t padding = r->read->length > 400 ? (uint32_t)NVB_BAND_STEP : (uint32_t)EDGE;
    const uint32_t width = (uint32_t)NVB_MAX(nvb_round_up(spread + padding, NVB_BAND_STEP),
                                             args->pass.batch.plan.band_width);
    c->band_width = (uint16_t)width;
    c->band_before = (uint16_t)(key - keys[first] + (width - spread) / 2);
    return votes;
}

/* The mate's first candidate from a key on. It is most often near the last one found. */
NVB_HD uint64_t nvb_seek_partner(const uint64_t *keys, nvb_ranking *r, uint64_t key) {
    enum { NEAR = 4 };
    uint64_t low = r->reached;
    if (key >= r->sought && low + NEAR <= r->mate_past && keys[low + NEAR - 1] >= key) {
        for (uint32_t k = 0; k < NEAR - 1; k++) low += keys[r->reached + k] < key;
    } else {
        low = r->mate_first;
        for (uint64_t left = r->mate_past - low; left > 0; left /= 2) /* No branch to guess. */
            low += (left - left / 2) & -(uint64_t)(keys[low + left / 2] < key);
    }
    r->sought = key;
    return r->reached = low;
}

/* The lowest loss among the mate's candidates that could pair with this one, or INT32_MAX. */
NVB_HD int32_t nvb_partner_loss(const nvb_gather_args *args, nvb_ranking *r,
                                const nvb_candidate *c) {
    const nvb_pass *pass = &args->pass;
    const nvb_pair_rules *rules = &pass->batch.plan.pairs;
    const nvb_window window =
        nvb_partner_window(rules, nvb_is_upstream(rules, nvb_slot_mate(pass, r->slot), c->strand),
                           c->diagonal + c->begin, c->diagonal + c->end, r->mate_length);
    const nvb_window diagonals =
        nvb_window_diagonals(window, r->mate_length, pass->batch.problem.scoring.local);
    const uint32_t strand = nvb_partner_strand(rules, c->strand);
    const uint64_t begin = nvb_order_key(strand, (uint64_t)NVB_MAX(diagonals.begin, 0));
    const uint64_t end = nvb_order_key(strand, (uint64_t)NVB_MAX(diagonals.end, 0));
    int32_t loss = INT32_MAX;
    for (uint64_t i = nvb_seek_partner(args->keys, r, begin);
         i < r->mate_past && args->keys[i] < end; i++)
        loss = NVB_MIN(loss, args->candidates.all[i].loss);
    return loss;
}

NVB_HD void nvb_rank_candidates(const nvb_gather_args *args, uint64_t item) {
    const nvb_scoring *scoring = &args->pass.batch.problem.scoring;
    const int32_t two_votes = nvb_guessed_cost(scoring->mismatch_max) + scoring->match;
    nvb_ranking r = nvb_start_ranking(args, args->candidates.slots[item * NVB_PREFETCH_BATCH]);
    NVB_FOR_CANDIDATES(i, args, item) {
        nvb_candidate c = args->candidates.all[i];
        if (c.need == NVB_NO_BAND) continue;
        if (NVB_PREFETCH_BATCH > 1 && i >= r.past)
            r = nvb_start_ranking(args, args->candidates.slots[i]);
        const uint32_t votes = nvb_fit_band(args, &r, i, &c);
        int32_t loss = c.loss - (int32_t)(NVB_MIN(votes, 8U) + c.votes) * two_votes / 2;
        if (args->pass.batch.mates == 2) {
            const int32_t partner = nvb_partner_loss(args, &r, &c);
            c.has_partner = partner != INT32_MAX;
            loss += NVB_MIN(partner, r.mate_range);
        }
        c.cost = nvb_candidate_cost(r.read, &c, loss);
        nvb_store_rank(&args->candidates.all[i], &c);
    }
}
NVB_KERNEL(nvb_rank_candidates, nvb_gather_args)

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

    args.firsts = NVB_SCRATCH(stream, uint32_t, hits + slots);
    args.candidate_counts = NVB_SCRATCH(stream, uint32_t, slots);
    nvb_list_diagonals_each(stream, &args, slots);
    const nvb_groups by_slot = nvb_expand(stream, args.candidate_counts, slots);
    const uint64_t total = by_slot.total;
    args.candidates = (nvb_candidates){by_slot.offsets, (uint32_t *)by_slot.owners,
                                       NVB_SCRATCH(stream, nvb_candidate, total), total};
    args.keys = NVB_SCRATCH(stream, uint64_t, total);
    nvb_check_diagonals_each(stream, &args, nvb_prefetch_batches(stream, total));
    if (pass->batch.plan.calls_variants) {
        nvb_raise_min_useful_each(stream, &args, slots);
        nvb_finish_diagonal_each(stream, &args, total);
    }
    nvb_rank_candidates_each(stream, &args, nvb_prefetch_batches(stream, total));

    worker->stats->hits += hits;
    worker->stats->candidates += total;
    return args.candidates;
}
#endif
