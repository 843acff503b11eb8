/* Formats a record as uncompressed BAM: the bytes that htslib makes of its SAM line. It takes no
 * comment, and no contig of 2^31 bases or more. */
#pragma once
#include "nvbio/output/tags.h"

/* The contig's number and the position on it, both -1 for nowhere. */
NVB_HD uint64_t nvb_bam_locus(const nvb_genome_view *genome, const nvb_record *locus) {
    return locus ? locus->contig | nvb_offset_of(genome, locus) << 32 : UINT64_MAX;
}

/* The smallest bin of a BAI index that holds the record. */
NVB_HD uint16_t nvb_bam_bin(int64_t first, uint32_t span) {
    const int64_t last = first + span - 1;
    for (int shift = 14; shift < 29; shift += 3)
        if (first >> shift == last >> shift)
            return (uint16_t)(((1 << (29 - shift)) - 1) / 7 + (first >> shift));
    return 0;
}

/* Four bits a base, the first of each two in the high half. */
NVB_HD void nvb_put_nibbles(nvb_text_sink *sink, const nvb_string *string) {
    if (nvb_sink_only_counts(sink, (string->length + 1) / 2)) return;
    for (uint32_t at = 0; at < string->length; at += 8) {
        uint64_t unknown = 0;
        const uint64_t bases = nvb_spread_at(string, at, &unknown);
        const uint64_t low = bases & NVB_EACH_BYTE, high = bases >> 1 & NVB_EACH_BYTE;
        const uint32_t count = NVB_MIN(string->length - at, 8);
        uint64_t codes = (NVB_EACH_BYTE + low + 3 * (high + (low & high))) | 15 * unknown;
        codes &= nvb_low_mask(8 * count);
        codes = (codes << 4 | codes >> 8) & UINT64_C(0x00ff00ff00ff00ff);
        codes = (codes | codes >> 8) & UINT64_C(0x0000ffff0000ffff);
        nvb_put_bytes(sink, (uint32_t)(codes | codes >> 16), (count + 1) / 2);
    }
}

/* Returns the record's length, which must be known as `size` to write it. With `to` NULL it only
 * measures. */
NVB_HD uint64_t nvb_format_bam(const nvb_record_context *context, const nvb_record *record,
                               uint32_t size, char *to) {
    const nvb_alignment *a = nvb_is_aligned(record) ? &record->core : NULL;
    const nvb_string string = nvb_shown_string(context, record);
    nvb_text_sink sink = nvb_sink_at(to), name = nvb_sink_at(NULL), cigar = nvb_sink_at(NULL);
    nvb_put_name(&name, context, record);
    if (a) nvb_put_cigar(&cigar, context, record, true);
    const uint64_t operations = cigar.length / 4,
                   locus = nvb_bam_locus(&context->genome, nvb_own_locus(record));
    const uint64_t bin = nvb_bam_bin((int64_t)locus >> 32, a ? a->span : 1);
    const bool overflows = operations > UINT16_MAX; /* Then it goes into a CG tag. */

    nvb_put_bytes(&sink, size - 4, 4);
    nvb_put_bytes(&sink, locus, 8);
    nvb_put_bytes(&sink,
                  (name.length + 1) | (uint64_t)record->mapq << 8 | bin << 16 |
                      (overflows ? 2 : operations) << 32 | (uint64_t)record->flags << 48,
                  8);
    nvb_put_bytes(&sink, string.length, 4);
    nvb_put_bytes(&sink, nvb_bam_locus(&context->genome, nvb_mate_locus(record)), 8);
    nvb_put_bytes(&sink, (uint32_t)record->fragment_length, 4);
    nvb_put_name(&sink, context, record);
    nvb_put_char(&sink, '\0');
    if (a && overflows)
        nvb_put_bytes(&sink,
                      nvb_cigar_op(NVB_CIGAR_CLIP, string.length) |
                          (uint64_t)nvb_cigar_op(NVB_CIGAR_SKIP, a->span) << 32,
                      8);
    else if (a)
        nvb_put_cigar(&sink, context, record, true);
    nvb_put_nibbles(&sink, &string);
    nvb_put_qualities(&sink, &string, NVB_PHRED_OFFSET);
    nvb_put_tags(&sink, context, record);
    if (a && overflows) {
        nvb_put_bytes(&sink, nvb_word_of("CGBI", 4) | operations << 32, 8);
        nvb_put_cigar(&sink, context, record, true);
    }
    nvb_sink_finish(&sink);
    return sink.length;
}
