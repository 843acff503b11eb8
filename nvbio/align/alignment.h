/* Where and how a string lies on a genome. */
#pragma once
#include "nvbio/align/losses.h"
#include "nvbio/align/trace.h"
#include "nvbio/strings/genome.h"
#include "nvbio/strings/strands.h"

/* What is aligned to what, and how it is scored. */
typedef struct {
    nvb_scoring scoring;
    nvb_strands strings;
    nvb_genome_view genome;
    const nvb_losses *losses; /* From nvb_list_losses, or NULL. They only save time. */
} nvb_align_problem;

NVB_HD const nvb_losses *nvb_losses_of(const nvb_align_problem *problem, const nvb_string *string) {
    return problem->losses + (string->bases - problem->strings.bases.d_words);
}

typedef struct {
    uint64_t begin;
    const uint32_t *cigar; /* NULL when there is no gap. */
    uint32_t span;         /* Genome bases covered. */
    int32_t score;
    uint32_t cigar_count; /* 1 when there is no gap. */
    uint16_t clip_left, clip_right;
} nvb_alignment;

NVB_HD uint64_t nvb_alignment_end(const nvb_alignment *a) { return a->begin + a->span; }

NVB_HD uint32_t nvb_cigar_op_at(const nvb_alignment *a, uint32_t i) {
    return a->cigar ? a->cigar[i] : nvb_cigar_op(NVB_EDIT_MATCH, a->span);
}

/* Up to 32 columns of a string against the genome, with a mark for each that is not a match. */
typedef struct {
    uint64_t mismatches; /* Includes `unknown`. */
    uint64_t unknown;    /* An N on either side. */
} nvb_columns;

/* `known` promises that the genome has no N here. */
NVB_HD nvb_columns nvb_compare_columns(const nvb_genome_view *genome, const nvb_string *string,
                                       uint32_t row, uint64_t position, uint32_t count,
                                       bool known) {
    const uint64_t wanted = nvb_first_bases(count);
    uint64_t unknown = nvb_dna_window(string->unknown, row);
    if (!known) unknown |= nvb_genome_unknown(genome, position);
    const uint64_t differences = nvb_dna_differences(nvb_dna_window(string->bases, row),
                                                     nvb_dna_window(genome->bases, position));
    const nvb_columns columns = {(differences | unknown) & wanted, unknown & wanted};
    return columns;
}

typedef struct {
    uint32_t mismatches;      /* Columns with an N among them. */
    uint32_t unknown_columns; /* An N on either side. */
    uint32_t gaps, gap_bases;
    uint64_t low_diagonal, high_diagonal; /* A diagonal is a column's position less its row. */
} nvb_alignment_counts;

NVB_HD nvb_alignment_counts nvb_count_alignment(const nvb_genome_view *genome,
                                                const nvb_string *string, const nvb_alignment *a) {
    const bool known = nvb_genome_is_known(genome, a->begin, nvb_alignment_end(a));
    uint64_t position = a->begin;
    uint32_t row = a->clip_left;
    nvb_alignment_counts counts = {0, 0, 0, 0, position - row, position - row};
    for (uint32_t e = 0; e < a->cigar_count; e++) {
        const uint32_t op = nvb_cigar_op_at(a, e), length = nvb_edit_length(op);
        const uint32_t operation = nvb_edit_operation(op);
        if (operation == NVB_EDIT_MATCH) {
            counts.low_diagonal = NVB_MIN(counts.low_diagonal, position - row);
            counts.high_diagonal = NVB_MAX(counts.high_diagonal, position - row);
            for (uint32_t at = 0; at < length; at += NVB_BASES_PER_WORD) {
                const nvb_columns columns = nvb_compare_columns(genome, string, row + at,
                                                                position + at, length - at, known);
                counts.mismatches += nvb_popcount64(columns.mismatches);
                counts.unknown_columns += nvb_popcount64(columns.unknown);
            }
        } else {
            counts.gaps++;
            counts.gap_bases += length;
        }
        if (operation != NVB_EDIT_DELETE) row += length;
        if (operation != NVB_EDIT_INSERT) position += length;
    }
    return counts;
}
