/* Reads as alignment takes them: a string set with both strands, and their Ns and qualities. */
#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/strings.h"
#include "nvbio/strings/dna.h"
NVB_BEGIN_DECLS

enum { NVB_PHRED_OFFSET = 33 };
enum { NVB_SPARE_WORDS = 3 }; /* May be read past the last string that was packed here. */

/* A string as text, on the device. */
typedef struct {
    const char *sequence, *qualities;
    uint32_t length;
} nvb_text_span;

typedef struct {
    /* Sparse DNA, with each string at the start of a word. String 2i is read i, and string 2i + 1
     * its reverse complement. */
    nvb_strings bases;
    const uint64_t *unknown;      /* Words laid out alike, which mark each N. */
    const char *const *qualities; /* Of each read. */
    uint64_t words;               /* That the strings take. */
    const uint32_t *owners;       /* The read of each word of one strand, if it was packed here. */
} nvb_strands;

typedef struct {
    const uint64_t *bases, *unknown;
    const char *qualities; /* As sequenced. */
    uint32_t length;
    bool reversed;
} nvb_string;

NVB_HD nvb_string nvb_string_at(const nvb_strands *set, uint64_t i) {
    const uint64_t *bounds = set->bases.d_bounds + 2 * i, first = bounds[0] / NVB_BASES_PER_WORD;
    const nvb_string string = {set->bases.d_words + first, set->unknown + first,
                               set->qualities[i / 2], (uint32_t)(bounds[1] - bounds[0]),
                               i % 2 != 0};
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

/* Packs spans into scratch memory. The set borrows their qualities. */
nvb_strands nvb_pack_strands(nvb_stream *stream, const nvb_text_span *d_spans, uint64_t count);

NVB_END_DECLS
