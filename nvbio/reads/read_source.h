/* Where reads come from, and how they are written there. */
#pragma once
#include "nvbio/base.h"
#include "nvbio/reads/read_groups.h"

enum { NVB_MAX_READ_BASES = 65535, NVB_MAX_NAME_BYTES = 65535, NVB_USUAL_RECORD_BYTES = 400 };
enum { NVB_MAX_UNTRIMMED_BASES = 1 << 22 };

/* Offsets into a text. The full name lacks its '@', and may be empty or end in blanks. Letters and
 * qualities are unwrapped, and the qualities are Phred+33. */
typedef struct {
    uint32_t full_name, full_name_length, sequence, qualities, length;
    uint16_t failed_qc; /* The sequencer says so. A bool would leave a byte unset. */
    uint16_t group;     /* The number of the read group that it names, or 0. */
} nvb_fastq_record;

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
    uint16_t group;                   /* The number of the read group that it was given, or 0. */
    struct nvb_bam_reads *opened_bam; /* A pipe whose header has been read already; it is lent. */
} nvb_read_source;

/* All zeros are the defaults. */
typedef struct {
    nvb_quality_scale quality_scale;
    bool has_integer_qualities;
    uint32_t kmer_length, kmer_step;
    uint32_t max_bases;   /* In a read, if trimming allows more than NVB_MAX_READ_BASES. */
    bool keeps_empty;     /* FASTA records with no bases, which are otherwise kept only as mates. */
    bool takes_bam_pairs; /* Rather than its single reads. */
    bool keeps_bam_tags; /* They follow the name in the full name, as SAM text, each after a tab. */
    const char *dropped_tags; /* The names, end to end, of those that are not kept. May be NULL. */
    const nvb_read_groups *bam_groups; /* If given, a kept RG tag must name one of these. */
    uint64_t skipped, max; /* Templates, counted across the sources; a `max` of 0 takes all. */
} nvb_read_options;
