/* What a user may choose about how records are written. */
#pragma once
#include "nvbio/base.h"

/* In output order. The last three are ours; the rest are Bowtie 2's. */
#define NVB_TAG_NAMES "ASXSXNXMXOXGNMMDYSYTYFMCMQNH"
typedef enum {
    NVB_TAG_AS,
    NVB_TAG_XS,
    NVB_TAG_XN,
    NVB_TAG_XM,
    NVB_TAG_XO,
    NVB_TAG_XG,
    NVB_TAG_NM,
    NVB_TAG_MD,
    NVB_TAG_YS,
    NVB_TAG_YT,
    NVB_TAG_YF,
    NVB_TAG_MC,
    NVB_TAG_MQ,
    NVB_TAG_NH,
    NVB_TAGS
} nvb_tag;
enum { NVB_USUAL_TAGS = (1 << NVB_TAG_MC) - 1 };

typedef struct {
    uint32_t tags; /* A bit for each that is written. */
    bool omits_unaligned, omits_secondary_bases;
    bool keeps_full_names; /* As names, rather than their first words. */
    bool appends_comments; /* The rest of the full name, as tags. */
    bool marks_mismatches; /* A CIGAR has = and X in place of M. */
    bool tlen_omits_clips;
    bool is_bam;
} nvb_record_style;
