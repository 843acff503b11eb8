/* Takes a batch's templates through the stages, on the multi-pass queue: those left in doubt go
 * round again with a larger effort, and keep the alignments they have. */
#pragma once
#include "nvbio/mapper/batch.h"

typedef struct {
    nvb_unit *units;
    uint64_t first;
} nvb_load_args;

NVB_HD void nvb_load_unit(const nvb_load_args *args, uint64_t i) {
    const nvb_unit unit = {(uint32_t)(args->first + i), 0, 0, 0};
    args->units[i] = unit;
}
NVB_KERNEL(nvb_load_unit, nvb_load_args)

typedef struct {
    nvb_pass pass;
    uint32_t *goes_on;
} nvb_review_args;

/* In doubt: unaligned, unpaired, or poorly aligned. Under -k or -a with -N 1 every read is, since a
 * variant's find must not cost it the alignments that its doubt would have brought. For variant
 * calling, so is a template in a repeat that differs from its best copy so far. */
NVB_HD void nvb_review_unit(const nvb_review_args *args, uint64_t u) {
    enum { DIVERGED = 16 };
    const nvb_batch *batch = &args->pass.batch;
    nvb_unit *unit = &args->pass.units[u];
    const nvb_choice *choice = &batch->choices[unit->template_index];
    const nvb_read *reads = &batch->reads[(uint64_t)unit->template_index * batch->mates];
    const bool is_unpaired =
        batch->mates == 2 && !choice->is_concordant && reads[0].strands && reads[1].strands;
    bool is_in_doubt = is_unpaired || (batch->plan.varies_seeds && batch->plan.max_reported > 1);
    bool is_cut_short = batch->plan.calls_variants, has_diverged = false;
    bool is_perfect = !is_unpaired, may_miss_perfect = false;
    for (uint32_t mate = 0; mate < batch->mates; mate++) {
        const nvb_read_alignment *best = choice->best[mate];
        is_in_doubt |= reads[mate].strands && nvb_is_poor(&reads[mate], best);
        is_perfect &= best && best->core.score == reads[mate].perfect_score;
        may_miss_perfect |= reads[mate].may_miss_perfect;
        is_cut_short &= reads[mate].is_cut_short;
        has_diverged |=
            is_cut_short && best &&
            nvb_divergence(&batch->problem.scoring, &reads[mate], &best->core) >= DIVERGED;
    }
    is_in_doubt |= is_cut_short && has_diverged;
    const bool was_first = unit->round == 0 && !unit->seeks_perfect;
    unit->round = is_in_doubt && batch->plan.rounds > 1;
    unit->seeks_perfect = may_miss_perfect && (!is_perfect || batch->plan.calls_variants);
    unit->seeks_ties = is_perfect;
    args->goes_on[u] = was_first && (unit->round || unit->seeks_perfect);
}
NVB_KERNEL(nvb_review_unit, nvb_review_args)
