/* The run's input files, checked before any work starts. */
#pragma once
#include "nvBowtie/settings.h"
#include "nvbio/mapper/pipeline.h"

/* Pairs first, as in Bowtie 2. Fails if a file cannot be read, or if an output would overwrite it
 * or another output. The caller frees *sources either way. */
NVB_NODISCARD nvb_status list_sources(const settings *s, nvb_read_source **sources, size_t *count,
                                      nvb_error *err);

/* Whether standard error is a terminal to which no output goes. */
bool has_terminal_to_spare(const settings *s);

/* A rough count from the files' sizes, or 0 if one is a pipe. */
uint64_t estimate_reads(const nvb_read_source *sources, size_t count);
