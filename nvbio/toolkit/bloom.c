#include "nvbio/base/error.h"
#include "nvbio/parallel/call.h"
#include "nvbio/toolkit/bloom_kernels.h"

enum { BLOCK_BYTES = 32 };
#define MAX_BLOCKS (UINT64_C(1) << 32)

nvb_status nvb_bloom_create(nvb_stream *stream, uint64_t bits, nvb_bloom_filter *out,
                            nvb_error *err) {
    *out = (nvb_bloom_filter){0};
    if (bits < 1 || bits > 8 * BLOCK_BYTES * MAX_BLOCKS)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "a Bloom filter has from 1 to 2^40 bits");
    const uint64_t blocks = nvb_divide_up(bits, 8 * BLOCK_BYTES);
    uint64_t *d_words = nvb_stream_alloc(stream, blocks * BLOCK_BYTES, &out->words);
    nvb_fill(stream, d_words, 0, blocks * BLOCK_BYTES);
    const nvb_status status = nvb_stream_finish(stream, err);
    if (status != NVB_OK) nvb_buffer_free(&out->words);
    out->view = (nvb_bloom_view){out->words.data, status == NVB_OK ? blocks : 0};
    return status;
}

static void run(nvb_stream *stream, nvb_bloom_args args) {
    if (args.filter.blocks < 1 || args.filter.blocks > MAX_BLOCKS)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "a Bloom filter has from 1 to 2^32 blocks");
    nvb_bloom_batch_each(stream, &args, nvb_prefetch_batches(stream, args.count));
}

nvb_status nvb_bloom_insert(nvb_stream *stream, nvb_bloom_view filter, const uint64_t *d_keys,
                            uint64_t count, nvb_error *err) {
    run(stream, (nvb_bloom_args){.filter = filter, .keys = d_keys, .count = count});
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_bloom_query(nvb_stream *stream, nvb_bloom_view filter, const uint64_t *d_keys,
                           uint64_t count, uint8_t *d_found, nvb_error *err) {
    run(stream,
        (nvb_bloom_args){.filter = filter, .keys = d_keys, .count = count, .found = d_found});
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_bloom_insert_qgrams(nvb_stream *stream, nvb_bloom_view filter,
                                   const nvb_strings *set, uint32_t q, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_seed_set grams = nvb_number_grams(stream, set, q, 1);
    run(stream, (nvb_bloom_args){filter, NULL, grams, grams.by_string.total, NULL});
    return nvb_end_call(stream, mark, err);
}

nvb_status nvb_bloom_query_qgrams(nvb_stream *stream, nvb_bloom_view filter, const nvb_strings *set,
                                  uint32_t q, nvb_lists *out, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_seed_set grams = nvb_number_grams(stream, set, q, 1);
    uint8_t *d_found = nvb_make_lists(stream, grams.by_string, set->count, sizeof *d_found, out);
    run(stream, (nvb_bloom_args){filter, NULL, grams, grams.by_string.total, d_found});
    return nvb_end_call_with(stream, mark, out, err);
}
