/* A thread runs one *group* of slots at a time: a warp, or an ordered queue's block. */
#include "nvbio/parallel/queue_host.h"

#include <string.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/threads.h"
#include "nvbio/device/backend.h"

typedef struct {
    nvb_queue_work work;
    nvb_queue_launch at;
    uint64_t group_slots, *next_slot;
    char *units; /* A group's for each thread. */
} host_run;

typedef struct {
    uint64_t base, width, steps, turns;
    char *units;
} group;

static void run_warp(const nvb_queue_work *work, const nvb_queue_launch *at, group *warp) {
    const uint64_t usable = nvb_low_mask((uint32_t)warp->width);
    uint64_t fixed = warp->base, busy = 0, count = 0;
    for (bool is_dry = false;; warp->turns++) {
        if (!is_dry && (!busy || 100 * count < at->refill_percent * warp->width)) {
            uint64_t number =
                at->d_claimed ? nvb_atomic_add(at->d_claimed, warp->width - count) : fixed;
            fixed += at->slots;
            for (uint64_t idle = usable & ~busy; idle && number < at->units; idle &= idle - 1) {
                const uint32_t lane = nvb_lowest_bit(idle);
                work->load(work->context, number++, warp->base + lane,
                           warp->units + lane * at->unit_stride);
                busy |= UINT64_C(1) << lane;
                count++;
            }
            is_dry = number >= at->units;
        }
        if (!busy) return;
        warp->steps += count;
        for (uint64_t left = busy; left; left &= left - 1) {
            const uint32_t lane = nvb_lowest_bit(left);
            const uint64_t is_done =
                !work->step(work->context, warp->base + lane, warp->units + lane * at->unit_stride);
            busy ^= is_done << lane;
            count -= is_done;
        }
    }
}

static void run_block(const nvb_queue_work *work, const nvb_queue_launch *at, group *block) {
    const uint64_t stride = at->unit_stride;
    for (uint64_t held = 0, range = 0;; range = at->slots - range) {
        const uint64_t first_slot = range + block->base;
        uint64_t count = held, number = nvb_atomic_add(at->d_claimed, block->width - held);
        for (; count < block->width && number < at->units; count++)
            work->load(work->context, number++, first_slot + count, block->units + count * stride);
        if (count == 0) return;
        block->steps += count;
        block->turns += nvb_divide_up(count, NVB_QUEUE_WARP);
        held = 0;
        for (uint64_t i = 0; i < count; i++) {
            char *unit = block->units + i * stride;
            if (!work->step(work->context, first_slot + i, unit)) continue;
            if (held < i) memcpy(block->units + held * stride, unit, stride);
            if (work->move)
                work->move(work->context, first_slot + i, at->slots - range + block->base + held);
            held++;
        }
    }
}

static void run_groups(const void *context, uint64_t thread, uint64_t end) {
    (void)end; /* One call takes all the groups that are left. */
    const host_run run = *(const host_run *)context;
    group current = {.units = run.units + thread * run.group_slots * run.at.unit_stride};
    while ((current.base = nvb_atomic_add(run.next_slot, run.group_slots)) < run.at.slots) {
        current.width = NVB_MIN(run.group_slots, run.at.slots - current.base);
        (run.at.phase == NVB_QUEUE_RUN_WARPS ? run_warp : run_block)(&run.work, &run.at, &current);
    }
    nvb_atomic_add(run.at.d_steps, current.steps);
    nvb_atomic_add(run.at.d_turns, current.turns);
}

static void run_pass(const void *context, uint64_t i, uint64_t end) {
    const nvb_queue_work work = ((const host_run *)context)->work;
    const nvb_queue_launch at = ((const host_run *)context)->at;
    char *units = at.d_units;
    for (; i < end; i++) {
        const uint64_t slot = at.first_slot + i;
        if (at.phase == NVB_QUEUE_LOAD)
            work.load(work.context, at.first_unit + i, slot, units + i * at.unit_stride);
        else if (at.phase == NVB_QUEUE_STEP)
            at.d_goes_on[i] = work.step(work.context, slot, units + i * at.unit_stride);
        else
            work.move(work.context, at.first_old_slot + at.d_old_slots[i], slot);
    }
}

void nvb_queue_launch_on_host(nvb_stream *stream, const nvb_queue_work *work,
                              const nvb_queue_launch *launch) {
    uint64_t next_slot = 0;
    host_run run = {*work, *launch, NVB_QUEUE_WARP, &next_slot, NULL};
    if (launch->phase != NVB_QUEUE_RUN_WARPS && launch->phase != NVB_QUEUE_RUN_BLOCKS) {
        nvb_parallel_for(stream->threads, launch->slots, run_pass, &run);
        return;
    }
    if (launch->phase == NVB_QUEUE_RUN_BLOCKS) run.group_slots = NVB_QUEUE_BLOCK;
    const uint64_t threads =
        NVB_MIN(stream->threads, nvb_divide_up(launch->slots, run.group_slots));
    run.units = nvb_scratch(stream, threads * run.group_slots * launch->unit_stride);
    if (run.units) nvb_parallel_for(stream->threads, threads, run_groups, &run);
}
