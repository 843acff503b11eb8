/* Spells one SAM line, with Bowtie 2's tags in Bowtie 2's order. */
#pragma once
#include "nvbio/align/alignment.h"
#include "nvbio/base/bytes.h"

enum {
    NVB_SAM_PAIRED = 1,
    NVB_SAM_PROPER = 2,
    NVB_SAM_UNMAPPED = 4,
    NVB_SAM_MATE_UNMAPPED = 8,
    NVB_SAM_REVERSE = 16,
    NVB_SAM_MATE_REVERSE = 32,
    NVB_SAM_FIRST = 64,
    NVB_SAM_SECOND = 128,
};
enum { NVB_SAM_MOST_NAME = 254 };

/* The values of the YT and YF tags. */
typedef enum { NVB_UNPAIRED, NVB_CONCORDANT, NVB_DISCORDANT, NVB_MATES_APART } nvb_pairing;
typedef enum { NVB_PASSED, NVB_TOO_SHORT, NVB_TOO_MANY_NS, NVB_SCORE_OUT_OF_REACH } nvb_filter;

typedef struct {
    const nvb_contig *contig; /* NULL for nowhere. */
    uint64_t position;
} nvb_locus;

typedef struct {
    const char *name; /* If empty, `number` stands in. */
    uint64_t number;
    const nvb_alignment *alignment; /* NULL if unaligned. */
    nvb_locus locus, mate_locus;
    int64_t fragment_length;
    uint32_t name_length, string;
    int32_t second_score, mate_score; /* NVB_NO_SCORE leaves the tag out. */
    uint16_t flags;
    uint8_t mapq, pairing, filter;
} nvb_sam_record;

typedef struct {
    nvb_string_set strings;
    nvb_genome_view genome;
    const char *read_group;
    uint32_t read_group_length;
} nvb_sam_context;

NVB_HD void nvb_put_name(nvb_text_sink *sink, const nvb_sam_record *record) {
    if (record->name_length == 0) {
        nvb_put_number(sink, (int64_t)record->number);
        return;
    }
    /* A line that starts with '@' would be taken for the header. */
    const uint32_t masked = record->name[0] == '@';
    if (masked) nvb_put_char(sink, '_');
    nvb_put_text(sink, record->name + masked, record->name_length - masked);
}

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

NVB_HD void nvb_put_operation(nvb_text_sink *sink, uint32_t length, char letter) {
    if (length == 0) return;
    nvb_put_digits(sink, length, 1);
    nvb_put_char(sink, letter);
}

NVB_HD void nvb_put_cigar(nvb_text_sink *sink, const nvb_alignment *a) {
    nvb_put_operation(sink, a->clip_left, 'S');
    for (uint32_t e = 0; e < a->edit_count; e++) {
        const uint32_t edit = nvb_edit_at(a, e);
        nvb_put_operation(sink, nvb_edit_length(edit),
                          (char)(nvb_word_of("MID", 3) >> (8 * nvb_edit_operation(edit))));
    }
    nvb_put_operation(sink, a->clip_right, 'S');
}

NVB_HD void nvb_put_letters(nvb_text_sink *sink, const nvb_string *string) {
    if (!sink->start) {
        sink->length += string->length;
        return;
    }
    uint64_t bases = 0, unknown = 0;
    for (uint32_t at = 0; at < string->length; at += 8, bases >>= 16, unknown >>= 16) {
        if (at % NVB_BASES_PER_WORD == 0) {
            bases = string->bases[at / NVB_BASES_PER_WORD];
            unknown = string->unknown[at / NVB_BASES_PER_WORD];
        }
        const uint32_t count = NVB_MIN(string->length - at, 8);
        const uint64_t letters =
            nvb_letters_of(nvb_dna_spread(bases), unknown ? nvb_dna_spread(unknown) : 0);
        nvb_put_bytes(sink, letters & nvb_low_mask(8 * count), count);
    }
}

NVB_HD void nvb_put_read(nvb_text_sink *sink, const nvb_string *string) {
    if (string->length == 0) {
        NVB_PUT_LITERAL(sink, "*\t*");
        return;
    }
    nvb_put_letters(sink, string);
    nvb_put_char(sink, '\t');
    if (string->reversed)
        nvb_put_reversed_text(sink, string->qualities, string->length);
    else
        nvb_put_text(sink, string->qualities, string->length);
}

NVB_HD void nvb_put_genome_letter(nvb_text_sink *sink, const nvb_genome_view *genome,
                                  uint64_t position, bool known) {
    nvb_put_char(sink, nvb_letter_of(known ? nvb_dna_at(genome->bases, position)
                                           : nvb_genome_base(genome, position)));
}

NVB_HD void nvb_put_md(nvb_text_sink *sink, const nvb_genome_view *genome, const nvb_string *string,
                       const nvb_alignment *a, bool known) {
    uint64_t position = a->begin, spelled = a->begin; /* All between the two are matches. */
    uint32_t row = a->clip_left;
    for (uint32_t e = 0; e < a->edit_count; e++) {
        const uint32_t edit = nvb_edit_at(a, e), length = nvb_edit_length(edit);
        const uint32_t operation = nvb_edit_operation(edit);
        for (uint32_t at = 0; operation == NVB_EDIT_MATCH && at < length;
             at += NVB_BASES_PER_WORD) {
            const nvb_columns columns =
                nvb_compare_columns(genome, string, row + at, position + at, length - at, known);
            for (uint64_t marks = columns.mismatches; marks; marks &= marks - 1) {
                const uint64_t mismatch = position + at + nvb_lowest_bit(marks) / 2;
                nvb_put_digits(sink, (uint32_t)(mismatch - spelled), 1);
                nvb_put_genome_letter(sink, genome, mismatch, known);
                spelled = mismatch + 1;
            }
        }
        if (operation == NVB_EDIT_DELETE) {
            nvb_put_digits(sink, (uint32_t)(position - spelled), 1);
            nvb_put_char(sink, '^');
            for (spelled = position; spelled < position + length; spelled++)
                nvb_put_genome_letter(sink, genome, spelled, known);
        }
        if (operation != NVB_EDIT_DELETE) row += length;
        if (operation != NVB_EDIT_INSERT) position += length;
    }
    nvb_put_digits(sink, (uint32_t)(position - spelled), 1);
}

#define NVB_PUT_TAG(sink, tag, value)                                                              \
    (NVB_PUT_LITERAL(sink, "\t" tag ":i:"), nvb_put_number(sink, value))

NVB_HD void nvb_put_alignment_tags(nvb_text_sink *sink, const nvb_genome_view *genome,
                                   const nvb_string *string, const nvb_sam_record *record) {
    const nvb_alignment *a = record->alignment;
    const nvb_alignment_tally tally = nvb_tally_alignment(genome, string, a);
    const uint32_t genome_ns = nvb_genome_count_unknown(genome, a->begin, nvb_alignment_end(a));
    NVB_PUT_TAG(sink, "AS", a->score);
    if (record->second_score != NVB_NO_SCORE) NVB_PUT_TAG(sink, "XS", record->second_score);
    NVB_PUT_TAG(sink, "XN", genome_ns);
    NVB_PUT_TAG(sink, "XM", tally.mismatches);
    NVB_PUT_TAG(sink, "XO", tally.gaps);
    NVB_PUT_TAG(sink, "XG", tally.gap_bases);
    NVB_PUT_TAG(sink, "NM", tally.mismatches + tally.gap_bases);
    NVB_PUT_LITERAL(sink, "\tMD:Z:");
    nvb_put_md(sink, genome, string, a, genome_ns == 0);
    if (record->mate_score != NVB_NO_SCORE) NVB_PUT_TAG(sink, "YS", record->mate_score);
}

/* The i-th of four two-letter codes. */
NVB_HD void nvb_put_code(nvb_text_sink *sink, const char *codes, uint32_t i) {
    nvb_put_bytes(sink, nvb_word_of(codes, 8) >> (16 * i) & 0xffff, 2);
}

/* Returns the line's length. With `to` NULL it only measures. */
NVB_HD uint64_t nvb_spell_sam(const nvb_sam_context *context, const nvb_sam_record *record,
                              char *to) {
    nvb_text_sink sink = nvb_sink_at(to);
    const nvb_string string = nvb_string_at(&context->strings, record->string);
    nvb_put_name(&sink, record);
    nvb_put_char(&sink, '\t');
    nvb_put_digits(&sink, record->flags, 1);
    nvb_put_locus(&sink, &context->genome, record->locus, NULL);
    nvb_put_char(&sink, '\t');
    nvb_put_digits(&sink, record->mapq, 1);
    nvb_put_char(&sink, '\t');
    if (record->alignment)
        nvb_put_cigar(&sink, record->alignment);
    else
        nvb_put_char(&sink, '*');
    nvb_put_locus(&sink, &context->genome, record->mate_locus, record->locus.contig);
    nvb_put_char(&sink, '\t');
    nvb_put_number(&sink, record->fragment_length);
    nvb_put_char(&sink, '\t');
    nvb_put_read(&sink, &string);

    if (record->alignment) nvb_put_alignment_tags(&sink, &context->genome, &string, record);
    NVB_PUT_LITERAL(&sink, "\tYT:Z:");
    nvb_put_code(&sink, "UUCPDPUP", record->pairing);
    if (record->filter != NVB_PASSED) {
        NVB_PUT_LITERAL(&sink, "\tYF:Z:");
        nvb_put_code(&sink, "--LNNSSC", record->filter);
    }
    if (context->read_group_length) {
        NVB_PUT_LITERAL(&sink, "\tRG:Z:");
        nvb_put_text(&sink, context->read_group, context->read_group_length);
    }
    nvb_put_char(&sink, '\n');
    nvb_sink_finish(&sink);
    return sink.length;
}
