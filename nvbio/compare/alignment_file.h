/* Reads the primary records of a SAM, BAM or CRAM file. */
#pragma once
#include "nvbio/compare/entry.h"

/* Start from all zeros, and close it whatever fails. */
typedef struct {
    const char *path;
    htsFile *file;
    sam_hdr_t *header;
    int *contigs; /* The first file's number for each. NULL in that file. */
    bam1_t *record;
    uint64_t records;
    kstring_t entry;
} nvb_alignment_file;

/* "-" is standard input. CRAM is read without its bases, and so needs no reference. */
NVB_NODISCARD nvb_status nvb_alignment_file_open(nvb_alignment_file *f, const char *path,
                                                 unsigned threads, nvb_error *err);
void nvb_alignment_file_close(nvb_alignment_file *f);

/* Fails unless the two have the same contigs, in any order. */
NVB_NODISCARD nvb_status nvb_match_contigs(const nvb_alignment_file *first,
                                           nvb_alignment_file *second, nvb_error *err);

/* *entry lasts until the next call, and is NULL at the end. */
NVB_NODISCARD nvb_status nvb_next_entry(nvb_alignment_file *f, const nvb_compared **entry,
                                        nvb_error *err);
