/* Makes the suffix array denser than its source, and checks it against the text. */
#pragma once
#include "nvbio/device/block.h"
#include "nvbio/fmindex/expand_kernels.h"

enum { NVB_WALKS_PER_ITEM = 256, NVB_WALKS_PER_TILE = 2048 };

NVB_HD uint64_t nvb_source_sample(const nvb_fm_source *source, uint64_t i) {
    return nvb_load_bytes(source->samples + i * source->word_bytes, source->word_bytes);
}

NVB_HD void nvb_copy_sample(const nvb_expand_args *args, uint64_t i) {
    nvb_number_set(args->fm.samples, i, nvb_source_sample(&args->source, i));
}
NVB_KERNEL(nvb_copy_sample, nvb_expand_args)

/* A walk goes leftwards through the text from one of the source's samples to the next. */
typedef struct {
    uint64_t row, offset;
    bool started;
} nvb_walk;

/* One from each sample, and one from the end of the text unless that is a sample too. */
NVB_HD uint64_t nvb_walk_count(const nvb_fm_source *source) {
    return nvb_divide_up(source->length, UINT64_C(1) << source->sample_shift) + 1;
}

NVB_HD nvb_walk nvb_start_walk(const nvb_expand_args *args, uint64_t i) {
    if (args->walks) {
        const nvb_walk resumed = {args->walks[i] >> 32, (uint32_t)args->walks[i], true};
        return resumed;
    }
    const uint64_t row = i << args->source.sample_shift, n = args->fm.length;
    nvb_walk walk = {NVB_MIN(row, n), row >= n ? n : nvb_source_sample(&args->source, i), false};
    walk.offset = NVB_MIN(walk.offset, n);
    return walk;
}

enum { NVB_BASES_PER_HALF = NVB_BASES_PER_WORD / 2 };

/* Odd, so that a change to any one half of a word changes the checksum. */
NVB_HD uint32_t nvb_weight_of_half(uint64_t half) {
    const uint32_t product = (uint32_t)half * 0x9e3779b1U;
    return (product ^ product >> 15) | 1;
}

NVB_HD void nvb_add_findings(const nvb_expand_args *args, const nvb_expand_findings *found) {
    nvb_atomic_add(&args->findings->steps, found->steps);
    nvb_atomic_add(&args->findings->checksum, found->checksum);
    if (found->bad_samples) nvb_atomic_add(&args->findings->bad_samples, found->bad_samples);
    if (found->bad_bases) nvb_atomic_add(&args->findings->bad_bases, found->bad_bases);
}

NVB_HD void nvb_add_warp_findings(const nvb_expand_args *args, const nvb_expand_findings *own) {
    uint32_t steps = 0, checksum = 0;
    nvb_warp_sum_before((uint32_t)own->steps, &steps);
    nvb_warp_sum_before((uint32_t)own->checksum, &checksum);
    const nvb_expand_findings all = {0, nvb_warp_ballot(own->bad_samples), 0, steps, 0, checksum};
    if (nvb_warp_lane() == 0) nvb_add_findings(args, &all);
}

NVB_HD void nvb_subtract_text(const nvb_expand_args *args, uint64_t tile) {
    const uint64_t first = tile * NVB_WALKS_PER_TILE, length = args->fm.length;
    nvb_expand_findings found = {0, 0, 0, 0, 0, 0};
    NVB_WARP_FOR(i, NVB_MIN(nvb_dna_words(length) - 1 - first, NVB_WALKS_PER_TILE)) {
        const uint64_t w = first + i;
        const uint64_t word = args->text[w] & 3 * nvb_first_bases(length - w * NVB_BASES_PER_WORD);
        found.checksum -=
            nvb_weight_of_half(2 * w) * word + nvb_weight_of_half(2 * w + 1) * (word >> 32);
    }
    nvb_add_warp_findings(args, &found);
}
NVB_WARP_KERNEL(nvb_subtract_text, nvb_expand_args)

NVB_HD void nvb_store_offset(const nvb_fm_view *fm, uint64_t row, uint64_t offset) {
    if (nvb_fm_is_sampled(fm, row)) nvb_number_set(fm->samples, row >> fm->sample_shift, offset);
}

/* Returns whether the walk goes on. */
NVB_HD bool nvb_walk_step(const nvb_expand_args *args, nvb_walk *walk, bool stores,
                          nvb_expand_findings *found) {
    const nvb_fm_view *fm = &args->fm;
    const uint32_t shift = args->source.sample_shift;
    if (walk->started && (walk->row & nvb_low_mask(shift)) == 0) {
        found->bad_samples += nvb_source_sample(&args->source, walk->row >> shift) != walk->offset;
        return false;
    }
    if (stores) nvb_store_offset(fm, walk->row, walk->offset);
    if (walk->row == fm->marker_row || walk->offset == 0) {
        found->bad_samples += walk->row != fm->marker_row || walk->offset != 0;
        return false;
    }
    const uint32_t base = nvb_fm_symbol(fm, walk->row);
    walk->row = nvb_fm_lf(fm, walk->row, base);
    walk->offset--;
    walk->started = true;
    found->steps++;
    if (args->recover_text)
        nvb_atomic_or(&args->text[walk->offset / NVB_BASES_PER_WORD],
                      (uint64_t)base << (2 * (walk->offset % NVB_BASES_PER_WORD)));
    else if (args->walks_all) /* A look at the text would be one more cache miss. */
        found->checksum += nvb_weight_of_half(walk->offset / NVB_BASES_PER_HALF) * base
                           << 2 * (walk->offset % NVB_BASES_PER_HALF);
    else
        found->bad_bases += nvb_dna_at(args->text, walk->offset) != base;
    return true;
}

NVB_HD void nvb_prefetch_walk(const nvb_expand_args *args, const nvb_walk *walk) {
    const nvb_fm_source *source = &args->source;
    if (args->recover_text) nvb_prefetch(&args->text[walk->offset / NVB_BASES_PER_WORD]);
    if (walk->started && (walk->row & nvb_low_mask(source->sample_shift)) == 0) {
        nvb_prefetch(source->samples + (walk->row >> source->sample_shift) * source->word_bytes);
        return;
    }
    nvb_prefetch(nvb_block_of(&args->fm, walk->row));
    nvb_number_prefetch(args->fm.samples, walk->row >> args->fm.sample_shift);
}

/* An item takes many walks, which evens out their lengths. */
NVB_HD void nvb_walk_samples(const nvb_expand_args *args, uint64_t item) {
    uint64_t next = item * NVB_WALKS_PER_ITEM;
    const uint64_t end = NVB_MIN(next + NVB_WALKS_PER_ITEM, args->walk_count);
    nvb_expand_findings found = {0, 0, 0, 0, 0, 0};
    nvb_walk walks[NVB_PREFETCH_BATCH];
    uint32_t active = 0;
    while (active < NVB_PREFETCH_BATCH && next < end)
        walks[active++] = nvb_start_walk(args, next++);
    while (active > 0) {
        for (uint32_t w = 0; w < NVB_PREFETCH_BATCH && w < active; w++) {
            if (!nvb_walk_step(args, &walks[w], true, &found))
                walks[w] = next < end ? nvb_start_walk(args, next++)
                                      : walks[--active % NVB_PREFETCH_BATCH];
            nvb_prefetch_walk(args, &walks[w]);
        }
    }
    nvb_add_findings(args, &found);
}
NVB_KERNEL(nvb_walk_samples, nvb_expand_args)

#define NVB_ENDED_WALK UINT64_MAX

/* The base that a walk's row starts with, or NVB_N if it has ended. */
NVB_HD uint32_t nvb_base_of_walk(const nvb_expand_args *args, uint64_t walk) {
    const uint64_t row = walk >> 32, *smaller = args->smaller;
    return (row >= smaller[1]) + (row >= smaller[2]) + (row >= smaller[3]) +
           (walk == NVB_ENDED_WALK);
}

NVB_HD uint64_t nvb_tile_slot(const nvb_expand_args *args, uint32_t base, uint64_t tile) {
    return base * nvb_divide_up(args->walk_count, NVB_WALKS_PER_TILE) + tile;
}

/* Takes one step of each walk in a tile. The offsets of those in a list are stored later. */
NVB_HD void nvb_step_tile(const nvb_expand_args *args, uint64_t tile) {
    enum { AHEAD = 16, COUNT_BITS = 16 };
    const uint64_t first = tile * NVB_WALKS_PER_TILE;
    const uint32_t count = (uint32_t)NVB_MIN(args->walk_count - first, NVB_WALKS_PER_TILE);
    nvb_expand_findings found = {0, 0, 0, 0, 0, 0};
    uint64_t counts = 0;
    NVB_WARP_FOR(i, count) {
        if (!NVB_HAS_WARPS) {
            const nvb_walk soon = nvb_start_walk(args, first + NVB_MIN(i + AHEAD, count - 1));
            nvb_prefetch(nvb_block_of(&args->fm, soon.row));
            nvb_number_prefetch(args->fm.samples, soon.row >> args->fm.sample_shift);
        }
        nvb_walk walk = nvb_start_walk(args, first + i);
        const bool goes_on = nvb_walk_step(args, &walk, args->list_count == 0, &found);
        const uint64_t next = goes_on ? walk.row << 32 | walk.offset : NVB_ENDED_WALK;
        args->stepped_walks[first + i] = next;
        counts += (uint64_t)goes_on << COUNT_BITS * (nvb_base_of_walk(args, next) % 4);
    }
    for (uint32_t base = 0; base < 4; base++) {
        uint32_t sum = 0;
        nvb_warp_sum_before((uint16_t)(counts >> COUNT_BITS * base), &sum);
        if (nvb_warp_lane() == 0) args->tile_counts[nvb_tile_slot(args, base, tile)] = sum;
    }
    nvb_add_warp_findings(args, &found);
}
NVB_WARP_KERNEL(nvb_step_tile, nvb_expand_args)

/* A step keeps the order of the rows that have one base, so a stable split by base sorts them. */
NVB_HD void nvb_sort_tile(const nvb_expand_args *args, uint64_t tile) {
    const uint64_t first = tile * NVB_WALKS_PER_TILE;
    const uint32_t count = (uint32_t)NVB_MIN(args->walk_count - first, NVB_WALKS_PER_TILE);
    uint32_t next[NVB_N + 1] = {0};
    NVB_UNROLL
    for (uint32_t base = 0; base < 4; base++)
        next[base] = (uint32_t)args->tile_offsets[nvb_tile_slot(args, base, tile)];
    NVB_WARP_ROUNDS(i, count) {
        const uint64_t walk = i < count ? args->stepped_walks[first + i] : NVB_ENDED_WALK;
        const uint32_t own = nvb_base_of_walk(args, walk);
        uint32_t to = NVB_HAS_WARPS ? 0 : next[own]++;
        NVB_UNROLL
        for (uint32_t base = 0; base < 4 && NVB_HAS_WARPS; base++) {
            const uint32_t at = nvb_warp_compact(own == base, &next[base]);
            if (own == base) to = at;
        }
        if (own != NVB_N) args->walks[to] = walk;
    }
}
NVB_WARP_KERNEL(nvb_sort_tile, nvb_expand_args)

/* Every list is spread almost evenly over the rows, so the same slice of each covers the same part
 * of the suffix array. That part then fills up in the cache, and is written out once. */
NVB_HD void nvb_store_slice(const nvb_expand_args *args, uint64_t item) {
    const uint32_t list = (uint32_t)item % args->list_count;
    const uint64_t slice = (uint32_t)item / args->list_count, start = args->list_starts[list];
    const uint64_t length = args->list_starts[list + 1] - start;
    const uint64_t first = length * slice >> args->slice_shift;
    const uint64_t *walks = args->lists + start + first;
    NVB_WARP_FOR(i, (length * (slice + 1) >> args->slice_shift) - first) {
        nvb_store_offset(&args->fm, walks[i] >> 32, (uint32_t)walks[i]);
    }
}
NVB_WARP_KERNEL(nvb_store_slice, nvb_expand_args)
