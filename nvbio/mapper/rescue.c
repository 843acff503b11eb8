#include "nvbio/mapper/rescue.h"

static void open_windows(nvb_stream *stream, nvb_rescue_args *args) {
    const uint64_t slots = args->pass.slot_count;
    args->anchor_counts = NVB_SCRATCH(stream, uint32_t, slots);
    args->eligible_counts = NVB_SCRATCH(stream, uint32_t, slots);
    nvb_find_anchors_each(stream, args, slots);
    const nvb_groups eligible = nvb_scan(stream, args->eligible_counts, slots);
    args->eligible_offsets = eligible.offsets;
    args->eligible = NVB_SCRATCH(stream, uint64_t, eligible.total);
    nvb_find_anchors_each(stream, args, slots);
    nvb_sort_groups(stream, args->eligible, eligible.offsets, slots);
    args->anchors_by_slot = nvb_expand(stream, args->anchor_counts, slots);
    const uint64_t anchors = args->anchors_by_slot.total;
    args->anchors = NVB_SCRATCH(stream, nvb_anchor, anchors);
    args->tile_counts = NVB_SCRATCH(stream, uint32_t, anchors);

    nvb_open_window_each(stream, args, anchors);
    args->tiles_by_anchor = nvb_expand(stream, args->tile_counts, anchors);
}

nvb_candidates nvb_rescue(nvb_worker *worker, const nvb_pass *pass) {
    nvb_stream *stream = worker->stream;
    nvb_rescue_args args = {.pass = *pass};
    open_windows(stream, &args);

    const uint64_t tiles = args.tiles_by_anchor.total;
    args.best_in_tile = NVB_SCRATCH(stream, uint8_t, tiles);
    args.is_promising = NVB_SCRATCH(stream, uint32_t, tiles);
    nvb_vote_in_tile_each(stream, &args, tiles);
    args.promising = nvb_expand(stream, args.is_promising, tiles);

    const uint64_t total = args.promising.total;
    args.candidate_offsets = NVB_SCRATCH(stream, uint64_t, pass->slot_count + 1);
    args.candidates = (nvb_candidates){args.candidate_offsets, NVB_SCRATCH(stream, uint32_t, total),
                                       NVB_SCRATCH(stream, nvb_candidate, total), total};
    nvb_check_tile_each(stream, &args, total);
    nvb_bound_rescued_each(stream, &args, pass->slot_count + 1);

    worker->stats->anchors += args.anchors_by_slot.total;
    worker->stats->tiles += tiles;
    worker->stats->candidates += total;
    nvb_end_lap(worker, NVB_STAGE_RESCUE);
    return args.candidates;
}
