/* Takes one kind of item out of the sorter. Each thread carries a slice: it is loaded and worked on
 * on the device, and what comes of it is then used in order. */
#pragma once
#include "nvbio/output/encoder.h"

typedef struct nvb_slicing {
    nvb_merger merger;
    nvb_device *device;
    const nvb_listener *listener;
    unsigned threads;
    bool overlaps_tracks; /* There is memory for each of two tracks to run half as many more. */
    uint64_t scratch, record_bytes; /* For each thread. */
} nvb_slicing;

/* For a sorter that has ended. Set the device, the listener, the most threads, and whether
 * tracks should overlap. */
NVB_NODISCARD nvb_status nvb_plan_slices(nvb_sorter *sorter, uint64_t host_memory,
                                         nvb_slicing *slicing, nvb_error *err);

/* One thread's. */
typedef struct {
    nvb_stream *stream;
    nvb_slice slice;
    nvb_formatted formatted;
    nvb_encoded encoded;
    nvb_buffer results; /* Staging, for what is not records. */
    uint64_t result_count;
} nvb_slice_worker;

/* Copies results from the device, and waits. */
NVB_NODISCARD nvb_status nvb_fetch_results(nvb_slice_worker *worker, const void *d_results,
                                           uint64_t count, size_t each, nvb_error *err);

typedef nvb_status nvb_slice_fn(void *context, nvb_slice_worker *worker, nvb_error *err);

typedef struct {
    nvb_item_kind kind;
    bool
        keeps_keys_whole; /* A slice then has all items of a key, however much memory that takes. */
    void *context;
    nvb_status (*prepare)(void *context, nvb_slice_worker *worker, nvb_item_list items,
                          nvb_error *err);
    nvb_slice_fn *use, *index; /* Each takes one slice at a time. The second may be NULL. */
} nvb_slice_work;

/* For a `prepare` that must have part of its slice used before it can go on. */
NVB_NODISCARD nvb_status nvb_use_early(const nvb_slice_work *work, nvb_slice_worker *worker,
                                       nvb_error *err);

NVB_NODISCARD nvb_status nvb_run_slices(const nvb_slicing *slicing, const nvb_slice_work *work,
                                        nvb_error *err);
