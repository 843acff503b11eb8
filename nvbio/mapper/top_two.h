/* Finds the best and the second-best of many scores. The highest tie hash wins a tie, then the
 * lowest entry, so the result does not depend on how a warp shared them. */
#pragma once
#include "nvbio/align/scoring.h"
#include "nvbio/device/warp.h"

typedef struct {
    int32_t best, second;
    uint32_t tie_hash, entry;
} nvb_top_two;

NVB_HD nvb_top_two nvb_empty_top_two(void) {
    const nvb_top_two top_two = {NVB_NO_SCORE, NVB_NO_SCORE, 0, UINT32_MAX};
    return top_two;
}

/* Entries must come in rising order. Returns whether this one takes the lead. */
NVB_HD bool nvb_add_to_top_two(nvb_top_two *top_two, int32_t score, uint32_t tie_hash,
                               uint32_t entry) {
    const bool leads =
        score > top_two->best || (score == top_two->best && tie_hash > top_two->tie_hash);
    top_two->second = NVB_MAX(top_two->second, NVB_MIN(top_two->best, score));
    if (leads) {
        top_two->best = score;
        top_two->tie_hash = tie_hash;
        top_two->entry = entry;
    }
    return leads;
}

/* Joins the top twos of a warp's lanes. */
NVB_HD nvb_top_two nvb_warp_top_two(nvb_top_two own) {
    nvb_top_two all;
    all.best = nvb_warp_max_signed(own.best);
    all.tie_hash = nvb_warp_max(own.best == all.best ? own.tie_hash : 0);
    all.entry =
        nvb_warp_min(own.best == all.best && own.tie_hash == all.tie_hash ? own.entry : UINT32_MAX);
    all.second = nvb_warp_max_signed(own.entry == all.entry ? own.second : own.best);
    return all;
}

/* Sort keys that order a read's alignments, or a template's pairs, from the best down. Equals go by
 * tie hash. */

enum {
    NVB_RANKED_BITS = 24,
    NVB_MAX_RANKED = 1 << NVB_RANKED_BITS,
    NVB_RANKING_TIE_HASH_BITS = 12
};

/* `loss` is how far it scores below any fixed mark, and must be under 2^28 to order it. */
NVB_HD uint64_t nvb_ranking_key(uint32_t loss, uint32_t tie_hash, uint32_t index) {
    const uint64_t rank =
        (uint64_t)loss << NVB_RANKING_TIE_HASH_BITS | ~tie_hash >> (32 - NVB_RANKING_TIE_HASH_BITS);
    return rank << NVB_RANKED_BITS | index;
}

NVB_HD uint32_t nvb_ranked_index(uint64_t key) { return (uint32_t)key % NVB_MAX_RANKED; }
