/* A quick look along a diagonal, by blocks of eight bases and without qualities. It costs the same
 * however bad the match, and guesses what a gapped alignment would make of it. */
#pragma once
#include "nvbio/align/ungapped.h"

typedef struct {
    uint32_t mismatches;    /* Not counting Ns. */
    uint32_t ungapped_loss; /* Of all rows, if it is asked for. */
    /* The expected loss against a perfect alignment: that of the stretch of rows that matches well,
     * and for each side left over, a gap and a little for every base. */
    int32_t loss;
    bool is_whole; /* The stretch is the whole string. */
} nvb_prefilter;

/* A guess needs no more of a penalty than this, and its sums then fit in 32 bits. */
NVB_HD int32_t nvb_guessed_cost(int32_t cost) { return NVB_MIN(cost, NVB_MAX_COST); }

/* `sums_losses` requires a view from row 0 with no N in the genome, and losses. */
NVB_HD nvb_prefilter nvb_prefilter_diagonal(const nvb_align_problem *problem,
                                            const nvb_diagonal_view *view, bool sums_losses) {
    enum { BLOCK = 8 }; /* Losses are reckoned in eighths, too. */
    const nvb_scoring *scoring = &problem->scoring;
    const nvb_string *string = &view->string;
    const uint32_t first = view->first, last = view->last;
    const int32_t gap = BLOCK * nvb_guessed_cost(nvb_cheapest_gap(scoring, 1));
    const int32_t mismatch = nvb_guessed_cost(scoring->mismatch_max);
    const int32_t per_base = (mismatch + scoring->match + 1) / 2;
    const int32_t per_mismatch =
        BLOCK * scoring->match + 6 * mismatch + 2 * nvb_guessed_cost(scoring->mismatch_min);

    nvb_prefilter prefilter = {0, 0, 0, false};
    int32_t gain = first ? -gap : 0; /* Of the best stretch that ends at the latest block. */
    int32_t earlier = -gap;          /* Of the best that ends before that block. */
    for (uint32_t at = first; at < last; at += NVB_BASES_PER_WORD) {
        const nvb_columns columns = nvb_compare_columns(
            &problem->genome, string, at, view->diagonal + at, last - at, view->known);
        const uint64_t marks = columns.mismatches & ~columns.unknown;
        if (sums_losses)
            prefilter.ungapped_loss += nvb_sum_losses(
                nvb_losses_of(problem, string)[at / NVB_BASES_PER_WORD], columns.mismatches);

        NVB_UNROLL_EVERYWHERE
        for (uint32_t block = 0; block < NVB_BASES_PER_WORD; block += BLOCK) {
            if (at + block >= last) break;
            const uint32_t mismatches = nvb_popcount32((uint16_t)(marks >> (2 * block)));
            if (block > 0 || at > first) earlier = NVB_MAX(earlier, gain);
            gain = NVB_MAX(gain, -gap) + BLOCK * per_base - (int32_t)mismatches * per_mismatch;
            prefilter.mismatches += mismatches;
        }
    }
    gain -= (int32_t)((first - last) % BLOCK) * per_base; /* The last block may be short. */
    if ((first - last) % NVB_BASES_PER_WORD >= BLOCK) gain = NVB_MAX(gain, -gap); /* Or empty. */
    const int32_t whole = (int32_t)string->length * per_base;
    if (last < string->length) gain -= gap;
    prefilter.is_whole = first == 0 && last == string->length && gain > earlier - gap &&
                         gain == whole - (int32_t)prefilter.mismatches * per_mismatch;
    prefilter.loss = (whole - NVB_MAX(gain, earlier - gap)) / BLOCK;
    return prefilter;
}
