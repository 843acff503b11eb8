/* Affine-gap alignment by the textbook recurrence, and the rules that an alignment must obey. */
#pragma once
#include "nvbio-test/strings/naive_genome.h"
#include "nvbio-test/strings/naive_strings.h"
#include "nvbio/align/banded.h"

typedef struct {
    const nvb_scoring *scoring;
    const naive_genome *genome;
    naive_string read; /* On the strand that is aligned. */
    nvb_band band;     /* Of any width from 1. */
} naive_task;

/* What nvb_banded_score must find. */
nvb_band_end naive_best_end(test_run *t, const naive_task *task);

/* Checks that an alignment, with its edits on the host, ends at `end`, earns its score, and keeps
 * to the band, the bounds, the barrier and the rules for ties. Returns its tally. */
nvb_alignment_counts check_alignment(test_run *t, const naive_task *task, nvb_band_end end,
                                     const nvb_alignment *a);
