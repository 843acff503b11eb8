/* Maximal exact matches. Each search runs twice: to count its results, and then to write them. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/match.h"

typedef struct {
    nvb_index_view index;
    nvb_strings patterns;
    uint32_t min_length;
    uint64_t max, *fault;
    uint32_t *sizes;           /* Of the lists that the next scan lays out. */
    nvb_groups seeds;          /* Each pattern's infixes of the least length. */
    const uint64_t *positions; /* Where the results of each seed or pattern go. */
    uint64_t *list_offsets;
    void *items; /* NULL while they are being counted. */
} nvb_mem_args;

NVB_HD void nvb_count_mem_seeds(const nvb_mem_args *args, uint64_t i) {
    const uint64_t ends = nvb_strings_at(&args->patterns, i).length + 1;
    args->sizes[i] =
        nvb_list_size(ends - NVB_MIN(ends, (uint64_t)args->min_length), args->fault, i);
}
NVB_KERNEL(nvb_count_mem_seeds, nvb_mem_args)

NVB_HD bool nvb_row_occurs(const nvb_index_view *index, uint64_t row, uint64_t length) {
    const nvb_rows alone = {row, row + 1};
    return nvb_count_occurrences(index, alone, length, 1) > 0;
}

/* Whether the row's suffix has this base before it in its run. */
NVB_HD bool nvb_row_follows(const nvb_index_view *index, uint64_t row, uint32_t base) {
    const nvb_fm_view *fm = &index->fm;
    return row != fm->marker_row && nvb_fm_symbol(fm, row) == base &&
           nvb_row_occurs(index, nvb_fm_lf(fm, row, base), 2);
}

/* The MEM that starts with a seed's row. */
NVB_HD nvb_mem nvb_mem_at(const nvb_index_view *index, nvb_text pattern, uint64_t begin,
                          uint64_t row) {
    const nvb_row_site site = nvb_site_of_row(index, row);
    const nvb_text rest =
        nvb_text_infix(pattern, begin, NVB_MIN(pattern.length, begin + site.after));
    const nvb_mem mem = {begin,
                         begin + nvb_matching_bases(rest, index->genome.bases, site.position),
                         site.contig, nvb_offset_of_site(index, site)};
    return mem;
}

NVB_HD void nvb_find_mems(const nvb_mem_args *args, uint64_t seed) {
    if (args->items && args->sizes[seed] == 0) return;
    const nvb_index_view *index = &args->index;
    const uint32_t owner = args->seeds.owners[seed], length = args->min_length;
    const nvb_text pattern = nvb_strings_at(&args->patterns, owner);
    const uint64_t begin = seed - args->seeds.offsets[owner];
    const uint32_t before = begin > 0 ? nvb_pattern_base(pattern, begin - 1) : (uint32_t)NVB_N;
    nvb_rows rows = nvb_pattern_rows(&index->fm, nvb_text_infix(pattern, begin, begin + length));
    if (nvb_row_count(rows) > args->max &&
        nvb_count_occurrences(index, rows, length, args->max) > args->max)
        rows.end = rows.begin;
    uint64_t count = 0;
    for (uint64_t row = rows.begin; row < rows.end; row++) {
        if (nvb_row_follows(index, row, before) || !nvb_row_occurs(index, row, length)) continue;
        if (args->items)
            ((nvb_mem *)args->items)[args->positions[seed] + count] =
                nvb_mem_at(index, pattern, begin, row);
        count++;
    }
    if (!args->items) args->sizes[seed] = nvb_list_size(count, args->fault, owner);
}
NVB_KERNEL(nvb_find_mems, nvb_mem_args)

NVB_HD void nvb_offset_mems(const nvb_mem_args *args, uint64_t pattern) {
    args->list_offsets[pattern] = args->positions[args->seeds.offsets[pattern]];
}
NVB_KERNEL(nvb_offset_mems, nvb_mem_args)

NVB_HD bool nvb_range_occurs(const nvb_index_view *index, nvb_index_range range) {
    return nvb_count_occurrences(index, nvb_range_rows(range), range.length, 0) > 0;
}

/* Extends a match over a pattern while it occurs. Its other side stays at `fixed`. Joins rarely
 * matter, so they are checked at each step only if the result fails without that. */
NVB_HD nvb_index_range nvb_stretch_match(const nvb_index_view *index, nvb_text pattern,
                                         nvb_index_range start, uint64_t fixed,
                                         nvb_extension side) {
    const bool is_left = side == NVB_EXTEND_LEFT;
    const uint64_t longest = is_left ? fixed : pattern.length - fixed;
    for (bool checks = false;; checks = true) {
        nvb_index_range range = start;
        while (range.length < longest) {
            const uint64_t at = is_left ? fixed - 1 - range.length : fixed + range.length;
            const nvb_index_range next =
                nvb_extend_range(index, range, side, nvb_pattern_base(pattern, at));
            if (next.rows == 0 || (checks && !nvb_range_occurs(index, next))) break;
            range = next;
        }
        if (checks || range.length == start.length || nvb_range_occurs(index, range)) return range;
    }
}

/* No SMEM that is still to come ends before `end`, so none starts before the longest match that
 * ends there. */
NVB_HD void nvb_find_smems(const nvb_mem_args *args, uint64_t i) {
    const nvb_index_view *index = &args->index;
    const nvb_text pattern = nvb_strings_at(&args->patterns, i);
    const nvb_index_range root = {0, 0, 0, index->fm.length + 1, 0};
    uint64_t count = 0;
    for (uint64_t end = args->min_length; end <= pattern.length;) {
        if (args->items && count == args->sizes[i]) return;
        const nvb_index_range match = nvb_stretch_match(index, pattern, root, end, NVB_EXTEND_LEFT);
        const uint64_t begin = end - match.length;
        if (match.length < args->min_length) {
            end = begin + args->min_length;
            continue;
        }
        end = begin + nvb_stretch_match(index, pattern, match, begin, NVB_EXTEND_RIGHT).length;
        const nvb_infix smem = {i, begin, end++};
        if (args->items) ((nvb_infix *)args->items)[args->positions[i] + count] = smem;
        count++;
    }
    if (!args->items) args->sizes[i] = nvb_list_size(count, args->fault, i);
}
NVB_KERNEL(nvb_find_smems, nvb_mem_args)
