/* The run's SAM, BAM or CRAM output. */
#pragma once
#include "nvBowtie/settings.h"
#include "nvbio/index/load.h"

/* Of the host memory that the index has left. */
typedef struct {
    uint64_t sort, cram, batches;
} memory_shares;

memory_shares share_memory(const settings *s, const nvb_device *device);

/* Writes the header, in which `argv` is the command line. */
NVB_NODISCARD nvb_status open_output(const settings *s, char **argv, const char *read_groups,
                                     const nvb_index *index, nvb_device *device,
                                     memory_shares memory, nvb_writer **out, nvb_error *err);
