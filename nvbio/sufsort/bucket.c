#include "nvbio/sufsort/block.h"

#include <string.h>

#include "nvbio/parallel/sort.h"

enum { FEW_KEYS = 24, FEW_TIES = 3, DIGIT_BITS = 12, DEEPEST_KEY = 1024, LOOK_AHEAD = 24 };

static void insert_by_key(nvb_suffix *suffixes, uint64_t count) {
    for (uint64_t i = 1; i < count; i++) {
        const nvb_suffix suffix = suffixes[i];
        uint64_t at = i;
        for (; at > 0 && suffixes[at - 1].key > suffix.key; at--) suffixes[at] = suffixes[at - 1];
        suffixes[at] = suffix;
    }
}

/* A radix sort from the top that leaves every suffix within FEW_KEYS positions of its own. Each
 * level takes at least five bits of the key, which bounds the recursion. */
// NOLINTNEXTLINE(misc-no-recursion)
static void spread_by_key(nvb_suffix *suffixes, nvb_suffix *spare, uint64_t count) {
    uint64_t min = UINT64_MAX, max = 0;
    for (uint64_t i = 0; i < count; i++) {
        min = NVB_MIN(min, suffixes[i].key);
        max = NVB_MAX(max, suffixes[i].key);
    }
    if (min == max) return;
    const uint32_t range_bits = nvb_bits_for(max - min);
    const uint32_t bits = NVB_MIN(NVB_MIN(nvb_bits_for(count) + 1, DIGIT_BITS), range_bits);
    const uint32_t shift = range_bits - bits, digits = 1U << bits;

    uint32_t positions[1 << DIGIT_BITS];
    memset(positions, 0, sizeof *positions * digits);
    for (uint64_t i = 0; i < count; i++) positions[(suffixes[i].key - min) >> shift]++;
    for (uint32_t digit = 0, position = 0; digit < digits; digit++) {
        const uint32_t size = positions[digit];
        positions[digit] = position;
        position += size;
    }
    for (uint64_t i = 0; i < count; i++)
        spare[positions[(suffixes[i].key - min) >> shift]++] = suffixes[i];
    memcpy(suffixes, spare, sizeof *spare * count);
    for (uint32_t digit = 0, first = 0; digit < digits; first = positions[digit++])
        if (positions[digit] - first > FEW_KEYS)
            spread_by_key(suffixes + first, spare, positions[digit] - first);
}

static void sort_by_key(nvb_suffix *suffixes, nvb_suffix *spare, uint64_t count) {
    if (count > FEW_KEYS) spread_by_key(suffixes, spare, count);
    insert_by_key(suffixes, count);
}

/* Suffixes that agree up to base `known`. */
typedef struct {
    const nvb_suffix_order *order;
    nvb_suffix *spare;
    uint64_t known;
} tie;

static inline bool tied_before(tie t, nvb_suffix a, nvb_suffix b) {
    return nvb_compare_tied(t.order, a.start, b.start, t.known) < 0;
}

static void merge(tie t, nvb_suffix *suffixes, uint64_t middle, uint64_t end) {
    if (!tied_before(t, suffixes[middle], suffixes[middle - 1])) return;
    memcpy(t.spare, suffixes, sizeof *suffixes * middle);
    for (uint64_t left = 0, right = middle, to = 0; left < middle; to++)
        suffixes[to] = right < end && tied_before(t, suffixes[right], t.spare[left])
                           ? suffixes[right++]
                           : t.spare[left++];
}

static void merge_sort(tie t, nvb_suffix *suffixes, uint64_t count) {
    for (uint64_t width = 1; width < count; width *= 2)
        for (uint64_t at = 0; at + width < count; at += 2 * width)
            merge(t, suffixes + at, width, NVB_MIN(2 * width, count - at));
}

static void prefetch_if_tied(tie t, const nvb_suffix *suffix) {
    if (suffix[0].key != suffix[1].key) return;
    for (int i = 0; i < 2; i++) {
        const uint64_t next = NVB_MIN(suffix[i].start + t.known, t.order->text.length);
        nvb_prefetch(t.order->text.words + next / NVB_BASES_PER_WORD);
    }
}

/* Finishes suffixes that are sorted by key. Large ties are sorted again by their next 32 bases,
 * which reads the text once for each suffix rather than for each comparison. */
// NOLINTNEXTLINE(misc-no-recursion)
static void settle_ties(tie t, nvb_suffix *suffixes, uint64_t count) {
    const bool deep = t.known >= NVB_MIN(nvb_cover_period(t.order->cover), DEEPEST_KEY);
    for (uint64_t first = 0, end = 0, seen = 0; first < count; first = end) {
        for (; seen < first + LOOK_AHEAD && seen + 1 < count; seen++)
            prefetch_if_tied(t, suffixes + seen);
        const uint64_t key = suffixes[first].key;
        for (end = first + 1; end < count && suffixes[end].key == key;) end++;
        if (end - first == 1) continue;
        seen = NVB_MAX(seen, end);
        nvb_suffix *tied = suffixes + first;
        const uint64_t size = end - first;
        if (deep || size <= FEW_TIES) {
            merge_sort(t, tied, size);
            continue;
        }
        for (uint64_t i = 0; i < size; i++)
            tied[i].key = nvb_suffix_key(t.order->text, tied[i].start + t.known);
        sort_by_key(tied, t.spare, size);
        settle_ties((tie){t.order, t.spare, t.known + NVB_BASES_PER_WORD}, tied, size);
        for (uint64_t i = 0; i < size; i++) tied[i].key = key;
    }
}

void nvb_sort_bucket(const nvb_suffix_order *order, nvb_suffix *suffixes, nvb_suffix *spare,
                     uint64_t count) {
    sort_by_key(suffixes, spare, count);
    if (order->kind != NVB_BY_KEY)
        settle_ties((tie){order, spare, NVB_BASES_PER_WORD}, suffixes, count);
}
