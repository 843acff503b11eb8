#include "nvbio/mapper/secondaries.h"

nvb_runners_up nvb_list_runners_up(nvb_stream *stream, const nvb_batch *batch, uint64_t reads) {
    nvb_runners_up_args args = {.batch = *batch,
                                .place_counts = NVB_SCRATCH(stream, uint32_t, reads),
                                .top_partners = NVB_SCRATCH(stream, int32_t, reads)};
    nvb_count_entering_places_each(stream, &args, reads);
    args.places_by_read = nvb_expand(stream, args.place_counts, reads);
    const uint64_t places = args.places_by_read.total;
    args.entry_counts = NVB_SCRATCH(stream, uint32_t, places);
    args.bids = NVB_SCRATCH(stream, uint64_t, places);
    nvb_bid_for_entry_each(stream, &args, places);
    nvb_sort_groups(stream, args.bids, args.places_by_read.offsets, reads);
    nvb_grant_entry_each(stream, &args, places);
    nvb_enter_place_each(stream, &args, places);

    const nvb_groups entries = nvb_scan(stream, args.entry_counts, places);
    args.entry_offsets = entries.offsets;
    args.list = (nvb_runners_up){NVB_SCRATCH(stream, uint64_t, reads + 1),
                                 NVB_SCRATCH(stream, uint64_t, entries.total),
                                 NVB_SCRATCH(stream, nvb_entry, entries.total)};
    nvb_bound_entries_each(stream, &args, reads + 1);
    nvb_enter_place_each(stream, &args, places);
    nvb_sort_groups(stream, args.list.keys, args.list.offsets, reads);
    return args.list;
}
