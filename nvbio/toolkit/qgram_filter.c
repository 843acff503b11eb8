#include "nvbio/base/error.h"
#include "nvbio/parallel/call.h"
#include "nvbio/strings/alphabet.h"
#include "nvbio/toolkit/qgram_filter_kernels.h"

static void find_hits(nvb_stream *stream, const nvb_qgram_index *index, const nvb_seed_set *grams,
                      uint64_t max, nvb_filter_args *args) {
    const uint64_t count = grams->by_string.total;
    uint64_t *d_codes = NVB_SCRATCH(stream, uint64_t, count);
    uint64_t *d_positions = NVB_SCRATCH(stream, uint64_t, count);
    nvb_encode_grams(stream, grams, d_codes, d_positions);
    args->query_positions = d_positions;
    args->hits = nvb_find_qgram_hits(stream, index, d_codes, count, max);
    if (args->hits.by_code.total > UINT32_MAX)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT,
                        "the queries have 2^32 hits or more: pass fewer, or set max_occurrences");
}

static void sort_hits(nvb_stream *stream, const nvb_qgram_index *index, uint64_t longest_query,
                      nvb_filter_args *args) {
    const uint64_t count = args->hits.by_code.total;
    args->lift = nvb_round_up(longest_query, args->band);
    args->band_bits = nvb_bits_for((args->lift + index->longest) / args->band);
    const uint32_t key_bits = args->band_bits + nvb_bits_for(index->strings);
    if (key_bits > 64)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT,
                        "the strings and their bands are too many to number: widen the band");
    args->keys = NVB_SCRATCH(stream, uint64_t, count);
    args->queries = NVB_SCRATCH(stream, uint64_t, count);
    nvb_key_hits_each(stream, args, nvb_prefetch_batches(stream, count));
    nvb_sort_keys(stream, args->keys, args->queries, count, key_bits);
}

static void list_runs(nvb_stream *stream, nvb_filter_args *args, uint64_t queries, nvb_lists *out) {
    const uint64_t hits = args->hits.by_code.total;
    args->is_kept = NVB_SCRATCH(stream, uint32_t, hits);
    nvb_flag_run_each(stream, args, hits);
    args->kept = nvb_expand(stream, args->is_kept, hits);

    const uint64_t runs = args->kept.total;
    args->run_queries = NVB_SCRATCH(stream, uint64_t, runs);
    args->run_starts = NVB_SCRATCH(stream, uint64_t, runs);
    args->offsets = NVB_SCRATCH(stream, uint64_t, queries + 1);
    nvb_list_run_each(stream, args, runs);
    nvb_sort_keys(stream, args->run_queries, args->run_starts, runs, nvb_bits_for(queries));
    nvb_find_runs_of_each(stream, args, queries + 1);
    const nvb_groups by_query = {.offsets = args->offsets, .total = runs};
    args->bands = nvb_make_lists(stream, by_query, queries, sizeof *args->bands, out);
    nvb_write_run_each(stream, args, runs);
}

nvb_status nvb_qgram_filter(nvb_stream *stream, const nvb_qgram_index *index,
                            const nvb_strings *queries, const nvb_qgram_filter_options *options,
                            nvb_lists *out, nvb_error *err) {
    *out = (nvb_lists){0};
    nvb_qgram_filter_options chosen = NVB_QGRAM_FILTER_DEFAULTS;
    NVB_TRY(nvb_take_options(&chosen, options, err));
    NVB_TRY(nvb_check_owner(stream, &index->directory, "q-gram index", err));
    if (chosen.band < 1 || chosen.min_hits < 1)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "a filter needs a band and min_hits of at least 1");
    if (queries->alphabet != index->alphabet)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the queries need the index's alphabet, %s",
                        nvb_alphabet_name(index->alphabet));

    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_filter_args args = {.band = chosen.band, .min_hits = chosen.min_hits};
    const nvb_seed_set grams = nvb_number_grams(stream, queries, index->q, chosen.step);
    find_hits(stream, index, &grams, chosen.max_occurrences ? chosen.max_occurrences : UINT64_MAX,
              &args);
    sort_hits(stream, index, grams.longest, &args);
    list_runs(stream, &args, queries->count, out);
    return nvb_end_call_with(stream, mark, out, err);
}
