/* A batch of reads on a device, as the mapper takes it. A *template* is a single read or a pair. */
#pragma once
#include "nvbio/reads/read_source.h"
#include "nvbio/strings/strands.h"
NVB_BEGIN_DECLS

/* Templates as parsed: record i * stride of each mate's text. */
typedef struct {
    const char *text[2];
    const nvb_fastq_record *records[2];
    uint32_t mates, stride;
    uint64_t count;
    uint64_t first_number; /* Templates before these in the run. */
} nvb_templates;

static inline void nvb_drop_templates(nvb_templates *templates, uint64_t count) {
    templates->count -= count;
    templates->first_number += count;
    for (uint32_t mate = 0; mate < 2 && mate < templates->mates; mate++)
        templates->records[mate] += count * templates->stride;
}

/* Bases taken off each read before all else, at its 5' and 3' ends, and then down to `longest`. */
typedef struct {
    uint32_t left, right, longest; /* A `longest` of 0 leaves reads as long as they are. */
    bool shortens_at_left;
} nvb_trimming;

/* The longest read of which that leaves no more than the mapper takes. */
uint32_t nvb_longest_untrimmed(const nvb_trimming *trimming);

enum { NVB_SAM_MAX_NAME = 254 };

typedef struct {
    const char *full_name;
    uint32_t trimmed; /* Bases, from its start. */
    uint16_t full_name_length;
    uint8_t name_length; /* Of the first word, less a mate's number. */
    bool failed_qc;
} nvb_read_info;

/* Mates are neighbours. Names and qualities are borrowed from the templates' text. */
typedef struct {
    nvb_strands strings;
    const nvb_read_info *info;
    uint32_t mates;
    uint64_t templates, first_number;
    const uint64_t *numbers; /* Of each read's template. NULL if they count on from the first. */
} nvb_read_batch;

NVB_HD uint64_t nvb_template_number(const nvb_read_batch *reads, uint32_t read) {
    return reads->numbers ? reads->numbers[read]
                          : reads->first_number + (read >> (reads->mates - 1));
}

/* Trims and packs at least one template, into scratch memory. */
nvb_read_batch nvb_pack_reads(nvb_stream *stream, const nvb_templates *templates,
                              nvb_trimming trimming);

NVB_HD bool nvb_ends_in_mate_number(const char *name, uint32_t length, char separator) {
    return length >= 2 && name[length - 2] == separator && name[length - 1] >= '1' &&
           name[length - 1] <= '3';
}

/* Takes the full name's first `length` bytes, less a mate's number. */
NVB_HD uint32_t nvb_name_length(const char *full_name, uint32_t length, bool is_paired) {
    if (is_paired && nvb_ends_in_mate_number(full_name, length, '/')) length -= 2;
    return NVB_MIN(length, (uint32_t)NVB_SAM_MAX_NAME);
}

NVB_END_DECLS
