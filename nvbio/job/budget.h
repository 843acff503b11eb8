/* Divides the memory that an aligning job's index has left. */
#pragma once
#include "nvbio/job/job.h"

/* For a device request. `reads` is as nvb_estimate_reads gives it. */
uint64_t nvb_gpu_memory_to_hold(const nvb_settings *settings, uint64_t reads);

/* Sets what the pipeline and the writer may take of the host and of the first device. */
void nvb_divide_memory(const nvb_settings *settings, nvb_device *device,
                       nvb_pipeline_options *pipeline, nvb_writer_setup *writer);
