#include "nvbio/toolkit/qgrams.h"

#include "nvbio/parallel/call.h"
#include "nvbio/strings/alphabet.h"

nvb_grams nvb_number_grams(nvb_stream *stream, const nvb_strings *set, uint32_t q, uint32_t step) {
    nvb_gram_args args = {.grams = {.set = *set, .q = q, .step = step}};
    nvb_check_strings(stream, set);
    if (!nvb_stream_ok(stream)) return args.grams;
    const uint32_t max = 64 / nvb_symbol_bits(set->alphabet);
    if (q < 1 || q > max)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "q is from 1 to %u for %s, not %u", max,
                        nvb_alphabet_name(set->alphabet), q);
    if (step < 1) nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "q-grams need a step of at least 1");
    args.counts = NVB_SCRATCH(stream, uint32_t, set->count);
    args.longest = NVB_SCRATCH(stream, uint64_t, 1);
    nvb_fill(stream, args.longest, 0, sizeof *args.longest);
    nvb_count_grams_each(stream, &args, set->count);
    nvb_fetch(stream, &args.grams.longest, args.longest, sizeof *args.longest);
    if (args.grams.longest > UINT32_MAX)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "q-grams need strings of under 2^32 symbols");
    args.grams.by_string = nvb_scan(stream, args.counts, set->count);
    return args.grams;
}

void nvb_encode_grams(nvb_stream *stream, const nvb_grams *grams, uint64_t *d_codes,
                      uint64_t *d_positions) {
    const nvb_gram_args args = {.grams = *grams, .codes = d_codes, .positions = d_positions};
    nvb_encode_batch_each(stream, &args, nvb_prefetch_batches(stream, grams->by_string.total));
}

nvb_status nvb_qgram_codes(nvb_stream *stream, const nvb_strings *set, uint32_t q, uint32_t step,
                           nvb_lists *out, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_grams grams = nvb_number_grams(stream, set, q, step);
    uint64_t *d_codes = nvb_make_lists(stream, grams.by_string, set->count, sizeof *d_codes, out);
    nvb_encode_grams(stream, &grams, d_codes, NULL);
    return nvb_end_call_with(stream, mark, out, err);
}
