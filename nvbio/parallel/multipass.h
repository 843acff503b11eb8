/* A work queue for units that each need an unknown number of steps. The host loops: top the queue
 * up from the source, run one step on every unit in it, and compact the survivors in order. No
 * kernel waits for another, so nothing depends on the size of the GPU. */
#pragma once
#include "nvbio/device/stream.h"
NVB_BEGIN_DECLS

/* The callbacks queue work on the stream. `load` and `step` keep the scratch that they take. */
typedef struct {
    uint64_t units;    /* In the source. */
    uint64_t capacity; /* The most in flight, from 1 to 2^32. */
    size_t unit_bytes; /* A multiple of 4. */
    void *context;

    /* Writes the source's units `first` to `first + count`. */
    void (*load)(void *context, nvb_stream *stream, void *d_units, uint64_t first, uint64_t count);

    /* Steps the unit in each slot below `count`, and sets its flag to 1 if it goes on, else 0. */
    void (*step)(void *context, nvb_stream *stream, void *d_units, uint64_t count,
                 uint32_t *d_goes_on);

    /* Optional, for callers with state per slot: slot i now holds what was in d_old_slots[i]. */
    void (*move)(void *context, nvb_stream *stream, const uint32_t *d_old_slots, uint64_t count);
} nvb_multipass_work;

typedef struct {
    uint64_t passes, steps;
} nvb_queue_counts;

/* Runs until every unit is done, or the stream fails. */
nvb_queue_counts nvb_queue_multipass(nvb_stream *stream, const nvb_multipass_work *work);

NVB_END_DECLS
