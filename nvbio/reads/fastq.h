/* A read as the mapper takes it, whatever format it came in. */
#pragma once
#include "nvbio/base.h"

enum { NVB_MAX_READ_BASES = 65535, NVB_MAX_NAME_BYTES = 65535, NVB_USUAL_RECORD_BYTES = 400 };
enum { NVB_MAX_UNTRIMMED_BASES = 1 << 22 };

/* Offsets into a text. The full name lacks its '@', and may be empty or end in blanks. Letters and
 * qualities are unwrapped, and the qualities are Phred+33. */
typedef struct {
    uint32_t full_name, full_name_length, sequence, qualities, length;
    bool failed_qc; /* The sequencer says so. */
} nvb_fastq_record;
