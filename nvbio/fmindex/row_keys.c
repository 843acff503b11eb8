#include "nvbio/fmindex/row_keys.h"

enum { SCANNED = 16 }; /* Keys that are compared at once, and may be read past the last. */

uint64_t nvb_row_key_bytes(uint64_t length) { return (length + 1 + SCANNED) * sizeof(nvb_row_key); }

typedef struct {
    nvb_fm_view fm;
    const uint64_t *text;
    nvb_row_key *keys;
} making;

static nvb_row_key cut_key(const making *m, uint64_t at) {
    uint32_t key = 0;
    for (uint64_t i = at; i < at + NVB_KEY_BASES; i++)
        key = key << 2 | (i < m->fm.length ? nvb_dna_at(m->text, i) : (uint32_t)NVB_T);
    return (nvb_row_key)key;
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
            m.keys[row] = (nvb_row_key)nvb_kmer_before(m.text, at + NVB_KEY_BASES, NVB_KEY_BASES);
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

/* Where to scan from, so as to touch no more cache lines than the keys themselves do. */
static inline const nvb_row_key *scan_start(const nvb_row_key *first, uint64_t count) {
    enum { PER_LINE = 64 / sizeof *first };
    const uint64_t at = (uintptr_t)first / sizeof *first % PER_LINE;
    const uint64_t end = NVB_MAX(at + count, PER_LINE);
    return first - (NVB_MAX(at + SCANNED, end) - end);
}

static inline void prefetch_keys(const nvb_row_key *keys, const key_search *s) {
    const uint64_t first = s->count > SCANNED ? s->count / 2 - 1 : 0;
    const uint64_t last = s->count > SCANNED ? first : s->count - (s->count > 0);
    nvb_prefetch(keys + s->begin + first), nvb_prefetch(keys + s->end + last);
}

static inline void halve(const nvb_row_key *keys, key_search *s) {
    const uint64_t half = s->count / 2;
    s->begin += half & -(uint64_t)(keys[s->begin + half - 1] < s->low);
    s->end += half & -(uint64_t)(keys[s->end + half - 1] <= s->high);
    s->count -= half;
}

static inline nvb_rows scan(const nvb_row_key *keys, const key_search *s) {
    typedef uint16_t vector __attribute__((vector_size(2 * SCANNED), aligned(2), may_alias));
    typedef uint64_t words __attribute__((vector_size(2 * SCANNED)));
    const vector nth = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const nvb_row_key *first = scan_start(keys + s->begin, s->count);
    const nvb_row_key *last = scan_start(keys + s->end, s->count);
    const uint16_t count = (uint16_t)s->count;
    const words marks = (words)(((nth - (uint16_t)(keys + s->begin - first) < count) &
                                 (*(const vector *)first < s->low) & 1) |
                                ((nth - (uint16_t)(keys + s->end - last) < count) &
                                 (*(const vector *)last <= s->high) & 256));
    const uint64_t sums =
        (marks[0] + marks[1] + marks[2] + marks[3]) * UINT64_C(0x0001000100010001) >> 48;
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
        const uint32_t free_bits = 2 * (NVB_KEY_BASES - keyed);
        const uint32_t low = (uint32_t)(searches[k].bases & nvb_low_mask(2 * keyed)) << free_bits;
        all[k].low = (nvb_row_key)low;
        all[k].high = (nvb_row_key)(low | nvb_low_mask(free_bits));
        all[k].taken = fm.prefix_length + keyed;
        kmers[k] = searches[k].bases >> 2 * keyed & nvb_low_mask(2 * fm.prefix_length);
        nvb_number_prefetch(fm.prefix_rows, kmers[k]);
    }
    for (uint32_t k = 0; k < count; k++) {
        key_search *s = &all[k];
        const uint64_t first = nvb_number_at(fm.prefix_rows, kmers[k]);
        s->count = nvb_number_at(fm.prefix_rows, kmers[k] + 1) - first;
        s->begin = s->end = first & -(uint64_t)(s->count > 0); /* Row 0 stays in the cache. */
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
        if ((s->left < all[k].taken) | (s->rows.end == 0)) continue;
        nvb_rows rows = scan(keys, &all[k]);
        const uint64_t kmer = s->bases & nvb_low_mask(2 * all[k].taken);
        rows.end -= NVB_MIN(
            nvb_fm_padded_suffixes(&fm, kmer & -(uint64_t)(rows.begin < rows.end), all[k].taken),
            nvb_row_count(rows));
        *s = (nvb_short_search){rows, s->bases >> 2 * all[k].taken, s->left - all[k].taken};
    }
}

void nvb_search_by_keys(const nvb_fm_view *fm, const nvb_row_key *keys, nvb_short_search *searches,
                        uint32_t count) {
    search_all(fm, keys, searches, count);
}
