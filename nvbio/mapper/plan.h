/* The options as kernels see them: integers only, so that every device decides alike. */
#pragma once
#include "nvbio/mapper/options.h"
NVB_BEGIN_DECLS

/* A read that the first round leaves in doubt gets a second, with a larger effort. */
enum { NVB_ROUNDS = 2 };

/* The range of fragments, where it is to be learned and has not been. */
enum { NVB_WIDE_RANGE = 2000 };

enum { NVB_MAX_BANDS = 64 }; /* No preset has more, unless for -k or -a. */

/* Budgets for one read in one round. */
typedef struct {
    uint32_t seed_length;
    uint32_t lengthen_above; /* A seed with more hits than this is lengthened. */
    uint32_t hits;
    uint32_t bands, partnerless_bands; /* Gapped alignments: in all, and with no mate near. */
    uint32_t anchors;                  /* Alignments from which to look for the mate... */
    uint32_t secondary_anchors;        /* ...and how many once a pair is found, for its MAPQ. */
    uint32_t full_windows;             /* Of those, how many get bands over the whole window. */
    bool is_thorough; /* Widens the first band, and rescues beside paired alignments too. */
} nvb_effort;

typedef struct {
    int32_t min_score;
    uint16_t max_unknown, seed_spacing[NVB_ROUNDS];
} nvb_length_rules;

typedef struct {
    nvb_pair_rules pairs;
    nvb_effort efforts[NVB_ROUNDS];
    uint32_t rounds;
    const nvb_length_rules *by_length; /* On the device, up to NVB_MAX_READ_BASES. */
    uint64_t random_seed;
    uint32_t max_reported;
    uint32_t band_width;                   /* The least. */
    bool varies_seeds, varies_short_reads; /* See nvb_seed_layout. */
    bool no_forward, no_reverse, heeds_qc, draws_by_number;
    bool omits_unaligned, drops_reads, tlen_omits_clips;
    bool calls_variants;
    int32_t apart_cost; /* What a pair pays for not being concordant. */
    int32_t horizon;    /* For variant calling, a rival this far behind lowers no MAPQ. */
} nvb_map_plan;

/* Larger penalties count as NVB_MAX_PENALTY, which forbids as well as they do. */
nvb_scoring nvb_plan_scoring(nvb_scoring scoring);

/* Fills everything but `by_length`, whose NVB_MAX_READ_BASES + 1 entries go to `table`. */
nvb_map_plan nvb_make_plan(const nvb_map_options *options, nvb_length_rules *table);

NVB_END_DECLS
