#include "nvbio/parallel/sort.h"

#include <stdlib.h>
#include <string.h>

#include "nvbio/base/threads.h"
#include "nvbio/device/backend.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, MIN_PER_PART = 1 << 12 };

typedef struct {
    uint64_t key, value;
} entry;

/* One thread's stretch of the entries. */
typedef struct {
    size_t positions[DIGITS];
    uint64_t varying; /* The bits in which its keys differ from the very first. */
} part;

typedef struct {
    entry *from, *to;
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
            entry *to = &p.to[positions[(p.from[i].key >> p.shift) % DIGITS]++];
            nvb_prefetch(to + 4);
            *to = p.from[i];
        }
    }
}

/* `spare` holds as many. Returns whichever has the result, or NULL if memory runs out. */
static entry *radix_sort(entry *entries, entry *spare, size_t count, unsigned threads) {
    pass p = {entries, spare, count, 1 + NVB_MIN(threads - 1, count / MIN_PER_PART), NULL, 0};
    if (!(p.parts = calloc(p.part_count, sizeof *p.parts))) return NULL;
    for (uint64_t unsorted = count > 1; unsorted; p.shift += DIGIT_BITS) {
        nvb_parallel_for(threads, p.part_count, count_digits, &p);
        counts_to_offsets(&p);
        nvb_parallel_for(threads, p.part_count, scatter, &p);
        entry *sorted = p.to;
        p.to = p.from;
        p.from = sorted;
        unsorted = 0;
        for (size_t i = 0; i < p.part_count; i++)
            unsorted |= p.parts[i].varying >> p.shift >> DIGIT_BITS;
    }
    free(p.parts);
    return p.from;
}

static void sort_on_host(nvb_stream *stream, uint64_t *keys, uint64_t *values, uint64_t count) {
    entry *entries = NVB_SCRATCH(stream, entry, 2 * count);
    if (!entries) return;
    for (uint64_t i = 0; i < count; i++) entries[i] = (entry){keys[i], values ? values[i] : 0};
    entries = radix_sort(entries, entries + count, count, stream->threads);
    if (!entries) nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
    for (uint64_t i = 0; entries && i < count; i++) {
        keys[i] = entries[i].key;
        if (values) values[i] = entries[i].value;
    }
}

void nvb_sort_keys(nvb_stream *stream, uint64_t *d_keys, uint64_t *d_values, uint64_t count,
                   uint32_t bits) {
    if (count < 2 || !nvb_stream_ok(stream)) return;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    if (!nvb_stream_on_gpu(stream)) sort_on_host(stream, d_keys, d_values, count);
#if NVB_CUDA
    if (nvb_stream_on_gpu(stream)) nvb_sort_keys_on_gpu(stream, d_keys, d_values, count, bits);
#else
    (void)bits;
#endif
    nvb_scratch_release(stream, mark);
}
