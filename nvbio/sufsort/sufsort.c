#include "nvbio/sufsort/sufsort.h"

#include <stdlib.h>

#include "nvbio/sufsort/sample_kernels.h"
#include "nvbio/sufsort/sufsort_kernels.h"

enum {
    SHORTEST_COVER_SHIFT = 8,
    BYTES_PER_SUFFIX = sizeof(nvb_suffix) + NVB_WORKSPACE_PER_SUFFIX,
    /* Beyond these, a larger block saves too few passes over the text to be worth its memory. */
    AMPLE_BLOCKS = 8,
    AMPLE_CAPACITY = 1 << 28,
    SMALL_TEXT = 1 << 20,
    /* Blocks then vary by 3%, and so all but always fit. */
    DRAWS_PER_BLOCK = 1024,
    PERCENT_FULL = 88,
};

enum { SUFFIXES, WORKSPACE, COUNTER, COVER, RANKS, BUFFERS };

struct nvb_sufsort {
    nvb_stream *stream;
    nvb_buffer buffers[BUFFERS];
    nvb_block_args current;
    uint64_t size, taken; /* Of the current block. */
    nvb_suffix *lasts;    /* The suffix at which each planned block ends. */
    uint64_t next_last;
};

/* At least the size of the sample. */
static uint64_t sample_room(uint64_t length, uint32_t shift) {
    return ((length >> shift) + 1) * nvb_cover_make(shift, NULL).size;
}

/* A longer period has a smaller sample, but slower comparisons. The sample must fit a block. */
static uint64_t memory_for(uint64_t length, uint32_t shift) {
    const uint64_t sample = sample_room(length, shift);
    if (sample > NVB_LARGEST_BLOCK) return UINT64_MAX;
    return sample * (BYTES_PER_SUFFIX + sizeof(uint32_t)) + (sizeof(nvb_cover_entry) << shift) +
           NVB_WORKSPACE_EXTRA + sizeof(uint64_t);
}

uint64_t nvb_sufsort_min_memory(uint64_t length) {
    uint64_t min = UINT64_MAX;
    for (uint32_t shift = SHORTEST_COVER_SHIFT; shift <= NVB_LONGEST_COVER_SHIFT; shift++) {
        const uint64_t memory = memory_for(length, shift);
        min = NVB_MIN(min, memory);
    }
    return min;
}

static uint64_t block_capacity(uint64_t length, uint32_t stride, uint32_t shift, uint64_t memory) {
    const uint64_t sample = sample_room(length, shift);
    const uint64_t affordable = sample + (memory - memory_for(length, shift)) / BYTES_PER_SUFFIX;
    const uint64_t share = NVB_MIN(length / stride / AMPLE_BLOCKS, AMPLE_CAPACITY);
    const uint64_t ample = NVB_MAX(share, NVB_MIN(length / stride + 1, SMALL_TEXT));
    return NVB_MAX(sample, NVB_MIN(affordable, ample));
}

static void rank_by_doubling(nvb_stream *stream, nvb_dna_view d_text, nvb_cover d_cover,
                             nvb_suffix_block block, uint64_t count, uint32_t *d_ranks) {
    nvb_rank_args args = {.order = {.kind = NVB_BY_PERIOD, .text = d_text, .cover = d_cover},
                          .block = block,
                          .count = count,
                          .ranks = d_ranks};
    nvb_list_sample_each(stream, &args, count);
    for (args.known = nvb_cover_period(d_cover); args.count > 0; args.known *= 2) {
        nvb_sort_block(stream, &args.order, block, args.count);
        nvb_fill(stream, block.counter, 0, sizeof *block.counter);
        nvb_update_ranks_each(stream, &args, nvb_divide_up(args.count, NVB_RANKED_AT_ONCE));
        nvb_fetch(stream, &args.count, block.counter, sizeof args.count);
        nvb_pair_ranks_each(stream, &args, args.count);
        args.order.kind = NVB_BY_KEY;
    }
}

static void rank_sample(nvb_sufsort *s, nvb_dna_view d_text, uint32_t shift) {
    const size_t table_bytes = sizeof(nvb_cover_entry) << shift;
    nvb_cover_entry *table = nvb_host_alloc(s->stream, table_bytes);
    if (!table) return;
    nvb_cover cover = nvb_cover_make(shift, table);
    uint64_t count = sample_room(d_text.length, shift);
    while (count > 0 && nvb_sample_position(cover, (uint32_t)count - 1) >= d_text.length) count--;
    cover.table = nvb_stream_alloc(s->stream, table_bytes, &s->buffers[COVER]);
    nvb_copy(s->stream, s->buffers[COVER].data, table, table_bytes);
    nvb_stream_wait(s->stream);
    free(table);

    uint32_t *d_ranks = nvb_stream_alloc(s->stream, sizeof *d_ranks * count, &s->buffers[RANKS]);
    rank_by_doubling(s->stream, d_text, cover, s->current.block, count, d_ranks);
    s->current.order = (nvb_suffix_order){NVB_BY_SUFFIX, d_text, cover, d_ranks};
}

static void plan_blocks(nvb_sufsort *s, uint64_t length) {
    const nvb_suffix_block block = s->current.block;
    const uint64_t rows = length / s->current.stride + 1;
    const uint64_t blocks =
        rows <= block.capacity ? 1 : nvb_divide_up(rows, block.capacity * PERCENT_FULL / 100);
    if (!(s->lasts = nvb_host_alloc(s->stream, sizeof *s->lasts * blocks))) return;
    const uint64_t draws = blocks == 1 ? 0 : NVB_MIN(blocks * DRAWS_PER_BLOCK, block.capacity);
    nvb_draw_suffix_each(s->stream, &s->current, draws);
    nvb_sort_block(s->stream, &s->current.order, block, draws);
    for (uint64_t i = 1; i < blocks && nvb_stream_ok(s->stream); i++)
        nvb_fetch(s->stream, &s->lasts[i - 1], block.suffixes + draws * i / blocks,
                  sizeof *s->lasts);
    s->lasts[blocks - 1] = (nvb_suffix){UINT64_MAX, length};
}

nvb_sufsort *nvb_sufsort_start(nvb_stream *stream, nvb_dna_view d_text, uint32_t stride,
                               uint64_t memory) {
    const uint64_t min = nvb_sufsort_min_memory(d_text.length);
    if (memory < min || min == UINT64_MAX)
        nvb_stream_fail(stream, NVB_ERR_MEMORY, "sorting needs %.0f bytes of memory, and has %.0f",
                        (double)min, (double)memory);
    nvb_sufsort *s = nvb_stream_ok(stream) ? nvb_host_alloc(stream, sizeof *s) : NULL;
    if (!s) return NULL;
    uint32_t shift = SHORTEST_COVER_SHIFT;
    while (memory_for(d_text.length, shift) > NVB_MIN(memory, UINT64_MAX - 1)) shift++;
    const uint64_t capacity = block_capacity(d_text.length, stride, shift, memory);
    s->stream = stream;
    s->current.stride = stride;
    for (uint32_t i = 0; i < NVB_BASES_PER_WORD; i += stride) s->current.multiples |= 1U << i;
    s->current.is_first = true;
    nvb_suffix_block *block = &s->current.block;
    block->capacity = capacity;
    block->suffixes =
        nvb_stream_alloc(stream, sizeof(nvb_suffix) * capacity, &s->buffers[SUFFIXES]);
    block->workspace =
        nvb_stream_alloc(stream, nvb_workspace_bytes(capacity), &s->buffers[WORKSPACE]);
    block->counter = nvb_stream_alloc(stream, sizeof *block->counter, &s->buffers[COUNTER]);
    rank_sample(s, d_text, shift);
    plan_blocks(s, d_text.length);
    return s;
}

void nvb_sufsort_free(nvb_sufsort *sorter) {
    if (!sorter) return;
    nvb_stream_wait(sorter->stream);
    for (int i = 0; i < BUFFERS; i++) nvb_buffer_free(&sorter->buffers[i]);
    free(sorter->lasts);
    free(sorter);
}

/* Returns the size of the current block, of which as many suffixes as fit are now sorted. */
static uint64_t gather_and_sort(nvb_sufsort *s) {
    const nvb_block_args *args = &s->current;
    const uint64_t chunks =
        args->order.text.length / ((uint64_t)NVB_GATHERED_WORDS * NVB_BASES_PER_WORD) + 1;
    uint64_t size = 0;
    nvb_fill(s->stream, args->block.counter, 0, sizeof size);
    nvb_gather_suffixes_each(s->stream, args, chunks);
    nvb_fetch(s->stream, &size, args->block.counter, sizeof size);
    nvb_sort_block(s->stream, &args->order, args->block, NVB_MIN(size, args->block.capacity));
    return size;
}

/* A block that turns out too large is cut short, at the middle of the part of it that did fit. */
static void sort_next_block(nvb_sufsort *s) {
    nvb_block_args *args = &s->current;
    args->last = s->lasts[s->next_last];
    bool whole = true;
    while ((s->size = gather_and_sort(s)) > args->block.capacity) {
        nvb_fetch(s->stream, &args->last, args->block.suffixes + args->block.capacity / 2,
                  sizeof args->last);
        whole = false;
    }
    s->next_last += whole;
    s->taken = 0;
    args->after = args->last;
    args->is_first = false;
}

void nvb_sufsort_next(nvb_sufsort *sorter, uint64_t *d_starts, uint64_t count) {
    while (sorter && count > 0 && nvb_stream_ok(sorter->stream)) {
        if (sorter->taken == sorter->size) sort_next_block(sorter);
        const uint64_t rows = NVB_MIN(count, sorter->size - sorter->taken);
        const nvb_starts_args args = {sorter->current.block.suffixes + sorter->taken, d_starts};
        nvb_copy_start_each(sorter->stream, &args, rows);
        sorter->taken += rows;
        d_starts += rows;
        count -= rows;
    }
}
