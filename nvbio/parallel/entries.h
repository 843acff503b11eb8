/* Records are sorted through entries that point to them. */
#pragma once
#include "nvbio/base/bits.h"

typedef struct {
    uint64_t key;
    const char *bytes;
    size_t size;
} nvb_sort_entry;

/* A stable radix sort by key. `spare` holds as many; returns whichever array has the result, or
 * NULL if memory runs out. */
nvb_sort_entry *nvb_sort_entries(nvb_sort_entry *entries, nvb_sort_entry *spare, size_t count,
                                 unsigned threads);

/* Asks for a record that a loop over entries will soon copy. */
static inline void nvb_prefetch_ahead(const nvb_sort_entry *entry, const nvb_sort_entry *end) {
    enum { AHEAD = 8, LINE = 64, MAX_BYTES = 512 };
    if (end - entry <= AHEAD) return;
    for (size_t at = 0; at < NVB_MIN(entry[AHEAD].size, MAX_BYTES) + LINE; at += LINE)
        nvb_prefetch(entry[AHEAD].bytes + at);
}
