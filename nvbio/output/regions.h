/* The contigs, and the stretches from BED files, that --exclude names. */
#pragma once
#include <htslib/kstring.h>

#include "nvbio/index/load.h"
#include "nvbio/output/filter.h"

/* Start from all zeros. */
typedef struct {
    kstring_t names, named; /* As they were read. */
    nvb_region *items;      /* Once they are placed: in order, and apart. */
    size_t count;
} nvb_regions;

/* Each word is a BED file, or else a contig's name. The words must outlive the regions. A failure
 * names the file and the line. */
NVB_NODISCARD nvb_status nvb_regions_read(nvb_regions *regions, const char *const *words,
                                          size_t count, nvb_error *err);

/* Refuses an unknown contig, and a file with no known one. Warns of a file with some unknown. */
NVB_NODISCARD nvb_status nvb_regions_place(nvb_regions *regions, const nvb_index *index,
                                           const nvb_listener *listener, nvb_error *err);
void nvb_regions_free(nvb_regions *regions);
