/* BAM headers and records as they lie in the uncompressed file. */
#pragma once
#include <htslib/sam.h>

#include "nvbio/base.h"

/* How every record starts. Its name, CIGAR, bases, qualities and tags follow. */
typedef struct {
    uint32_t size; /* Of all that comes after this field. */
    int32_t contig, position;
    uint8_t name_bytes, mapq;
    uint16_t bin, cigar_count, flags;
    int32_t length, mate_contig, mate_position, fragment_length;
} nvb_bam_fields;

static inline nvb_bam_fields nvb_bam_fields_at(const char *record) {
    nvb_bam_fields fields;
    memcpy(&fields, record, sizeof fields);
    return fields;
}

static inline size_t nvb_bam_bytes(nvb_bam_fields fields) {
    return sizeof fields.size + fields.size;
}

/* These return false when memory runs out. */
bool nvb_bam_append_header(sam_hdr_t *header, kstring_t *to);
bool nvb_bam_load(const char *record, bam1_t *to);

/* Replaces `to` with the records of SAM lines, which it overwrites. The message names the read, but
 * not the file. Threads may share a header once it has been asked for a contig's number. */
NVB_NODISCARD nvb_status nvb_bam_from_lines(char *lines, size_t size, sam_hdr_t *header,
                                            kstring_t *to, nvb_error *err);
