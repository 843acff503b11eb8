/* The public index's rank, extension, count and locate. */
#include "nvbio/fmindex/find_kernels.h"
#include "nvbio/fmindex/locate_kernels.h"
#include "nvbio/strings/alphabet.h"

nvb_index_view nvb_view_index(nvb_stream *stream, const nvb_index *index,
                              const nvb_strings *patterns) {
    nvb_check_device(stream, &index->fm.blocks);
    if (patterns) nvb_check_strings(stream, patterns);
    if (patterns && patterns->alphabet == NVB_PROTEIN)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "an index of DNA cannot be searched for protein");
    return (nvb_index_view){index->fm.view, index->reverse.view, index->genome.view,
                            index->joins.view};
}

void nvb_check_bidirectional(nvb_stream *stream, const nvb_index *index) {
    if (!index->reverse.view.blocks)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "the index was not made bidirectional");
}

nvb_status nvb_index_rank(nvb_stream *stream, const nvb_index *index, const uint64_t *d_rows,
                          uint64_t count, uint64_t *d_ranks, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_rank_row_args args = {nvb_view_index(stream, index, NULL), d_rows, d_ranks,
                                    nvb_new_fault(stream)};
    nvb_rank_row_each(stream, &args, count);
    nvb_check_fault(stream, args.fault, "query", "is for a row that the index lacks");
    return nvb_end_call(stream, mark, err);
}

nvb_index_range nvb_index_root(const nvb_index *index) {
    return (nvb_index_range){.rows = index->fm.view.length + 1};
}

static void check_ranges(nvb_stream *stream, const nvb_index *index,
                         const nvb_index_range *d_ranges, uint64_t count) {
    const nvb_check_range_args args = {d_ranges, nvb_index_root(index).rows, nvb_new_fault(stream)};
    nvb_check_range_each(stream, &args, count);
    nvb_check_fault(stream, args.fault, "range", "has rows that the index lacks");
}

nvb_status nvb_index_extend(nvb_stream *stream, const nvb_index *index, nvb_extension side,
                            const uint8_t *d_bases, nvb_index_range *d_ranges, uint64_t count,
                            nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_add_base_args args = {nvb_view_index(stream, index, NULL), side, d_bases, d_ranges};
    if ((unsigned)side > NVB_EXTEND_RIGHT)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "a range extends to the left or to the right");
    if (side == NVB_EXTEND_RIGHT) nvb_check_bidirectional(stream, index);
    check_ranges(stream, index, d_ranges, count);
    nvb_add_base_each(stream, &args, count);
    return nvb_end_call(stream, mark, err);
}

static nvb_find_args start_finding(nvb_stream *stream, const nvb_index *index,
                                   const nvb_strings *patterns, uint32_t mismatches, uint64_t max) {
    if (mismatches > NVB_MOST_MISMATCHES)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "a search allows at most %d mismatches",
                        NVB_MOST_MISMATCHES);
    return (nvb_find_args){.index = nvb_view_index(stream, index, patterns),
                           .patterns = *patterns,
                           .mismatches = mismatches,
                           .max = max};
}

nvb_status nvb_index_count(nvb_stream *stream, const nvb_index *index, const nvb_strings *patterns,
                           uint32_t mismatches, uint64_t *d_counts, nvb_error *err) {
    nvb_find_args args = start_finding(stream, index, patterns, mismatches, UINT64_MAX);
    args.counts = d_counts;
    if (mismatches == 0)
        nvb_count_exact_each(stream, &args, nvb_prefetch_batches(stream, patterns->count));
    else
        nvb_count_inexact_each(stream, &args, patterns->count);
    return nvb_stream_finish(stream, err);
}

/* Needs the first three members of `args`. */
static void list_occurrences(nvb_stream *stream, nvb_locate_rows_args args, uint64_t variants,
                             uint64_t lists, nvb_lists *out) {
    if (variants > UINT32_MAX)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "a call locates fewer than 2^32 ranges");
    args.sizes = NVB_SCRATCH(stream, uint32_t, variants);
    args.fault = nvb_new_fault(stream);
    nvb_size_variant_each(stream, &args, variants);
    nvb_check_fault(stream, args.fault, "range", NVB_LIST_TOO_LONG);
    args.by_variant = nvb_expand(stream, args.sizes, variants);

    const uint64_t rows = args.by_variant.total;
    args.located = NVB_SCRATCH(stream, nvb_occurrence, rows);
    args.is_kept = NVB_SCRATCH(stream, uint32_t, rows);
    nvb_locate_rows_each(stream, &args, nvb_prefetch_batches(stream, rows));
    const nvb_groups kept = nvb_scan(stream, args.is_kept, rows);
    args.positions = kept.offsets;
    args.list_offsets = NVB_SCRATCH(stream, uint64_t, lists + 1);
    nvb_offset_list_each(stream, &args, lists + 1);
    const nvb_groups by_list = {.offsets = args.list_offsets, .total = kept.total};
    args.listed = nvb_make_lists(stream, by_list, lists, sizeof *args.listed, out);
    nvb_keep_occurrence_each(stream, &args, rows);
}

nvb_status nvb_index_locate(nvb_stream *stream, const nvb_index *index, const nvb_strings *patterns,
                            uint32_t mismatches, uint64_t max, nvb_lists *out, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const uint64_t count = patterns->count;
    nvb_find_args args = start_finding(stream, index, patterns, mismatches, max);
    args.fault = nvb_new_fault(stream);
    args.sizes = NVB_SCRATCH(stream, uint32_t, count);
    args.firsts = NVB_SCRATCH(stream, nvb_variant, count);
    nvb_count_variants_each(stream, &args, count);
    nvb_check_fault(stream, args.fault, "pattern", NVB_LIST_TOO_LONG);
    const nvb_groups by_pattern = nvb_scan(stream, args.sizes, count);
    args.offsets = by_pattern.offsets;
    args.variants = NVB_SCRATCH(stream, nvb_variant, by_pattern.total);
    nvb_list_variants_each(stream, &args, count);
    const nvb_locate_rows_args rows = {
        .index = args.index, .variants = args.variants, .first_variants = args.offsets};
    list_occurrences(stream, rows, by_pattern.total, count, out);
    return nvb_end_call_with(stream, mark, out, err);
}

nvb_status nvb_index_locate_ranges(nvb_stream *stream, const nvb_index *index,
                                   const nvb_index_range *d_ranges, uint64_t count, uint64_t max,
                                   nvb_lists *out, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_range_variant_args args = {d_ranges, max, NVB_SCRATCH(stream, nvb_variant, count)};
    const nvb_locate_rows_args rows = {.index = nvb_view_index(stream, index, NULL),
                                       .variants = args.variants};
    check_ranges(stream, index, d_ranges, count);
    nvb_range_variant_each(stream, &args, count);
    list_occurrences(stream, rows, count, count, out);
    return nvb_end_call_with(stream, mark, out, err);
}
