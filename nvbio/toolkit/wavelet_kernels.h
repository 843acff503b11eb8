#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/matrix.h"
#include "nvbio/fmindex/search.h"
#include "nvbio/parallel/call.h"
#include "nvbio/sufsort/encoding.h"
#include "nvbio/wavelet.h"

/* Positions are those of the set's encoding. Each string's start is sampled, and so is every
 * NVB_SAMPLED_POSITIONS-th position, which bounds the walk to a sample. */
typedef struct {
    nvb_matrix bwt;         /* Each symbol plus 1, or 0 for a marker. */
    nvb_bit_block *sampled; /* Marks the rows whose positions are in `samples`. */
    uint64_t *samples;
    const uint64_t *starts;
    uint64_t strings;
    uint32_t symbols;
} nvb_wavelet_view;

typedef struct {
    nvb_wavelet_view index;
    const uint64_t *rows; /* Of each string, then of each sampled position; all ones for a digit. */
} nvb_sampling_args;

NVB_HD void nvb_mark_sampled(const nvb_sampling_args *args, uint64_t i) {
    if (args->rows[i] != UINT64_MAX) nvb_bit_set(args->index.sampled, args->rows[i]);
}
NVB_KERNEL(nvb_mark_sampled, nvb_sampling_args)

NVB_HD void nvb_store_sampled(const nvb_sampling_args *args, uint64_t i) {
    const nvb_wavelet_view *index = &args->index;
    const bool is_string = i < index->strings;
    const uint64_t position =
        is_string ? index->starts[i] : (i - index->strings) * NVB_SAMPLED_POSITIONS;
    if (args->rows[i] == UINT64_MAX || (is_string && position % NVB_SAMPLED_POSITIONS == 0)) return;
    index->samples[nvb_ones_before(index->sampled, args->rows[i])] = position;
}
NVB_KERNEL(nvb_store_sampled, nvb_sampling_args)

typedef struct {
    nvb_wavelet_view index;
    const uint64_t *rows;
    const int32_t *asked;
    int32_t *symbols;
    uint64_t *ranks, *fault;
} nvb_wavelet_row_args;

NVB_HD void nvb_access_wavelet(const nvb_wavelet_row_args *args, uint64_t i) {
    uint64_t row = args->rows[i];
    if (row < args->index.bwt.length)
        args->symbols[i] = (int32_t)nvb_matrix_follow(&args->index.bwt, &row) - 1;
    else
        nvb_note_fault(args->fault, i);
}
NVB_KERNEL(nvb_access_wavelet, nvb_wavelet_row_args)

NVB_HD void nvb_rank_wavelet(const nvb_wavelet_row_args *args, uint64_t i) {
    const nvb_matrix *bwt = &args->index.bwt;
    const uint32_t value = (uint32_t)args->asked[i] + 1;
    if (args->rows[i] <= bwt->length && value <= args->index.symbols)
        args->ranks[i] = nvb_matrix_lf(bwt, args->rows[i], value) - nvb_matrix_lf(bwt, 0, value);
    else
        nvb_note_fault(args->fault, i);
}
NVB_KERNEL(nvb_rank_wavelet, nvb_wavelet_row_args)

typedef struct {
    nvb_wavelet_view index;
    nvb_strings patterns;
    uint64_t *counts;
    uint64_t max, *first_rows, *fault;
    uint32_t *sizes;
    nvb_groups by_pattern;
    nvb_occurrence *occurrences;
} nvb_wavelet_search_args;

NVB_HD nvb_rows nvb_wavelet_search(const nvb_wavelet_view *index, nvb_text pattern) {
    nvb_rows rows = {0, pattern.length ? index->bwt.length : 0};
    for (uint64_t i = pattern.length; i > 0 && rows.begin < rows.end; i--) {
        const uint32_t value = nvb_text_at(pattern, i - 1) + 1;
        if (value > index->symbols) rows.end = rows.begin;
        for (uint32_t level = 0; level < index->bwt.levels; level++) {
            rows.begin = nvb_matrix_step(&index->bwt, level, rows.begin, value >> level & 1);
            rows.end = nvb_matrix_step(&index->bwt, level, rows.end, value >> level & 1);
        }
    }
    return rows;
}

NVB_HD void nvb_count_in_wavelet(const nvb_wavelet_search_args *args, uint64_t i) {
    args->counts[i] =
        nvb_row_count(nvb_wavelet_search(&args->index, nvb_strings_at(&args->patterns, i)));
}
NVB_KERNEL(nvb_count_in_wavelet, nvb_wavelet_search_args)

NVB_HD void nvb_find_in_wavelet(const nvb_wavelet_search_args *args, uint64_t i) {
    const nvb_rows rows = nvb_wavelet_search(&args->index, nvb_strings_at(&args->patterns, i));
    const uint64_t count = nvb_row_count(rows);
    args->first_rows[i] = rows.begin;
    args->sizes[i] = count <= args->max ? nvb_list_size(count, args->fault, i) : 0;
}
NVB_KERNEL(nvb_find_in_wavelet, nvb_wavelet_search_args)

NVB_HD void nvb_locate_in_wavelet(const nvb_wavelet_search_args *args, uint64_t i) {
    const nvb_wavelet_view *index = &args->index;
    const uint32_t pattern = args->by_pattern.owners[i];
    uint64_t row = args->first_rows[pattern] + (i - args->by_pattern.offsets[pattern]), steps = 0;
    for (; !nvb_bit_at(index->sampled, row); steps++) nvb_matrix_follow(&index->bwt, &row);
    const uint64_t position = index->samples[nvb_ones_before(index->sampled, row)] + steps;
    const uint64_t string = nvb_encoded_string(index->starts, index->strings, position);
    const nvb_occurrence found = {position - index->starts[string], (uint32_t)string, 0};
    args->occurrences[i] = found;
}
NVB_KERNEL(nvb_locate_in_wavelet, nvb_wavelet_search_args)
