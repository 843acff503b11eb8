/* Counting patterns, and finding the rows to locate. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/match.h"

/* The rows of one string that is like a pattern. */
typedef struct {
    nvb_rows rows;
    uint64_t length;
    uint32_t mismatches;
} nvb_variant;

typedef struct {
    nvb_index_view index;
    nvb_strings patterns;
    uint32_t mismatches;
    uint64_t *counts;
    uint64_t max, *fault;
    uint32_t *sizes;     /* How many variants each pattern has. */
    nvb_variant *firsts; /* Each one's first, which saves most of them a second search. */
    const uint64_t *offsets;
    nvb_variant *variants;
} nvb_find_args;

/* A lone row that is sampled is two reads of memory from the text, however many bases are left. */
NVB_HD bool nvb_probe_can_skip(const nvb_fm_view *fm, nvb_probe probe) {
    return nvb_row_count(probe.rows) == 1 && nvb_fm_is_sampled(fm, probe.rows.begin);
}

NVB_HD uint64_t nvb_finish_count(const nvb_index_view *index, nvb_text pattern, nvb_probe probe) {
    if (!nvb_probe_can_skip(&index->fm, probe))
        return nvb_count_occurrences(index, probe.rows, pattern.length, UINT64_MAX);
    const nvb_row_site site = nvb_site_of_row(index, probe.rows.begin);
    return site.before >= probe.left && site.after >= pattern.length - probe.left &&
           nvb_matching_bases(nvb_text_infix(pattern, 0, probe.left), index->genome.bases,
                              site.position - probe.left) == probe.left;
}

/* Returns whether the probe takes another step. */
NVB_HD bool nvb_prefetch_probe(const nvb_fm_view *fm, nvb_probe probe) {
    if (nvb_probe_can_skip(fm, probe)) {
        nvb_number_prefetch(fm->samples, probe.rows.begin >> fm->sample_shift);
        return false;
    }
    nvb_prefetch(nvb_block_of(fm, probe.rows.begin));
    nvb_prefetch(nvb_block_of(fm, probe.rows.end));
    return nvb_probe_goes_on(probe);
}

NVB_HD void nvb_count_exact(const nvb_find_args *args, uint64_t batch) {
    const nvb_fm_view *fm = &args->index.fm;
    const uint64_t first = batch * NVB_PREFETCH_BATCH, count = args->patterns.count - first;
    nvb_text patterns[NVB_PREFETCH_BATCH];
    nvb_probe probes[NVB_PREFETCH_BATCH];
    uint32_t active = 0;
    for (uint32_t k = 0; k < NVB_PREFETCH_BATCH && k < count; k++) {
        patterns[k] = nvb_strings_at(&args->patterns, first + k);
        probes[k] = nvb_start_probe(fm, patterns[k]);
    }
    for (uint32_t k = 0; k < NVB_PREFETCH_BATCH && k < count; k++)
        active |= (uint32_t)nvb_prefetch_probe(fm, probes[k]) << k;
    while (active) {
        for (uint32_t waiting = active; waiting; waiting &= waiting - 1) {
            const uint32_t k = nvb_lowest_bit(waiting) % NVB_PREFETCH_BATCH;
            probes[k] =
                nvb_step_probe(fm, probes[k], nvb_pattern_base(patterns[k], probes[k].left - 1));
            active ^= (uint32_t)!nvb_prefetch_probe(fm, probes[k]) << k;
        }
    }
    for (uint32_t k = 0; k < NVB_PREFETCH_BATCH && k < count; k++)
        args->counts[first + k] = nvb_finish_count(&args->index, patterns[k], probes[k]);
}
NVB_KERNEL(nvb_count_exact, nvb_find_args)

/* As nvb_step_probe. But until it has enough bases for the prefix table, a probe only gathers
 * them, as if the k-mer were its one row. */
NVB_HD nvb_probe nvb_step_variant(const nvb_fm_view *fm, uint64_t length, nvb_probe probe,
                                  uint32_t base) {
    const uint64_t done = length - probe.left;
    if (length < fm->prefix_length || done >= fm->prefix_length || base == NVB_N)
        return nvb_step_probe(fm, probe, base);
    const uint64_t kmer = probe.rows.begin | (uint64_t)base << (2 * done);
    nvb_probe next = {{kmer, kmer + 1}, probe.left - 1};
    if (done + 1 == fm->prefix_length) next.rows = nvb_fm_prefix_rows(fm, kmer);
    return next;
}

typedef struct {
    uint64_t occurrences, variants;
} nvb_variant_counts;

/* Backtracks with a probe for each mismatch so far, until there are more than `max` occurrences.
 * Writes the first `room` variants that occur. */
NVB_HD nvb_variant_counts nvb_find_variants(const nvb_find_args *args, uint64_t i, nvb_variant *out,
                                            uint64_t room) {
    const nvb_fm_view *fm = &args->index.fm;
    const nvb_text pattern = nvb_strings_at(&args->patterns, i);
    const uint64_t length = pattern.length;
    nvb_probe waiting[NVB_MOST_MISMATCHES];
    nvb_probe probe = {{0, length < fm->prefix_length ? fm->length + 1 : 1}, length};
    uint32_t depth = 0, tried = 0; /* The next base to try at each depth, in four bits. */
    nvb_variant_counts counts = {0, 0};
    while (counts.occurrences <= args->max) {
        if (nvb_probe_goes_on(probe)) {
            const uint32_t own = nvb_pattern_base(pattern, probe.left - 1);
            uint32_t base = depth < args->mismatches ? tried & 15 : 4;
            base += base == own;
            tried &= ~15U;
            if (base < 4) {
                waiting[depth++] = probe;
                tried = (tried | (base + 1)) << 4;
            }
            probe = nvb_step_variant(fm, length, probe, base < 4 ? base : own);
            continue;
        }
        const uint64_t count = nvb_count_occurrences(&args->index, probe.rows, length, args->max);
        const nvb_variant variant = {probe.rows, length, depth};
        if (count > 0 && counts.variants < room) out[counts.variants] = variant;
        counts.variants += count > 0;
        counts.occurrences += count;
        if (depth == 0) break;
        probe = waiting[--depth];
        tried >>= 4;
    }
    return counts;
}

NVB_HD void nvb_count_inexact(const nvb_find_args *args, uint64_t i) {
    args->counts[i] = nvb_find_variants(args, i, NULL, 0).occurrences;
}
NVB_KERNEL(nvb_count_inexact, nvb_find_args)

NVB_HD void nvb_count_variants(const nvb_find_args *args, uint64_t i) {
    const nvb_variant_counts counts = nvb_find_variants(args, i, &args->firsts[i], 1);
    const bool is_listed =
        counts.occurrences <= args->max && nvb_list_size(counts.occurrences, args->fault, i);
    args->sizes[i] = is_listed ? (uint32_t)counts.variants : 0;
}
NVB_KERNEL(nvb_count_variants, nvb_find_args)

NVB_HD void nvb_list_variants(const nvb_find_args *args, uint64_t i) {
    nvb_variant *out = args->variants + args->offsets[i];
    if (args->sizes[i] == 1) *out = args->firsts[i];
    if (args->sizes[i] > 1) nvb_find_variants(args, i, out, args->sizes[i]);
}
NVB_KERNEL(nvb_list_variants, nvb_find_args)

typedef struct {
    const nvb_index_range *ranges;
    uint64_t max;
    nvb_variant *variants;
} nvb_range_variant_args;

NVB_HD void nvb_range_variant(const nvb_range_variant_args *args, uint64_t i) {
    nvb_index_range range = args->ranges[i];
    if (range.length == 0 || range.count > args->max) range.rows = 0;
    const nvb_variant variant = {nvb_range_rows(range), range.length, 0};
    args->variants[i] = variant;
}
NVB_KERNEL(nvb_range_variant, nvb_range_variant_args)

typedef struct {
    nvb_index_view index;
    const uint64_t *rows;
    uint64_t *ranks, *fault;
} nvb_rank_row_args;

NVB_HD void nvb_rank_row(const nvb_rank_row_args *args, uint64_t i) {
    const nvb_fm_view *fm = &args->index.fm;
    const uint64_t row = args->rows[i];
    if (row > fm->length + 1) {
        nvb_note_fault(args->fault, i);
        return;
    }
    NVB_UNROLL
    for (uint32_t base = 0; base < 4; base++)
        args->ranks[4 * i + base] = nvb_fm_lf(fm, row, base) - fm->superblocks[base];
}
NVB_KERNEL(nvb_rank_row, nvb_rank_row_args)

typedef struct {
    const nvb_index_range *ranges;
    uint64_t rows, *fault;
} nvb_check_range_args;

NVB_HD void nvb_check_range(const nvb_check_range_args *args, uint64_t i) {
    const nvb_index_range range = args->ranges[i];
    if (range.rows > args->rows ||
        (range.rows > 0 && NVB_MAX(range.row, range.reverse_row) > args->rows - range.rows))
        nvb_note_fault(args->fault, i);
}
NVB_KERNEL(nvb_check_range, nvb_check_range_args)

typedef struct {
    nvb_index_view index;
    nvb_extension side;
    const uint8_t *bases;
    nvb_index_range *ranges;
} nvb_add_base_args;

NVB_HD void nvb_add_base(const nvb_add_base_args *args, uint64_t i) {
    nvb_index_range range =
        nvb_extend_range(&args->index, args->ranges[i], args->side, args->bases[i]);
    range.count =
        nvb_count_occurrences(&args->index, nvb_range_rows(range), range.length, UINT64_MAX);
    args->ranges[i] = range;
}
NVB_KERNEL(nvb_add_base, nvb_add_base_args)
