/* Lays seeds along each read, and finds their rows in the index. */
#pragma once
#include "nvbio/fmindex/search.h"
#include "nvbio/mapper/batch.h"
#include "nvbio/strings/seeds.h"

enum { NVB_MAX_SEEDS_PER_STRAND = 96 };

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

typedef struct {
    nvb_pass pass;
    uint32_t *counts;
    nvb_seeding seeding;
} nvb_seed_args;

/* A read's exact seeds come first. Then come *variants*, each with one base changed: of seeds along
 * the read under -N 1, or else of a short read's first, where all its seeds overlap. The whole read
 * comes last. */
typedef struct {
    uint32_t length, strands;
    uint32_t exact, variants, whole; /* On each strand. */
    uint32_t fixed;                  /* Bases at a seed's start that no variant changes. */
    /* The first round varies the seeds in the even ones of this many alignments, the second the
     * odd. */
    uint32_t varied_seeds;
} nvb_seed_layout;

NVB_HD uint32_t nvb_seeds_in_round(const nvb_map_plan *plan, uint32_t read_length,
                                   uint32_t seed_length, uint32_t round) {
    const uint32_t spacing = plan->by_length[read_length].seed_spacing[round];
    const uint32_t count = nvb_seed_count(read_length, seed_length, spacing);
    return NVB_MIN(count, (uint32_t)NVB_MAX_SEEDS_PER_STRAND);
}

NVB_HD nvb_seed_layout nvb_seed_layout_of(const nvb_pass *pass, uint64_t slot) {
    const nvb_map_plan *plan = &pass->batch.plan;
    const nvb_read *read = nvb_slot_read(pass, slot);
    const nvb_unit unit = *nvb_slot_unit(pass, slot);
    const uint32_t length = NVB_MIN(plan->efforts[unit.round].seed_length, read->length);
    nvb_seed_layout layout = {length, nvb_popcount32(read->strands), 0, 0, unit.seeks_perfect, 0,
                              0};
    if (unit.seeks_perfect && unit.round == 0) return layout;
    layout.exact = nvb_seeds_in_round(plan, read->length, length, unit.round);
    if (plan->varies_seeds) {
        const uint32_t first = nvb_seeds_in_round(plan, read->length, length, 0);
        layout.varied_seeds = 2 * first - 1;
        layout.variants = (first - unit.round) * 3 * length;
    } else if (unit.round == 0 && plan->varies_short_reads && read->length < 2 * length) {
        layout.fixed = read->length - length;
        layout.varied_seeds = 2;
        layout.variants = 3 * (length - layout.fixed);
    }
    return layout;
}

NVB_HD void nvb_count_seeds(const nvb_seed_args *args, uint64_t slot) {
    const nvb_seed_layout layout = nvb_seed_layout_of(&args->pass, slot);
    args->counts[slot] = layout.strands * (layout.exact + layout.variants + layout.whole);
}
NVB_KERNEL(nvb_count_seeds, nvb_seed_args)

/* A backward search: `rows` start with the string's bases from `at` to the seed's end. */
typedef struct {
    const uint64_t *bases, *unknown;
    nvb_rows rows;
    uint32_t at, offset;
    uint32_t lengthen_above;
    uint32_t changed, change; /* That base is XORed with this. */
    bool is_last;             /* On its strand. */
} nvb_seed_search;

NVB_HD void nvb_start_whole_search(const nvb_pass *pass, const nvb_string *string,
                                   nvb_seed_search *search) {
    uint64_t ns = 0;
    for (uint32_t at = 0; at < string->length; at += NVB_BASES_PER_WORD)
        ns |= string->unknown[at / NVB_BASES_PER_WORD];
    search->rows.end = ns ? 0 : pass->batch.fm.length + 1;
    search->at = string->length;
    search->offset = search->lengthen_above = search->changed = 0;
    search->is_last = false;
}

/* Lays the seed down, with no rows if it holds an N. Where seeds vary, an N may be the change: its
 * arbitrary base and the three variants make all four. */
NVB_HD void nvb_start_search(const nvb_seed_args *args, uint64_t i, nvb_seed_layout layout,
                             nvb_seed *seed, nvb_seed_search *search) {
    const nvb_pass *pass = &args->pass;
    const uint32_t slot = args->seeding.by_slot.owners[i];
    uint32_t nth = (uint32_t)(i - args->seeding.by_slot.offsets[slot]), changed = 0, change = 0;
    const bool is_whole = nth >= layout.strands * (layout.exact + layout.variants);
    const bool is_variant = !is_whole && nth >= layout.strands * layout.exact;
    if (is_variant || is_whole) nth -= layout.strands * layout.exact;
    if (is_whole) nth -= layout.strands * layout.variants;
    const uint32_t per_strand = is_whole ? 1 : is_variant ? layout.variants : layout.exact;
    seed->strand = nth >= per_strand || nvb_slot_read(pass, slot)->strands == 1 << NVB_REVERSE;
    seed->length = (uint8_t)layout.length;
    if (nth >= per_strand) nth -= per_strand;
    if (is_variant) {
        change = 1 + nth % 3;
        changed = layout.fixed + nth / 3 % (layout.length - layout.fixed);
        nth = nth / (3 * (layout.length - layout.fixed)) * 2 + nvb_slot_unit(pass, slot)->round;
    }
    const nvb_string string = nvb_slot_string(pass, slot, seed->strand);
    search->bases = string.bases;
    search->unknown = string.unknown;
    search->rows.begin = 0;
    search->change = change;
    if (is_whole) {
        nvb_start_whole_search(pass, &string, search);
        return;
    }
    const uint32_t seed_count = is_variant ? layout.varied_seeds : layout.exact;
    const uint32_t offset =
        (uint32_t)nvb_seed_offset(nvb_spread_seeds(string.length, layout.length, seed_count), nth);
    uint64_t ns = nvb_dna_window(string.unknown, offset) & nvb_first_bases(layout.length);
    if (layout.variants) ns &= is_variant ? ~(UINT64_C(1) << (2 * changed)) : ns - 1;
    search->rows.end = ns ? 0 : pass->batch.fm.length + 1;
    search->at = offset + layout.length;
    search->offset = offset;
    search->lengthen_above = nvb_slot_effort(pass, slot)->lengthen_above;
    search->changed = offset + changed;
    search->is_last = nth + 1 == seed_count;
}

/* Past the seed's start, a search goes on while it has too many rows. */
NVB_HD bool nvb_search_goes_on(const nvb_seed_search *s) {
    enum { MAX_LENGTHENING = 128 };
    if (s->at > s->offset) return s->rows.begin < s->rows.end;
    return nvb_row_count(s->rows) > s->lengthen_above && s->at > 0 &&
           s->offset - s->at < MAX_LENGTHENING && !nvb_dna_at(s->unknown, s->at - 1);
}

/* Returns whether to go on. Lengthening stops short of losing every row, and for the last seed
 * short of losing nearly all: else one wrong base could lead every seed out of a tandem array. */
NVB_HD bool nvb_search_step(const nvb_fm_view *fm, nvb_seed_search *s) {
    const uint32_t base =
        nvb_dna_at(s->bases, s->at - 1) ^ (s->at - 1 == s->changed ? s->change : 0);
    const nvb_rows rows = nvb_fm_extend(fm, s->rows, base);
    const uint64_t too_few = s->is_last ? nvb_row_count(s->rows) / 64 : 0;
    if (s->at <= s->offset && nvb_row_count(rows) <= too_few) return false;
    s->rows = rows;
    s->at--;
    return nvb_search_goes_on(s);
}

NVB_HD void nvb_prefetch_rows(const nvb_fm_view *fm, nvb_rows rows) {
    nvb_prefetch(nvb_block_of(fm, rows.begin));
    nvb_prefetch(nvb_block_of(fm, rows.end));
}

/* The steps that a seed has left, which are most of all steps and need little state. */
typedef struct {
    nvb_rows rows;
    uint64_t bases; /* The next is lowest. */
    uint32_t left;
} nvb_seed_rest;

NVB_HD nvb_seed_rest nvb_rest_of(const nvb_seed_search *s) {
    const uint32_t left = NVB_MIN(s->at - s->offset, NVB_BASES_PER_WORD - 1U);
    const uint32_t behind = s->at - 1 - s->changed;
    nvb_seed_rest rest = {s->rows, 0, left};
    if (left) rest.bases = nvb_kmer_before(s->bases, s->at, left);
    if (behind < left) rest.bases ^= (uint64_t)s->change << (2 * behind);
    return rest;
}

NVB_HD void nvb_finish_seeds(const nvb_fm_view *index, nvb_seed_search *searches, uint32_t count) {
    const nvb_fm_view fm = *index;
    nvb_seed_rest rests[NVB_PREFETCH_BATCH];
    uint8_t active[NVB_PREFETCH_BATCH];
    uint32_t live = 0;
    for (uint32_t k = 0; k < count; k++) {
        rests[k] = nvb_rest_of(&searches[k]);
        searches[k].at -= rests[k].left;
        active[live % NVB_PREFETCH_BATCH] = (uint8_t)k;
        live += (rests[k].left > 0) & (rests[k].rows.begin < rests[k].rows.end);
    }
    for (uint32_t kept = 0; live > 0; live = kept) {
        kept = 0;
        for (uint32_t a = 0; a < live; a++) {
            const uint8_t k = active[a % NVB_PREFETCH_BATCH];
            nvb_seed_rest *rest = &rests[k % NVB_PREFETCH_BATCH];
            const nvb_rows rows = rest->rows = nvb_fm_extend(&fm, rest->rows, rest->bases & 3);
            rest->bases >>= 2;
            const bool goes_on = (--rest->left > 0) & (rows.begin < rows.end);
            const nvb_rows next = {rows.begin * goes_on, rows.end * goes_on}; /* Or block 0. */
            nvb_prefetch_rows(&fm, next);
            active[kept % NVB_PREFETCH_BATCH] = k;
            kept += goes_on;
        }
    }
    for (uint32_t k = 0; k < count; k++) {
        searches[k].rows = rests[k].rows;
        searches[k].at += rests[k].left;
    }
}

/* Lengthens seeds, and goes on with whole reads. */
NVB_HD void nvb_go_past_seeds(const nvb_fm_view *fm, nvb_seed_search *searches, uint32_t count) {
    uint8_t active[NVB_PREFETCH_BATCH];
    uint32_t live = 0;
    for (uint32_t k = 0; k < count; k++) {
        active[live % NVB_PREFETCH_BATCH] = (uint8_t)k;
        live += nvb_search_goes_on(&searches[k]);
    }
    for (uint32_t a = 0; a < live; a++)
        nvb_prefetch_rows(fm, searches[active[a % NVB_PREFETCH_BATCH] % NVB_PREFETCH_BATCH].rows);
    for (uint32_t kept = 0; live > 0; live = kept) {
        kept = 0;
        for (uint32_t a = 0; a < live; a++) {
            const uint8_t k = active[a % NVB_PREFETCH_BATCH];
            active[kept % NVB_PREFETCH_BATCH] = k;
            kept += nvb_search_step(fm, &searches[k % NVB_PREFETCH_BATCH]);
            nvb_prefetch_rows(fm, searches[k % NVB_PREFETCH_BATCH].rows);
        }
    }
}

NVB_HD void nvb_search_seeds(const nvb_seed_args *args, uint64_t item) {
    const nvb_fm_view *fm = &args->pass.batch.fm;
    const uint64_t first = item * NVB_PREFETCH_BATCH;
    const uint32_t count =
        (uint32_t)NVB_MIN(args->seeding.by_slot.total - first, NVB_PREFETCH_BATCH);
    nvb_seed seeds[NVB_PREFETCH_BATCH];
    nvb_seed_search searches[NVB_PREFETCH_BATCH];
    uint64_t kmers[NVB_PREFETCH_BATCH];
    const uint32_t *slots = args->seeding.by_slot.owners + first;
    nvb_seed_layout layout = nvb_seed_layout_of(&args->pass, slots[0]);
    for (uint32_t k = 0; k < count; k++) {
        if (k > 0 && slots[k] != slots[k - 1]) layout = nvb_seed_layout_of(&args->pass, slots[k]);
        nvb_start_search(args, first + k, layout, &seeds[k], &searches[k]);
        kmers[k] = 0;
        if (seeds[k].length < fm->prefix_length) continue;
        kmers[k] = nvb_kmer_before(searches[k].bases, searches[k].at, fm->prefix_length);
        const uint32_t behind = searches[k].at - 1 - searches[k].changed;
        if (behind < fm->prefix_length) kmers[k] ^= (uint64_t)searches[k].change << (2 * behind);
    }
    /* Close together, so that their page walks overlap. */
    for (uint32_t k = 0; k < count; k++) nvb_number_prefetch(fm->prefix_rows, kmers[k]);

    for (uint32_t k = 0; k < count; k++) {
        nvb_seed_search *s = &searches[k];
        if (seeds[k].length >= fm->prefix_length && s->rows.end > 0) {
            s->rows = nvb_fm_prefix_rows(fm, kmers[k]);
            s->at -= fm->prefix_length;
        }
        nvb_prefetch_rows(fm, s->rows);
    }
    nvb_finish_seeds(fm, searches, count);
    nvb_go_past_seeds(fm, searches, count);

    for (uint32_t k = 0; k < count; k++) {
        const nvb_seed found = {searches[k].rows.begin,
                                (uint32_t)NVB_MIN(nvb_row_count(searches[k].rows), UINT32_MAX),
                                (uint16_t)searches[k].at, seeds[k].length, seeds[k].strand};
        args->seeding.seeds[first + k] = found;
    }
}
NVB_KERNEL(nvb_search_seeds, nvb_seed_args)
