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

NVB_HD void nvb_search_seed(const nvb_seed_args *args, uint64_t i) {
    const nvb_pass *pass = &args->pass;
    const nvb_groups *groups = &args->seeding.by_slot;
    const uint32_t slot = groups->owners[i], strands = nvb_slot_read(pass, slot)->strands;
    const uint32_t count = (uint32_t)(groups->offsets[slot + 1] - groups->offsets[slot]) >>
                           (nvb_popcount32(strands) - 1);
    const uint32_t nth = (uint32_t)(i - groups->offsets[slot]);
    const uint32_t strand = nth >= count || strands == 1 << NVB_REVERSE;
    const nvb_string string = nvb_slot_string(pass, slot, strand);
    const uint32_t length = nvb_slot_seed_length(pass, slot);
    const uint32_t offset =
        nvb_seed_offset(string.length, length, count, nth >= count ? nth - count : nth);

    const nvb_fm_view *fm = &pass->batch.fm;
    nvb_rows rows = {0, 0};
    uint32_t begin = offset;
    if (!(nvb_dna_window(string.unknown, offset) & nvb_first_bases(length)))
        rows = nvb_fm_search(fm, string.bases, offset, offset + length);
    const uint32_t too_many = nvb_slot_effort(pass, slot)->lengthen_above;
    while (nvb_row_count(rows) > too_many && begin > 0 && offset - begin < 128) {
        const uint32_t base = nvb_string_base(&string, begin - 1);
        if (base == NVB_N) break;
        const nvb_rows longer = nvb_fm_extend(fm, rows, base);
        if (nvb_row_count(longer) == 0) break;
        rows = longer;
        begin--;
    }
    const nvb_seed seed = {rows.begin, (uint32_t)NVB_MIN(nvb_row_count(rows), UINT32_MAX),
                           (uint16_t)begin, (uint8_t)length, (uint8_t)strand};
    args->seeding.seeds[i] = seed;
}
NVB_KERNEL(nvb_search_seed, nvb_seed_args)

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
