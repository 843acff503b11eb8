#include "nvbio/queue.h"

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/device/backend.h"
#include "nvbio/parallel/call.h"
#include "nvbio/parallel/multipass.h"
#include "nvbio/parallel/queue_host.h"

enum { MAX_UNIT_BYTES = 1 << 16 };

typedef struct {
    const nvb_queue_work *work;
    uint64_t capacity, unit_stride;
    uint64_t range, held; /* Of the coming pass: its first slot, and the survivors in it. */
    nvb_queue_stats stats;
} queue_run;

static void launch(nvb_stream *stream, const queue_run *run, nvb_queue_launch at) {
    if (!nvb_stream_ok(stream)) return;
    at.card = stream->device->which;
    at.cuda_stream = stream->cuda;
    at.units = run->work->units;
    at.unit_stride = run->unit_stride;
    if (!nvb_stream_on_gpu(stream)) {
        nvb_queue_launch_on_host(stream, run->work, &at);
        return;
    }
    const char *why = run->work->launch(run->work->context, &at);
    if (why)
        nvb_stream_fail(stream, NVB_ERR_DEVICE, "%s failed (starting a queue's kernel): %s",
                        stream->device->name, why);
}

static void run_in_one_launch(nvb_stream *stream, queue_run *run, nvb_queue_options options) {
    uint64_t counters[3], *d_counters = nvb_zeroed_scratch(stream, sizeof counters);
    if (!d_counters) return;
    nvb_queue_launch at = {.phase = NVB_QUEUE_RUN_WARPS,
                           .slots = run->capacity,
                           .d_steps = d_counters,
                           .d_turns = d_counters + 1};
    if (options.kind != NVB_QUEUE_IN_PLACE) at.d_claimed = d_counters + 2;
    if (options.kind == NVB_QUEUE_PERSISTENT_THREADS) at.refill_percent = options.refill_percent;
    if (options.kind == NVB_QUEUE_ORDERED) {
        at.phase = NVB_QUEUE_RUN_BLOCKS;
        if (nvb_stream_on_gpu(stream))
            at.d_units = nvb_scratch(stream, run->capacity * run->unit_stride);
    }
    launch(stream, run, at);
    nvb_fetch(stream, counters, d_counters, sizeof counters);
    run->stats = (nvb_queue_stats){.steps = counters[0], .turns = counters[1]};
}

static void load_pass(void *context, nvb_stream *stream, void *d_units, uint64_t first,
                      uint64_t count) {
    const queue_run *run = context;
    launch(stream, run,
           (nvb_queue_launch){.phase = NVB_QUEUE_LOAD,
                              .slots = count,
                              .d_units = d_units,
                              .first_unit = first,
                              .first_slot = run->range + run->held});
}

static void step_pass(void *context, nvb_stream *stream, void *d_units, uint64_t count,
                      uint32_t *d_goes_on) {
    queue_run *run = context;
    launch(stream, run,
           (nvb_queue_launch){.phase = NVB_QUEUE_STEP,
                              .slots = count,
                              .d_units = d_units,
                              .first_slot = run->range,
                              .d_goes_on = d_goes_on});
    run->stats.turns += nvb_divide_up(count, NVB_QUEUE_WARP);
    run->range = run->capacity - run->range;
    run->held = 0;
}

static void move_pass(void *context, nvb_stream *stream, const uint32_t *d_old_slots,
                      uint64_t count) {
    queue_run *run = context;
    run->held = count;
    if (!run->work->move) return;
    launch(stream, run,
           (nvb_queue_launch){.phase = NVB_QUEUE_MOVE,
                              .slots = count,
                              .first_slot = run->range,
                              .first_old_slot = run->capacity - run->range,
                              .d_old_slots = d_old_slots});
}

static void run_in_passes(nvb_stream *stream, queue_run *run) {
    const nvb_multipass_work passes = {run->work->units, run->capacity, run->unit_stride, run,
                                       load_pass,        step_pass,     move_pass};
    run->stats.steps = nvb_queue_multipass(stream, &passes).steps;
}

static const char *fault_of(const nvb_stream *stream, const nvb_queue_work *work,
                            nvb_queue_options options) {
    if ((unsigned)options.kind > NVB_QUEUE_MULTI_PASS) return "one of the five kinds";
    if (options.capacity < 1 || options.capacity > UINT64_C(1) << 32)
        return "a capacity from 1 to 2^32";
    if (options.refill_percent > 100) return "a refill_percent of at most 100";
    if (work->units > INT64_MAX) return "fewer than 2^63 units";
    if (work->unit_bytes > MAX_UNIT_BYTES) return "units of at most 65,536 bytes";
    if (!work->load || !work->step) return "functions to load and to step its units";
    if (nvb_stream_on_gpu(stream) && !work->launch)
        return "nvbio/queue.cuh to run on a GPU, which cannot call the host's functions";
    return NULL;
}

nvb_status nvb_queue_run(nvb_stream *stream, const nvb_queue_work *work,
                         const nvb_queue_options *options, nvb_queue_stats *stats, nvb_error *err) {
    if (stats) *stats = (nvb_queue_stats){0};
    nvb_queue_options chosen = NVB_QUEUE_DEFAULTS;
    NVB_TRY(nvb_take_options(&chosen, options, err));
    const char *fault = fault_of(stream, work, chosen);
    if (fault) return nvb_fail(err, NVB_ERR_ARGUMENT, "a queue needs %s", fault);
    if (work->units == 0) return NVB_OK;

    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    queue_run run = {.work = work,
                     .capacity = NVB_MIN(chosen.capacity, work->units),
                     .unit_stride = nvb_round_up(work->unit_bytes, 4)};
    if (chosen.kind == NVB_QUEUE_MULTI_PASS)
        run_in_passes(stream, &run);
    else
        run_in_one_launch(stream, &run, chosen);
    NVB_TRY(nvb_end_call(stream, mark, err));
    run.stats.utilisation = (double)run.stats.steps / NVB_QUEUE_WARP / (double)run.stats.turns;
    if (stats) *stats = run.stats;
    return NVB_OK;
}
