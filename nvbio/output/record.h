/* One record of the output, and the parts that SAM and BAM format nearly alike. */
#pragma once
#include "nvbio/align/alignment.h"
#include "nvbio/base/bytes.h"
#include "nvbio/output/style.h"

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
};
enum { NVB_SAM_MAX_NAME = 254, NVB_SAM_NO_MAPQ = 255 };

/* The values of the YT and YF tags. */
typedef enum { NVB_UNPAIRED, NVB_CONCORDANT, NVB_DISCORDANT, NVB_MATES_APART } nvb_pairing;
typedef enum {
    NVB_PASSED,
    NVB_TOO_SHORT,
    NVB_TOO_MANY_NS,
    NVB_SCORE_OUT_OF_REACH,
    NVB_FAILED_QC
} nvb_filter;

typedef struct {
    const nvb_contig *contig; /* NULL for nowhere. */
    uint64_t position;
} nvb_locus;

typedef struct {
    const char *full_name;
    uint64_t number;                                 /* Stands in for an empty name. */
    const nvb_alignment *alignment, *mate_alignment; /* NULL if unaligned. */
    nvb_locus locus, mate_locus;
    int64_t fragment_length;
    uint32_t string, mate_string;
    uint32_t reported;                /* Alignments of this read. */
    int32_t second_score, mate_score; /* NVB_NO_SCORE leaves the tag out. */
    uint16_t name_length, full_name_length, flags;
    uint8_t mapq, mate_mapq, pairing, filter;
} nvb_record;

typedef struct {
    nvb_string_set strings;
    nvb_genome_view genome;
    nvb_record_style style;
    const char *read_group;
    uint32_t read_group_length;
} nvb_record_context;

/* Text that stays within one field: control bytes become spaces. */
NVB_HD_SHARED void nvb_put_one_field(nvb_text_sink *sink, const char *text, uint32_t length) {
    for (uint32_t i = 0; i < length; i++)
        nvb_put_char(sink, (uint8_t)text[i] < ' ' ? ' ' : text[i]);
}

NVB_HD_SHARED void nvb_put_name(nvb_text_sink *sink, const nvb_record *record,
                                bool may_hold_blanks) {
    if (record->name_length == 0) {
        nvb_put_number(sink, (int64_t)record->number);
        return;
    }
    /* A line that starts with '@' would be taken for the header. */
    const uint32_t masked = record->full_name[0] == '@';
    if (masked) nvb_put_char(sink, '_');
    if (may_hold_blanks)
        nvb_put_one_field(sink, record->full_name + masked, record->name_length - masked);
    else
        nvb_put_text(sink, record->full_name + masked, record->name_length - masked);
}

/* The read as the record shows it: empty if its bases are left out. */
NVB_HD nvb_string nvb_shown_string(const nvb_record_context *context, const nvb_record *record) {
    nvb_string string = nvb_string_at(&context->strings, record->string);
    if (context->style.omits_secondary_bases && record->flags & NVB_SAM_SECONDARY)
        string.length = 0;
    return string;
}

/* Eight bases from `at`, a multiple of 8, one to a byte. `unknown` gets a 1 for each N. */
NVB_HD uint64_t nvb_spread_at(const nvb_string *string, uint32_t at, uint64_t *unknown) {
    const uint32_t word = at / NVB_BASES_PER_WORD, shift = 2 * (at % NVB_BASES_PER_WORD);
    const uint64_t marks = string->unknown[word];
    *unknown = marks ? nvb_dna_spread(marks >> shift) : 0;
    return nvb_dna_spread(string->bases[word] >> shift);
}

/* In the string's order, each less `offset`. */
NVB_HD void nvb_put_qualities(nvb_text_sink *sink, const nvb_string *string, uint32_t offset) {
    if (nvb_sink_only_counts(sink, string->length)) return;
    for (uint32_t at = 0; at < string->length; at += 8) {
        const uint32_t count = NVB_MIN(string->length - at, 8), spare = 64 - 8 * count;
        const uint64_t word = nvb_load_bytes(
            string->qualities + (string->reversed ? string->length - at - count : at), count);
        const uint64_t ordered = string->reversed ? nvb_reverse_bytes(word) >> spare : word;
        nvb_put_bytes(sink, ordered - (offset * NVB_EACH_BYTE >> spare), count);
    }
}
