/* Formats a record as a line of SAM. */
#pragma once
#include "nvbio/output/comment.h"
#include "nvbio/output/tags.h"

/* A contig's name, or '=' if `same` has it too, and the position on it, each after a tab. */
NVB_HD void nvb_put_locus(nvb_text_sink *sink, const nvb_genome_view *genome,
                          const nvb_record *locus, const nvb_record *same) {
    if (!locus) {
        NVB_PUT_LITERAL(sink, "\t*\t0");
        return;
    }
    const nvb_contig *contig = &genome->contigs[locus->contig];
    nvb_put_char(sink, '\t');
    if (same && same->contig == locus->contig)
        nvb_put_char(sink, '=');
    else
        nvb_put_text(sink, genome->names + contig->name, contig->name_length);
    nvb_put_char(sink, '\t');
    nvb_put_number(sink, (int64_t)nvb_offset_of(genome, locus) + 1);
}

NVB_HD void nvb_put_sequence(nvb_text_sink *sink, const nvb_string *string) {
    if (nvb_sink_only_counts(sink, string->length)) return;
    uint32_t at = 0;
    for (; at + NVB_LINE_BYTES <= string->length && !string->unknown[at / NVB_BASES_PER_WORD];
         at += NVB_LINE_BYTES) {
        const uint64_t word = string->bases[at / NVB_BASES_PER_WORD];
        uint64_t line[NVB_LINE_WORDS] = {word, word >> 16, word >> 32, word >> 48};
        NVB_VECTORISE
        for (uint32_t w = 0; w < NVB_LINE_WORDS; w++)
            line[w] = nvb_letters_of(nvb_dna_spread(line[w]), 0);
        nvb_put_line(sink, line);
    }
    for (; at < string->length; at += 8) {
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
    nvb_put_name(&sink, context, record);
    nvb_put_char(&sink, '\t');
    nvb_put_digits(&sink, record->flags, 1);
    nvb_put_locus(&sink, &context->genome, nvb_own_locus(record), NULL);
    nvb_put_char(&sink, '\t');
    nvb_put_digits(&sink, record->mapq, 1);
    nvb_put_char(&sink, '\t');
    if (nvb_is_aligned(record))
        nvb_put_cigar(&sink, context, record, false);
    else
        nvb_put_char(&sink, '*');
    nvb_put_locus(&sink, &context->genome, nvb_mate_locus(record), nvb_own_locus(record));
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
