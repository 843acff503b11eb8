/* Finds the seeds' rows in the index, and lengthens the seeds that have too many. */
#pragma once
#include "nvbio/mapper/seed_layout.h"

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

/* A search that goes on past its seed's start: `rows` start with the string's bases from `at`. */
typedef struct __attribute__((aligned(16))) {
    nvb_rows rows;
    uint32_t seed, word, lengthen_above;
    uint16_t at;
    uint8_t steps_left;
    uint8_t next_base : 3, is_whole : 1, is_last : 1; /* The last is of its strand's seeds. */
} nvb_lengthening;

typedef struct {
    nvb_pass pass;
    nvb_seed_layout *layouts;
    uint32_t *counts;
    nvb_seeding seeding;
    nvb_lengthening *lengthenings; /* In no set order. */
    uint64_t *lengthening_count, lengthening_shares;
} nvb_seed_args;

NVB_HD void nvb_count_seeds(const nvb_seed_args *args, uint64_t slot) {
    const nvb_seed_layout layout = args->layouts[slot] = nvb_seed_layout_of(&args->pass, slot);
    args->counts[slot] = layout.strands * ((uint32_t)layout.exact + layout.variants + layout.whole);
    if (slot == 0) *args->lengthening_count = 0;
}
NVB_KERNEL(nvb_count_seeds, nvb_seed_args)

NVB_HD void nvb_prefetch_rows(const nvb_fm_view *fm, nvb_rows rows) {
    nvb_prefetch(nvb_block_of(fm, rows.begin));
    nvb_prefetch(nvb_block_of(fm, rows.end));
}

NVB_HD void nvb_search_by_table(const nvb_fm_view *fm, nvb_short_search *searches, uint32_t count) {
    const uint64_t mask = nvb_low_mask(2 * fm->prefix_length);
    /* Close together, so that their page walks overlap. */
    for (uint32_t k = 0; k < count; k++)
        nvb_number_prefetch(fm->prefix_rows, searches[k].bases & mask);
    for (nvb_short_search *s = searches; s < searches + count; s++) {
        if (s->left < fm->prefix_length || s->rows.end == 0) continue;
        s->rows = nvb_fm_prefix_rows(fm, s->bases & mask);
        s->bases >>= 2 * fm->prefix_length;
        s->left -= fm->prefix_length;
    }
}

NVB_HD bool nvb_search_goes_on(const nvb_short_search *s) {
    return (s->left > 0) & (s->rows.begin < s->rows.end);
}

NVB_HD void nvb_take_step(const nvb_fm_view *fm, nvb_short_search *s) {
    s->rows = nvb_fm_extend(fm, s->rows, s->bases & 3);
    s->bases >>= 2;
    s->left--;
}

/* Finds the rows of up to a prefetch batch of fresh searches. */
NVB_HD void nvb_finish_searches(const nvb_batch *batch, nvb_short_search *searches,
                                uint32_t count) {
#ifdef __CUDACC__
    nvb_search_by_table(&batch->fm, searches, 1);
    while (nvb_search_goes_on(searches)) nvb_take_step(&batch->fm, searches);
#else
    const nvb_fm_view fm = batch->fm;
    batch->keys ? nvb_search_by_keys(&fm, batch->keys, searches, count)
                : nvb_search_by_table(&fm, searches, count);
    nvb_short_search *active[NVB_PREFETCH_BATCH];
    uint32_t live = 0;
    for (uint32_t k = 0; k < count; k++) live += nvb_search_goes_on(active[live] = &searches[k]);
    for (uint32_t a = 0; a < live; a++) nvb_prefetch_rows(&fm, active[a]->rows);
    for (uint32_t kept = 0; live > 0; live = kept) {
        kept = 0;
        for (uint32_t a = 0; a < live; a++) {
            nvb_short_search *s = active[kept] = active[a];
            nvb_take_step(&fm, s);
            const bool goes_on = nvb_search_goes_on(s);
            const nvb_rows next = {s->rows.begin * goes_on,
                                   s->rows.end * goes_on}; /* Or block 0. */
            nvb_prefetch_rows(&fm, next);
            kept += goes_on;
        }
    }
#endif
}

NVB_HD uint32_t nvb_saturated_rows(nvb_rows rows) {
    return (uint32_t)NVB_MIN(nvb_row_count(rows), UINT32_MAX);
}

/* NVB_N or more at an N, and at the string's start. */
NVB_HD uint32_t nvb_base_before(const nvb_strands *strings, uint32_t word, uint32_t at) {
    const uint32_t i = at - (at > 0);
    return nvb_dna_at(strings->bases.d_words + word, i) |
           (nvb_dna_at(strings->unknown + word, i) | (at == 0)) * NVB_N;
}

NVB_HD void nvb_search_seeds(const nvb_seed_args *args, uint64_t item) {
    enum { MAX_LENGTHENING = 128 };
    const nvb_batch *batch = &args->pass.batch;
    const nvb_groups by_slot = args->seeding.by_slot;
    const uint64_t first = item * NVB_PREFETCH_BATCH;
    const uint32_t count =
        NVB_PREFETCH_BATCH == 1 ? 1 : (uint32_t)NVB_MIN(by_slot.total - first, NVB_PREFETCH_BATCH);
    nvb_laid_seed laid[NVB_PREFETCH_BATCH];
    nvb_short_search searches[NVB_PREFETCH_BATCH];
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t slot = by_slot.owners[first + k];
        const nvb_seed_layout layout = args->layouts[slot];
        searches[k] =
            nvb_lay_seed(batch, &layout, (uint32_t)(first + k - by_slot.offsets[slot]), &laid[k]);
    }
    nvb_finish_searches(batch, searches, count);

    uint8_t crowded[NVB_PREFETCH_BATCH];
    uint32_t listed = 0;
    for (uint32_t k = 0; k < count; k++) {
        const nvb_seed found = {searches[k].rows.begin, nvb_saturated_rows(searches[k].rows),
                                laid[k].offset, laid[k].length, laid[k].strand};
        args->seeding.seeds[first + k] = found;
        crowded[listed % NVB_PREFETCH_BATCH] = (uint8_t)k;
        listed += (found.rows > laid[k].lengthen_above) & (found.offset > 0);
    }
    if (listed == 0) return;
    nvb_lengthening *to = args->lengthenings + nvb_atomic_add(args->lengthening_count, listed);
    for (uint32_t i = 0; i < listed; i++) {
        const uint32_t k = crowded[i] % NVB_PREFETCH_BATCH;
        const nvb_lengthening fresh = {
            searches[k].rows,
            (uint32_t)(first + k),
            laid[k].word,
            laid[k].lengthen_above,
            laid[k].offset,
            MAX_LENGTHENING,
            (uint8_t)(nvb_base_before(&batch->problem.strings, laid[k].word, laid[k].offset) & 7),
            laid[k].is_whole,
            laid[k].is_last};
        to[i] = fresh;
    }
}
NVB_KERNEL(nvb_search_seeds, nvb_seed_args)

/* Returns whether to go on. Lengthening stops short of losing every row, and for the last seed
 * short of losing nearly all: else one wrong base could lead every seed out of a tandem array. */
NVB_HD bool nvb_lengthen(const nvb_batch *batch, nvb_lengthening *s) {
    const uint32_t base = s->next_base;
    s->next_base = nvb_base_before(&batch->problem.strings, s->word, s->at - 1U) & 7;
    const nvb_rows rows = nvb_fm_extend(&batch->fm, s->rows, base % NVB_N);
    const uint64_t too_few = s->is_last ? nvb_row_count(s->rows) / 64 : 0;
    if ((base >= NVB_N) | (!s->is_whole & (nvb_row_count(rows) <= too_few))) return false;
    s->rows = rows;
    s->at--;
    s->steps_left -= !s->is_whole;
    return (nvb_row_count(rows) > s->lengthen_above) & (s->steps_left > 0) & (s->next_base < NVB_N);
}

/* Few seeds go on, and for very unlike times, so each lane takes another as soon as it is idle. */
NVB_HD void nvb_lengthen_seeds(const nvb_seed_args *args, uint64_t share) {
    const uint64_t total = *args->lengthening_count, shares = args->lengthening_shares;
    const nvb_lengthening *own = args->lengthenings + total * share / shares;
    const uint32_t count = (uint32_t)(total * (share + 1) / shares - total * share / shares);
    nvb_lengthening held[NVB_PREFETCH_BATCH];
    bool is_busy[NVB_PREFETCH_BATCH] = {false};
    for (uint32_t taken = 0, any_busy = count; any_busy;) {
        any_busy = 0;
        for (uint32_t k = 0; k < NVB_PREFETCH_BATCH; k++) {
            nvb_lengthening *s = &held[k];
            if (is_busy[k] && !(is_busy[k] = nvb_lengthen(&args->pass.batch, s))) {
                nvb_seed *seed = &args->seeding.seeds[s->seed];
                seed->first_row = s->rows.begin;
                seed->rows = nvb_saturated_rows(s->rows);
                seed->offset = s->at;
            }
            const uint32_t next = nvb_warp_compact(!is_busy[k], &taken);
            if (!is_busy[k] && (is_busy[k] = next < count)) *s = own[next];
            if (is_busy[k]) nvb_prefetch_rows(&args->pass.batch.fm, s->rows);
            any_busy |= nvb_warp_ballot(is_busy[k]);
        }
    }
}
NVB_WARP_KERNEL(nvb_lengthen_seeds, nvb_seed_args)
