#include "nvbio/parallel/entries.h"

#include <stdlib.h>
#include <string.h>

#include "nvbio/base/threads.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, MIN_PER_PART = 1 << 12 };

/* One thread's stretch of the entries. */
typedef struct {
    size_t positions[DIGITS];
    uint64_t varying; /* The bits in which its keys differ from the very first. */
} part;

typedef struct {
    nvb_sort_entry *from, *to;
    size_t count, part_count;
    part *parts;
    unsigned shift;
} pass;

static size_t start_of(const pass *p, size_t number) { return p->count * number / p->part_count; }

static void count_digits(const void *context, uint64_t begin, uint64_t end) {
    const pass p = *(const pass *)context;
    for (size_t number = begin; number < end; number++) {
        size_t *counts = memset(p.parts[number].positions, 0, sizeof p.parts->positions);
        const uint64_t first = p.from[0].key;
        uint64_t varying = 0;
        for (size_t i = start_of(&p, number), last = start_of(&p, number + 1); i < last; i++) {
            counts[(p.from[i].key >> p.shift) % DIGITS]++;
            varying |= p.from[i].key ^ first;
        }
        p.parts[number].varying = varying;
    }
}

static void counts_to_offsets(const pass *p) {
    size_t position = 0;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        for (part *each = p->parts; each < p->parts + p->part_count; each++) {
            const size_t count = each->positions[digit];
            each->positions[digit] = position;
            position += count;
        }
    }
}

static void scatter(const void *context, uint64_t begin, uint64_t end) {
    const pass p = *(const pass *)context;
    for (size_t number = begin; number < end; number++) {
        size_t *positions = p.parts[number].positions;
        for (size_t i = start_of(&p, number), last = start_of(&p, number + 1); i < last; i++) {
            nvb_sort_entry *to = &p.to[positions[(p.from[i].key >> p.shift) % DIGITS]++];
            nvb_prefetch(to + 4);
            *to = p.from[i];
        }
    }
}

nvb_sort_entry *nvb_sort_entries(nvb_sort_entry *entries, nvb_sort_entry *spare, size_t count,
                                 unsigned threads) {
    pass p = {entries, spare, count, NVB_MIN(threads, count / MIN_PER_PART + 1), NULL, 0};
    if (!(p.parts = calloc(p.part_count, sizeof *p.parts))) return NULL;
    for (uint64_t unsorted = count > 1; unsorted; p.shift += DIGIT_BITS) {
        nvb_parallel_for(threads, p.part_count, count_digits, &p);
        counts_to_offsets(&p);
        nvb_parallel_for(threads, p.part_count, scatter, &p);
        nvb_sort_entry *sorted = p.to;
        p.to = p.from;
        p.from = sorted;
        unsorted = 0;
        for (size_t i = 0; i < p.part_count; i++)
            unsorted |= p.parts[i].varying >> p.shift >> DIGIT_BITS;
    }
    free(p.parts);
    return p.from;
}
