/* What a caller may ask of the mapper: start from the defaults, change fields, and the mapper
 * checks them once. The meanings are Bowtie 2's (docs/nvBowtie.md). */
#pragma once
#include "nvbio/align/scoring.h"
#include "nvbio/mapper.h"
#include "nvbio/reads/read_batch.h"
NVB_BEGIN_DECLS

typedef enum { NVB_CONSTANT, NVB_LINEAR, NVB_SQUARE_ROOT, NVB_LOGARITHM } nvb_growth;

/* constant + coefficient * g(read length), truncated toward zero. */
typedef struct {
    nvb_growth growth;
    double constant, coefficient;
} nvb_length_function;

double nvb_length_function_at(nvb_length_function f, uint32_t length);

typedef struct {
    uint32_t shortest, longest; /* The fragment, inclusive. A longest of 0 is to be learned. */
    nvb_orientation orientation;
    bool dovetail, no_contain, no_overlap, no_discordant, no_mixed;
} nvb_pair_rules;

enum { NVB_BY_PRESET = -1 };
enum { NVB_MAX_SEED_BASES = 32 };

typedef struct {
    nvb_scoring scoring;
    nvb_length_function min_score, max_unknown;
    bool no_forward, no_reverse;
    nvb_pair_rules pairs;
    nvb_trimming trimming;
    bool heeds_qc;

    nvb_preset preset;
    uint32_t seed_length; /* 0 leaves it, and the spacing below, to the preset. */
    bool has_seed_spacing;
    nvb_length_function seed_spacing;
    uint32_t seed_mismatches; /* 0 or 1. */
    bool spares_short_reads;  /* Of the search for one mismatch that would spoil all their seeds. */
    int32_t persistence, reseedings; /* Bowtie 2's -D and -R, or NVB_BY_PRESET. */
    uint32_t band_padding;           /* Diagonals to look at on each side of a seed. */
    uint64_t random_seed;            /* Picks among equally good alignments. */
    bool draws_by_number;            /* Lets identical reads pick differently. */

    uint32_t max_reported; /* For each read or pair. 0 is the best alone, with a MAPQ. */
    bool omits_unaligned, tlen_omits_clips;
    bool marks_mismatches; /* A CIGAR is to show = and X in place of M. */

    /* Long gaps, split reads, pairs that are never forced, and a MAPQ that is a probability. */
    bool calls_variants;
} nvb_map_options;

nvb_map_options nvb_map_defaults(bool local);
nvb_map_options nvb_variant_calling_defaults(void);

static inline bool nvb_learns_inserts(const nvb_map_options *options) {
    return options->calls_variants && options->pairs.longest == 0;
}

NVB_NODISCARD nvb_status nvb_map_options_check(const nvb_map_options *options, nvb_error *err);

NVB_END_DECLS
