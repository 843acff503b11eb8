/* A copy of one batch's records, with an entry for each whose key gives the coordinate order. */
#pragma once
#include <htslib/sam.h>

#include "nvbio/output/writer.h"
#include "nvbio/parallel/entries.h"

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
