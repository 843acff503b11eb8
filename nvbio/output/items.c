#include "nvbio/output/items.h"

#include "nvbio/output/items_kernels.h"

void nvb_list_items(nvb_stream *stream, const nvb_record_context *context,
                    const nvb_alignment_batch *all, const nvb_outcome *d_filtered,
                    nvb_item_request request, nvb_formatted *out) {
    const uint64_t max_fields =
        all->templates * (request.signatures * NVB_MAX_SIGNATURE_FIELDS +
                          request.depth_steps * 2 * NVB_STEP_FIELDS * context->reads.mates +
                          request.fragments * NVB_FRAGMENT_FIELDS);
    if (max_fields == 0) return;
    const size_t bytes = max_fields * sizeof(uint64_t);
    char *memory =
        nvb_reserve(stream, bytes + max_fields / 2 * sizeof(uint32_t), &out->item_memory);
    if (!memory) return;
    const nvb_items_args args = {*context,
                                 all->d_records,
                                 d_filtered,
                                 request,
                                 NVB_ZEROED(stream, uint64_t, 1),
                                 (uint64_t *)memory,
                                 (uint32_t *)(memory + bytes)};
    nvb_make_items_each(stream, &args, all->count);
    uint64_t totals = 0;
    nvb_fetch(stream, &totals, args.totals, sizeof totals);
    out->items = (nvb_records){memory, (totals >> 32) * sizeof(uint64_t), (uint32_t)totals,
                               NVB_SORT_ITEMS, .d_sizes = args.sizes};
}
