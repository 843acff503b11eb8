#include "nvbio/toolkit/qgrams.h"

#include "nvbio/parallel/call.h"
#include "nvbio/strings/alphabet.h"

nvb_seed_set nvb_number_grams(nvb_stream *stream, const nvb_strings *set, uint32_t q,
                              uint32_t step) {
    const uint32_t max = nvb_is_alphabet(set->alphabet) ? 64 / nvb_symbol_bits(set->alphabet) : 0;
    if (max && (q < 1 || q > max))
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "q is from 1 to %u for %s, not %u", max,
                        nvb_alphabet_name(set->alphabet), q);
    const nvb_seed_set grams = nvb_number_seeds(stream, set, q, step, false);
    if (grams.longest > UINT32_MAX)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "q-grams need strings of under 2^32 symbols");
    return grams;
}

void nvb_encode_grams(nvb_stream *stream, const nvb_seed_set *grams, uint64_t *d_codes,
                      uint64_t *d_positions) {
    const nvb_gram_args args = {.grams = *grams, .codes = d_codes, .positions = d_positions};
    nvb_encode_batch_each(stream, &args, nvb_prefetch_batches(stream, grams->by_string.total));
}

nvb_status nvb_qgram_codes(nvb_stream *stream, const nvb_strings *set, uint32_t q, uint32_t step,
                           nvb_lists *out, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_seed_set grams = nvb_number_grams(stream, set, q, step);
    uint64_t *d_codes = nvb_make_lists(stream, grams.by_string, set->count, sizeof *d_codes, out);
    nvb_encode_grams(stream, &grams, d_codes, NULL);
    return nvb_end_call_with(stream, mark, out, err);
}
