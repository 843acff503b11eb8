/* The steps of the public searches, in which a match that spans a join is none. */
#pragma once
#include "nvbio/fmindex/index.h"
#include "nvbio/fmindex/pattern.h"
#include "nvbio/parallel/call.h"
NVB_BEGIN_DECLS

typedef struct {
    nvb_fm_view fm, reverse;
    nvb_genome_view genome;
    nvb_joins_view joins;
} nvb_index_view;

/* Fails the stream unless it can search the index, and for these patterns if there are any. */
nvb_index_view nvb_view_index(nvb_stream *stream, const nvb_index *index,
                              const nvb_strings *patterns);
void nvb_check_bidirectional(nvb_stream *stream, const nvb_index *index);

/* Where a row's suffix starts, and how many bases of its run lie to either side of there. */
typedef struct {
    uint64_t position, before, after;
    uint32_t contig;
} nvb_row_site;

NVB_HD nvb_row_site nvb_site_of_text(const nvb_index_view *index, uint64_t text) {
    nvb_row_site site = {0, 0, 0, 0};
    if (text >= index->fm.length) return site;
    const nvb_run *run = nvb_find_run(&index->genome, text, true);
    site.before = text - run->text;
    site.position = run->begin + site.before;
    site.after = run->end - site.position;
    site.contig = run->contig;
    return site;
}

NVB_HD nvb_row_site nvb_site_of_row(const nvb_index_view *index, uint64_t row) {
    return nvb_site_of_text(index, nvb_fm_locate(&index->fm, row));
}

NVB_HD uint64_t nvb_offset_of_site(const nvb_index_view *index, nvb_row_site site) {
    return site.position - index->genome.contigs[site.contig].begin;
}

/* Counts the occurrences among the rows of a string of this length. It may stop above `max`. */
NVB_HD uint64_t nvb_count_occurrences(const nvb_index_view *index, nvb_rows rows, uint64_t length,
                                      uint64_t max) {
    if (length == 0 || rows.begin == rows.end) return 0;
    if (index->genome.run_count == 1) return nvb_row_count(rows);
    if (index->joins.near && length <= NVB_JOIN_REACH)
        return nvb_row_count(rows) - nvb_count_spanning(&index->joins, rows, (uint32_t)length);
    uint64_t count = 0;
    for (uint64_t row = rows.begin; row < rows.end && count <= max; row++)
        count += nvb_site_of_row(index, row).after >= length;
    return count;
}

/* An exact search from a pattern's end: the rows of all but its first `left` bases. */
typedef struct {
    nvb_rows rows;
    uint64_t left;
} nvb_probe;

NVB_HD bool nvb_probe_goes_on(nvb_probe probe) {
    return probe.left > 0 && probe.rows.begin < probe.rows.end;
}

/* Takes what the prefix table can give. */
NVB_HD nvb_probe nvb_start_probe(const nvb_fm_view *fm, nvb_text pattern) {
    nvb_probe probe = {{0, fm->length + 1}, pattern.length};
    uint32_t count = fm->prefix_length;
    if (pattern.length < count) return probe;
    probe.left -= count;
    const uint64_t bases = nvb_pattern_window(pattern, probe.left, &count);
    if (count == fm->prefix_length)
        probe.rows = nvb_fm_prefix_rows(fm, nvb_dna_reverse(bases) >> 1 >> (63 - 2 * count));
    else
        probe.rows.end = 0;
    return probe;
}

NVB_HD nvb_probe nvb_step_probe(const nvb_fm_view *fm, nvb_probe probe, uint32_t base) {
    probe.left--;
    if (base == NVB_N)
        probe.rows.end = probe.rows.begin;
    else
        probe.rows = nvb_fm_extend(fm, probe.rows, base);
    return probe;
}

NVB_HD nvb_rows nvb_pattern_rows(const nvb_fm_view *fm, nvb_text pattern) {
    nvb_probe probe = nvb_start_probe(fm, pattern);
    while (nvb_probe_goes_on(probe))
        probe = nvb_step_probe(fm, probe, nvb_pattern_base(pattern, probe.left - 1));
    return probe.rows;
}

NVB_HD nvb_rows nvb_range_rows(nvb_index_range range) {
    const nvb_rows rows = {range.row, range.row + range.rows};
    return rows;
}

/* Leaves `count` as it was. In the other direction, the string's rows are in order of the base that
 * is being added, so the new range starts after those of smaller bases. */
NVB_HD nvb_index_range nvb_extend_range(const nvb_index_view *index, nvb_index_range range,
                                        nvb_extension side, uint32_t base) {
    range.length++;
    if (base >= NVB_N) range.rows = 0;
    if (range.rows == 0) return range;
    const bool is_left = side == NVB_EXTEND_LEFT;
    const nvb_fm_view *fm = is_left ? &index->fm : &index->reverse;
    const uint64_t first = is_left ? range.row : range.reverse_row;
    const nvb_rows rows = {first, first + range.rows};
    uint64_t other = is_left ? range.reverse_row : range.row;
    for (uint32_t smaller = 0; smaller < base; smaller++)
        other += nvb_row_count(nvb_fm_extend(fm, rows, smaller));
    const nvb_rows extended = nvb_fm_extend(fm, rows, base);
    range.row = is_left ? extended.begin : other;
    range.reverse_row = is_left ? other : extended.begin;
    range.rows = nvb_row_count(extended);
    return range;
}

NVB_END_DECLS
