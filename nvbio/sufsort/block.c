/* On the host, a block is split at random suffixes into buckets that fit a core's cache. Splitting
 * by the whole order, not by key, keeps the buckets even in a text of one repeat. */
#include "nvbio/sufsort/block.h"

#include <string.h>

#include "nvbio/base/threads.h"
#include "nvbio/device/backend.h"

enum { BUCKET_SUFFIXES = 1 << 13, MAX_BUCKETS = 1 << 12, DRAWS_PER_BUCKET = 8, MAX_PARTS = 256 };

typedef struct {
    const nvb_suffix_order *order;
    nvb_suffix *suffixes, *moved;
    uint64_t count, buckets, parts; /* `buckets` is a power of two. Each part has one thread. */
    nvb_suffix *splitters;          /* Each bucket's first suffix; the first is not used. */
    uint32_t *positions;            /* For each part and bucket: a count, then a cursor. */
    uint16_t *homes;                /* Each suffix's bucket. */
} split;

/* Equal suffixes go by position, so that they too spread over the buckets. Any bucket that an
 * equal splitter bounds will do for them, so such splitters need be in no order themselves. */
static bool reaches(const nvb_suffix_order *order, nvb_suffix suffix, nvb_suffix splitter) {
    if (suffix.key != splitter.key) return suffix.key > splitter.key;
    const int sign = nvb_compare_tied(order, suffix.start, splitter.start, NVB_BASES_PER_WORD);
    return sign ? sign > 0 : suffix.start >= splitter.start;
}

static void choose_splitters(const split *s) {
    const uint64_t draws = s->buckets * DRAWS_PER_BUCKET;
    const uint64_t spacing = s->count / draws;
    for (uint64_t i = 0; i < draws; i++)
        s->moved[i] = s->suffixes[i * spacing + nvb_mix(i) % spacing];
    nvb_sort_bucket(s->order, s->moved, s->moved + draws, draws);
    for (uint64_t b = 0; b < s->buckets; b++) s->splitters[b] = s->moved[b * DRAWS_PER_BUCKET];
}

static bool is_home(const split *s, nvb_suffix suffix, uint64_t bucket) {
    return (bucket == 0 || reaches(s->order, suffix, s->splitters[bucket])) &&
           (bucket + 1 == s->buckets || !reaches(s->order, suffix, s->splitters[bucket + 1]));
}

static uint64_t home_by_order(const split *s, nvb_suffix suffix, uint64_t guess) {
    if (is_home(s, suffix, guess)) return guess;
    uint64_t home = 0;
    for (uint64_t step = s->buckets / 2; step > 0; step /= 2)
        if (reaches(s->order, suffix, s->splitters[home + step])) home += step;
    return home;
}

/* Searches for several suffixes in step and without branches, which keys nearly always allow. */
static void find_homes(const split *s, uint64_t first, uint64_t end, uint32_t *counts) {
    enum { LANES = 8 };
    /* In a long repeat, a suffix nearly always goes where the last one with its key went. */
    uint16_t guesses[MAX_BUCKETS] = {0};
    for (; first < end; first += LANES) {
        const uint64_t lanes = NVB_MIN(LANES, end - first);
        uint64_t keys[LANES] = {0}, homes[LANES] = {0};
        for (uint64_t i = 0; i < lanes; i++) keys[i] = s->suffixes[first + i].key;
        for (uint64_t step = s->buckets / 2; step > 0; step /= 2)
            for (uint64_t i = 0; i < LANES; i++)
                homes[i] += step & -(uint64_t)(s->splitters[homes[i] + step].key <= keys[i]);
        for (uint64_t i = 0; i < lanes; i++) {
            uint16_t *guess = &guesses[homes[i]];
            if (s->splitters[homes[i]].key == keys[i])
                homes[i] = *guess = (uint16_t)home_by_order(s, s->suffixes[first + i], *guess);
            s->homes[first + i] = (uint16_t)homes[i];
            counts[homes[i]]++;
        }
    }
}

static uint64_t part_start(const split *s, uint64_t part) { return s->count * part / s->parts; }

static void count_parts(const void *context, uint64_t part, uint64_t end) {
    const split *s = context;
    for (; part < end; part++) {
        uint32_t *counts = memset(s->positions + part * s->buckets, 0, sizeof *counts * s->buckets);
        find_homes(s, part_start(s, part), part_start(s, part + 1), counts);
    }
}

static void lay_out_buckets(const split *s) {
    uint32_t position = 0;
    for (uint64_t bucket = 0; bucket < s->buckets; bucket++) {
        for (uint64_t part = 0; part < s->parts; part++) {
            const uint32_t count = s->positions[part * s->buckets + bucket];
            s->positions[part * s->buckets + bucket] = position;
            position += count;
        }
    }
}

static void move_parts(const void *context, uint64_t part, uint64_t end) {
    enum { SUFFIXES_PER_LINE = 4 };
    const split s = *(const split *)context;
    for (; part < end; part++) {
        uint32_t *positions = s.positions + part * s.buckets;
        for (uint64_t i = part_start(&s, part), last = part_start(&s, part + 1); i < last; i++) {
            nvb_suffix *to = s.moved + positions[s.homes[i]]++;
            nvb_prefetch(to + SUFFIXES_PER_LINE);
            *to = s.suffixes[i];
        }
    }
}

static void sort_buckets(const void *context, uint64_t bucket, uint64_t end) {
    const split *s = context;
    const uint32_t *ends = s->positions + (s->parts - 1) * s->buckets;
    for (; bucket < end; bucket++) {
        const uint64_t first = bucket ? ends[bucket - 1] : 0, count = ends[bucket] - first;
        nvb_sort_bucket(s->order, s->moved + first, s->suffixes + first, count);
        memcpy(s->suffixes + first, s->moved + first, sizeof *s->moved * count);
    }
}

static void sort_on_host(unsigned threads, const nvb_suffix_order *order, nvb_suffix_block block,
                         uint64_t count) {
    split s = {.order = order,
               .suffixes = block.suffixes,
               .moved = block.workspace,
               .count = count,
               .buckets = 1,
               .parts = NVB_MIN(4 * (uint64_t)threads, MAX_PARTS)};
    while (s.buckets < MAX_BUCKETS && 2 * s.buckets * BUCKET_SUFFIXES <= count) s.buckets *= 2;
    if (s.buckets == 1) {
        nvb_sort_bucket(order, s.suffixes, s.moved, count);
        return;
    }
    s.splitters = s.moved + count;
    s.positions = (uint32_t *)(s.splitters + s.buckets);
    s.homes = (uint16_t *)(s.positions + s.parts * s.buckets);
    choose_splitters(&s);
    nvb_parallel_for(threads, s.parts, count_parts, &s);
    lay_out_buckets(&s);
    nvb_parallel_for(threads, s.parts, move_parts, &s);
    nvb_parallel_for(threads, s.buckets, sort_buckets, &s);
}

void nvb_sort_block(nvb_stream *stream, const nvb_suffix_order *order, nvb_suffix_block block,
                    uint64_t count) {
    if (count < 2 || !nvb_stream_ok(stream)) return;
#if NVB_CUDA
    if (nvb_stream_on_gpu(stream)) {
        nvb_sort_block_on_gpu(stream, order, block, count);
        return;
    }
#endif
    sort_on_host(NVB_MAX(stream->threads, 1), order, block, count);
}
