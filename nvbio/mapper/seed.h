/* Stage: finds each read's seeds in the index, and shares its budget of hits among them. */
#pragma once
#include "nvbio/fmindex/search.h"
#include "nvbio/mapper/batch.h"
#include "nvbio/strings/seeds.h"

enum { NVB_MOST_SEEDS_PER_STRAND = 96 };

typedef struct {
    uint64_t first_row;
    uint32_t rows; /* Saturates. */
    uint16_t offset;
    uint8_t length; /* Before lengthening. */
    uint8_t strand;
} nvb_seed;

typedef struct {
    nvb_groups by_slot;
    nvb_seed *seeds;
    uint32_t *quotas; /* How many of each seed's rows to locate. */
} nvb_seeding;

NVB_BEGIN_DECLS
nvb_seeding nvb_find_seeds(nvb_worker *worker, const nvb_pass *pass);
NVB_END_DECLS

typedef struct {
    nvb_pass pass;
    uint32_t *counts;
    nvb_seeding seeding;
} nvb_seed_args;

NVB_HD uint32_t nvb_slot_seed_length(const nvb_pass *pass, uint64_t slot) {
    return NVB_MIN(nvb_slot_effort(pass, slot)->seed_length, nvb_slot_read(pass, slot)->length);
}

NVB_HD void nvb_count_seeds(const nvb_seed_args *args, uint64_t slot) {
    const nvb_pass *pass = &args->pass;
    const nvb_read *read = nvb_slot_read(pass, slot);
    const uint32_t spacing =
        pass->batch.plan.by_length[read->length].seed_spacing[nvb_slot_unit(pass, slot)->round];
    const uint32_t count = nvb_seed_count(read->length, nvb_slot_seed_length(pass, slot), spacing);
    args->counts[slot] =
        nvb_popcount32(read->strands) * NVB_MIN(count, (uint32_t)NVB_MOST_SEEDS_PER_STRAND);
}
NVB_KERNEL(nvb_count_seeds, nvb_seed_args)

/* A backward search: `rows` start with the string's bases from `at` to the seed's end. */
typedef struct {
    const uint64_t *bases, *unknown;
    nvb_rows rows;
    uint32_t at, offset;
    uint32_t lengthen_above;
    bool is_last; /* On its strand. */
} nvb_seed_search;

/* Lays the seed down, with no rows if it holds an N. */
NVB_HD nvb_seed_search nvb_start_search(const nvb_seed_args *args, uint64_t i, nvb_seed *seed) {
    const nvb_pass *pass = &args->pass;
    const nvb_groups *groups = &args->seeding.by_slot;
    const uint32_t slot = groups->owners[i], strands = nvb_slot_read(pass, slot)->strands;
    const uint32_t count = (uint32_t)(groups->offsets[slot + 1] - groups->offsets[slot]) >>
                           (nvb_popcount32(strands) - 1);
    const uint32_t nth = (uint32_t)(i - groups->offsets[slot]);
    seed->strand = nth >= count || strands == 1 << NVB_REVERSE;
    seed->length = (uint8_t)nvb_slot_seed_length(pass, slot);
    const nvb_string string = nvb_slot_string(pass, slot, seed->strand);
    const uint32_t offset =
        nvb_seed_offset(string.length, seed->length, count, nth >= count ? nth - count : nth);
    const bool has_n = nvb_dna_window(string.unknown, offset) & nvb_first_bases(seed->length);
    const nvb_seed_search search = {string.bases,
                                    string.unknown,
                                    {0, has_n ? 0 : pass->batch.fm.length + 1},
                                    offset + seed->length,
                                    offset,
                                    nvb_slot_effort(pass, slot)->lengthen_above,
                                    nth + 1 == count || nth + 1 == 2 * count};
    return search;
}

/* Past the seed's start, a search goes on while it has too many rows. */
NVB_HD bool nvb_search_goes_on(const nvb_seed_search *s) {
    enum { MOST_LENGTHENING = 128 };
    if (s->at > s->offset) return s->rows.begin < s->rows.end;
    return nvb_row_count(s->rows) > s->lengthen_above && s->at > 0 &&
           s->offset - s->at < MOST_LENGTHENING && !nvb_dna_at(s->unknown, s->at - 1);
}

/* Returns whether to go on. Lengthening stops short of losing every row, and for the last seed
 * short of losing nearly all: else one wrong base could lead every seed out of a tandem array. */
NVB_HD bool nvb_search_step(const nvb_fm_view *fm, nvb_seed_search *s) {
    const nvb_rows rows = nvb_fm_extend(fm, s->rows, nvb_dna_at(s->bases, s->at - 1));
    const uint64_t too_few = s->is_last ? nvb_row_count(s->rows) / 64 : 0;
    if (s->at <= s->offset && nvb_row_count(rows) <= too_few) return false;
    s->rows = rows;
    s->at--;
    return nvb_search_goes_on(s);
}

NVB_HD void nvb_prefetch_search(const nvb_fm_view *fm, const nvb_seed_search *s) {
    nvb_prefetch(nvb_block_of(fm, s->rows.begin));
    nvb_prefetch(nvb_block_of(fm, s->rows.end));
}

NVB_HD void nvb_search_seeds(const nvb_seed_args *args, uint64_t flight) {
    const nvb_fm_view *fm = &args->pass.batch.fm;
    const uint64_t first = flight * NVB_FLIGHT;
    const uint32_t count = (uint32_t)NVB_MIN(args->seeding.by_slot.total - first, NVB_FLIGHT);
    nvb_seed seeds[NVB_FLIGHT];
    nvb_seed_search searches[NVB_FLIGHT];
    uint64_t kmers[NVB_FLIGHT];
    for (uint32_t k = 0; k < count; k++) {
        searches[k] = nvb_start_search(args, first + k, &seeds[k]);
        if (seeds[k].length < fm->prefix_length) continue;
        kmers[k] = nvb_kmer_before(searches[k].bases, searches[k].at, fm->prefix_length);
        nvb_number_prefetch(fm->prefix_rows, kmers[k]);
    }

    uint8_t active[NVB_FLIGHT];
    uint32_t live = 0;
    for (uint32_t k = 0; k < count; k++) {
        nvb_seed_search *s = &searches[k];
        if (seeds[k].length >= fm->prefix_length && s->rows.end > 0) {
            s->rows = nvb_fm_prefix_rows(fm, kmers[k]);
            s->at -= fm->prefix_length;
        }
        active[live % NVB_FLIGHT] = (uint8_t)k;
        live += nvb_search_goes_on(s);
        nvb_prefetch_search(fm, s);
    }
    for (uint32_t kept = 0; live > 0; live = kept) {
        kept = 0;
        for (uint32_t a = 0; a < live; a++) {
            const uint8_t k = active[a % NVB_FLIGHT];
            active[kept % NVB_FLIGHT] = k;
            kept += nvb_search_step(fm, &searches[k % NVB_FLIGHT]);
            nvb_prefetch_search(fm, &searches[k % NVB_FLIGHT]);
        }
    }

    for (uint32_t k = 0; k < count; k++) {
        seeds[k].first_row = searches[k].rows.begin;
        seeds[k].rows = (uint32_t)NVB_MIN(nvb_row_count(searches[k].rows), UINT32_MAX);
        seeds[k].offset = (uint16_t)searches[k].at;
        args->seeding.seeds[first + k] = seeds[k];
    }
}
NVB_KERNEL(nvb_search_seeds, nvb_seed_args)

/* The hits of the seeds that have at most `most` each. */
NVB_HD uint32_t nvb_hits_up_to(const nvb_seed *seeds, uint32_t count, uint32_t most) {
    uint32_t hits = 0;
    for (uint32_t s = 0; s < count; s++) hits += seeds[s].rows <= most ? seeds[s].rows : 0;
    return hits;
}

/* The rarest seeds are located in full, and the next rarest is sampled with what remains. */
NVB_HD void nvb_share_hits(const nvb_seed_args *args, uint64_t slot) {
    const uint64_t first = args->seeding.by_slot.offsets[slot];
    const uint32_t count = (uint32_t)(args->seeding.by_slot.offsets[slot + 1] - first);
    const nvb_seed *seeds = args->seeding.seeds + first;
    uint32_t *quotas = args->seeding.quotas + first;
    const uint32_t budget = NVB_MAX(nvb_slot_effort(&args->pass, slot)->hits, 2 * count);

    uint32_t most = budget, spent = nvb_hits_up_to(seeds, count, most);
    if (spent > budget) {
        most = 0;
        for (uint32_t too_high = budget; too_high - most > 1;) {
            const uint32_t middle = (most + too_high) / 2;
            if (nvb_hits_up_to(seeds, count, middle) <= budget)
                most = middle;
            else
                too_high = middle;
        }
        spent = nvb_hits_up_to(seeds, count, most);
    }
    uint32_t next_rarest = UINT32_MAX;
    for (uint32_t s = 0; s < count; s++) {
        quotas[s] = seeds[s].rows <= most ? seeds[s].rows : 0;
        if (seeds[s].rows > most) next_rarest = NVB_MIN(next_rarest, seeds[s].rows);
    }
    for (uint32_t s = 0; s < count && spent < budget; s++) {
        if (seeds[s].rows != next_rarest) continue;
        quotas[s] = NVB_MIN(next_rarest, budget - spent);
        spent += quotas[s];
    }
}
NVB_KERNEL(nvb_share_hits, nvb_seed_args)
