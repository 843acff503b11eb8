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

typedef struct {
    uint64_t diagonal;
    uint32_t contig;
    int32_t score; /* Without gaps. NVB_NO_SCORE if it is far from valid. */
    int32_t loss;  /* Expected with gaps. */
    uint32_t cost; /* Candidates get bands in rising order of this. Before they are ranked, it is
                      the mismatches of one whose scoring is put off. */
    uint16_t begin, end;
    uint16_t band_before, band_width; /* The band starts this many diagonals lower. */
    uint8_t strand, need;
    uint8_t votes; /* Seeds that hit this diagonal. */
    bool is_valid, has_partner;
    bool is_leading; /* No candidate of the read looks better. */
} nvb_candidate;

typedef struct {
    const uint64_t *offsets; /* By slot. */
    uint32_t *slots;         /* By candidate. */
    nvb_candidate *all;
    uint64_t total;
} nvb_candidates;

NVB_HD uint64_t nvb_candidate_key(const nvb_candidate *c) {
    return nvb_order_key(c->strand, c->diagonal);
}

/* `run` names the contig, and may be empty. Most diagonals lie within the run that their seed has
 * hit. */
NVB_HD nvb_diagonal_view nvb_view_diagonal(const nvb_pass *pass, uint32_t slot, uint32_t strand,
                                           uint64_t diagonal, const nvb_run *run) {
    const nvb_batch *batch = &pass->batch;
    const nvb_string string = nvb_slot_string(pass, slot, strand);
    nvb_diagonal_view view = {string,
                              batch->unusual +
                                  (string.bases - batch->problem.strings.bases.d_words),
                              nvb_slot_read(pass, slot)->usual_cost,
                              diagonal,
                              0,
                              string.length,
                              true};
    if (run->begin <= diagonal && diagonal + string.length <= run->end) return view;
    const nvb_genome_view *genome = &batch->problem.genome;
    view.first = nvb_rows_before(genome->contigs[run->contig].begin, diagonal, string.length);
    view.last = nvb_rows_before(genome->contigs[run->contig].end, diagonal, string.length);
    view.known = nvb_genome_is_known(genome, diagonal + view.first, diagonal + view.last);
    return view;
}

NVB_HD nvb_candidate nvb_make_candidate(const nvb_pass *pass, uint32_t slot, uint32_t strand,
                                        uint64_t diagonal, const nvb_run *run, bool may_put_off) {
    const nvb_align_problem *problem = &pass->batch.problem;
    const nvb_read *read = nvb_slot_read(pass, slot);
    const nvb_diagonal_view view = nvb_view_diagonal(pass, slot, strand, diagonal, run);
    const nvb_string string = view.string;
    const nvb_prefilter prefilter = nvb_prefilter_diagonal(problem, &view);
    const int64_t min_loss =
        (int64_t)prefilter.mismatches * (problem->scoring.match + problem->scoring.mismatch_min) +
        (int64_t)prefilter.usual_mismatches * (view.usual_cost - problem->scoring.mismatch_min);
    nvb_ungapped found = {NVB_NO_SCORE, 0, string.length, 0};
    const bool is_put_off = may_put_off && 16 * prefilter.mismatches > string.length;
    if (problem->scoring.local ? !is_put_off : min_loss <= read->perfect_score - read->min_score)
        found = nvb_score_ungapped(problem, &view);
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
    c.contig = run->contig;
    c.score = found.score;
    c.loss = NVB_MIN(prefilter.loss, read->perfect_score - found.score);
    c.cost = is_put_off ? prefilter.mismatches : 0;
    c.begin = (uint16_t)found.begin;
    c.end = (uint16_t)found.end;
    c.band_before = NVB_BAND_STEP / 2;
    c.band_width = NVB_BAND_STEP;
    c.strand = (uint8_t)strand;
    c.need = gap_cannot_help      ? NVB_NO_BAND
             : prefilter.is_whole ? NVB_BAND_IF_BEST
                                  : NVB_BAND_WANTED;
    c.votes = 0;
    c.is_valid = reaches && found.unknown_columns <= read->max_unknown;
    c.has_partner = true;
    c.is_leading = false;
    return c;
}

/* Ties are broken by tie hash, so that no copy of a repeat is favoured. */
NVB_HD uint32_t nvb_candidate_cost(const nvb_read *read, const nvb_candidate *c, int32_t loss) {
    enum { TIE_HASH_BITS = 8, BIAS = 1 << 20 };
    const uint32_t rank = (uint32_t)NVB_MIN(NVB_MAX(loss + BIAS, 0), (1 << 23) - 1);
    return rank << TIE_HASH_BITS | nvb_tie_hash(read, nvb_candidate_key(c)) >> (32 - TIE_HASH_BITS);
}
