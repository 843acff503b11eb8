#include "nvbio/mapper/secondaries.h"

nvb_secondaries nvb_list_secondaries(nvb_stream *stream, const nvb_batch *batch, uint64_t reads) {
    nvb_secondaries_args args = {.batch = *batch,
                                 .alignment_counts = NVB_SCRATCH(stream, uint32_t, reads),
                                 .top_partners = NVB_SCRATCH(stream, int32_t, reads)};
    nvb_count_entering_alignments_each(stream, &args, reads);
    args.alignments_by_read = nvb_expand(stream, args.alignment_counts, reads);
    const uint64_t alignments = args.alignments_by_read.total;
    args.entry_counts = NVB_SCRATCH(stream, uint32_t, alignments);
    args.best_keys = NVB_SCRATCH(stream, uint64_t, alignments);
    nvb_key_best_entry_each(stream, &args, alignments);
    nvb_sort_groups(stream, args.best_keys, args.alignments_by_read.offsets, reads);
    nvb_grant_entry_each(stream, &args, alignments);
    nvb_enter_alignment_each(stream, &args, alignments);

    const nvb_groups entries = nvb_scan(stream, args.entry_counts, alignments);
    args.entry_offsets = entries.offsets;
    args.list = (nvb_secondaries){NVB_SCRATCH(stream, uint64_t, reads + 1),
                                  NVB_SCRATCH(stream, uint64_t, entries.total),
                                  NVB_SCRATCH(stream, nvb_entry, entries.total)};
    nvb_bound_entries_each(stream, &args, reads + 1);
    nvb_enter_alignment_each(stream, &args, alignments);
    nvb_sort_groups(stream, args.list.keys, args.list.offsets, reads);
    return args.list;
}
