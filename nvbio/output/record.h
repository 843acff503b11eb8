/* How records are written, and the parts that SAM and BAM format nearly alike. */
#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/mapper/alignment_batch.h"
#include "nvbio/reads/read_batch.h"

/* In output order. The last five are ours; the rest are Bowtie 2's. */
#define NVB_TAG_NAMES "ASXSXNXMXOXGNMMDYSYTYFMCMQNHmsSA"
typedef enum {
    NVB_TAG_AS,
    NVB_TAG_XS,
    NVB_TAG_XN,
    NVB_TAG_XM,
    NVB_TAG_XO,
    NVB_TAG_XG,
    NVB_TAG_NM,
    NVB_TAG_MD,
    NVB_TAG_YS,
    NVB_TAG_YT,
    NVB_TAG_YF,
    NVB_TAG_MC,
    NVB_TAG_MQ,
    NVB_TAG_NH,
    NVB_TAG_ms,
    NVB_TAG_SA,
    NVB_TAGS
} nvb_tag;
enum { NVB_USUAL_TAGS = (1 << NVB_TAG_MC) - 1 };
enum { NVB_CALLERS_TAGS = NVB_USUAL_TAGS | 1 << NVB_TAG_MC | 1 << NVB_TAG_MQ | 1 << NVB_TAG_SA };

typedef struct {
    uint32_t tags; /* A bit for each that is written. */
    bool omits_secondary_bases;
    bool keeps_full_names; /* Rather than their first words. */
    bool appends_comments; /* The rest of the full name, as tags. */
    bool is_bam;
} nvb_record_style;

/* A read group, in a table by their numbers. The IDs follow the table. */
typedef struct nvb_group_entry {
    uint32_t id, id_length; /* The offset from the table's start. No length means no RG tag. */
    uint32_t library;
} nvb_group_entry;

/* All of it is on the device. */
typedef struct {
    nvb_read_batch reads;
    nvb_genome_view genome;
    nvb_record_style style;
    bool marks_mismatches;
    const nvb_group_entry *groups; /* NULL if there is none. */
} nvb_record_context;

/* The read group that a record's RG tag is to name, or NULL. */
NVB_HD const nvb_group_entry *nvb_tagged_group(const nvb_record_context *context,
                                               const nvb_record *record) {
    if (!context->groups) return NULL;
    const nvb_group_entry *group = &context->groups[context->reads.info[record->read].group];
    return group->id_length ? group : NULL;
}

/* Of the qualities from 15 up, by which Picard and samtools choose among duplicates. */
NVB_HD_SHARED uint32_t nvb_quality_sum(const nvb_read_batch *reads, uint32_t read) {
    const nvb_string string = nvb_string_at(&reads->strings, 2 * (uint64_t)read);
    const uint64_t halves = UINT64_C(0x00ff00ff00ff00ff);
    uint32_t sum = 0;
    for (uint32_t at = 0; at < string.length; at += 8) {
        uint64_t word = nvb_load_bytes(string.qualities + at, NVB_MIN(string.length - at, 8));
        const uint64_t good = nvb_bytes_within(word, NVB_PHRED_OFFSET + 15, '~') >> 7;
        word = (word & 0xff * good) - NVB_PHRED_OFFSET * good;
        sum += (uint32_t)(((word & halves) + (word >> 8 & halves)) * UINT64_C(0x0001000100010001) >>
                          48);
    }
    return sum;
}

/* The value of the ms tag, or 0 if there is to be none. */
NVB_HD uint32_t nvb_mate_quality_sum(const nvb_record_context *context, const nvb_record *record) {
    const nvb_read_batch *reads = &context->reads;
    if (!(context->style.tags >> NVB_TAG_ms & 1) || !(record->flags & NVB_SAM_PAIRED)) return 0;
    return reads->mate_quality_sums ? reads->mate_quality_sums[record->read]
                                    : nvb_quality_sum(reads, record->read ^ 1);
}

NVB_HD nvb_string nvb_string_of(const nvb_record_context *context, const nvb_record *record) {
    return nvb_string_at(&context->reads.strings, nvb_record_string(record));
}

/* From the start of its contig. */
NVB_HD uint64_t nvb_offset_of(const nvb_genome_view *genome, const nvb_record *record) {
    return record->core.begin - genome->contigs[record->contig].begin;
}

/* Text that stays within one field: control bytes become spaces. */
NVB_HD_SHARED void nvb_put_one_field(nvb_text_sink *sink, const char *text, uint32_t length) {
    for (uint32_t i = 0; i < length; i++)
        nvb_put_char(sink, (uint8_t)text[i] < ' ' ? ' ' : text[i]);
}

NVB_HD_SHARED void nvb_put_name(nvb_text_sink *sink, const nvb_record_context *context,
                                const nvb_record *record) {
    const nvb_read_batch *reads = &context->reads;
    const nvb_read_info info = reads->info[record->read];
    const bool is_full = context->style.keeps_full_names;
    const uint32_t length = is_full ? nvb_name_length(info.full_name, info.full_name_length,
                                                      record->flags & NVB_SAM_PAIRED)
                                    : info.name_length;
    if (length == 0) {
        nvb_put_number(sink, (int64_t)nvb_template_number(reads, record->read));
        return;
    }
    /* A line that starts with '@' would be taken for the header. */
    const uint32_t masked = info.full_name[0] == '@';
    if (masked) nvb_put_char(sink, '_');
    if (is_full)
        nvb_put_one_field(sink, info.full_name + masked, length - masked);
    else
        nvb_put_text(sink, info.full_name + masked, length - masked);
}

/* The read as the record shows it: empty if its bases are left out. */
NVB_HD nvb_string nvb_shown_string(const nvb_record_context *context, const nvb_record *record) {
    nvb_string string = nvb_string_of(context, record);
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
    uint32_t at = 0;
    for (; at + NVB_LINE_BYTES <= string->length; at += NVB_LINE_BYTES) {
        uint64_t line[NVB_LINE_WORDS], ordered[NVB_LINE_WORDS];
        nvb_load_line(string->qualities, string->length,
                      string->reversed ? string->length - at - NVB_LINE_BYTES : at, line);
        NVB_UNROLL_EVERYWHERE
        for (uint32_t w = 0; w < NVB_LINE_WORDS; w++)
            ordered[w] =
                (string->reversed ? nvb_reverse_bytes(line[NVB_LINE_WORDS - 1 - w]) : line[w]) -
                offset * NVB_EACH_BYTE;
        nvb_put_line(sink, ordered);
    }
    for (; at < string->length; at += 8) {
        const uint32_t count = NVB_MIN(string->length - at, 8), spare = 64 - 8 * count;
        const uint64_t word = nvb_load_bytes(
            string->qualities + (string->reversed ? string->length - at - count : at), count);
        const uint64_t ordered = string->reversed ? nvb_reverse_bytes(word) >> spare : word;
        nvb_put_bytes(sink, ordered - (offset * NVB_EACH_BYTE >> spare), count);
    }
}
