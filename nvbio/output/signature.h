/* A *signature* is the sort's item for finding duplicates (docs/after-alignment.md). A read's *end*
 * is its unclipped 5' position and its strand. A signature's key is its template's lower end. A
 * pair also leaves a short one at its other end, for single reads to find there. */
#pragma once
#include "nvbio/output/item.h"
#include "nvbio/output/template.h"

/* Of equal signatures, the one with the highest rank is kept, and then the highest order. */
enum {
    NVB_SIGNATURE_MATE = 1, /* The other end, the read group and the flip. A short one ends here. */
    NVB_SIGNATURE_RANK,     /* The score, and the inverse of the tile, x and y. */
    NVB_SIGNATURE_ORDER,    /* The inverse of where its record sorts, and of its number. */
    NVB_SIGNATURE_FIELDS
};

enum { NVB_NO_OTHER_END, NVB_IS_OTHER_END }; /* Below any true end. */
enum { NVB_GROUP_SHIFT = NVB_KIND_SHIFT, NVB_FLIP_SHIFT = NVB_GROUP_SHIFT + 16 };
enum { NVB_CLUSTER_BITS = 48, NVB_NUMBER_BITS = 40 };

/* Clips reach past their contig, so contigs are this much further apart than in the genome. */
enum { NVB_END_SPACING = 2 * (NVB_MAX_READ_BASES + 1) };

NVB_HD uint64_t nvb_place_of(const nvb_record *record, uint64_t position) {
    return 2 * (position + (uint64_t)record->contig * NVB_END_SPACING) +
           ((record->flags & NVB_SAM_REVERSE) != 0);
}

NVB_HD uint64_t nvb_end_of(const nvb_record *record) {
    const nvb_alignment *a = &record->core;
    return nvb_place_of(record, record->flags & NVB_SAM_REVERSE
                                    ? nvb_alignment_end(a) - 1 + a->clip_right
                                    : a->begin - a->clip_left);
}

/* A cluster's tile, x and y are signed numbers of 16 bits, as in Picard 2.27. This bias keeps their
 * order. All three are -1 for a name that does not give them. */
#define NVB_CLUSTER_BIAS UINT64_C(0x800080008000)
#define NVB_NO_CLUSTER UINT64_C(0x7fff7fff7fff)

/* The last three of five or seven fields, each up to its first character that is no digit. */
NVB_HD uint64_t nvb_cluster_of(const char *name, uint32_t length) {
    uint64_t cluster = 0;
    uint32_t fields = 0, numbers = 0;
    for (uint32_t at = 0; at <= length; at++, fields++) {
        const bool is_negative = at < length && name[at] == '-';
        const uint32_t start = at += is_negative;
        uint32_t value = 0;
        for (; at < length && name[at] >= '0' && name[at] <= '9'; at++)
            value = 10 * value + (uint32_t)(name[at] - '0');
        numbers = at > start ? numbers + 1 : 0;
        cluster = cluster << 16 | (uint16_t)(is_negative ? -value : value);
        while (at < length && name[at] != ':') at++;
    }
    return (fields == 5 || fields == 7) && numbers >= 3
               ? (cluster & nvb_low_mask(NVB_CLUSTER_BITS)) ^ NVB_CLUSTER_BIAS
               : NVB_NO_CLUSTER;
}

NVB_HD uint64_t nvb_duplicate_score(const nvb_read_batch *reads, const nvb_record *record) {
    enum { MAX_SCORE = 16383 };
    const uint32_t sum = record ? nvb_quality_sum(reads, record->read) : 0;
    return NVB_MIN(sum, (uint32_t)MAX_SCORE);
}

/* Fills the fields of a signature, and for a pair, those of its short one. Returns how many. */
NVB_HD uint32_t nvb_make_signatures(const nvb_read_batch *reads, nvb_primaries both, uint64_t *to) {
    const nvb_record *low = both.first, *high = both.second;
    if (high && nvb_end_of(high) < nvb_end_of(low)) {
        low = both.second;
        high = both.first;
    }
    const uint64_t end = nvb_end_of(low),
                   other = high ? nvb_end_of(high) : (uint64_t)NVB_NO_OTHER_END;
    const nvb_read_info info = reads->info[low->read];
    const uint64_t group = (uint64_t)info.group << NVB_GROUP_SHIFT;
    const uint64_t flip = (end ^ other) & (end ^ ((low->flags & NVB_SAM_SECOND) != 0)) & 1;

    uint64_t sorted = nvb_place_of(low, low->core.begin);
    if (other / 2 == end / 2) sorted = NVB_MIN(sorted, nvb_place_of(high, high->core.begin));
    const uint64_t from_end = sorted - end + (UINT64_C(1) << (63 - NVB_NUMBER_BITS));

    to[0] = nvb_item_head(NVB_SIGNATURES, end, 2 * NVB_SIGNATURE_FIELDS);
    to[NVB_SIGNATURE_MATE] = other | group | flip << NVB_FLIP_SHIFT;
    to[NVB_SIGNATURE_RANK] =
        (nvb_duplicate_score(reads, low) + nvb_duplicate_score(reads, high)) << NVB_CLUSTER_BITS |
        (nvb_cluster_of(info.full_name, info.name_length) ^ nvb_low_mask(NVB_CLUSTER_BITS));
    to[NVB_SIGNATURE_ORDER] =
        ~(from_end << NVB_NUMBER_BITS | nvb_template_number(reads, low->read));
    if (!high) return NVB_SIGNATURE_FIELDS;
    to += NVB_SIGNATURE_FIELDS;
    to[0] = nvb_item_head(NVB_SIGNATURES, other, 2 * NVB_SIGNATURE_RANK);
    to[NVB_SIGNATURE_MATE] = NVB_IS_OTHER_END | group;
    return NVB_SIGNATURE_FIELDS + NVB_SIGNATURE_RANK;
}
