#include "nvbio/sufsort/sample_kernels.h"

void nvb_rank_sample(nvb_stream *stream, nvb_dna_view d_text, nvb_cover d_cover,
                     nvb_suffix_block block, uint64_t count, uint32_t *d_ranks) {
    nvb_rank_args args = {.order = {.kind = NVB_BY_PERIOD, .text = d_text, .cover = d_cover},
                          .block = block,
                          .count = count,
                          .ranks = d_ranks};
    nvb_list_sample_each(stream, &args, count);
    for (args.known = nvb_cover_period(d_cover); args.count > 0; args.known *= 2) {
        nvb_sort_block(stream, &args.order, block, args.count);
        nvb_fill(stream, block.counter, 0, sizeof *block.counter);
        nvb_update_ranks_each(stream, &args, nvb_divide_up(args.count, NVB_RANKED_AT_ONCE));
        nvb_fetch(stream, &args.count, block.counter, sizeof args.count);
        nvb_pair_ranks_each(stream, &args, args.count);
        args.order.kind = NVB_BY_KEY;
    }
}
