/* Sorts SAM lines or BAM records as `samtools sort` does: by contig, position and strand, with the
 * unplaced last and ties in their order of arrival. What does not fit in memory goes to disk. */
#pragma once
#include <htslib/sam.h>

#include "nvbio/output/pieces.h"
#include "nvbio/output/writer.h"
#include "nvbio/parallel/sort.h"

/* A copy of one batch's records, with an entry for each whose key gives the coordinate order. */
typedef struct {
    nvb_sort_entry *entries; /* The records follow them, in the same allocation. */
    size_t count, bytes;
    size_t records_before; /* For the sorter. */
} nvb_sort_run;

/* The unplaced records' start and, before it, each contig's, when all are laid end to end. The
 * caller frees it. NULL if memory runs out. */
uint64_t *nvb_contig_starts(const sam_hdr_t *header);

/* Replaces the sort run's content. Returns false if memory runs out. */
bool nvb_sort_run_fill(nvb_sort_run *run, nvb_records records, sam_hdr_t *header,
                       const uint64_t *starts);
void nvb_sort_run_free(nvb_sort_run *run);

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
