/* Maps whole files. Each thread carries a batch from the input files to the outputs, and uses each
 * file in the order of the batches. So reading, mapping and writing overlap, and order is kept. */
#pragma once
#include "nvbio/job/side_files.h"
#include "nvbio/mapper/mapper.h"
#include "nvbio/output/symptoms.h"
#include "nvbio/output/writer.h"
#include "nvbio/sharing/request.h"

/* What the devices count as they go. */
typedef struct {
    uint64_t trimming[NVB_TRIM_COUNTS], symptoms[NVB_SYMPTOMS];
    uint64_t histograms[]; /* If they are wanted (output/histograms.h). */
} nvb_run_counts;

typedef struct {
    const nvb_read_source *sources;
    size_t source_count;
    nvb_read_options reading;
    nvb_side_request side_files[NVB_SIDE_KINDS];
    nvb_run_counts *counts; /* NULL, or where to add the run's. */
    size_t count_bytes;
    nvb_learned *learned;         /* Gets each source's. Only options that look ahead need it. */
    const char *temporary_folder; /* May be NULL. */
    const nvb_listener *listener;
    unsigned threads;
    uint64_t batch_reads;          /* 0 suits the device. */
    uint64_t expected_reads;       /* A rough guess, or 0. */
    uint64_t memory;               /* Of the host, to stay within; 0 for what is free. */
    uint64_t reserved;             /* Of the first device, if that is a GPU: to leave to others. */
    nvb_inflater_options inflater; /* For all the files that are open at once. */
    bool is_timed;
} nvb_pipeline_options;

/* They have the same options and reference, and batches go to whichever is free. */
typedef struct {
    unsigned count;
    nvb_mapper *items[NVB_MAX_DEVICES];
} nvb_mappers;

/* On failure, the output holds the batches before the first faulty one, and no side file has
 * taken its name. */
NVB_NODISCARD nvb_status nvb_map_files(const nvb_mappers *mappers,
                                       const nvb_pipeline_options *options, nvb_writer *writer,
                                       nvb_map_stats *stats, nvb_error *err);
