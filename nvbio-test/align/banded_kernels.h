#pragma once
#include "nvbio/align/banded.h"
#include "nvbio/align/ungapped.h"
#include "nvbio/device/kernel.h"

typedef struct {
    nvb_align_problem problem;
    const nvb_band *bands;
    nvb_ungapped *ungapped;
    uint64_t *unusual; /* Laid out like the strings. */
    const nvb_alignment *alignments;
    nvb_alignment_counts *counts;
} band_query_args;

NVB_HD void score_first_diagonal(const band_query_args *args, uint64_t i) {
    const nvb_band band = args->bands[i];
    const nvb_string string = nvb_string_at(&args->problem.strings, band.string);
    const nvb_string forward = nvb_string_at(&args->problem.strings, band.string & ~1U);
    uint64_t *marks = args->unusual + (forward.bases - args->problem.strings.bases.d_words);
    const nvb_diagonal_view view = {string,
                                    marks + (string.bases - forward.bases),
                                    nvb_mark_unusual(&args->problem.scoring, &forward, marks),
                                    band.diagonal,
                                    nvb_rows_before(band.low, band.diagonal, string.length),
                                    nvb_rows_before(band.high, band.diagonal, string.length),
                                    false};
    args->ungapped[i] = nvb_score_ungapped(&args->problem, &view);
}
NVB_KERNEL(score_first_diagonal, band_query_args)

NVB_HD void count_traced(const band_query_args *args, uint64_t i) {
    const nvb_string string = nvb_string_at(&args->problem.strings, args->bands[i].string);
    args->counts[i] = nvb_count_alignment(&args->problem.genome, &string, &args->alignments[i]);
}
NVB_KERNEL(count_traced, band_query_args)
