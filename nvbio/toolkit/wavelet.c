#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/strings/alphabet.h"
#include "nvbio/toolkit/wavelet_kernels.h"

struct nvb_wavelet {
    nvb_wavelet_view view;
    nvb_alphabet alphabet;
    nvb_buffer bwt, sampled, samples, starts;
};

static void build(nvb_stream *stream, const nvb_encoding *encoding, nvb_wavelet *index) {
    nvb_wavelet_view *view = &index->view;
    const uint64_t rows = encoding->rows, strings = encoding->count;
    const uint64_t slots = strings + encoding->length / NVB_SAMPLED_POSITIONS + 1;
    uint64_t *d_rows = NVB_SCRATCH(stream, uint64_t, slots);
    uint16_t *d_values = NVB_SCRATCH(stream, uint16_t, rows);
    if (!nvb_stream_ok(stream)) return;
    nvb_fill(stream, d_rows, 0xff, slots * sizeof *d_rows);
    const nvb_sorted_rows sorted = {
        .values = d_values, .marker_rows = d_rows, .sampled_rows = d_rows + strings};
    nvb_sort_encoding(stream, encoding, sorted);

    uint32_t levels = 0;
    view->symbols = nvb_alphabet_size(encoding->alphabet);
    while (view->symbols >> levels) levels++;
    view->bwt = nvb_matrix_build(stream, d_values, rows, levels, &index->bwt);
    view->strings = strings;
    view->starts = nvb_upload(stream, encoding->starts, strings * sizeof(uint64_t), &index->starts);

    view->sampled = nvb_bits_alloc(stream, rows, &index->sampled);
    nvb_mark_sampled_each(stream, &(nvb_sampling_args){*view, d_rows}, slots);
    const uint64_t samples = nvb_bits_count(stream, view->sampled, rows);
    view->samples = nvb_stream_alloc(stream, samples * sizeof(uint64_t), &index->samples);
    nvb_store_sampled_each(stream, &(nvb_sampling_args){*view, d_rows}, slots);
}

nvb_status nvb_wavelet_from_strings(nvb_stream *stream, const nvb_strings *set, nvb_wavelet **out,
                                    nvb_error *err) {
    *out = NULL;
    nvb_wavelet *index = calloc(1, sizeof *index);
    if (!index) return nvb_out_of_memory(err);
    index->alphabet = set->alphabet;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_encoding encoding = nvb_encode_set(stream, set);
    build(stream, &encoding, index);
    const nvb_status status = nvb_end_call(stream, mark, err);
    nvb_scratch_trim(stream);
    return NVB_HAND_OVER(status, index, out, nvb_wavelet_free);
}

void nvb_wavelet_free(nvb_wavelet *index) {
    if (!index) return;
    nvb_buffer_free(&index->bwt);
    nvb_buffer_free(&index->sampled);
    nvb_buffer_free(&index->samples);
    nvb_buffer_free(&index->starts);
    free(index);
}

uint64_t nvb_wavelet_rows(const nvb_wavelet *index) { return index->view.bwt.length; }

nvb_status nvb_wavelet_access(nvb_stream *stream, const nvb_wavelet *index, const uint64_t *d_rows,
                              uint64_t count, int32_t *d_symbols, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_check_device(stream, &index->bwt);
    const nvb_wavelet_row_args args = {
        .index = index->view, .rows = d_rows, .symbols = d_symbols, .fault = nvb_new_fault(stream)};
    nvb_access_wavelet_each(stream, &args, count);
    nvb_check_fault(stream, args.fault, "query", "is for a row that the index lacks");
    return nvb_end_call(stream, mark, err);
}

nvb_status nvb_wavelet_rank(nvb_stream *stream, const nvb_wavelet *index, const int32_t *d_symbols,
                            const uint64_t *d_rows, uint64_t count, uint64_t *d_ranks,
                            nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_check_device(stream, &index->bwt);
    const nvb_wavelet_row_args args = {.index = index->view,
                                       .rows = d_rows,
                                       .asked = d_symbols,
                                       .ranks = d_ranks,
                                       .fault = nvb_new_fault(stream)};
    nvb_rank_wavelet_each(stream, &args, count);
    nvb_check_fault(stream, args.fault, "query", "is for a row or symbol that the index lacks");
    return nvb_end_call(stream, mark, err);
}

static nvb_wavelet_search_args start_search(nvb_stream *stream, const nvb_wavelet *index,
                                            const nvb_strings *patterns) {
    nvb_check_device(stream, &index->bwt);
    nvb_check_strings(stream, patterns);
    if (patterns->alphabet != index->alphabet)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "patterns must be in the index's alphabet, %s",
                        nvb_alphabet_name(index->alphabet));
    return (nvb_wavelet_search_args){.index = index->view, .patterns = *patterns};
}

nvb_status nvb_wavelet_count(nvb_stream *stream, const nvb_wavelet *index,
                             const nvb_strings *patterns, uint64_t *d_counts, nvb_error *err) {
    nvb_wavelet_search_args args = start_search(stream, index, patterns);
    args.counts = d_counts;
    nvb_count_in_wavelet_each(stream, &args, patterns->count);
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_wavelet_locate(nvb_stream *stream, const nvb_wavelet *index,
                              const nvb_strings *patterns, uint64_t max, nvb_lists *out,
                              nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const uint64_t count = patterns->count;
    nvb_wavelet_search_args args = start_search(stream, index, patterns);
    args.max = max;
    args.first_rows = NVB_SCRATCH(stream, uint64_t, count);
    args.sizes = NVB_SCRATCH(stream, uint32_t, count);
    args.fault = nvb_new_fault(stream);
    nvb_find_in_wavelet_each(stream, &args, count);
    nvb_check_fault(stream, args.fault, "pattern", NVB_LIST_TOO_LONG);
    args.by_pattern = nvb_expand(stream, args.sizes, count);
    args.occurrences = nvb_make_lists(stream, args.by_pattern, count, sizeof(nvb_occurrence), out);
    nvb_locate_in_wavelet_each(stream, &args, args.by_pattern.total);
    return nvb_end_call_with(stream, mark, out, err);
}
