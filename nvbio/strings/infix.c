#include <inttypes.h>

#include "nvbio/strings/alphabet.h"
#include "nvbio/strings/infix_kernels.h"

nvb_status nvb_strings_text(nvb_stream *stream, const nvb_strings *set, uint64_t i, nvb_text *out,
                            nvb_error *err) {
    if (i >= set->count)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "there is no string %" PRIu64 " in a set of %" PRIu64, i, set->count);
    uint64_t bounds[2] = {0};
    const bool is_strided = set->layout == NVB_STRIDED;
    nvb_check_strings(stream, set);
    nvb_fetch(stream, bounds, set->d_bounds + (set->layout == NVB_SPARSE ? 2 * i : i),
              (is_strided ? 1 : 2) * sizeof *bounds);
    const nvb_strings alone = {
        set->d_words + (is_strided ? i : 0), bounds, 1, set->stride, set->alphabet, set->layout};
    *out = nvb_strings_at(&alone, 0);
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_strings_infixes(nvb_stream *stream, const nvb_strings *from,
                               const nvb_infix *d_infixes, uint64_t count, nvb_owned_strings *out,
                               nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_owned_strings infixes = {
        .view = {from->d_words, NULL, count, 0, from->alphabet, NVB_SPARSE}};
    nvb_check_strings(stream, from);
    if (from->layout == NVB_STRIDED)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT,
                        "a set of infixes cannot borrow a strided set's words");
    const nvb_infix_args args = {
        *from, d_infixes, nvb_stream_alloc(stream, 2 * count * sizeof(uint64_t), &infixes.bounds),
        nvb_new_fault(stream)};
    nvb_bound_infix_each(stream, &args, count);
    nvb_check_fault(stream, args.fault, "infix", "is not within a string");
    infixes.view.d_bounds = args.bounds;
    const nvb_status status = nvb_end_call(stream, mark, err);
    if (status != NVB_OK) nvb_owned_strings_free(&infixes);
    *out = infixes;
    return status;
}

nvb_seed_set nvb_number_seeds(nvb_stream *stream, const nvb_strings *set, uint32_t length,
                              uint32_t step, bool with_owners) {
    nvb_check_strings(stream, set);
    if (length == 0 || step == 0)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "seeds need a length and a step of at least 1");
    nvb_seed_set_args args = {{*set, length, .step = step},
                              NVB_SCRATCH(stream, uint32_t, set->count),
                              .longest = NVB_ZEROED(stream, uint64_t, 1)};
    nvb_count_stepped_seeds_each(stream, &args, set->count);
    nvb_fetch(stream, &args.seeds.longest, args.longest, sizeof *args.longest);
    if (step > 0 && nvb_stepped_seeds(args.seeds.longest, length, step).count > UINT32_MAX)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT,
                        "a string may have fewer than 2^32 seeds or q-grams");
    args.seeds.by_string = (with_owners ? nvb_expand : nvb_scan)(stream, args.counts, set->count);
    return args.seeds;
}

nvb_status nvb_strings_seeds(nvb_stream *stream, const nvb_strings *from, uint32_t length,
                             uint32_t step, nvb_lists *out, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_seed_set_args args = {.seeds = nvb_number_seeds(stream, from, length, step, true)};
    args.infixes =
        nvb_make_lists(stream, args.seeds.by_string, from->count, sizeof *args.infixes, out);
    nvb_lay_stepped_seed_each(stream, &args, args.seeds.by_string.total);
    return nvb_end_call_with(stream, mark, out, err);
}
