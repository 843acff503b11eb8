/* Sets two aligners' records of each read side by side (docs/nvbio-aln-diff.md). */
#pragma once
#include <stdio.h>

#include "nvbio/compare/alignment_file.h"

/* job/compare_report.c has their words. */
typedef enum {
    NVB_ALL_READS,
    NVB_ALIGNED_IN_BOTH,
    NVB_ONLY_IN_A,
    NVB_ONLY_IN_B,
    NVB_IN_NEITHER,
    NVB_SAME_ALIGNMENT,
    NVB_SAME_PLACE,
    NVB_MOVED_IN_DOUBT,
    NVB_MOVED_THOUGH_SURE,
    NVB_MAPQ_HIGHER,
    NVB_MAPQ_SAME,
    NVB_MAPQ_LOWER,
    NVB_SCORED,
    NVB_SCORE_HIGHER,
    NVB_SCORE_SAME,
    NVB_SCORE_LOWER,
    NVB_TEMPLATES,
    NVB_RANK_HIGHER,
    NVB_RANK_SAME,
    NVB_RANK_LOWER,
    NVB_NOT_BETTER,
    NVB_AGREE_IN_MAPQ,
    NVB_AGREE_IN_XS,
    NVB_AGREE_IN_SURENESS,
    NVB_ONLY_A_IS_SURE,
    NVB_B_IS_SURE,
    NVB_AGREE_IN_PLACE,
    NVB_AGREE_IN_CIGAR,
    NVB_COMPARISON_COUNTS
} nvb_comparison_count;

enum { NVB_SURE_MAPQ = 30, NVB_MAPQS = 256, NVB_SCORE_LEADS = 101 };

/* Set the first three, and leave the rest zero. Arrays of two are by file. */
typedef struct {
    const nvb_alignment_file *files;
    bool allows_missing; /* A read that a file lacks is unaligned there. */
    FILE *differences;   /* Unless NULL, it gets a line for each read that differs. */

    uint64_t shared; /* Reads that both files have. */
    uint64_t counts[NVB_COMPARISON_COUNTS];
    uint64_t mapqs[2][NVB_MAPQS],
        disputed[2][NVB_MAPQS];         /* The latter are not at the other's place. */
    uint64_t leads[2][NVB_SCORE_LEADS]; /* The last has all larger ones too. */
} nvb_comparison;

#define NVB_DIFFERENCES_HEADER                                                                     \
    "name\tmate\tdifference\tflag_A\tcontig_A\tposition_A\tmapq_A\tcigar_A\tscore_A\tflag_"        \
    "B\tcontig_B\tposition_B\tmapq_B\tcigar_B\tscore_B\n"

/* Takes one name's entries, ordered by file and slot. Fails if they are not of the same reads. */
NVB_NODISCARD nvb_status nvb_compare_name(nvb_comparison *c, const nvb_compared *const *entries,
                                          size_t count, nvb_error *err);
