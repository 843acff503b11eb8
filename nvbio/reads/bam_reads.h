/* The unaligned reads of a BAM file or pipe. */
#pragma once
#include "nvbio/reads/read_parser.h"

typedef struct nvb_bam_reads nvb_bam_reads;

/* "-" is standard input. A path is never taken for a URL. */
NVB_NODISCARD nvb_status nvb_bam_reads_open(const char *path, nvb_bam_reads **out, nvb_error *err);
void nvb_bam_reads_close(nvb_bam_reads *bam); /* Accepts NULL. */

const char *nvb_bam_reads_header(const nvb_bam_reads *bam); /* Its text, which may be empty. */

/* Call it at most once, before the first record. */
NVB_NODISCARD nvb_status nvb_bam_reads_use_threads(nvb_bam_reads *bam, unsigned threads,
                                                   nvb_error *err);

/* Like nvb_parse, but it gives NVB_PARSED_NOTHING only at the end of the file. */
nvb_parsed nvb_parse_bam(nvb_parser *p, nvb_bam_reads *bam, nvb_error *err);
