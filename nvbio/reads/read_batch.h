/* A batch of reads on a device, as the mapper takes it. A *template* is a single read or a pair. */
#pragma once
#include "nvbio/reads/read_source.h"
#include "nvbio/reads/trimming.h"
NVB_BEGIN_DECLS

/* Templates as parsed: record i * stride of each mate's text. */
typedef struct {
    const char *text[2];
    const nvb_fastq_record *records[2];
    uint32_t mates, stride;
    uint64_t count;
    uint64_t first_number; /* Templates before these in the run. */
    uint16_t group;        /* Their read group, unless it is 0 and their records have their own. */
    nvb_kit kit;           /* That their input seems to be from. */
} nvb_templates;

static inline void nvb_drop_templates(nvb_templates *templates, uint64_t count) {
    templates->count -= count;
    templates->first_number += count;
    for (uint32_t mate = 0; mate < 2 && mate < templates->mates; mate++)
        templates->records[mate] += count * templates->stride;
}

enum { NVB_SAM_MAX_NAME = 254 };

typedef struct {
    const char *full_name;
    uint32_t trimmed; /* Bases, from its start. */
    uint32_t kept;    /* Its length after --trim, but before other trimming. */
    uint16_t full_name_length, group;
    uint8_t name_length; /* Of the first word, less a mate's number. */
    bool failed_qc;
    bool is_dropped; /* For being too short after --trim, or having such a mate. */
} nvb_read_info;

/* What --trim made of a read. */
typedef struct {
    nvb_text_span whole;
    uint32_t good, kept; /* Its length without its poor end, and then without its adapter. */
} nvb_cut;

/* Mates are neighbours. Names and qualities are borrowed from the templates' text. */
typedef struct {
    nvb_strands strings;
    const nvb_read_info *info;
    uint32_t mates;
    uint64_t templates, first_number;
    const nvb_cut *cuts; /* NULL without --trim. */

    /* For each read of a batch that has lost its order and its pairs. Else NULL. */
    const uint64_t *numbers; /* Its template's. */
    const uint32_t *mate_quality_sums;
    const uint32_t *const *other_parts; /* NULL, or its SA tag: the length, and then the text. */
} nvb_read_batch;

NVB_HD uint64_t nvb_template_number(const nvb_read_batch *reads, uint32_t read) {
    return reads->numbers ? reads->numbers[read]
                          : reads->first_number + (read >> (reads->mates - 1));
}

/* Trims and packs at least one template, into scratch memory. */
nvb_read_batch nvb_pack_reads(nvb_stream *stream, const nvb_templates *templates,
                              nvb_trimming trimming);

/* Adds up, for each kit that can be detected, the templates whose first read holds its adapter. */
void nvb_count_kits(nvb_stream *stream, const nvb_read_batch *reads, uint64_t *d_counts);

/* Counts of a set of reads. The first two have a place for each mate. */
enum {
    NVB_COUNT_READS,
    NVB_COUNT_BASES = 2,
    NVB_COUNT_Q20 = 4,
    NVB_COUNT_Q30,
    NVB_COUNT_GC,
    NVB_READ_COUNTS
};

/* The first two are such sets. The rest count dropped reads too. */
enum {
    NVB_BEFORE_TRIMMING,
    NVB_AFTER_TRIMMING = NVB_READ_COUNTS,
    NVB_POOR_BASES = 2 * NVB_READ_COUNTS,
    NVB_ADAPTER_READS,
    NVB_ADAPTER_BASES,
    NVB_TRIM_COUNTS
};

/* Adds up what --trim did, if it is on. */
void nvb_count_trimming(nvb_stream *stream, const nvb_read_batch *reads, uint64_t *d_counts);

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
