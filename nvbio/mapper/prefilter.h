/* A quick look along a diagonal, by blocks of eight bases and without qualities. It costs the same
 * however bad the match, and guesses what a gapped alignment would make of it. */
#pragma once
#include "nvbio/align/ungapped.h"
#include "nvbio/base/bytes.h"

typedef struct {
    uint32_t mismatches;    /* Not counting Ns. */
    uint32_t ungapped_loss; /* Of all rows, for a plain view end to end. */
    /* The expected loss against a perfect alignment: that of the stretch of rows that matches well,
     * and for each side left over, a gap and a little for every base. */
    int32_t loss;
    bool is_whole; /* The stretch is the whole string. */
} nvb_prefilter;

/* A guess needs no more of a penalty than this, and its sums then fit in 32 bits. */
NVB_HD int32_t nvb_guessed_cost(int32_t cost) { return NVB_MIN(cost, NVB_MAX_COST); }

enum { NVB_FILTER_BLOCK = 8 }; /* Losses are reckoned in eighths, too. */

typedef struct {
    int32_t gap, per_base, per_mismatch;
    int32_t gain;            /* Of the best stretch that ends at the latest block... */
    int32_t latest, earlier; /* ...the same unless there is none, and the best that ends sooner. */
    nvb_prefilter result;
} nvb_filtering;

NVB_HD void nvb_filter_block(nvb_filtering *f, uint32_t mismatches) {
    f->earlier = NVB_MAX(f->earlier, f->latest);
    f->gain = NVB_MAX(f->gain, -f->gap) +
              (NVB_FILTER_BLOCK * f->per_base - (int32_t)mismatches * f->per_mismatch);
    f->latest = f->gain;
    f->result.mismatches += mismatches;
}

/* Takes `count` rows from `at` on, or a word's worth. */
NVB_HD void nvb_filter_word(const nvb_align_problem *problem, const nvb_diagonal_view *view,
                            uint32_t at, uint32_t count, bool sums_losses, nvb_filtering *f) {
    const nvb_columns columns = nvb_compare_columns(&problem->genome, &view->string, at,
                                                    view->diagonal + at, count, view->known);
    const uint64_t marks = columns.mismatches & ~columns.unknown;
    if (sums_losses)
        f->result.ungapped_loss += nvb_sum_losses(
            nvb_losses_of(problem, &view->string)[at / NVB_BASES_PER_WORD], columns.mismatches);
    NVB_UNROLL
    for (uint32_t block = 0; block < NVB_BASES_PER_WORD; block += NVB_FILTER_BLOCK) {
        if (block >= count) break;
        nvb_filter_block(f, nvb_popcount32((uint16_t)(marks >> (2 * block))));
    }
}

/* Whole words have a loop of their own, in which their masks and tests fall away. */
NVB_HD void nvb_filter_words(const nvb_align_problem *problem, const nvb_diagonal_view *view,
                             bool sums_losses, nvb_filtering *f) {
    uint32_t at = view->first;
    for (; at + NVB_BASES_PER_WORD <= view->last; at += NVB_BASES_PER_WORD)
        nvb_filter_word(problem, view, at, NVB_BASES_PER_WORD, sums_losses, f);
    if (at < view->last) nvb_filter_word(problem, view, at, view->last - at, sums_losses, f);
}

NVB_HD nvb_filtering nvb_start_filtering(const nvb_scoring *scoring, bool is_cut) {
    enum { BLOCK = NVB_FILTER_BLOCK };
    const int32_t gap = BLOCK * nvb_guessed_cost(nvb_cheapest_gap(scoring, 1));
    const int32_t mismatch = nvb_guessed_cost(scoring->mismatch_max);
    const int32_t per_base = (mismatch + scoring->match + 1) / 2;
    const int32_t per_mismatch =
        BLOCK * scoring->match + 6 * mismatch + 2 * nvb_guessed_cost(scoring->mismatch_min);
    const nvb_filtering f = {gap,  per_base, per_mismatch,    is_cut ? -gap : 0,
                             -gap, -gap,     {0, 0, 0, false}};
    return f;
}

NVB_HD nvb_prefilter nvb_end_filtering(const nvb_filtering *f, uint32_t first, uint32_t last,
                                       uint32_t length) {
    enum { BLOCK = NVB_FILTER_BLOCK };
    nvb_prefilter prefilter = f->result;
    int32_t gain = f->gain;
    gain -= (int32_t)((first - last) % BLOCK) * f->per_base; /* The last block may be short. */
    if ((first - last) % NVB_BASES_PER_WORD >= BLOCK) gain = NVB_MAX(gain, -f->gap); /* Or empty. */
    const int32_t whole = (int32_t)length * f->per_base;
    if (last < length) gain -= f->gap;
    prefilter.is_whole = (first == 0) & (last == length) & (gain > f->earlier - f->gap) &
                         (gain == whole - (int32_t)prefilter.mismatches * f->per_mismatch);
    prefilter.loss = (whole - NVB_MAX(gain, f->earlier - f->gap)) / BLOCK;
    return prefilter;
}

/* `is_plain` promises a whole string with losses, and no N in the genome. */
NVB_HD nvb_prefilter nvb_prefilter_diagonal(const nvb_align_problem *problem,
                                            const nvb_diagonal_view *view, bool is_plain) {
    nvb_filtering f = nvb_start_filtering(&problem->scoring, view->first > 0);
    is_plain && !problem->scoring.local ? nvb_filter_words(problem, view, true, &f)
                                        : nvb_filter_words(problem, view, false, &f);
    return nvb_end_filtering(&f, view->first, view->last, view->string.length);
}
