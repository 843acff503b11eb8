#include "nvbio/fmindex/mem_kernels.h"

static nvb_mem_args start_matching(nvb_stream *stream, const nvb_index *index,
                                   const nvb_strings *patterns, uint32_t min_length) {
    if (min_length == 0)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "a match needs a least length of 1 or more");
    nvb_mem_args args = {.index = nvb_view_index(stream, index, patterns),
                         .patterns = *patterns,
                         .min_length = min_length};
    args.fault = nvb_new_fault(stream);
    args.sizes = NVB_SCRATCH(stream, uint32_t, patterns->count);
    return args;
}

nvb_status nvb_index_mems(nvb_stream *stream, const nvb_index *index, const nvb_strings *patterns,
                          uint32_t min_length, uint64_t max, nvb_lists *out, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const uint64_t count = patterns->count;
    nvb_mem_args args = start_matching(stream, index, patterns, min_length);
    args.max = max;
    nvb_count_mem_seeds_each(stream, &args, count);
    nvb_check_fault(stream, args.fault, "pattern", "has 2^32 or more bases");
    args.seeds = nvb_expand(stream, args.sizes, count);

    args.sizes = NVB_SCRATCH(stream, uint32_t, args.seeds.total);
    nvb_find_mems_each(stream, &args, args.seeds.total);
    nvb_check_fault(stream, args.fault, "pattern", NVB_LIST_TOO_LONG);
    const nvb_groups by_seed = nvb_scan(stream, args.sizes, args.seeds.total);
    args.positions = by_seed.offsets;
    args.list_offsets = NVB_SCRATCH(stream, uint64_t, count + 1);
    nvb_offset_mems_each(stream, &args, count + 1);
    const nvb_groups by_pattern = {.offsets = args.list_offsets, .total = by_seed.total};
    args.items = nvb_make_lists(stream, by_pattern, count, sizeof(nvb_mem), out);
    nvb_find_mems_each(stream, &args, args.seeds.total);
    return nvb_end_call_with(stream, mark, out, err);
}

nvb_status nvb_index_smems(nvb_stream *stream, const nvb_index *index, const nvb_strings *patterns,
                           uint32_t min_length, nvb_lists *out, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_check_bidirectional(stream, index);
    nvb_mem_args args = start_matching(stream, index, patterns, min_length);
    nvb_find_smems_each(stream, &args, patterns->count);
    nvb_check_fault(stream, args.fault, "pattern", NVB_LIST_TOO_LONG);
    const nvb_groups by_pattern = nvb_scan(stream, args.sizes, patterns->count);
    args.positions = by_pattern.offsets;
    args.items = nvb_make_lists(stream, by_pattern, patterns->count, sizeof(nvb_infix), out);
    nvb_find_smems_each(stream, &args, patterns->count);
    return nvb_end_call_with(stream, mark, out, err);
}
