/* What a SAM record should say, worked out the slow way from the rules in docs/nvBowtie.md. */
#pragma once
#include "nvbio-test/mapper/mapping.h"

/* The best score of a record's bases anywhere in a window, from the full matrix. */
long naive_best_score(test_run *t, const nvb_scoring *scoring, const sam_line *line,
                      const char *window, size_t width);

/* `second` may be NVB_NO_SCORE. */
long naive_mapq(long best, long second, long min, long perfect, bool local);

/* Checks that an alignment lies in its contig, and that its CIGAR yields its tags from AS to MD. */
void check_record(test_run *t, const naive_reference *reference, const nvb_scoring *scoring,
                  const sam_line *line);
