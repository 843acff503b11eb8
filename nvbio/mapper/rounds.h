/* Takes a batch's templates through the stages, on the multi-pass queue: those left in doubt go
 * round again with a larger effort, and keep the places they have. */
#pragma once
#include "nvbio/mapper/batch.h"

NVB_BEGIN_DECLS
/* Leaves a choice for each template. */
void nvb_run_rounds(nvb_worker *worker, const nvb_batch *batch, uint64_t templates);
NVB_END_DECLS

typedef struct {
    nvb_unit *units;
    uint64_t first;
} nvb_load_args;

NVB_HD void nvb_load_unit(const nvb_load_args *args, uint64_t i) {
    const nvb_unit unit = {(uint32_t)(args->first + i), 0};
    args->units[i] = unit;
}
NVB_KERNEL(nvb_load_unit, nvb_load_args)

typedef struct {
    nvb_pass pass;
    uint32_t *goes_on;
} nvb_review_args;

/* In doubt: unaligned, unpaired, or poorly aligned. */
NVB_HD void nvb_review_unit(const nvb_review_args *args, uint64_t u) {
    const nvb_batch *batch = &args->pass.batch;
    nvb_unit *unit = &args->pass.units[u];
    const nvb_choice *choice = &batch->choices[unit->template_index];
    const nvb_read *reads = &batch->reads[(uint64_t)unit->template_index * batch->mates];
    bool is_in_doubt =
        batch->mates == 2 && !choice->is_concordant && reads[0].strands && reads[1].strands;
    for (uint32_t mate = 0; mate < batch->mates; mate++)
        is_in_doubt |= reads[mate].strands && nvb_is_poor(&reads[mate], choice->best[mate]);
    args->goes_on[u] = ++unit->round < batch->plan.rounds && is_in_doubt;
}
NVB_KERNEL(nvb_review_unit, nvb_review_args)
