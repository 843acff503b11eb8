/* A diagonal on which a read may lie, with what an ungapped look says about it. */
#pragma once
#include "nvbio/align/banded.h"
#include "nvbio/align/ungapped.h"
#include "nvbio/mapper/batch.h"
#include "nvbio/mapper/prefilter.h"

typedef enum {
    NVB_NO_BAND,       /* A gap cannot help. */
    NVB_BAND_IF_BEST,  /* A gap could help, though nothing points to one. */
    NVB_BAND_WANTED,   /* If the budget reaches. */
    NVB_BAND_REQUIRED, /* Outside the budget. */
} nvb_band_need;

/* One 32-byte sector. Neighbours read the first word while the last is being changed. */
typedef struct __attribute__((aligned(16))) {
    uint64_t diagonal : NVB_POSITION_BITS, strand : 1, is_valid : 1;
    uint64_t votes : 19; /* Seeds that hit this diagonal. It fills the word, or a store would have
                            to read it. */
    uint32_t contig;
    /* Without gaps. NVB_NO_SCORE if it is put off, or too low end to end. */
    int32_t score;
    uint16_t begin, end;
    int32_t loss;  /* Expected with gaps. */
    uint32_t cost; /* Candidates get bands in rising order of this. Before they are ranked, it is
                      the mismatches of one whose scoring is put off. */
    uint32_t band_before : 14, band_width : 14; /* The band starts this many diagonals lower. */
    uint32_t need : 2, has_partner : 1;
    uint32_t is_leading : 1; /* No candidate of the read looks better. */
} nvb_candidate;

typedef struct {
    const uint64_t *offsets; /* By slot. */
    uint32_t *slots;         /* By candidate. */
    nvb_candidate *all;
    uint64_t total;
} nvb_candidates;

/* For any arguments that have `candidates`. */
#define NVB_CANDIDATES_IN(args, slot)                                                              \
    ((args)->candidates.offsets[(slot) + 1] - (args)->candidates.offsets[slot])

NVB_HD uint64_t nvb_candidate_key(const nvb_candidate *c) {
#ifdef __CUDA_ARCH__
    return nvb_order_key(c->strand, c->diagonal);
#else
    uint64_t word; /* It starts with the key, which GCC would take apart and join again. */
    memcpy(&word, c, sizeof word);
    return word & nvb_low_mask(NVB_POSITION_BITS + 1);
#endif
}

/* Stores only what ranking changes, which is the last word. */
NVB_HD void nvb_store_rank(nvb_candidate *to, const nvb_candidate *from) {
    to->cost = from->cost;
    to->band_before = from->band_before;
    to->band_width = from->band_width;
    to->need = from->need;
    to->has_partner = from->has_partner;
    to->is_leading = from->is_leading;
}

/* `run` names the contig, and may be empty. Most diagonals lie within the run that their seed has
 * hit. */
NVB_HD nvb_diagonal_view nvb_view_diagonal(const nvb_pass *pass, uint32_t slot, uint32_t strand,
                                           uint64_t diagonal, const nvb_run *run) {
    const nvb_batch *batch = &pass->batch;
    const nvb_string string = nvb_slot_string(pass, slot, strand);
    nvb_diagonal_view view = {string, diagonal, 0, string.length, true};
    if (run->begin <= diagonal && diagonal + string.length <= run->end) return view;
    const nvb_genome_view *genome = &batch->problem.genome;
    view.first = nvb_rows_before(genome->contigs[run->contig].begin, diagonal, string.length);
    view.last = nvb_rows_before(genome->contigs[run->contig].end, diagonal, string.length);
    view.known = nvb_genome_is_known(genome, diagonal + view.first, diagonal + view.last);
    return view;
}

typedef struct {
    nvb_prefilter prefilter;
    nvb_ungapped found;
    bool is_put_off;
} nvb_look;

/* `is_plain` promises a whole string with losses, and no N in the genome. */
NVB_HD nvb_look nvb_look_along(const nvb_align_problem *problem, const nvb_read *read,
                               const nvb_diagonal_view *view, const nvb_prefilter *ready,
                               bool may_put_off, bool is_plain) {
    const nvb_scoring *scoring = &problem->scoring;
    const uint32_t length = view->string.length;
    const nvb_prefilter prefilter =
        ready ? *ready : nvb_prefilter_diagonal(problem, view, is_plain);
    nvb_look look = {prefilter,
                     {NVB_NO_SCORE, 0, length, read->unknown},
                     may_put_off && 16 * prefilter.mismatches > length};
    if (scoring->local) {
        if (look.is_put_off) return look;
        look.found = is_plain && nvb_stretches_fit(scoring, length)
                         ? nvb_score_stretches(problem, view)
                         : nvb_score_ungapped(problem, view);
        return look;
    }
    if (is_plain)
        look.found.score = read->perfect_score - (int32_t)prefilter.ungapped_loss;
    else if ((int64_t)prefilter.mismatches * (scoring->match + scoring->mismatch_min) <=
             read->perfect_score - read->min_score)
        look.found = nvb_score_ungapped(problem, view);
    if (look.found.score < read->min_score) look.found.score = NVB_NO_SCORE;
    return look;
}

/* `if_plain` is the prefilter's result were the view plain, or NULL. */
NVB_HD nvb_candidate nvb_judge_diagonal(const nvb_align_problem *problem, const nvb_read *read,
                                        const nvb_diagonal_view *view, uint32_t contig,
                                        const nvb_prefilter *if_plain, bool may_put_off) {
    const nvb_string string = view->string;
    const uint64_t diagonal = view->diagonal;
    /* Nearly all are whole, and constants let the compiler drop the shifts and the search for Ns.
     */
    const nvb_diagonal_view whole = {string, diagonal, 0, string.length, true};
    const nvb_look look =
        view->first == 0 && view->last == string.length && view->known && problem->losses
            ? nvb_look_along(problem, read, &whole, if_plain, may_put_off, true)
            : nvb_look_along(problem, read, view, NULL, may_put_off, false);
    const nvb_prefilter prefilter = look.prefilter;
    nvb_ungapped found = look.found;
    const bool reaches = found.score >= read->min_score;
    if (reaches && found.unknown_columns > read->max_unknown && problem->scoring.local) {
        const nvb_alignment stretch = {diagonal + found.begin, NULL, found.end - found.begin, 0, 1,
                                       (uint16_t)found.begin,  0};
        found.unknown_columns =
            nvb_count_alignment(&problem->genome, &string, &stretch).unknown_columns;
    }
    /* A gap alone would lose more than is lost now, or more than a valid alignment may. */
    const int32_t gap = nvb_cheapest_gap(&problem->scoring, 1);
    const bool gap_cannot_help =
        read->perfect_score - gap < NVB_MAX(found.score, read->min_score) ||
        !nvb_gaps_allowed(&problem->scoring, problem->scoring.gap_barrier, string.length);

    nvb_candidate c;
    c.diagonal = diagonal;
    c.contig = contig;
    c.score = found.score;
    c.loss = NVB_MIN(prefilter.loss, read->perfect_score - found.score);
    c.cost = look.is_put_off ? prefilter.mismatches : 0;
    c.begin = (uint16_t)found.begin;
    c.end = (uint16_t)found.end;
    c.band_before = NVB_BAND_STEP / 2;
    c.band_width = NVB_BAND_STEP;
    c.strand = string.reversed;
    c.need = gap_cannot_help      ? NVB_NO_BAND
             : prefilter.is_whole ? NVB_BAND_IF_BEST
                                  : NVB_BAND_WANTED;
    c.is_valid = reaches && found.unknown_columns <= read->max_unknown;
    c.votes = 0;
    c.has_partner = true;
    c.is_leading = false;
    return c;
}

NVB_HD nvb_candidate nvb_make_candidate(const nvb_pass *pass, uint32_t slot, uint32_t strand,
                                        uint64_t diagonal, uint32_t contig) {
    const nvb_run none = {0, 0, 0, contig};
    const nvb_diagonal_view view = nvb_view_diagonal(pass, slot, strand, diagonal, &none);
    return nvb_judge_diagonal(&pass->batch.problem, nvb_slot_read(pass, slot), &view, contig, NULL,
                              false);
}

/* Ties are broken by tie hash, so that no copy of a repeat is favoured. */
NVB_HD uint32_t nvb_candidate_cost(const nvb_read *read, const nvb_candidate *c, int32_t loss) {
    enum { TIE_HASH_BITS = 8, BIAS = 1 << 20 };
    const uint32_t rank = (uint32_t)NVB_MIN(NVB_MAX(loss + BIAS, 0), (1 << 23) - 1);
    return rank << TIE_HASH_BITS | nvb_tie_hash(read, nvb_candidate_key(c)) >> (32 - TIE_HASH_BITS);
}
