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
    int32_t gap, per_block, per_mismatch;
    int32_t gain;            /* Of the best stretch that ends at the latest block... */
    int32_t latest, earlier; /* ...the same unless there is none, and the best that ends sooner. */
    nvb_prefilter result;
} nvb_filtering;

NVB_HD void nvb_filter_block(nvb_filtering *f, uint32_t mismatches) {
    f->earlier = NVB_MAX(f->earlier, f->latest);
    f->gain = NVB_MAX(f->gain, -f->gap) + (f->per_block - (int32_t)mismatches * f->per_mismatch);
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

#ifdef __CUDACC__
NVB_HD void nvb_filter_plain(const nvb_align_problem *problem, const nvb_diagonal_view *view,
                             nvb_filtering *f) {
    problem->scoring.local ? nvb_filter_words(problem, view, false, f)
                           : nvb_filter_words(problem, view, true, f);
}
#else
typedef uint64_t nvb_four_words __attribute__((vector_size(32), aligned(8), may_alias));

/* Adds up neighbouring fields of `bits` bits, which `mask` has every other one of. */
#define NVB_ADD_FIELDS(words, bits, mask) (((words) & (mask)) + ((words) >> (bits) & (mask)))

/* A core takes four words at once, which NVB_SPARE_WORDS allows for. */
static inline void nvb_filter_plain(const nvb_align_problem *problem, const nvb_diagonal_view *view,
                                    nvb_filtering *f) {
    typedef uint16_t blocks __attribute__((vector_size(32)));
    typedef int32_t halves __attribute__((vector_size(32)));
    const uint64_t twos = 0x33 * NVB_EACH_BYTE, fours = 0x0f * NVB_EACH_BYTE;
    const uint64_t *text = problem->genome.bases + view->diagonal / NVB_BASES_PER_WORD;
    const nvb_losses *losses = nvb_losses_of(problem, &view->string);
    const uint32_t shift = 2 * (view->diagonal % NVB_BASES_PER_WORD);
    for (uint32_t w = 0; w * NVB_BASES_PER_WORD < view->last; w += 4) {
        const int32_t left = (int32_t)(view->last - w * NVB_BASES_PER_WORD);
        halves rows = left - (halves){0, 16, 32, 48, 64, 80, 96, 112};
        rows &= rows > 0;
        rows = (rows & (rows < 16)) | (16 & (rows >= 16));
        const nvb_four_words wanted = (nvb_four_words)((0x55555555 >> (16 - rows)) >> (16 - rows));
        const nvb_four_words unknown = *(const nvb_four_words *)(view->string.unknown + w);
        const nvb_four_words changes =
            *(const nvb_four_words *)(view->string.bases + w) ^
            (*(const nvb_four_words *)(text + w) >> shift | *(const nvb_four_words *)(text + w + 1)
                                                                << 1 << (63 - shift));
        const nvb_four_words marks = (changes | changes >> 1 | unknown) & wanted;

        const nvb_four_words both = marks | marks << 1;
        const nvb_four_words near = *(const nvb_four_words *)(losses + w) &
                                    (nvb_four_words){both[0], both[0], both[1], both[1]};
        const nvb_four_words far = *(const nvb_four_words *)(losses + w + 2) &
                                   (nvb_four_words){both[2], both[2], both[3], both[3]};
        nvb_four_words sums = NVB_ADD_FIELDS(near, 2, twos) + NVB_ADD_FIELDS(far, 2, twos);
        sums = NVB_ADD_FIELDS(sums, 4, fours); /* A word's bytes add up to at most 192. */
        sums += sums >> 32, sums += sums >> 16, sums = (sums + (sums >> 8)) & 0xff;
        f->result.ungapped_loss += (uint32_t)(sums[0] + sums[2] + 4 * (sums[1] + sums[3]));

        const nvb_four_words pairs = NVB_ADD_FIELDS(marks & ~unknown, 2, twos);
        const blocks bytes = (blocks)NVB_ADD_FIELDS(pairs, 4, fours);
        const blocks counts = (bytes + (bytes >> 8)) & 0xff;
        const int32_t count = NVB_MIN((left + NVB_FILTER_BLOCK - 1) / NVB_FILTER_BLOCK, 16);
        for (int32_t b = 0; b < count; b++) nvb_filter_block(f, counts[b]);
    }
}
#endif

/* `is_plain` promises a whole string with losses, and no N in the genome. */
NVB_HD nvb_prefilter nvb_prefilter_diagonal(const nvb_align_problem *problem,
                                            const nvb_diagonal_view *view, bool is_plain) {
    enum { BLOCK = NVB_FILTER_BLOCK };
    const nvb_scoring *scoring = &problem->scoring;
    const nvb_string *string = &view->string;
    const uint32_t first = view->first, last = view->last;
    const int32_t gap = BLOCK * nvb_guessed_cost(nvb_cheapest_gap(scoring, 1));
    const int32_t mismatch = nvb_guessed_cost(scoring->mismatch_max);
    const int32_t per_base = (mismatch + scoring->match + 1) / 2;
    const int32_t per_mismatch =
        BLOCK * scoring->match + 6 * mismatch + 2 * nvb_guessed_cost(scoring->mismatch_min);

    nvb_filtering f = {gap,  BLOCK * per_base, per_mismatch, first ? -gap : 0, -gap,
                       -gap, {0, 0, 0, false}};
    is_plain ? nvb_filter_plain(problem, view, &f) : nvb_filter_words(problem, view, false, &f);
    nvb_prefilter prefilter = f.result;
    const int32_t earlier = f.earlier;
    int32_t gain = f.gain;
    gain -= (int32_t)((first - last) % BLOCK) * per_base; /* The last block may be short. */
    if ((first - last) % NVB_BASES_PER_WORD >= BLOCK) gain = NVB_MAX(gain, -gap); /* Or empty. */
    const int32_t whole = (int32_t)string->length * per_base;
    if (last < string->length) gain -= gap;
    prefilter.is_whole = first == 0 && last == string->length && gain > earlier - gap &&
                         gain == whole - (int32_t)prefilter.mismatches * per_mismatch;
    prefilter.loss = (whole - NVB_MAX(gain, earlier - gap)) / BLOCK;
    return prefilter;
}
