/* The steps that list, move and cut up items. */
#pragma once
#include "nvbio/device/warp.h"
#include "nvbio/output/sort_run.h"
#include "nvbio/parallel/sort.h"

typedef struct {
    uint64_t *keys;
    const uint32_t **records;
    uint64_t count;
    uint32_t *sizes;
    const uint64_t *offsets;
    uint32_t *words; /* The records, end to end. */
    nvb_segment *segments;
} nvb_run_args;

NVB_HD void nvb_list_packed(const nvb_run_args *args, uint64_t i) {
    args->records[i] = args->words + args->offsets[i] / 4;
    args->keys[i] = nvb_item_key(args->records[i]);
}
NVB_KERNEL(nvb_list_packed, nvb_run_args)

NVB_HD void nvb_size_packed(const nvb_run_args *args, uint64_t i) {
    args->sizes[i] = 4 * nvb_item_words(args->records[i]);
}
NVB_KERNEL(nvb_size_packed, nvb_run_args)

NVB_HD void nvb_move_packed(const nvb_run_args *args, uint64_t i) {
    const uint32_t *from = args->records[i];
    uint32_t *to = args->words + args->offsets[i] / 4;
    NVB_WARP_FOR(w, args->sizes[i] / 4) to[w] = from[w];
}
NVB_WARP_KERNEL(nvb_move_packed, nvb_run_args)

/* An item's segment is the sum of its kind and of the stretch of bytes in which it starts. */
NVB_HD uint64_t nvb_segment_start(const nvb_run_args *args, uint64_t segment) {
    uint64_t low = 0, high = args->count;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (args->offsets[middle] / NVB_SEGMENT_BYTES + nvb_kind_of_key(args->keys[middle]) <
            segment)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* It may be empty. */
NVB_HD void nvb_describe_segment(const nvb_run_args *args, uint64_t s) {
    const uint64_t first = nvb_segment_start(args, s), end = nvb_segment_start(args, s + 1);
    nvb_segment segment = {0,
                           0,
                           args->offsets[first],
                           (uint32_t)(args->offsets[end] - args->offsets[first]),
                           (uint32_t)(end - first),
                           0,
                           0};
    for (uint64_t i = first; i < end && nvb_kind_of_key(args->keys[first]) == NVB_PACKED; i++)
        segment.bases += nvb_packed_bases(args->words + args->offsets[i] / 4);
    if (first < end) {
        segment.first_key = args->keys[first];
        segment.last_key = args->keys[end - 1];
    }
    args->segments[s] = segment;
}
NVB_KERNEL(nvb_describe_segment, nvb_run_args)

/* A segment on the device, and which of its records a slice wants. */
typedef struct {
    const uint32_t *words;
    uint64_t min_key, end_key;
    uint32_t first, count; /* Of its records, among those of all the slice's segments. */
} nvb_slice_segment;

typedef struct {
    const nvb_slice_segment *segments;
    uint64_t *keys, *wanted;
    const uint32_t **records;
} nvb_slice_args;

/* Those that are not wanted will sort to the end. */
NVB_HD void nvb_list_segment(const nvb_slice_args *args, uint64_t s) {
    const nvb_slice_segment segment = args->segments[s];
    const uint32_t *record = segment.words;
    uint64_t wanted = 0;
    for (uint32_t i = segment.first; i < segment.first + segment.count; i++) {
        const uint64_t key = nvb_item_key(record);
        const bool is_wanted = key >= segment.min_key && key < segment.end_key;
        args->keys[i] = is_wanted ? key : NVB_LAST_KEY;
        args->records[i] = record;
        wanted += is_wanted;
        record += nvb_item_words(record);
    }
    nvb_atomic_add(args->wanted, wanted);
}
NVB_KERNEL(nvb_list_segment, nvb_slice_args)
