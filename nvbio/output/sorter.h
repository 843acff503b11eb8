/* Sorts SAM lines or BAM records as `samtools sort` does: by contig, position and strand, with the
 * unplaced last and ties in their order of arrival. What does not fit in memory goes to disk. */
#pragma once
#include "nvbio/output/pieces.h"
#include "nvbio/output/sort_run.h"

typedef struct nvb_sorter nvb_sorter;

/* Tries the folder at once. Release *out with nvb_sorter_free, even on failure. */
NVB_NODISCARD nvb_status nvb_sorter_create(const char *folder, uint64_t memory, unsigned threads,
                                           nvb_sorter **out, nvb_error *err);
void nvb_sorter_free(nvb_sorter *sorter); /* Accepts NULL. */

/* Takes the sort run's memory and leaves it empty. One thread at a time. */
NVB_NODISCARD nvb_status nvb_sorter_add(nvb_sorter *sorter, nvb_sort_run *run, nvb_error *err);

/* Gives the sink everything, in order, on at most `threads` threads. Call it once. */
NVB_NODISCARD nvb_status nvb_sorter_drain(nvb_sorter *sorter, const nvb_piece_sink *sink,
                                          unsigned threads, nvb_error *err);
