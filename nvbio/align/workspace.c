#include "nvbio/align/workspace.h"

#include "nvbio/device/backend.h"

nvb_workspace_plan nvb_plan_workspace(nvb_stream *stream, const uint32_t *d_sizes, uint64_t count) {
    const nvb_groups sizes = nvb_scan(stream, d_sizes, count);
    return (nvb_workspace_plan){.sizes = sizes, .count = count, .mark = nvb_scratch_mark(stream)};
}

static uint64_t units_before(nvb_stream *stream, const nvb_workspace_plan *plan, uint64_t item) {
    uint64_t units = plan->sizes.total;
    if (item < plan->count) nvb_fetch(stream, &units, plan->sizes.offsets + item, sizeof units);
    return units;
}

bool nvb_next_workspace_batch(nvb_stream *stream, nvb_workspace_plan *plan,
                              nvb_workspace_batch *part) {
    nvb_scratch_release(stream, plan->mark);
    if (plan->done == plan->count || !nvb_stream_ok(stream)) return false;
    const uint64_t room = nvb_stream_on_gpu(stream) ? 256U << 20 : (uint64_t)stream->threads << 21;
    const uint64_t max = plan->units_done + room / NVB_WORKSPACE_UNIT;
    uint64_t end = plan->sizes.total <= max ? plan->count : plan->done + 1;
    for (uint64_t too_far = plan->count; end + 1 < too_far;) {
        const uint64_t middle = (end + too_far) / 2;
        *(units_before(stream, plan, middle) <= max ? &end : &too_far) = middle;
    }
    const uint64_t units = units_before(stream, plan, end) - plan->units_done;
    *part = (nvb_workspace_batch){plan->done, end - plan->done, plan->sizes.offsets,
                                  nvb_scratch(stream, units * NVB_WORKSPACE_UNIT)};
    plan->done = end;
    plan->units_done += units;
    return true;
}
