#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/sufsort/encoding.h"

typedef struct {
    nvb_encoding encoding;
    nvb_text text; /* The strings back to back. */
    const uint64_t *bounds;
    uint32_t last_symbol;
} nvb_encode_args;

NVB_HD void nvb_start_encoding(const nvb_encode_args *args, uint64_t i) {
    args->encoding.starts[i] = args->bounds[i] + i * args->encoding.trailer;
}
NVB_KERNEL(nvb_start_encoding, nvb_encode_args)

NVB_HD uint64_t nvb_end_of_encoded(const nvb_encoding *s, uint64_t string) {
    return string + 1 < s->count ? s->starts[string + 1] : s->length;
}

/* `left` counts this code and the rest of its string's. */
NVB_HD uint64_t nvb_code_at(const nvb_encode_args *args, uint64_t string, uint64_t position,
                            uint64_t left) {
    const nvb_encoding *s = &args->encoding;
    const uint32_t digit_bits = 2 * s->width - 1;
    if (left < s->trailer) return string >> (digit_bits * (left - 1)) & nvb_low_mask(digit_bits);
    if (left == s->trailer) return s->first_code - 1;
    const uint32_t symbol = nvb_text_at(args->text, position - string * s->trailer);
    return s->first_code + NVB_MIN(symbol, args->last_symbol);
}

NVB_HD void nvb_encode_word(const nvb_encode_args *args, uint64_t word) {
    const nvb_encoding *s = &args->encoding;
    const uint64_t first = word * NVB_BASES_PER_WORD;
    if (s->width == 1) {
        s->words[word] = first < s->length ? ~nvb_text_window(args->text, first) : 0;
        return;
    }
    uint64_t position = first / s->width, bases = 0;
    uint64_t string = nvb_encoded_string(s->starts, s->count, position);
    int32_t shift = -2 * (int32_t)(first % s->width);
    for (; position < s->length && shift < 64; position++, shift += 2 * (int32_t)s->width) {
        if (position == nvb_end_of_encoded(s, string)) string++;
        const uint64_t code =
            nvb_code_at(args, string, position, nvb_end_of_encoded(s, string) - position);
        const uint64_t written = nvb_dna_reverse(code) >> (64 - 2 * s->width);
        bases |= shift < 0 ? written >> -shift : written << shift;
    }
    s->words[word] = ~bases;
}
NVB_KERNEL(nvb_encode_word, nvb_encode_args)

typedef struct {
    nvb_encoding encoding;
    nvb_sorted_rows out;
    const uint64_t *starts; /* In bases, from `last_row` backwards. */
    uint64_t last_row;
    const char *letters; /* '$', then each symbol's. */
} nvb_deliver_args;

/* The symbol before a position plus 1, or 0 at the start of a string. */
NVB_HD uint32_t nvb_value_before(const nvb_encoding *s, uint64_t position) {
    if (position == 0) return 0;
    const uint64_t bases = ~nvb_dna_window(s->words, (position - 1) * s->width);
    const uint32_t code = (uint32_t)(nvb_dna_reverse(bases) >> (64 - 2 * s->width));
    return code < s->first_code ? 0 : code - s->first_code + 1;
}

NVB_HD void nvb_deliver_row(const nvb_deliver_args *args, uint64_t i) {
    const nvb_encoding *s = &args->encoding;
    const nvb_sorted_rows *out = &args->out;
    const uint64_t row = args->last_row - i, position = args->starts[i] / s->width;
    if (out->starts && row > 0) out->starts[row - 1] = position;
    if (out->sampled_rows && position % NVB_SAMPLED_POSITIONS == 0)
        out->sampled_rows[position / NVB_SAMPLED_POSITIONS] = row;
    if (!out->letters && !out->values && !out->marker_rows) return;
    const uint32_t value = nvb_value_before(s, position);
    if (out->letters) out->letters[row] = args->letters[value];
    if (out->values) out->values[row] = (uint16_t)value;
    if (out->marker_rows && value == 0)
        out->marker_rows[nvb_encoded_string(s->starts, s->count, position)] = row;
}
NVB_KERNEL(nvb_deliver_row, nvb_deliver_args)
