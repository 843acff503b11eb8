#include "nvbio/toolkit/qgram_index.h"

#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/parallel/call.h"

static void fill_index(nvb_stream *stream, const nvb_seed_set *grams, nvb_qgram_index *index) {
    const uint64_t rows = grams->by_string.total;
    const uint32_t code_bits = grams->length * nvb_symbol_bits(grams->set.alphabet);
    const uint32_t bucket_bits = NVB_MIN(code_bits, nvb_bits_for(rows / 2));
    *index = (nvb_qgram_index){.alphabet = grams->set.alphabet,
                               .q = grams->length,
                               .strings = grams->set.count,
                               .longest = grams->longest};
    nvb_qgram_rows *view = &index->view;
    view->rows = rows;
    view->buckets = UINT64_C(1) << bucket_bits;
    view->shift = code_bits - bucket_bits;
    view->codes = nvb_stream_alloc(stream, rows * sizeof *view->codes, &index->codes);
    view->positions = nvb_stream_alloc(stream, rows * sizeof *view->positions, &index->positions);
    view->directory =
        nvb_stream_alloc(stream, (view->buckets + 1) * sizeof *view->directory, &index->directory);
    nvb_encode_grams(stream, grams, view->codes, view->positions);
    nvb_sort_keys(stream, view->codes, view->positions, rows, code_bits);
    nvb_list_buckets_each(stream, view, nvb_prefetch_batches(stream, view->buckets));
}

nvb_status nvb_qgram_index_build(nvb_stream *stream, const nvb_strings *set, uint32_t q,
                                 uint32_t step, nvb_qgram_index **out, nvb_error *err) {
    *out = NULL;
    nvb_qgram_index *index = calloc(1, sizeof *index);
    if (!index) return nvb_out_of_memory(err);
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_seed_set grams = nvb_number_grams(stream, set, q, step);
    if (grams.by_string.total > UINT32_MAX)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT,
                        "an index holds fewer than 2^32 q-grams: take a longer step");
    if (nvb_stream_ok(stream)) fill_index(stream, &grams, index);
    const nvb_status status = nvb_end_call(stream, mark, err);
    nvb_scratch_trim(stream); /* The sort took more than the index keeps. */
    return NVB_HAND_OVER(status, index, out, nvb_qgram_index_free);
}

void nvb_qgram_index_free(nvb_qgram_index *index) {
    if (!index) return;
    nvb_buffer_free(&index->codes);
    nvb_buffer_free(&index->positions);
    nvb_buffer_free(&index->directory);
    free(index);
}

nvb_status nvb_qgram_count(nvb_stream *stream, const nvb_qgram_index *index,
                           const uint64_t *d_codes, uint64_t count, uint64_t *d_counts,
                           nvb_error *err) {
    NVB_TRY(nvb_check_owner(stream, &index->directory, "q-gram index", err));
    const nvb_qgram_find_args args = {
        .hits = {.index = index->view, .codes = d_codes, .count = count}, .counts = d_counts};
    nvb_find_codes_each(stream, &args, nvb_prefetch_batches(stream, count));
    return nvb_stream_finish(stream, err);
}

nvb_qgram_hits nvb_find_qgram_hits(nvb_stream *stream, const nvb_qgram_index *index,
                                   const uint64_t *d_codes, uint64_t count, uint64_t max) {
    nvb_qgram_find_args args = {.hits = {.index = index->view,
                                         .codes = d_codes,
                                         .count = count,
                                         .max = max,
                                         .first_rows = NVB_SCRATCH(stream, uint32_t, count),
                                         .sizes = NVB_SCRATCH(stream, uint32_t, count)}};
    nvb_find_codes_each(stream, &args, nvb_prefetch_batches(stream, count));
    args.hits.by_code = nvb_scan(stream, args.hits.sizes, count);
    return args.hits;
}

nvb_status nvb_qgram_locate(nvb_stream *stream, const nvb_qgram_index *index,
                            const uint64_t *d_codes, uint64_t count, nvb_lists *out,
                            nvb_error *err) {
    *out = (nvb_lists){0};
    NVB_TRY(nvb_check_owner(stream, &index->directory, "q-gram index", err));
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_qgram_find_args args = {.hits =
                                    nvb_find_qgram_hits(stream, index, d_codes, count, UINT64_MAX)};
    args.positions = nvb_make_lists(stream, args.hits.by_code, count, sizeof *args.positions, out);
    nvb_position_hits_each(stream, &args, nvb_prefetch_batches(stream, args.hits.by_code.total));
    return nvb_end_call_with(stream, mark, out, err);
}
