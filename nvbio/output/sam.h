/* Formats a record as a line of SAM. */
#pragma once
#include "nvbio/output/comment.h"
#include "nvbio/output/tags.h"

/* A contig's name, or '=' if it is `same`, and the position on it, each after a tab. */
NVB_HD void nvb_put_locus(nvb_text_sink *sink, const nvb_genome_view *genome, nvb_locus locus,
                          const nvb_contig *same) {
    if (!locus.contig) {
        NVB_PUT_LITERAL(sink, "\t*\t0");
        return;
    }
    nvb_put_char(sink, '\t');
    if (locus.contig == same)
        nvb_put_char(sink, '=');
    else
        nvb_put_text(sink, genome->names + locus.contig->name, locus.contig->name_length);
    nvb_put_char(sink, '\t');
    nvb_put_number(sink, (int64_t)(locus.position - locus.contig->begin) + 1);
}

NVB_HD void nvb_put_sequence(nvb_text_sink *sink, const nvb_string *string) {
    if (nvb_sink_only_counts(sink, string->length)) return;
    for (uint32_t at = 0; at < string->length; at += 8) {
        uint64_t unknown = 0;
        const uint64_t bases = nvb_spread_at(string, at, &unknown);
        const uint32_t count = NVB_MIN(string->length - at, 8);
        nvb_put_bytes(sink, nvb_letters_of(bases, unknown) & nvb_low_mask(8 * count), count);
    }
}

NVB_HD void nvb_put_read(nvb_text_sink *sink, const nvb_string *string) {
    if (string->length == 0) {
        NVB_PUT_LITERAL(sink, "*\t*");
        return;
    }
    nvb_put_sequence(sink, string);
    nvb_put_char(sink, '\t');
    nvb_put_qualities(sink, string, 0);
}

/* Returns the line's length. With `to` NULL it only measures. */
NVB_HD uint64_t nvb_format_sam(const nvb_record_context *context, const nvb_record *record,
                               char *to) {
    nvb_text_sink sink = nvb_sink_at(to);
    const nvb_string string = nvb_shown_string(context, record);
    nvb_put_name(&sink, record, context->style.keeps_full_names);
    nvb_put_char(&sink, '\t');
    nvb_put_digits(&sink, record->flags, 1);
    nvb_put_locus(&sink, &context->genome, record->locus, NULL);
    nvb_put_char(&sink, '\t');
    nvb_put_digits(&sink, record->mapq, 1);
    nvb_put_char(&sink, '\t');
    if (record->alignment)
        nvb_put_cigar(&sink, context, record->string, record->alignment, false);
    else
        nvb_put_char(&sink, '*');
    nvb_put_locus(&sink, &context->genome, record->mate_locus, record->locus.contig);
    nvb_put_char(&sink, '\t');
    nvb_put_number(&sink, record->fragment_length);
    nvb_put_char(&sink, '\t');
    nvb_put_read(&sink, &string);
    nvb_put_tags(&sink, context, record);
    if (context->style.appends_comments) nvb_put_comment(&sink, context, record);
    nvb_put_char(&sink, '\n');
    nvb_sink_finish(&sink);
    return sink.length;
}
