/* A record's tags, for SAM or BAM, in Bowtie 2's order. */
#pragma once
#include "nvbio/output/cigar.h"

NVB_HD void nvb_open_tag(nvb_text_sink *sink, bool is_bam, uint64_t name, uint64_t type) {
    const uint64_t colons = (uint64_t)':' << 24 | (uint64_t)':' << 40;
    nvb_put_bytes(sink, is_bam ? name | type << 16 : '\t' | name << 8 | type << 32 | colons,
                  is_bam ? 3 : 6);
}

NVB_HD void nvb_close_text_tag(nvb_text_sink *sink, bool is_bam) {
    if (is_bam) nvb_put_char(sink, '\0');
}

/* BAM gets the narrowest type, as htslib would give it. */
NVB_HD_SHARED void nvb_put_integer_tag(nvb_text_sink *sink, bool is_bam, uint64_t name,
                                       int32_t value) {
    if (!is_bam) {
        nvb_open_tag(sink, false, name, 'i');
        nvb_put_number(sink, value);
        return;
    }
    const uint32_t size = value < 0 ? 2 * ~(uint32_t)value : (uint32_t)value;
    const uint32_t wideness = (uint32_t)(size > UINT8_MAX) + (size > UINT16_MAX),
                   bytes = 1 << wideness;
    nvb_open_tag(sink, true, name,
                 nvb_word_of("CSIcsi", 6) >> (8 * (wideness + 3 * (value < 0))) & 0xff);
    nvb_put_bytes(sink, (uint32_t)value & nvb_low_mask(8 * bytes), bytes);
}

/* Its value is the i-th of some two-letter codes. */
NVB_HD void nvb_put_code_tag(nvb_text_sink *sink, bool is_bam, uint64_t name, uint64_t codes,
                             uint32_t i) {
    nvb_open_tag(sink, is_bam, name, 'Z');
    nvb_put_bytes(sink, codes >> (16 * i) & 0xffff, 2 + is_bam);
}

/* These three rely on their caller's `sink` and `style`. */
#define NVB_WANTS(tag) (style->tags >> NVB_TAG_##tag & 1)
#define NVB_NAME(tag) nvb_word_of(#tag, 2)
#define NVB_PUT_INTEGER(tag, value)                                                                \
    (NVB_WANTS(tag) ? nvb_put_integer_tag(sink, style->is_bam, NVB_NAME(tag), (int32_t)(value))    \
                    : (void)0)

NVB_HD void nvb_put_alignment_tags(nvb_text_sink *sink, const nvb_record_context *context,
                                   const nvb_record *record) {
    const nvb_record_style *style = &context->style;
    const nvb_genome_view *genome = &context->genome;
    const nvb_alignment *a = &record->core;
    const nvb_string string = nvb_string_of(context, record);
    const nvb_alignment_counts counts = nvb_count_alignment(genome, &string, a);
    const uint32_t genome_ns = nvb_genome_count_unknown(genome, a->begin, nvb_alignment_end(a));
    NVB_PUT_INTEGER(AS, a->score);
    if (record->second_score != NVB_NO_SCORE) NVB_PUT_INTEGER(XS, record->second_score);
    NVB_PUT_INTEGER(XN, genome_ns);
    NVB_PUT_INTEGER(XM, counts.mismatches);
    NVB_PUT_INTEGER(XO, counts.gaps);
    NVB_PUT_INTEGER(XG, counts.gap_bases);
    NVB_PUT_INTEGER(NM, counts.mismatches + counts.gap_bases);
    if (NVB_WANTS(MD)) {
        nvb_open_tag(sink, style->is_bam, NVB_NAME(MD), 'Z');
        nvb_put_md(sink, genome, &string, a, genome_ns == 0);
        nvb_close_text_tag(sink, style->is_bam);
    }
    if (nvb_mate_score(record) != NVB_NO_SCORE) NVB_PUT_INTEGER(YS, nvb_mate_score(record));
}

NVB_HD void nvb_put_tags(nvb_text_sink *sink, const nvb_record_context *context,
                         const nvb_record *record) {
    const nvb_record_style *style = &context->style;
    const bool is_bam = style->is_bam;
    if (nvb_is_aligned(record)) nvb_put_alignment_tags(sink, context, record);
    if (NVB_WANTS(YT))
        nvb_put_code_tag(sink, is_bam, NVB_NAME(YT), nvb_word_of("UUCPDPUP", 8), record->pairing);
    if (NVB_WANTS(YF) && record->filter != NVB_PASSED)
        nvb_put_code_tag(sink, is_bam, NVB_NAME(YF), nvb_word_of("LNNSSCQC", 8),
                         record->filter - 1U);
    if (NVB_WANTS(MC) && record->mate) {
        nvb_open_tag(sink, is_bam, NVB_NAME(MC), 'Z');
        nvb_put_cigar(sink, context, record + record->mate, false);
        nvb_close_text_tag(sink, is_bam);
    }
    if (record->mate) NVB_PUT_INTEGER(MQ, record[record->mate].mapq);
    if (nvb_is_aligned(record)) NVB_PUT_INTEGER(NH, record->reported);
    if (record->flags & NVB_SAM_PAIRED) NVB_PUT_INTEGER(ms, nvb_mate_quality_sum(context, record));
    const uint32_t *unpacked =
        context->reads.other_parts ? context->reads.other_parts[record->read] : NULL;
    if (NVB_WANTS(SA) && (unpacked || record->parts_before || record->parts_after)) {
        nvb_open_tag(sink, is_bam, NVB_NAME(SA), 'Z');
        unpacked ? nvb_put_text(sink, (const char *)(unpacked + 1), *unpacked)
                 : nvb_put_other_parts(sink, context, record);
        nvb_close_text_tag(sink, is_bam);
    }
    const nvb_group_entry *group = nvb_tagged_group(context, record);
    if (group) {
        nvb_open_tag(sink, is_bam, NVB_NAME(RG), 'Z');
        nvb_put_text(sink, (const char *)context->groups + group->id, group->id_length);
        nvb_close_text_tag(sink, is_bam);
    }
}

#undef NVB_WANTS
#undef NVB_NAME
#undef NVB_PUT_INTEGER
