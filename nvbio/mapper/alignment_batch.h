/* What the mapper makes of a read batch: its records as fields, on the device. */
#pragma once
#include "nvbio/align/alignment.h"
#include "nvbio/mapper.h"

enum {
    NVB_SAM_PAIRED = 1,
    NVB_SAM_PROPER = 2,
    NVB_SAM_UNMAPPED = 4,
    NVB_SAM_MATE_UNMAPPED = 8,
    NVB_SAM_REVERSE = 16,
    NVB_SAM_MATE_REVERSE = 32,
    NVB_SAM_FIRST = 64,
    NVB_SAM_SECOND = 128,
    NVB_SAM_SECONDARY = 256,
    NVB_SAM_DUPLICATE = 1024,
    NVB_SAM_SUPPLEMENTARY = 2048,
};
enum { NVB_SAM_NO_MAPQ = 255 };

/* The values of the YT and YF tags. */
typedef enum { NVB_UNPAIRED, NVB_CONCORDANT, NVB_DISCORDANT, NVB_MATES_APART } nvb_pairing;
typedef enum {
    NVB_PASSED,
    NVB_TOO_SHORT,
    NVB_TOO_MANY_NS,
    NVB_SCORE_OUT_OF_REACH,
    NVB_FAILED_QC
} nvb_filter;

/* A read may have any number, each with its own clips. Its flags say which one is primary. */
typedef struct {
    nvb_alignment core; /* This and the contig are zeros if the read is unaligned. */
    int64_t fragment_length;
    uint32_t read, contig;
    int32_t mate;         /* How far on the mate's record is; 0 if no mate is aligned. */
    uint32_t reported;    /* Alignments of this read. */
    int32_t second_score; /* NVB_NO_SCORE if there is none to report. */
    uint16_t flags;
    uint8_t mapq, pairing, filter;
    uint8_t parts_before, parts_after; /* Of a split read. Their records are next to this one. */
} nvb_record;

NVB_HD bool nvb_is_aligned(const nvb_record *record) { return !(record->flags & NVB_SAM_UNMAPPED); }

NVB_HD bool nvb_is_primary(const nvb_record *record) {
    return !(record->flags & (NVB_SAM_SECONDARY | NVB_SAM_SUPPLEMENTARY));
}

/* Its strand's string in the read batch. */
NVB_HD uint32_t nvb_record_string(const nvb_record *record) {
    return 2 * record->read + ((record->flags & NVB_SAM_REVERSE) != 0);
}

/* The records that give SAM's POS and PNEXT, or NULL. An unaligned mate lies with its partner. */
NVB_HD const nvb_record *nvb_own_locus(const nvb_record *record) {
    return nvb_is_aligned(record) ? record : record->mate ? record + record->mate : NULL;
}

NVB_HD const nvb_record *nvb_mate_locus(const nvb_record *record) {
    if (record->mate) return record + record->mate;
    return record->flags & NVB_SAM_PAIRED ? nvb_own_locus(record) : NULL;
}

/* Of two aligned mates on one contig. */
NVB_HD nvb_orientation nvb_orientation_of(const nvb_record *a, const nvb_record *b) {
    if (!((a->flags ^ b->flags) & NVB_SAM_REVERSE)) return NVB_FORWARD_FORWARD;
    const bool a_is_reverse = a->flags & NVB_SAM_REVERSE;
    return (a_is_reverse ? b : a)->core.begin < nvb_alignment_end(&(a_is_reverse ? a : b)->core)
               ? NVB_FORWARD_REVERSE
               : NVB_REVERSE_FORWARD;
}

/* NVB_NO_SCORE unless the mates are reported as a pair. */
NVB_HD int32_t nvb_mate_score(const nvb_record *record) {
    const bool is_pair = record->pairing == NVB_CONCORDANT || record->pairing == NVB_DISCORDANT;
    return is_pair ? record[record->mate].core.score : (int32_t)NVB_NO_SCORE;
}

/* Whether a template is written, or why not: it was trimmed too short, or a filter took it. */
typedef enum {
    NVB_KEPT,
    NVB_DROPPED,
    NVB_EXCLUDED,
    NVB_NOT_PROPER,
    NVB_LOW_MAPQ,
    NVB_FATES
} nvb_fate;

/* How a template fared. */
typedef struct {
    uint32_t records, filtered; /* The second counts those of them that filters took. */
    uint32_t lengths[2];        /* After --trim. */
    uint16_t group;
    uint8_t reads; /* That have a record. */
    uint8_t pairing, fate;
    uint8_t times[2]; /* 0, 1 or 2 for more: of each read, or in the first, of a concordant pair. */
    bool aligns[2];   /* Even if --no-mixed withholds it. */
    bool names_differ;
    uint8_t unused[2]; /* No byte is left unset. */
} nvb_outcome;

/* It owns its memory, and holds no pointer into the reads or the index, so it may outlive them.
 * Start from all zeros, and reuse it: it keeps its buffers. */
typedef struct {
    uint64_t templates, count;
    const nvb_outcome *d_outcomes; /* One for each template. */
    const nvb_record *d_records;   /* Template by template, in the order of output. */
    const uint32_t *d_kept;        /* If there is this list, `count` is of the records in it. */
    nvb_buffer outcomes, records, cigars;
} nvb_alignment_batch;

static inline void nvb_alignment_batch_free(nvb_alignment_batch *batch) {
    nvb_buffer_free(&batch->outcomes);
    nvb_buffer_free(&batch->records);
    nvb_buffer_free(&batch->cigars);
}
