/* The geometry of a pair: where a mate belongs, and when two alignments are concordant. */
#pragma once
#include "nvbio/mapper/batch.h"

NVB_HD uint32_t nvb_partner_strand(const nvb_pair_rules *rules, uint32_t strand) {
    return rules->orientation == NVB_FORWARD_FORWARD ? strand : !strand;
}

/* Whether a mate on this strand belongs to the left of its partner. */
NVB_HD bool nvb_is_upstream(const nvb_pair_rules *rules, uint32_t mate, uint32_t strand) {
    if (rules->orientation == NVB_FORWARD_FORWARD) return (mate == 0) == (strand == NVB_FORWARD);
    return (rules->orientation == NVB_FORWARD_REVERSE) == (strand == NVB_FORWARD);
}

/* A range of positions or diagonals, which may be empty or reach outside the genome. */
typedef struct {
    int64_t begin, end;
} nvb_window;

/* The positions that the partner of a mate at [begin, end) may cover. */
NVB_HD nvb_window nvb_partner_window(const nvb_pair_rules *rules, bool is_upstream, uint64_t begin,
                                     uint64_t end, uint32_t partner_length) {
    const int64_t span = (int64_t)(end - begin);
    const int64_t longest = NVB_MAX(NVB_MAX(rules->longest, partner_length), span);
    /* Measured from the mate's outer end, towards its partner. */
    int64_t near = rules->no_overlap ? span : rules->dovetail ? -(int64_t)partner_length : 0;
    if (rules->shortest > span + 2 * (int64_t)partner_length)
        near = rules->shortest - 2 * (int64_t)partner_length;
    const nvb_window right = {(int64_t)begin + near, (int64_t)begin + longest};
    const nvb_window left = {(int64_t)end - longest, (int64_t)end - near};
    return is_upstream ? right : left;
}

/* The diagonals on which a read can lie in a window, given clips or a gap. */
NVB_HD nvb_window nvb_window_diagonals(nvb_window window, uint32_t length, bool local) {
    const int64_t slack = local ? 2 * length / 3 : 15;
    const nvb_window diagonals = {window.begin - slack, window.end - length + slack + 1};
    return diagonals;
}

NVB_HD bool nvb_is_concordant(const nvb_pair_rules *rules, const nvb_read_alignment *first,
                              const nvb_read_alignment *second) {
    if (first->contig != second->contig ||
        second->strand != nvb_partner_strand(rules, first->strand))
        return false;
    const bool first_leads = nvb_is_upstream(rules, 0, first->strand);
    const nvb_alignment *up = first_leads ? &first->core : &second->core;
    const nvb_alignment *down = first_leads ? &second->core : &first->core;
    const uint64_t up_end = nvb_alignment_end(up), down_end = nvb_alignment_end(down);

    const uint64_t fragment = NVB_MAX(up_end, down_end) - NVB_MIN(up->begin, down->begin);
    if (fragment < rules->shortest ||
        fragment > NVB_MAX(rules->longest, NVB_MAX(up->span, down->span)))
        return false;
    const bool overlaps = up->begin < down_end && down->begin < up_end;
    const bool contains = fragment == NVB_MAX(up->span, down->span);
    const bool dovetails = up->begin > down->begin || up_end > down_end;
    if (overlaps && rules->no_overlap) return false;
    if (contains && rules->no_contain) return false;
    return !dovetails || (rules->dovetail && overlaps);
}
