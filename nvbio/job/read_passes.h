/* Passes over files of reads, each taken as single reads, for jobs that do not map them. */
#pragma once
#include "nvbio/job/job.h"
#include "nvbio/job/reader.h"
#include "nvbio/output/bgzf_blocks.h"

/* A thread's batch. The last two are for its user, and last from pass to pass. */
typedef struct {
    nvb_input_batch input;
    nvb_templates reads; /* May be empty. */
    nvb_buffer text;
    nvb_blocks blocks;
} nvb_pass_batch;

typedef nvb_status nvb_pass_fn(void *context, nvb_pass_batch *batch, nvb_error *err);

/* Set the first four, leave the rest zero, and free it whatever fails. */
typedef struct {
    const nvb_job *job;
    const nvb_job_files *files;
    nvb_device *device;
    void *context;

    nvb_pass_batch *batches;
    unsigned threads;
    uint64_t memory; /* What the device had left for them. */
    uint64_t reads;  /* In the first pass, which also gives the files' warnings. */
} nvb_read_passes;

/* `work` gets several batches at once, and then `keep` gets them in order. Either may be NULL. */
NVB_NODISCARD nvb_status nvb_pass_over_reads(nvb_read_passes *all, const char *stage,
                                             nvb_pass_fn *work, nvb_pass_fn *keep, nvb_error *err);
void nvb_read_passes_free(nvb_read_passes *all);
