#include "nvbio/mapper/collect.h"

void nvb_collect(nvb_worker *worker, const nvb_pass *pass, const nvb_candidates *candidates,
                 const nvb_traced *traced) {
    nvb_stream *stream = worker->stream;
    nvb_collect_args args = {.pass = *pass,
                             .candidates = *candidates,
                             .traced = *traced,
                             .room = NVB_SCRATCH(stream, uint32_t, pass->slot_count)};
    nvb_size_alignments_each(stream, &args, pass->slot_count);
    const nvb_groups room = nvb_scan(stream, args.room, pass->slot_count);
    args.room_offsets = room.offsets;
    args.alignments = NVB_SCRATCH(stream, nvb_read_alignment, room.total);
    args.keys = NVB_SCRATCH(stream, uint64_t, room.total);
    nvb_list_alignments_each(stream, &args, pass->slot_count);
    nvb_sort_groups(stream, args.keys, room.offsets, pass->slot_count);
    nvb_keep_distinct_each(stream, &args, pass->slot_count);
    nvb_end_lap(worker, NVB_STAGE_COLLECT);
}
