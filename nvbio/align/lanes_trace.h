/* As nvb_cell_origin and nvb_open_gaps, in lanes. Include it after either kind of them. */
#pragma once
#include "nvbio/align/trace.h"

INLINE lanes cell_origin(lanes best, lanes previous, lanes diagonal, lanes deletion,
                         lanes insertion, bool local) {
    lanes origin = splat(NVB_FROM_INSERTION);
    if (local) origin &= reaches(insertion, best);
    origin = choose(reaches(deletion, best), splat(NVB_FROM_DELETION), origin);
    if (!local) return origin & ~reaches(diagonal, best);
    origin &= ~(reaches(diagonal, best) & exceeds(previous, splat(0)));
    return origin | (reaches(splat(0), best) & splat(NVB_FROM_NOTHING));
}

INLINE lanes open_gaps(lanes deletion, lanes new_deletion, lanes insertion, lanes new_insertion) {
    return (exceeds(deletion, new_deletion) & splat(NVB_DELETION_EXTENDS)) |
           (exceeds(insertion, new_insertion) & splat(NVB_INSERTION_EXTENDS));
}
