#include "nvbio/fmindex/row_keys.h"

enum { SCANNED = 16 }; /* Keys that are compared at once, and may be read past the last. */

uint64_t nvb_row_key_bytes(uint64_t length) { return (length + 1 + SCANNED) * sizeof(nvb_row_key); }

typedef struct {
    nvb_fm_view fm;
    const uint64_t *text;
    nvb_row_key *keys;
} making;

/* The end of the text sorts after T. */
static nvb_row_key cut_key(const making *m, uint64_t at) {
    uint32_t key = 0;
    for (uint64_t i = at; i < at + NVB_KEY_BASES; i++)
        key = key << 2 | (i < m->fm.length ? nvb_dna_at(m->text, i) : (uint32_t)NVB_T);
    return (nvb_row_key)(key << 1 | 1);
}

NVB_HOST_TUNED static void make_keys(const void *context, uint64_t row, uint64_t end) {
    enum { AHEAD = 48 };
    const making m = *(const making *)context;
    for (; row < end; row++) {
        const uint64_t soon = nvb_number_at(m.fm.samples, NVB_MIN(row + AHEAD, m.fm.length));
        nvb_prefetch(m.text + NVB_MIN(soon + m.fm.prefix_length, m.fm.length) / NVB_BASES_PER_WORD);
        const uint64_t at =
            NVB_MIN(nvb_number_at(m.fm.samples, row), m.fm.length) + m.fm.prefix_length;
        if (at + NVB_KEY_BASES > m.fm.length)
            m.keys[row] = cut_key(&m, at);
        else
            m.keys[row] =
                (nvb_row_key)(nvb_kmer_before(m.text, at + NVB_KEY_BASES, NVB_KEY_BASES) << 1);
    }
}

void nvb_make_row_keys(const nvb_fm_view *fm, const uint64_t *text, unsigned threads,
                       nvb_row_key *keys) {
    nvb_parallel_for(threads, fm->length + 1, make_keys, &(making){*fm, text, keys});
    for (uint64_t i = 1; i <= SCANNED; i++) keys[fm->length + i] = 0;
}

/* The first key from `low` on is among the `count` from `begin`, or just past them. So is the first
 * above `high`, from `end`. */
typedef struct {
    uint64_t begin, end, count;
    nvb_row_key low, high;
    uint32_t taken;
} key_search;

static inline void prefetch_keys(const nvb_row_key *keys, const key_search *s) {
    const uint64_t middle = s->count > SCANNED ? s->count / 2 - 1 : 0;
    nvb_prefetch(keys + s->begin + middle), nvb_prefetch(keys + s->end + middle);
    nvb_prefetch(keys + s->end + NVB_MAX(middle, SCANNED - 1));
}

static inline void halve(const nvb_row_key *keys, key_search *s) {
    const uint64_t half = s->count / 2;
    s->begin += half & -(uint64_t)(keys[s->begin + half - 1] < s->low);
    s->end += half & -(uint64_t)(keys[s->end + half - 1] <= s->high);
    s->count -= half;
}

static inline nvb_rows scan(const nvb_row_key *keys, const key_search *s) {
    const nvb_row_key *first = keys + s->begin, *last = keys + s->end;
    const int16_t count = (int16_t)s->count;
    uint16_t sums = 0;
    _Pragma("GCC unroll 1") /* Or it would be unrolled before it could be vectorised. */
        for (int16_t i = 0; i < SCANNED; i++) sums +=
        (uint16_t)(-(i < count) & ((first[i] < s->low) | (last[i] <= s->high) << 8));
    const uint64_t begin = s->begin + (sums & 0xff), end = s->end + (sums >> 8);
    return (nvb_rows){begin, NVB_MAX(begin, end)}; /* A damaged index's keys may not ascend. */
}

NVB_HOST_TUNED static void search_all(const nvb_fm_view *index, const nvb_row_key *keys,
                                      nvb_short_search *searches, uint32_t count) {
    const nvb_fm_view fm = *index;
    key_search all[NVB_PREFETCH_BATCH];
    uint64_t kmers[NVB_PREFETCH_BATCH];
    uint8_t active[NVB_PREFETCH_BATCH];
    uint32_t live = 0;
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t keyed =
            NVB_MIN(NVB_MAX(searches[k].left, fm.prefix_length) - fm.prefix_length, NVB_KEY_BASES);
        const uint32_t free_bits = 2 * (NVB_KEY_BASES - keyed) + 1;
        const uint32_t low = (uint32_t)(searches[k].bases & nvb_low_mask(2 * keyed)) << free_bits;
        all[k].low = (nvb_row_key)low;
        all[k].high = (nvb_row_key)(low | nvb_low_mask(free_bits));
        all[k].taken = fm.prefix_length + keyed;
        kmers[k] = searches[k].bases >> 2 * keyed & nvb_low_mask(2 * fm.prefix_length);
        nvb_number_prefetch(fm.prefix_rows, kmers[k]);
    }
    for (uint32_t k = 0; k < count; k++) {
        key_search *s = &all[k];
        s->begin = s->end = nvb_number_at(fm.prefix_rows, kmers[k]);
        s->count = nvb_number_at(fm.prefix_rows, kmers[k] + 1) - s->begin;
        prefetch_keys(keys, s);
        active[live] = (uint8_t)k;
        live += s->count > SCANNED;
    }
    for (uint32_t kept = 0; live > 0; live = kept) {
        kept = 0;
        for (uint32_t a = 0; a < live; a++) {
            key_search *s = &all[active[kept] = active[a]];
            halve(keys, s);
            prefetch_keys(keys, s);
            kept += s->count > SCANNED;
        }
    }
    for (uint32_t k = 0; k < count; k++) {
        nvb_short_search *s = &searches[k];
        const nvb_rows rows = scan(keys, &all[k]);
        /* A suffix that ends too soon may seem to match, and would then be the last that does. */
        const bool may_be_cut = keys[rows.end - (rows.end > 0)] & (rows.begin < rows.end);
        if (may_be_cut | (s->left < all[k].taken) | (s->rows.end == 0)) continue;
        *s = (nvb_short_search){rows, s->bases >> 2 * all[k].taken, s->left - all[k].taken};
    }
}

void nvb_search_by_keys(const nvb_fm_view *fm, const nvb_row_key *keys, nvb_short_search *searches,
                        uint32_t count) {
    search_all(fm, keys, searches, count);
}
