/* The CIGAR, and the SA and MD strings: an alignment's gaps and mismatches, in order. */
#pragma once
#include "nvbio/output/record.h"

/* BAM's numbers for the operations beyond M, I and D. */
enum { NVB_CIGAR_SKIP = 3, NVB_CIGAR_CLIP = 4, NVB_CIGAR_SAME = 7, NVB_CIGAR_DIFFERENT = 8 };

NVB_HD_SHARED void nvb_put_operation(nvb_text_sink *sink, uint32_t operation, uint32_t length,
                                     bool is_binary) {
    if (length == 0) return;
    if (is_binary) {
        nvb_put_bytes(sink, nvb_cigar_op(operation, length), 4);
        return;
    }
    nvb_put_digits(sink, length, 1);
    nvb_put_char(sink, operation == NVB_CIGAR_DIFFERENT
                           ? 'X'
                           : (char)(nvb_word_of("MIDNSHP=", 8) >> (8 * operation)));
}

/* Formats `length` columns as runs of = and X. */
NVB_HD_SHARED void nvb_put_columns(nvb_text_sink *sink, const nvb_genome_view *genome,
                                   const nvb_string *string, uint32_t row, uint64_t position,
                                   uint32_t length, bool is_binary) {
    uint32_t operation = NVB_CIGAR_SAME, run = 0;
    uint64_t marks = 0;
    for (uint32_t at = 0; at < length; at++, run++, marks >>= 2) {
        if (at % NVB_BASES_PER_WORD == 0)
            marks = nvb_compare_columns(genome, string, row + at, position + at, length - at, false)
                        .mismatches;
        if (operation == NVB_CIGAR_SAME + (marks & 1)) continue;
        nvb_put_operation(sink, operation, run, is_binary);
        operation = NVB_CIGAR_SAME + (marks & 1);
        run = 0;
    }
    nvb_put_operation(sink, operation, run, is_binary);
}

NVB_HD_SHARED void nvb_put_cigar(nvb_text_sink *sink, const nvb_record_context *context,
                                 const nvb_record *record, bool is_binary) {
    const nvb_alignment *a = &record->core;
    uint64_t position = a->begin;
    uint32_t row = a->clip_left;
    nvb_put_operation(sink, NVB_CIGAR_CLIP, a->clip_left, is_binary);
    for (uint32_t e = 0; e < a->cigar_count; e++) {
        const uint32_t op = nvb_cigar_op_at(a, e), length = nvb_edit_length(op);
        const uint32_t operation = nvb_edit_operation(op);
        if (operation == NVB_EDIT_MATCH && context->marks_mismatches) {
            const nvb_string string = nvb_string_of(context, record);
            nvb_put_columns(sink, &context->genome, &string, row, position, length, is_binary);
        } else {
            nvb_put_operation(sink, operation, length, is_binary);
        }
        if (operation != NVB_EDIT_DELETE) row += length;
        if (operation != NVB_EDIT_INSERT) position += length;
    }
    nvb_put_operation(sink, NVB_CIGAR_CLIP, a->clip_right, is_binary);
}

/* The value of a split read's SA tag. */
NVB_HD_SHARED void nvb_put_other_parts(nvb_text_sink *sink, const nvb_record_context *context,
                                       const nvb_record *record) {
    const nvb_genome_view *genome = &context->genome;
    for (const nvb_record *part = record - record->parts_before;
         part <= record + record->parts_after; part++) {
        if (part == record) continue;
        const nvb_contig *contig = &genome->contigs[part->contig];
        const nvb_string string = nvb_string_of(context, part);
        const nvb_alignment_counts counts = nvb_count_alignment(genome, &string, &part->core);
        nvb_put_text(sink, genome->names + contig->name, contig->name_length);
        nvb_put_char(sink, ',');
        nvb_put_number(sink, (int64_t)nvb_offset_of(genome, part) + 1);
        nvb_put_bytes(sink, nvb_word_of(part->flags & NVB_SAM_REVERSE ? ",-," : ",+,", 3), 3);
        nvb_put_cigar(sink, context, part, false);
        nvb_put_char(sink, ',');
        nvb_put_digits(sink, part->mapq, 1);
        nvb_put_char(sink, ',');
        nvb_put_digits(sink, counts.mismatches + counts.gap_bases, 1);
        nvb_put_char(sink, ';');
    }
}

NVB_HD void nvb_put_genome_letter(nvb_text_sink *sink, const nvb_genome_view *genome,
                                  uint64_t position, bool known) {
    nvb_put_char(sink, nvb_letter_of(known ? nvb_dna_at(genome->bases, position)
                                           : nvb_genome_base(genome, position)));
}

NVB_HD void nvb_put_md(nvb_text_sink *sink, const nvb_genome_view *genome, const nvb_string *string,
                       const nvb_alignment *a, bool known) {
    uint64_t position = a->begin, written = a->begin; /* All between the two are matches. */
    uint32_t row = a->clip_left;
    for (uint32_t e = 0; e < a->cigar_count; e++) {
        const uint32_t op = nvb_cigar_op_at(a, e), length = nvb_edit_length(op);
        const uint32_t operation = nvb_edit_operation(op);
        for (uint32_t at = 0; operation == NVB_EDIT_MATCH && at < length;
             at += NVB_BASES_PER_WORD) {
            const nvb_columns columns =
                nvb_compare_columns(genome, string, row + at, position + at, length - at, known);
            for (uint64_t marks = columns.mismatches; marks; marks &= marks - 1) {
                const uint64_t mismatch = position + at + nvb_lowest_bit(marks) / 2;
                nvb_put_digits(sink, (uint32_t)(mismatch - written), 1);
                nvb_put_genome_letter(sink, genome, mismatch, known);
                written = mismatch + 1;
            }
        }
        if (operation == NVB_EDIT_DELETE) {
            nvb_put_digits(sink, (uint32_t)(position - written), 1);
            nvb_put_char(sink, '^');
            for (written = position; written < position + length; written++)
                nvb_put_genome_letter(sink, genome, written, known);
        }
        if (operation != NVB_EDIT_DELETE) row += length;
        if (operation != NVB_EDIT_INSERT) position += length;
    }
    nvb_put_digits(sink, (uint32_t)(position - written), 1);
}
