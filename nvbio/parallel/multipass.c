#include "nvbio/parallel/multipass.h"

#include "nvbio/parallel/groups.h"
#include "nvbio/parallel/kernels.h"

nvb_queue_counts nvb_queue_multipass(nvb_stream *stream, const nvb_multipass_work *work) {
    nvb_queue_counts counts = {0};
    if (work->capacity < 1 || work->capacity > UINT64_C(1) << 32 || work->unit_bytes % 4 != 0)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT,
                        "a queue needs a capacity from 1 to 2^32, and units of whole words");
    const uint64_t capacity = NVB_MIN(work->capacity, work->units), words = work->unit_bytes / 4;
    uint32_t *d_queue = NVB_SCRATCH(stream, uint32_t, capacity * words);
    uint32_t *d_spare = NVB_SCRATCH(stream, uint32_t, capacity * words);
    uint32_t *d_goes_on = NVB_SCRATCH(stream, uint32_t, capacity);

    for (uint64_t loaded = 0, held = 0; nvb_stream_ok(stream) && (held || loaded < work->units);) {
        const uint64_t fresh = NVB_MIN(capacity - held, work->units - loaded);
        if (fresh) work->load(work->context, stream, d_queue + held * words, loaded, fresh);
        loaded += fresh;
        held += fresh;

        work->step(work->context, stream, d_queue, held, d_goes_on);
        counts.passes++;
        counts.steps += held;

        const nvb_scratch_level mark = nvb_scratch_mark(stream);
        const nvb_groups survivors = nvb_expand(stream, d_goes_on, held);
        held = survivors.total;
        const nvb_move_args args = {d_queue, survivors.owners, d_spare, words};
        nvb_move_unit_each(stream, &args, held * nvb_divide_up(words, NVB_MOVED_WORDS));
        if (work->move && held) work->move(work->context, stream, survivors.owners, held);
        nvb_scratch_release(stream, mark);
        d_spare = d_queue;
        d_queue = args.to;
    }
    return counts;
}
