/* The run's SAM, BAM or CRAM output. */
#pragma once
#include "nvBowtie/settings.h"
#include "nvbio/io/index_load.h"

/* Writes the header, in which `argv` is the command line. */
NVB_NODISCARD nvb_status open_output(const settings *s, char **argv, const char *read_groups,
                                     const nvb_index *index, nvb_device *device, nvb_writer **out,
                                     nvb_error *err);
