/* Exact search and locating. No result depends on how dense the index's tables are. */
#pragma once
#include "nvbio/fmindex/rank.h"

/* Where an empty range lies means nothing. */
typedef struct {
    uint64_t begin, end;
} nvb_rows;

NVB_HD uint64_t nvb_row_count(nvb_rows rows) { return rows.end - rows.begin; }

/* From the rows that start with a pattern, those that start with `base` and then the pattern. */
NVB_HD nvb_rows nvb_fm_extend(const nvb_fm_view *fm, nvb_rows rows, uint32_t base) {
    const nvb_rows extended = {nvb_fm_lf(fm, rows.begin, base), nvb_fm_lf(fm, rows.end, base)};
    return extended;
}

/* Numbers the `count` bases before `end`, the first being the most significant. */
NVB_HD uint64_t nvb_kmer_before(const uint64_t *bases, uint64_t end, uint32_t count) {
    return nvb_dna_reverse(nvb_dna_window(bases, end - count)) >> 1 >> (63 - 2 * count);
}

/* The rows that start with a k-mer of the table's length. */
NVB_HD nvb_rows nvb_fm_prefix_rows(const nvb_fm_view *fm, uint64_t kmer) {
    nvb_rows rows = {nvb_number_at(fm->prefix_rows, kmer),
                     nvb_number_at(fm->prefix_rows, kmer + 1)};
    /* A suffix shorter than k sorts straight after the k-mer that pads it with Ts. */
    for (uint32_t kept = fm->prefix_length; kept > 0 && (kmer & 3) == NVB_T;) {
        kmer >>= 2;
        kept--;
        rows.end -= kept <= fm->length && kmer == (fm->tail & nvb_low_mask(2 * kept));
    }
    return rows;
}

/* The rows that start with bases [begin, end) of a packed string. */
NVB_HD nvb_rows nvb_fm_search(const nvb_fm_view *fm, const uint64_t *bases, uint64_t begin,
                              uint64_t end) {
    nvb_rows rows = {0, fm->length + 1};
    if (end - begin >= fm->prefix_length) {
        rows = nvb_fm_prefix_rows(fm, nvb_kmer_before(bases, end, fm->prefix_length));
        end -= fm->prefix_length;
    }
    while (end > begin && rows.begin < rows.end)
        rows = nvb_fm_extend(fm, rows, nvb_dna_at(bases, --end));
    return rows;
}

NVB_HD bool nvb_fm_is_sampled(const nvb_fm_view *fm, uint64_t row) {
    return (row & nvb_low_mask(fm->sample_shift)) == 0;
}

/* Where a row's suffix starts in the text. A damaged index may give any number, but gives one. */
NVB_HD uint64_t nvb_fm_locate(const nvb_fm_view *fm, uint64_t row) {
    uint64_t steps = 0;
    for (; !nvb_fm_is_sampled(fm, row); steps++) {
        if (row == fm->marker_row || steps > fm->length) return steps;
        row = nvb_fm_lf(fm, row, nvb_fm_symbol(fm, row));
    }
    return nvb_number_at(fm->samples, row >> fm->sample_shift) + steps;
}
