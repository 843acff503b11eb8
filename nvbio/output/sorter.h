/* Sorts items by key, with ties in their order of arrival. Packed records then come as from
 * `samtools sort`: by contig, position and strand, with the unplaced last. */
#pragma once
#include "nvbio/base/error.h"
#include "nvbio/output/format.h"
#include "nvbio/output/merge.h"

/* In bytes. On the CPU, the device's memory is the host's. */
typedef struct {
    uint64_t working;            /* Of the device, to gather and sort runs. */
    uint64_t on_device, on_host; /* To hold them. */
    uint64_t finishing;          /* Of the host, for slices once all runs are made. */
} nvb_sort_memory;

typedef struct nvb_sorter nvb_sorter;

/* Tries the folder at once. Release *out with nvb_sorter_free, even on failure. */
NVB_NODISCARD nvb_status nvb_sorter_create(nvb_device *device, const char *folder,
                                           nvb_sort_memory memory, nvb_sorter **out,
                                           nvb_error *err);
void nvb_sorter_free(nvb_sorter *sorter); /* Accepts NULL. */

/* Copies the records, from the host or any device. One thread at a time. Full runs are sorted in
 * the background, so a failure may be an earlier call's. */
NVB_NODISCARD nvb_status nvb_sorter_add(nvb_sorter *sorter, nvb_stream *stream, nvb_records records,
                                        nvb_error *err);

typedef struct {
    uint64_t records, bases;
} nvb_sort_totals;

/* Sorts the last run, and frees the working memory. */
NVB_NODISCARD nvb_status nvb_sorter_end(nvb_sorter *sorter, nvb_sort_totals *totals,
                                        nvb_error *err);

/* After the end: a merger of all records, whose slices stay within `memory` each. If the runs are
 * too many for that, some are first merged in the temporary file. */
NVB_NODISCARD nvb_status nvb_sorter_merger(nvb_sorter *sorter, uint64_t memory,
                                           const nvb_listener *listener, nvb_merger *out,
                                           nvb_error *err);
