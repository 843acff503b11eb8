#pragma once
#include "nvbio/align/edit_bound.h"
#include "nvbio/device/kernel.h"
#include "nvbio/mapper/prefilter.h"

typedef struct {
    nvb_align_problem problem;
    const nvb_band *bands;
    nvb_ungapped *ungapped;
    bool uses_losses; /* Wherever they serve. */
    const nvb_alignment *alignments;
    nvb_alignment_counts *counts;
} band_query_args;

NVB_HD void score_first_diagonal(const band_query_args *args, uint64_t i) {
    const nvb_band band = args->bands[i];
    const nvb_string string = nvb_string_at(&args->problem.strings, band.string);
    const nvb_align_problem *problem = &args->problem;
    const nvb_diagonal_view view = {
        string, band.diagonal, nvb_rows_before(band.low, band.diagonal, string.length),
        nvb_rows_before(band.high, band.diagonal, string.length),
        nvb_genome_is_known(&problem->genome, band.diagonal, band.diagonal + string.length)};
    nvb_ungapped *found = &args->ungapped[i];
    *found = nvb_score_ungapped(problem, &view);
    if (!args->uses_losses || !problem->losses || !view.known ||
        view.last - view.first < string.length)
        return;
    if (!problem->scoring.local)
        found->score = (int32_t)string.length * problem->scoring.match -
                       (int32_t)nvb_prefilter_diagonal(problem, &view, true).ungapped_loss;
    else if (nvb_stretches_fit(&problem->scoring, string.length))
        *found = nvb_score_stretches(problem, &view);
}
NVB_KERNEL(score_first_diagonal, band_query_args)

NVB_HD void count_traced(const band_query_args *args, uint64_t i) {
    const nvb_string string = nvb_string_at(&args->problem.strings, args->bands[i].string);
    args->counts[i] = nvb_count_alignment(&args->problem.genome, &string, &args->alignments[i]);
}
NVB_KERNEL(count_traced, band_query_args)

typedef struct {
    nvb_align_problem problem;
    nvb_band *bands;
    const int32_t *min_scores;
    bool is_wide;
} bound_args;

NVB_HD void bound_bands(const bound_args *args, uint64_t item) {
    nvb_rule_out_bands(&args->problem, args->bands + item * NVB_BOUND_LANES,
                       args->min_scores + item * NVB_BOUND_LANES, args->is_wide);
}
NVB_KERNEL(bound_bands, bound_args)
