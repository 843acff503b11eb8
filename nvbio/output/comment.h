/* A full name's comment, as the last fields of a SAM line. One that is a list of valid tags stays
 * so, less any that the record would have twice. Any other becomes the value of a BC tag, which is
 * where Bowtie 2 puts Illumina's. */
#pragma once
#include "nvbio/output/record.h"

NVB_HD bool nvb_is_digit(char c) { return c >= '0' && c <= '9'; }
NVB_HD bool nvb_is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

NVB_HD bool nvb_is_tag_integer(const char *at, const char *end, uint32_t max_negated,
                               uint32_t max) {
    const bool is_negative = at < end && *at == '-';
    at += is_negative || (at < end && *at == '+');
    if (at == end || end - at > 10) return false;
    uint64_t value = 0;
    for (; at < end && nvb_is_digit(*at); at++) value = 10 * value + (uint64_t)(*at - '0');
    return at == end && value <= (is_negative ? max_negated : max);
}

/* htslib formats a BAM file's floats with printf, so they may be inf or nan. */
NVB_HD bool nvb_is_tag_real(const char *at, const char *end) {
    uint32_t digits = 0, points = 0;
    at += at < end && (*at == '-' || *at == '+');
    const uint64_t word = end - at == 3 ? nvb_load_bytes(at, 3) : 0;
    if (word == nvb_word_of("inf", 3) || word == nvb_word_of("nan", 3)) return true;
    for (; at < end && (nvb_is_digit(*at) || *at == '.'); at++) *at == '.' ? points++ : digits++;
    return digits > 0 && points < 2 &&
           (at == end || ((*at | 0x20) == 'e' && nvb_is_tag_integer(at + 1, end, 999, 999)));
}

NVB_HD const char *nvb_find_byte(const char *at, const char *end, char byte) {
    while (at < end && *at != byte) at++;
    return at;
}

NVB_HD bool nvb_is_tag_array(const char *at, const char *end) {
    const char type = at < end ? *at++ : '\0', lower = (char)(type | 0x20);
    bool is_valid = type == 'f' || lower == 'c' || lower == 's' || lower == 'i';
    const bool is_signed = type == lower;
    const uint32_t max = UINT32_MAX >> ((lower == 'c' ? 24 : lower == 's' ? 16 : 0) + is_signed);
    for (const char *next; is_valid && at < end; at = next) {
        next = nvb_find_byte(at + 1, end, ',');
        is_valid = *at == ',' &&
                   (type == 'f' ? nvb_is_tag_real(at + 1, next)
                                : nvb_is_tag_integer(at + 1, next, is_signed ? max + 1 : 0, max));
    }
    return is_valid;
}

NVB_HD bool nvb_is_tag(const char *at, const char *end) {
    if (end - at < 5 || !nvb_is_letter(at[0]) || !(nvb_is_letter(at[1]) || nvb_is_digit(at[1])) ||
        at[2] != ':' || at[4] != ':')
        return false;
    const char type = at[3], *value = at + 5;
    for (at = value; at < end; at++)
        if ((uint8_t)*at < ' ' || (type == 'H' && !nvb_is_digit(*at) && (*at < 'A' || *at > 'F')))
            return false;
    switch (type) {
    case 'Z': return true;
    case 'A': return end - value == 1 && (uint8_t)*value <= '~';
    case 'H': return (end - value) % 2 == 0;
    case 'i': return nvb_is_tag_integer(value, end, UINT32_C(1) << 31, UINT32_MAX);
    case 'f': return nvb_is_tag_real(value, end);
    default: return type == 'B' && nvb_is_tag_array(value, end);
    }
}

NVB_HD bool nvb_tag_is_named(const char *tag, uint64_t name) { return nvb_word_of(tag, 2) == name; }

/* Those that the aligner may write, and PG, which would name a program that the header lacks. */
NVB_HD bool nvb_tag_is_taken(const nvb_record_context *context, const nvb_record *record,
                             const char *tag) {
    bool is_taken =
        nvb_tag_is_named(tag, nvb_word_of("PG", 2)) ||
        (nvb_tagged_group(context, record) && nvb_tag_is_named(tag, nvb_word_of("RG", 2)));
    NVB_UNROLL
    for (uint32_t own = 0; own < NVB_TAGS; own++)
        is_taken |= context->style.tags >> own & 1 &&
                    nvb_tag_is_named(tag, nvb_word_of(&NVB_TAG_NAMES[2 * own], 2));
    return is_taken;
}

/* One of 64 bits, so that only a name whose bit is met twice need be sought again. */
NVB_HD uint64_t nvb_tag_bit(const char *tag) {
    return UINT64_C(1) << nvb_mix(nvb_word_of(tag, 2)) % 64;
}

NVB_HD bool nvb_tag_comes_again(const char *tag, const char *end) {
    for (const char *tab = tag; (tab = nvb_find_byte(tab + 1, end, '\t')) < end;)
        if (nvb_tag_is_named(tab + 1, nvb_word_of(tag, 2))) return true;
    return false;
}

NVB_HD_SHARED void nvb_put_comment(nvb_text_sink *sink, const nvb_record_context *context,
                                   const nvb_record *record) {
    const nvb_read_info *info = &context->reads.info[record->read];
    const char *comment = info->full_name, *end = comment + info->full_name_length;
    while (comment < end && (uint8_t)*comment > ' ') comment++;
    if (comment++ == end) return;
    uint64_t met = 0, met_twice = 0;
    for (const char *at = comment, *next; at < end; at = next + 1) {
        next = nvb_find_byte(at, end, '\t');
        if (!nvb_is_tag(at, next)) {
            NVB_PUT_LITERAL(sink, "\tBC:Z:");
            nvb_put_one_field(sink, comment, (uint32_t)(end - comment));
            return;
        }
        met_twice |= met & nvb_tag_bit(at);
        met |= nvb_tag_bit(at);
    }
    for (const char *at = comment, *next; at < end; at = next + 1) {
        next = nvb_find_byte(at, end, '\t');
        if (nvb_tag_is_taken(context, record, at) ||
            (met_twice & nvb_tag_bit(at) && nvb_tag_comes_again(at, end)))
            continue;
        nvb_put_char(sink, '\t');
        nvb_put_text(sink, at, (uint32_t)(next - at));
    }
}
