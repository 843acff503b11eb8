/* Merges sorted runs, a *slice* at a time. Ties go to the earlier run.
 *
 * The segments of all runs, in the order of their first records, are cut into slices. A slice's
 * records are those from its first segment's first up to the next slice's. They lie in its own
 * segments and in one earlier segment of each run, so threads load slices independently. Slices are
 * cut by size and not by position, so a pile of reads at one place is no special case. */
#pragma once
#include "nvbio/output/sort_run.h"

/* Set the first group, and leave the rest zero. Free it with nvb_merger_free. */
typedef struct {
    const nvb_run_store *store;
    const nvb_sort_run *runs;
    size_t count;
    uint64_t slice_memory; /* About what it takes to format and compress a slice. */
    uint32_t kinds;        /* A bit for each kind of item that is wanted. */
    bool keeps_keys_whole; /* In one slice, however many items have them. */

    struct nvb_run_head *heads;
} nvb_merger;

/* The most memory that a run's earlier segment adds to a slice. */
uint64_t nvb_merging_memory(const nvb_sort_run *run);

/* One thread's. Start from all zeros, and reuse it. */
typedef struct {
    struct nvb_run_range *ranges;
    size_t segments, records, loaded_bytes;
    nvb_buffer staging;
} nvb_slice;

/* One thread at a time. Returns false at the end, or after it has failed the stream. */
bool nvb_claim_slice(nvb_merger *merger, nvb_stream *stream, nvb_slice *slice);

nvb_item_list nvb_load_slice(const nvb_merger *merger, nvb_stream *stream, nvb_slice *slice);

void nvb_slice_free(nvb_slice *slice);
void nvb_merger_free(nvb_merger *merger);
