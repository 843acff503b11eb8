/* Finds duplicates as Picard's MarkDuplicates does, and keeps its metrics. */
#pragma once
#include <stdio.h>

#include "nvbio/mapper/alignment_batch.h"
#include "nvbio/reads/read_groups.h"

/* Picard's columns. Pairs count once. */
typedef struct {
    uint64_t singles, pairs, secondary, unaligned;
    uint64_t duplicate_singles, duplicate_pairs, optical_pairs;
} nvb_library_counts;

/* How many sets of equal pairs have some size: in all, by their optical clusters' members, and by
 * their distinct clusters. */
typedef struct {
    uint64_t all, optical, other;
} nvb_set_counts;

typedef struct {
    const nvb_read_groups *groups;
    uint32_t optical_distance;
    nvb_library_counts *libraries; /* By a read group's `library_number`. */
    nvb_set_counts *by_size;       /* It leaves out the pairs that have no duplicate. */
    size_t sizes;
    uint64_t reads; /* That were marked or removed, of those that the filters kept. */
} nvb_duplicates;

/* The groups must outlive it. Free it even on failure. */
NVB_NODISCARD nvb_status nvb_duplicates_init(nvb_duplicates *d, const nvb_read_groups *groups,
                                             uint32_t optical_distance, nvb_error *err);
void nvb_duplicates_free(nvb_duplicates *d); /* Accepts all zeros. */

/* Counts the records that are examined. Threads may call it at once. */
void nvb_duplicates_examine(nvb_duplicates *d, const nvb_outcome *outcomes, uint64_t count);

/* Sets the mark of each template that is a duplicate. `d_groups` is a record context's. */
struct nvb_slicing;
struct nvb_group_entry;
NVB_NODISCARD nvb_status nvb_find_duplicates(nvb_duplicates *d, const struct nvb_slicing *slicing,
                                             const struct nvb_group_entry *d_groups,
                                             uint64_t *d_marks, nvb_error *err);

nvb_library_counts nvb_all_libraries(const nvb_duplicates *d);

/* Of the reads that were examined, from 0 to 1. */
double nvb_duplicate_rate(const nvb_library_counts *counts);

/* The distinct fragments that it would give at any depth; 0 if too few are duplicates to tell. */
uint64_t nvb_library_size(const nvb_library_counts *counts);

/* In Picard's format. `sample` is one word, for MultiQC. */
void nvb_write_duplicate_metrics(FILE *to, const nvb_duplicates *d, const char *sample);
