/* Builds one direction of an index: .1 and .2, or .rev.1 and .rev.2. */
#pragma once
#include "nvbio/index/fasta.h"
#include "nvbio/index/writer.h"

typedef struct {
    const nvb_reference *reference;
    uint32_t word_bytes, block_shift, sample_shift, prefix_length;
    uint64_t device_memory, writer_memory; /* What each may take. */
    const nvb_listener *listener;
} nvb_index_plan;

/* The least `device_memory` that will do. */
uint64_t nvb_direction_min_memory(const nvb_index_plan *plan);

void nvb_build_direction(nvb_stream *stream, const nvb_index_plan *plan, bool reverse,
                         nvb_index_writer *writer);
