/* Rules out end-to-end bands by their edit distance, at an eighth of the cost of scoring them.
 * This is Myers's bit-parallel recurrence along a band's diagonals (Hyyro, 2003). */
#pragma once
#include <string.h>

#include "nvbio/align/banded.h"

/* A thread of a GPU takes one band, and a core takes one in each lane of a vector. */
enum { NVB_HOST_BOUND_LANES = 8 };
#ifdef __CUDACC__
#define NVB_BOUND_LANES 1U
#define NVB_BITS_LANE(bits, lane) (bits)
typedef uint32_t nvb_bits;
typedef int32_t nvb_signed_bits;
#else
#define NVB_BOUND_LANES ((uint32_t)NVB_HOST_BOUND_LANES)
#define NVB_BITS_LANE(bits, lane) (bits)[lane]
typedef uint32_t nvb_bits __attribute__((vector_size(4 * NVB_HOST_BOUND_LANES)));
typedef int32_t nvb_signed_bits __attribute__((vector_size(4 * NVB_HOST_BOUND_LANES)));
#endif

/* A base that loses less than this counts as a match. */
enum { NVB_EDIT_LOSS = 4 };

static inline uint64_t nvb_bound_items(const nvb_stream *stream, uint64_t bands) {
    return nvb_stream_on_gpu(stream) ? bands : nvb_divide_up(bands, NVB_HOST_BOUND_LANES);
}

/* One row of a band of one or two words. A bit says how the next diagonal's distance differs. */
typedef struct {
    nvb_bits rises[2], falls[2], first;
    nvb_bits low[3], high[3]; /* The genome's planes, from the latest multiple of 32 rows. */
} nvb_edit_row;

NVB_HD nvb_bits nvb_spread_bit(nvb_bits bits, uint32_t bit) {
    return (nvb_bits)((nvb_signed_bits)(bits << (31 - bit)) >> 31);
}

NVB_HD nvb_bits nvb_lanes_from(nvb_bits low, nvb_bits high, uint32_t bit) {
#ifdef __CUDACC__
    return nvb_bits_from(low, high, bit);
#else
    return low >> bit | high << 1 << (31 - bit);
#endif
}

/* `bases` and `counted` are packed bases from the latest multiple of 16 rows. */
NVB_HD void nvb_next_edit_row(nvb_edit_row *r, uint32_t words, uint32_t row, nvb_bits bases,
                              nvb_bits counted) {
    const uint32_t bit = 2 * (row % 16);
    const nvb_bits low = nvb_spread_bit(bases, bit), high = nvb_spread_bit(bases, bit + 1);
    const nvb_bits counts = nvb_spread_bit(counted, bit), none = {0};
    nvb_bits level[3] = {none, none, none}, carry = none; /* No further than the diagonal's last. */
    NVB_UNROLL
    for (uint32_t w = 0; w < words; w++) {
        const nvb_bits equal = ~(((nvb_lanes_from(r->low[w], r->low[w + 1], row) ^ low) |
                                  (nvb_lanes_from(r->high[w], r->high[w + 1], row) ^ high)) &
                                 counts);
        const nvb_bits both = equal & r->rises[w], sum = both + r->rises[w] + carry;
        carry = (both | (r->rises[w] & ~sum)) >> 31;
        level[w] = (sum ^ r->rises[w]) | equal | r->falls[w];
    }
    r->first += ~level[0] & 1;
    NVB_UNROLL
    for (uint32_t w = 0; w < words; w++) {
        const nvb_bits grows = r->falls[w] | ~(level[w] | r->rises[w]);
        const nvb_bits next = nvb_lanes_from(level[w], level[w + 1], 1);
        r->rises[w] = (level[w] & r->rises[w]) | ~(next | grows);
        r->falls[w] = next & grows;
    }
}

NVB_HD void nvb_slide_planes(const nvb_genome_view *genome, const nvb_band *bands, uint32_t column,
                             uint32_t words, nvb_edit_row *r) {
    NVB_UNROLL
    for (uint32_t w = 0; w < words; w++) r->low[w] = r->low[w + 1], r->high[w] = r->high[w + 1];
    for (uint32_t l = 0; l < NVB_BOUND_LANES; l++) {
        const nvb_planes planes =
            nvb_dna_planes(nvb_dna_window(genome->bases, bands[l].diagonal + column));
        NVB_BITS_LANE(r->low[words], l) = planes.low;
        NVB_BITS_LANE(r->high[words], l) = planes.high;
    }
}

/* The fewest edits within each band's first 32 * `words` diagonals, or fewer. */
NVB_HD nvb_bits nvb_fewest_edits(const nvb_align_problem *problem, const nvb_band *bands,
                                 uint32_t words) {
    nvb_string strings[NVB_BOUND_LANES];
    uint32_t rows = 0;
    for (uint32_t l = 0; l < NVB_BOUND_LANES; l++) {
        strings[l] = nvb_string_at(&problem->strings, bands[l].string);
        rows = NVB_MAX(rows, strings[l].length);
    }
    nvb_edit_row r;
    memset(&r, 0, sizeof r);
    for (uint32_t w = 0; w < words; w++)
        nvb_slide_planes(&problem->genome, bands, 32 * w, words, &r);
    for (uint32_t first = 0; first < rows; first += NVB_BASES_PER_WORD) {
        nvb_slide_planes(&problem->genome, bands, first + 32 * words, words, &r);
        nvb_bits bases[2], counted[2];
        for (uint32_t l = 0; l < NVB_BOUND_LANES; l++) {
            const uint32_t from = NVB_MIN(first, strings[l].length - 1) / NVB_BASES_PER_WORD;
            const uint64_t word = strings[l].bases[from];
            const uint64_t high = nvb_losses_of(problem, &strings[l])[from].high;
            const uint64_t marks =
                (high | high >> 1) & nvb_first_bases(NVB_MAX(strings[l].length, first) - first);
            for (uint32_t half = 0; half < 2; half++) {
                NVB_BITS_LANE(bases[half], l) = (uint32_t)(word >> 32 * half);
                NVB_BITS_LANE(counted[half], l) = (uint32_t)(marks >> 32 * half);
            }
        }
        NVB_UNROLL_EVERYWHERE
        for (uint32_t row = 0; row < NVB_BASES_PER_WORD; row++) {
            if (row % 8 == 0 && first + row >= rows) break;
            nvb_next_edit_row(&r, words, row, bases[row / 16], counted[row / 16]);
        }
    }
    nvb_signed_bits edits = (nvb_signed_bits)r.first, fewest = edits;
    NVB_UNROLL
    for (uint32_t k = 0; k + 1 < 32 * words; k++) {
        edits += (nvb_signed_bits)(nvb_spread_bit(r.falls[k / 32], k % 32) -
                                   nvb_spread_bit(r.rises[k / 32], k % 32));
        fewest += (edits - fewest) >> 31; /* It falls by at most one. */
    }
    return (nvb_bits)fewest;
}

/* Sets the width of each of NVB_BOUND_LANES bands to 0 if it cannot reach its score. Requires
 * losses, and end-to-end scoring. `is_wide` says to take bands of 64 too, at twice the cost. */
NVB_HD void nvb_rule_out_bands(const nvb_align_problem *problem, nvb_band *bands,
                               const int32_t *min_scores, bool is_wide) {
    const nvb_scoring *s = &problem->scoring;
    const int32_t open = NVB_MIN(s->deletion.open, s->insertion.open);
    const int32_t extend = NVB_MIN(NVB_MIN(s->deletion.extend, s->insertion.extend), NVB_EDIT_LOSS);
    const nvb_bits fewest =
        is_wide ? nvb_fewest_edits(problem, bands, 2) : nvb_fewest_edits(problem, bands, 1);
    for (uint32_t l = 0; l < NVB_BOUND_LANES; l++) {
        nvb_band *band = &bands[l];
        const uint32_t length = nvb_string_at(&problem->strings, band->string).length;
        const int32_t edits = (int32_t)NVB_BITS_LANE(fewest, l);
        const int32_t loss = NVB_MIN(edits * NVB_EDIT_LOSS, open + edits * extend);
        if ((int32_t)length * s->match - loss < min_scores[l] &&
            band->width <= (uint32_t)NVB_BAND_STEP << is_wide &&
            nvb_genome_is_known(&problem->genome, band->diagonal,
                                band->diagonal + length + band->width - 1))
            band->width = 0;
    }
}
