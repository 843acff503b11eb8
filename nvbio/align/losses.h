/* What each base of a string loses by not matching: its cost and the bonus that it forgoes. Sums of
 * these need no look at the qualities. */
#pragma once
#include "nvbio/align/scoring.h"
#include "nvbio/strings/strands.h"

enum { NVB_MAX_LOSS = 15 };

/* For a word of bases, and packed like it: the low and the high two bits of each loss. */
typedef struct __attribute__((aligned(16))) {
    uint64_t low, high;
} nvb_losses;

/* Of the marked bases. */
NVB_HD uint32_t nvb_sum_losses(nvb_losses losses, uint64_t marks) {
    return nvb_count_marks(losses.low & marks) + 2 * nvb_count_marks(losses.low >> 1 & marks) +
           4 * nvb_count_marks(losses.high & marks) + 8 * nvb_count_marks(losses.high >> 1 & marks);
}

NVB_BEGIN_DECLS
/* Laid out like the strings, in scratch memory. NULL if some loss could be too large. */
const nvb_losses *nvb_list_losses(nvb_stream *stream, nvb_scoring scoring, nvb_strands strings);
NVB_END_DECLS
