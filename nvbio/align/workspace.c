#include "nvbio/align/workspace.h"

#include "nvbio/device/backend.h"

nvb_turns nvb_plan_turns(nvb_stream *stream, const uint32_t *d_sizes, uint64_t count) {
    const nvb_groups sizes = nvb_scan(stream, d_sizes, count);
    return (nvb_turns){.sizes = sizes, .count = count, .mark = nvb_scratch_mark(stream)};
}

static uint64_t units_before(nvb_stream *stream, const nvb_turns *turns, uint64_t item) {
    uint64_t units = turns->sizes.total;
    if (item < turns->count) nvb_fetch(stream, &units, turns->sizes.offsets + item, sizeof units);
    return units;
}

bool nvb_next_turn(nvb_stream *stream, nvb_turns *turns, nvb_turn *turn) {
    nvb_scratch_release(stream, turns->mark);
    if (turns->done == turns->count || !nvb_stream_ok(stream)) return false;
    const uint64_t room = nvb_stream_on_card(stream) ? 256U << 20 : (uint64_t)stream->threads << 21;
    const uint64_t most = turns->units_done + room / NVB_WORKSPACE_UNIT;
    uint64_t end = turns->sizes.total <= most ? turns->count : turns->done + 1;
    for (uint64_t too_far = turns->count; end + 1 < too_far;) {
        const uint64_t middle = (end + too_far) / 2;
        *(units_before(stream, turns, middle) <= most ? &end : &too_far) = middle;
    }
    const uint64_t units = units_before(stream, turns, end) - turns->units_done;
    *turn = (nvb_turn){turns->done, end - turns->done, turns->sizes.offsets,
                       nvb_scratch(stream, units * NVB_WORKSPACE_UNIT)};
    turns->done = end;
    turns->units_done += units;
    return true;
}
