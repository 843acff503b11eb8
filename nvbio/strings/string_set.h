/* Many DNA strings with their qualities, packed on both strands. */
#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/strings/dna.h"
NVB_BEGIN_DECLS

enum { NVB_PHRED_OFFSET = 33 };

/* A string as text, on the device. */
typedef struct {
    const char *sequence, *qualities;
    uint32_t length;
} nvb_text_span;

/* String 2i is span i, and string 2i + 1 its reverse complement. Each starts on a word. */
typedef struct {
    const nvb_text_span *spans;
    const uint64_t *first_words; /* Of each span, counting one strand. */
    uint64_t *bases, *unknown;   /* An N is marked in `unknown`, and its base means nothing. */
} nvb_string_set;

typedef struct {
    const uint64_t *bases, *unknown;
    const char *qualities; /* As sequenced. */
    uint32_t length;
    bool reversed;
} nvb_string;

NVB_HD nvb_string nvb_string_at(const nvb_string_set *set, uint64_t i) {
    const nvb_text_span *span = &set->spans[i / 2];
    const uint64_t first =
        2 * set->first_words[i / 2] + i % 2 * nvb_divide_up(span->length, NVB_BASES_PER_WORD);
    const nvb_string string = {set->bases + first, set->unknown + first, span->qualities,
                               span->length, i % 2 != 0};
    return string;
}

/* 0 to 3, or NVB_N. */
NVB_HD uint32_t nvb_string_base(const nvb_string *string, uint32_t i) {
    return nvb_dna_at(string->unknown, i) ? (uint32_t)NVB_N : nvb_dna_at(string->bases, i);
}

NVB_HD uint32_t nvb_string_quality(const nvb_string *string, uint32_t i) {
    const uint32_t at = string->reversed ? string->length - 1 - i : i;
    return (uint32_t)(uint8_t)string->qualities[at] - NVB_PHRED_OFFSET;
}

/* Packs spans into scratch memory. The set borrows the spans and their qualities. */
nvb_string_set nvb_string_set_pack(nvb_stream *stream, const nvb_text_span *d_spans,
                                   uint64_t count);

NVB_END_DECLS
