/* What is kept of a primary record, to compare it with the other file's. */
#pragma once
#include <htslib/sam.h>

#include "nvbio/base.h"

enum { NVB_SINGLE_SLOTS = 3, NVB_COMPARED_BASES = 16 };

/* It is followed by its CIGAR and its name, and padded to a multiple of 8 bytes. */
typedef struct {
    uint64_t hash; /* Of the name. */
    uint32_t bytes, cigar_count;
    int64_t position;
    uint64_t first_bases; /* As sequenced, 4 bits each; 0 where the record does not have them. */
    int32_t contig;       /* As numbered in the first file. */
    int32_t score;
    uint16_t flags;
    uint8_t mapq;
    uint8_t file;
    uint8_t slot; /* For a single read, the number that followed its name, or 0. Mates come next. */
    bool has_score, has_rival;
} nvb_compared;

static inline const uint32_t *nvb_compared_cigar(const nvb_compared *e) {
    return (const uint32_t *)(e + 1);
}

/* Without /1 or /2. */
static inline const char *nvb_compared_name(const nvb_compared *e) {
    return (const char *)(nvb_compared_cigar(e) + e->cigar_count);
}

static inline bool nvb_has_place(const nvb_compared *e) { return !(e->flags & BAM_FUNMAP); }
