/* The grammar of one FASTQ record. */
#pragma once
#include "nvbio/io/fastq.h"

typedef enum {
    NVB_PARSED_RECORD,
    NVB_PARSED_NOTHING, /* The text ends before a record does, or at the end of the file, begins. */
    NVB_PARSED_FAULT,
} nvb_parsed;

/* Parses the record at *at, and moves past it and the blank lines before it. Unwraps it in place.
 * `is_whole` says that no more text will come. A fault's cause goes to `err`. */
nvb_parsed nvb_fastq_parse(char *text, size_t size, bool is_whole, size_t *at,
                           nvb_fastq_record *record, nvb_error *err);
