/* What --stats and --report both say (docs/report.md). */
#pragma once
#include "nvBowtie/summary.h"
#include "nvbio/fmindex.h"
#include "nvbio/reads/read_source.h"
#include "nvbio/sharing/request.h"

/* All of it is borrowed. */
typedef struct {
    char *const *command; /* Ends in NULL. */
    const char *index;
    const nvb_read_source *sources;
    size_t source_count;
    const char *devices[NVB_MAX_DEVICES];
    size_t device_count;
    const nvb_map_stats *stats;
    run_times times;
} run_facts;

/* Of the values from 0 up to the highest that occurs. */
typedef struct {
    const uint64_t *counts;
    uint32_t length;
} histogram;

/* By cycle, from the first. The two have one length. */
typedef struct {
    histogram bases, mismatches;
} cycle_counts;

typedef struct {
    nvb_contig_info contig;
    uint64_t reads;
} contig_count;

enum { MAX_LISTED_CONTIGS = 100 };

typedef struct {
    run_facts run;
    histogram mapq, edit_distance, fragment_length;
    cycle_counts cycles[2];
    contig_count contigs[MAX_LISTED_CONTIGS]; /* Most reads first, then in the index's order. */
    uint32_t listed_contigs;
    uint64_t other_contigs, other_contigs_reads;
} figures;

/* Changes the tally, and borrows from it and from the index. */
figures make_figures(const run_facts *run, const nvb_index *index, uint64_t *histograms);
