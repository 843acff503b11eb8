/* The run's input files, checked before any work starts. */
#pragma once
#include "nvBowtie/settings.h"
#include "nvbio/job/pipeline.h"

/* Start from all zeros, and free it whatever fails. */
typedef struct {
    nvb_read_source *sources; /* Pairs first, as in Bowtie 2. */
    size_t source_count;
    nvb_read_groups groups; /* The user's, or those of BAM files whose tags are kept. */
    nvb_destinations outputs;
} run_files;

/* Fails if a file cannot be read, or if an output would overwrite it or another output. */
NVB_NODISCARD nvb_status list_files(const settings *s, void (*warn)(const char *message),
                                    run_files *files, nvb_error *err);
void run_files_free(run_files *files);

/* Whether standard error is a terminal to which no output goes. */
bool has_terminal_to_spare(const run_files *files);

/* A rough count from the files' sizes, or 0 if one is a pipe. */
uint64_t estimate_reads(const run_files *files);
