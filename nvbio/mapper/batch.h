/* The state that a batch's stages share. A pass works on the *units* in the queue, which are
 * templates; a *slot* is one read of one unit. */
#pragma once
#include "nvbio/device/warp.h"
#include "nvbio/fmindex/row_keys.h"
#include "nvbio/mapper/alignment_batch.h"
#include "nvbio/mapper/plan.h"
#include "nvbio/mapper/stats.h"
#include "nvbio/parallel/groups.h"

enum { NVB_FORWARD, NVB_REVERSE };

/* An alignment of a read. */
typedef struct {
    nvb_alignment core;
    uint64_t low_diagonal;
    uint32_t diagonal_range;
    uint32_t contig;
    uint8_t strand;
    bool is_traced;
    bool is_valid; /* A traced one may turn out to have too many Ns. */
    bool has_partner;
} nvb_read_alignment;

typedef struct {
    uint64_t hash;                  /* Of the name, the bases and the random seed. */
    nvb_read_alignment *alignments; /* Distinct, and ordered by strand and low diagonal. */
    uint32_t alignment_count;
    uint32_t length;
    uint16_t unknown, max_unknown; /* Its Ns, and the most that an alignment may have. */
    uint32_t name_hash; /* Of the first word less any mate's number: mates should agree in it. */
    int32_t min_score, perfect_score;
    int32_t usual_cost; /* For variant calling: of a mismatch at most of its bases. */
    int32_t min_useful; /* A lower score is invalid, or too far behind to matter. */
    uint8_t sure_seeds; /* That had hits, all located, and that do not overlap. */
    bool is_cut_short;  /* A budget of hits or bands has run out, or a seed was lengthened. */
    uint8_t filter;
    uint8_t strands;       /* A bit for each strand that may be searched; none if filtered. */
    bool may_miss_perfect; /* On some strand, none of its seeds had all its hits located. */
} nvb_read;

/* The best that a template's alignments allow. */
typedef struct {
    const nvb_read_alignment *best[2]; /* NULL for a read with no alignment. */
    int32_t second_score[2];           /* Of each read's best other alignment, or NVB_NO_SCORE. */
    int32_t second_pair_score;
    int32_t sacrifice; /* How far a concordant pair scores below its mates' own best alignments. */
    bool is_concordant;
} nvb_choice;

typedef struct {
    nvb_map_plan plan;
    nvb_align_problem problem; /* String 2r + s is read r on strand s. */
    nvb_fm_view fm;
    const nvb_row_key *keys; /* Or NULL. */
    const nvb_read_info *info;
    uint64_t first_number;
    uint32_t mates;
    nvb_read *reads;
    nvb_choice *choices;
} nvb_batch;

typedef struct {
    uint32_t template_index;
    uint16_t round;
    uint8_t seeks_perfect; /* Each whole read is a seed; in round 0, the only one. */
    uint8_t seeks_ties;    /* Only to learn whether a perfect alignment has equals. */
} nvb_unit;

typedef struct {
    nvb_batch batch;
    nvb_unit *units;
    uint64_t unit_count, slot_count;
} nvb_pass;

NVB_HD const nvb_unit *nvb_slot_unit(const nvb_pass *pass, uint64_t slot) {
    return &pass->units[slot >> (pass->batch.mates - 1)];
}

NVB_HD uint32_t nvb_slot_mate(const nvb_pass *pass, uint64_t slot) {
    return (uint32_t)slot & (pass->batch.mates - 1);
}

NVB_HD uint32_t nvb_slot_read_index(const nvb_pass *pass, uint64_t slot) {
    return nvb_slot_unit(pass, slot)->template_index * pass->batch.mates +
           nvb_slot_mate(pass, slot);
}

NVB_HD nvb_read *nvb_slot_read(const nvb_pass *pass, uint64_t slot) {
    return &pass->batch.reads[nvb_slot_read_index(pass, slot)];
}

NVB_HD nvb_string nvb_slot_string(const nvb_pass *pass, uint64_t slot, uint32_t strand) {
    return nvb_string_at(&pass->batch.problem.strings,
                         2 * nvb_slot_read_index(pass, slot) + strand);
}

NVB_HD const nvb_effort *nvb_slot_effort(const nvb_pass *pass, uint64_t slot) {
    return &pass->batch.plan.efforts[nvb_slot_unit(pass, slot)->round];
}

/* Orders by strand, then by diagonal. */
NVB_HD uint64_t nvb_order_key(uint32_t strand, uint64_t diagonal) {
    return (uint64_t)strand << NVB_POSITION_BITS | diagonal;
}

/* A key leaves room for a small number to ride along through a sort. */
enum { NVB_TAG_BITS = 63 - NVB_POSITION_BITS };
NVB_HD uint64_t nvb_tag_key(uint64_t key, uint32_t tag) { return key << NVB_TAG_BITS | tag; }
NVB_HD uint64_t nvb_untagged(uint64_t tagged) { return tagged >> NVB_TAG_BITS; }
NVB_HD uint32_t nvb_tag_of(uint64_t tagged) { return tagged & nvb_low_mask(NVB_TAG_BITS); }

/* Under 60% of the way from the least valid score to a perfect one. */
NVB_HD bool nvb_is_poor(const nvb_read *read, const nvb_read_alignment *alignment) {
    return !alignment || 5 * (int64_t)(alignment->core.score - read->min_score) <
                             3 * (int64_t)(read->perfect_score - read->min_score);
}

/* Mismatches, or their worth in gaps, for each thousand bases. */
NVB_HD int32_t nvb_divergence(const nvb_scoring *s, const nvb_read *read, const nvb_alignment *a) {
    const int32_t bases = (int32_t)read->length - a->clip_left - a->clip_right;
    const int32_t clips = (a->clip_left > 0) + (a->clip_right > 0);
    const int32_t loss = bases * s->match - clips * s->clip - a->score;
    return (int32_t)(1000LL * loss / (s->match + s->mismatch_max) / bases);
}

NVB_HD uint64_t nvb_alignment_key(const nvb_read_alignment *alignment) {
    return nvb_order_key(alignment->strand, alignment->low_diagonal);
}

/* The tie hash that a read draws for a spot: among equals, the highest wins. */
NVB_HD uint32_t nvb_tie_hash(const nvb_read *read, uint64_t key) {
    return (uint32_t)nvb_mix(read->hash + key);
}

/* The host's side of a batch. */
typedef struct {
    nvb_stream *stream;
    nvb_map_stats *stats;
    uint64_t part_size; /* The templates that fitted lately; 0 until a batch has not. */
    bool is_timed;
    bool is_in_lap;
    nvb_stage stage; /* Of the lap. */
    double lap_start;
} nvb_worker;

NVB_BEGIN_DECLS
/* A *lap* is time in one stage. It is a named range on a profiler's timeline, and ends at the next
 * call of either. If the worker is timed, it then waits for the stream and books the time. */
void nvb_start_lap(nvb_worker *worker, nvb_stage stage);
void nvb_end_lap(nvb_worker *worker);
NVB_END_DECLS
