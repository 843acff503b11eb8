/* Where reads come from, and how they are written there. */
#pragma once
#include "nvbio/reads/read_groups.h"

typedef enum {
    NVB_FASTQ,
    NVB_FASTA,
    NVB_RAW,
    NVB_QSEQ,
    NVB_LITERAL, /* Each path is itself a read: BASES or BASES:QUALITIES. */
    NVB_KMERS,   /* Windows over the sequences of a FASTA file. */
    NVB_TAB5,
    NVB_TAB6,
    NVB_BAM,
} nvb_read_format;

typedef enum { NVB_PHRED33, NVB_PHRED64, NVB_SOLEXA } nvb_quality_scale;

/* One file, or two of mates. */
typedef struct {
    const char *paths[2];
    nvb_read_format format;
    bool is_interleaved;
    struct nvb_bam_reads *opened_bam; /* A pipe whose header has been read already; it is lent. */
} nvb_read_source;

/* All zeros are the defaults. */
typedef struct {
    nvb_quality_scale quality_scale;
    bool has_integer_qualities;
    uint32_t kmer_length, kmer_step;
    uint32_t max_bases;   /* In a read, if trimming allows more than NVB_MAX_READ_BASES. */
    bool takes_bam_pairs; /* Rather than its single reads. */
    bool keeps_bam_tags; /* They follow the name in the full name, as SAM text, each after a tab. */
    const nvb_read_groups *bam_groups; /* If given, a kept RG tag must name one of these. */
    uint64_t skipped, max; /* Templates, counted across the sources; a `max` of 0 takes all. */
} nvb_read_options;
