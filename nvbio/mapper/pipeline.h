/* Maps whole files. Each thread takes a batch, and has its turn at the first mate's file, at the
 * second's and at the output in the order of the batches; so reading, mapping and writing overlap,
 * and the output keeps the input's order. */
#pragma once
#include "nvbio/io/alignment_writer.h"
#include "nvbio/mapper/mapper.h"

/* One FASTQ file of single reads, or two of mates. */
typedef struct {
    const char *paths[2];
} nvb_read_source;

typedef struct {
    const nvb_read_source *sources;
    size_t source_count;
    unsigned threads;
    uint64_t batch_reads; /* 0 suits the device. */
    uint64_t memory;      /* Of the host, to stay within; 0 for what is free. */
    bool is_timed;
} nvb_pipeline_options;

/* On failure, the output holds the batches before the first faulty one. */
NVB_NODISCARD nvb_status nvb_map_files(const nvb_mapper *mapper, nvb_device *device,
                                       const nvb_pipeline_options *options, nvb_writer *writer,
                                       nvb_map_stats *stats, nvb_error *err);
