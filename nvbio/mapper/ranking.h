/* Sort keys that order a read's alignments, or a template's pairs, from the best down. Equals go by
 * tie hash. */
#pragma once
#include "nvbio/base/bits.h"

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
