/* Work queues, for units of work that each need an unknown number of steps. A unit is loaded into a
 * *slot* and stepped until it says that it is done. Slots run in *warps* of 32: in one *turn*, each
 * of a warp's units makes a step. The CPU follows the same schedule, with a warp to a thread.
 *
 * These callbacks run on the CPU. nvbio/queue.cuh runs one C++ type on either back end. */
#pragma once
#include "nvbio/device.h"
NVB_BEGIN_DECLS

enum { NVB_QUEUE_WARP = 32, NVB_QUEUE_BLOCK = 128 }; /* Slots in each. */

typedef enum {
    NVB_QUEUE_IN_PLACE,           /* Unit i runs in slot i % capacity. */
    NVB_QUEUE_PERSISTENT_WARPS,   /* A warp finishes its units, then claims the next ones. */
    NVB_QUEUE_PERSISTENT_THREADS, /* A warp refills its idle slots once too few are busy. */
    NVB_QUEUE_ORDERED,            /* After each step, each block packs its survivors in input order
                                     and tops itself up. */
    NVB_QUEUE_MULTI_PASS,         /* The same over all slots together, a pass at a time. */
} nvb_queue_kind;

typedef struct {
    size_t size;
    /* The most units in flight, from 1 to 2^32; one above the count of units stands for that count.
     * Slots are numbered below it, except that the last two kinds move their units to and fro
     * between two such ranges, so that theirs are numbered below twice the capacity. */
    uint64_t capacity;
    nvb_queue_kind kind;
    uint32_t refill_percent; /* Persistent threads refill when under this share is busy. */
} nvb_queue_options;

#define NVB_QUEUE_DEFAULTS                                                                         \
    { sizeof(nvb_queue_options), 1 << 18, NVB_QUEUE_PERSISTENT_THREADS, 75 }

/* How the library asks nvbio/queue.cuh for a kernel. Callers have no other use for it. */
typedef enum {
    NVB_QUEUE_RUN_WARPS,
    NVB_QUEUE_RUN_BLOCKS,
    NVB_QUEUE_LOAD,
    NVB_QUEUE_STEP,
    NVB_QUEUE_MOVE,
} nvb_queue_phase;

typedef struct {
    nvb_queue_phase phase;
    int card;
    void *cuda_stream;
    uint64_t slots, units, unit_stride;
    void *d_units;

    /* To run. Warps with no counter to claim from take fixed units. */
    uint64_t *d_claimed, *d_steps, *d_turns;
    uint32_t refill_percent;

    /* For a part of a pass. */
    uint64_t first_unit, first_slot, first_old_slot;
    uint32_t *d_goes_on;
    const uint32_t *d_old_slots;
} nvb_queue_launch;

/* The callbacks are called from the stream's threads at once, but never for one slot at once. They
 * may not use the stream, or wait for other units. */
typedef struct {
    uint64_t units;    /* Below 2^63. */
    size_t unit_bytes; /* At most 65,536. A unit must survive being copied as bytes. */
    void *context;

    /* Makes the unit of that number, in memory that is uninitialised and aligned for its size. */
    void (*load)(void *context, uint64_t number, uint64_t slot, void *unit);

    /* Returns whether the unit goes on. */
    bool (*step)(void *context, uint64_t slot, void *unit);

    /* May be NULL. Moves what the caller keeps for a unit's slot to its next, which is free. */
    void (*move)(void *context, uint64_t from_slot, uint64_t to_slot);

    /* NULL, except from nvbio/queue.cuh. Returns NULL, or why the kernel did not start. */
    const char *(*launch)(void *context, const nvb_queue_launch *launch);
} nvb_queue_work;

typedef struct {
    uint64_t steps, turns;
    double utilisation; /* steps / (32 * turns), or 0 if there was no work. */
} nvb_queue_stats;

/* Runs every unit to its end. `options` and `stats` may be NULL. On failure some units may have
 * run, and *stats is all zeros. */
NVB_API NVB_NODISCARD nvb_status nvb_queue_run(nvb_stream *stream, const nvb_queue_work *work,
                                               const nvb_queue_options *options,
                                               nvb_queue_stats *stats, nvb_error *err);

NVB_END_DECLS
