/* Packed strings and sets of them. A *symbol* is a letter's number in its alphabet. Symbols are
 * packed into 64-bit words, the first in the lowest bits. Views own nothing and go to kernels by
 * value; the inline functions here work wherever the memory is. */
#pragma once
#include "nvbio/device.h"
NVB_BEGIN_DECLS

/* Letters may be of either case, except in ASCII, and T and U stand for each other. */
typedef enum {
    NVB_DNA,     /* 2 bits: ACGT. */
    NVB_RNA,     /* 2 bits: ACGU. */
    NVB_DNA_N,   /* 4 bits: ACGTN. Every other IUPAC code reads as N. */
    NVB_IUPAC,   /* 4 bits, as in BAM: =ACMGRSVTWYHKDBN. */
    NVB_PROTEIN, /* 8 bits, as in BLOSUM: ARNDCQEGHILKMFPSTWYVBZX*. J, O and U read as X. */
    NVB_ASCII,   /* 8 bits: any byte. */
} nvb_alphabet;

NVB_HD uint32_t nvb_symbol_bits(nvb_alphabet alphabet) { return 2U << alphabet / 2; }

/* How many symbols it has. */
NVB_API uint32_t nvb_alphabet_size(nvb_alphabet alphabet);

/* -1 if the alphabet lacks the letter. */
NVB_API int nvb_symbol_of(nvb_alphabet alphabet, char letter);

/* '?' if the alphabet lacks the symbol. */
NVB_API char nvb_letter_for(nvb_alphabet alphabet, uint32_t symbol);

/* One string: symbols `begin` up to `begin + length` of words that lie `stride` apart. The word
 * after its last may be read. */
typedef struct {
    const uint64_t *d_words;
    uint64_t begin, length, stride;
    nvb_alphabet alphabet;
} nvb_text;

/* Requires i < text.length. */
NVB_HD uint32_t nvb_text_at(nvb_text text, uint64_t i) {
    const uint32_t bits = nvb_symbol_bits(text.alphabet);
    const uint64_t bit = (text.begin + i) * bits;
    return (uint32_t)(text.d_words[bit / 64 * text.stride] >> bit % 64) & ((1U << bits) - 1);
}

/* A word of the symbols from i on, for i < text.length. Those past the end mean nothing. */
NVB_HD uint64_t nvb_text_window(nvb_text text, uint64_t i) {
    const uint64_t bit = (text.begin + i) * nvb_symbol_bits(text.alphabet);
    const uint64_t *word = text.d_words + bit / 64 * text.stride;
    return word[0] >> bit % 64 | word[text.stride] << 1 << (63 - bit % 64);
}

/* Requires begin <= end <= text.length. */
NVB_HD nvb_text nvb_text_infix(nvb_text text, uint64_t begin, uint64_t end) {
    text.begin += begin;
    text.length = end - begin;
    return text;
}

/* Each says what a set's `d_bounds` holds. */
typedef enum {
    NVB_CONCATENATED, /* Back to back: where each string begins, then where the last ends. */
    NVB_SPARSE,       /* Anywhere, even overlapping: where each begins and ends, in turn. */
    NVB_STRIDED,      /* Word w of string i is at w * stride + i, so that neighbouring threads read
                         neighbouring words: each string's length. */
} nvb_layout;

typedef struct {
    const uint64_t *d_words, *d_bounds;
    uint64_t count;
    uint64_t stride; /* Only if strided; at least `count`. */
    nvb_alphabet alphabet;
    nvb_layout layout;
} nvb_strings;

/* Requires i < set->count, and that `d_bounds` can be read here. */
NVB_HD nvb_text nvb_strings_at(const nvb_strings *set, uint64_t i) {
    const uint64_t *bounds = set->d_bounds + (set->layout == NVB_SPARSE ? 2 * i : i);
    if (set->layout == NVB_STRIDED) {
        const nvb_text text = {set->d_words + i, 0, bounds[0], set->stride, set->alphabet};
        return text;
    }
    const nvb_text text = {set->d_words, bounds[0], bounds[1] - bounds[0], 1, set->alphabet};
    return text;
}

/* A set and the memory that it owns. On failure, a function that makes one leaves it all zeros. */
typedef struct {
    nvb_strings view;
    nvb_buffer words, bounds;
} nvb_owned_strings;

NVB_API void nvb_owned_strings_free(nvb_owned_strings *strings); /* Leaves it all zeros. */

/* Packs host letters into a concatenated set. With `lengths` NULL, each string ends at a zero byte.
 * A letter that the alphabet lacks is NVB_ERR_FORMAT, and the message says where it is. */
NVB_API NVB_NODISCARD nvb_status nvb_strings_upload(nvb_stream *stream, nvb_alphabet alphabet,
                                                    const char *const *letters,
                                                    const uint64_t *lengths, uint64_t count,
                                                    nvb_owned_strings *out, nvb_error *err);

/* Copies a set into another alphabet and layout, letter for letter, and fails as above. A
 * concatenated set in ASCII is plain text, so this also packs and unpacks text on the device. A
 * sparse copy starts each string on a word. */
NVB_API NVB_NODISCARD nvb_status nvb_strings_convert(nvb_stream *stream, const nvb_strings *from,
                                                     nvb_alphabet alphabet, nvb_layout layout,
                                                     nvb_owned_strings *out, nvb_error *err);

/* The other strand of each string, in the same alphabet and layout. Not for protein or ASCII. */
NVB_API NVB_NODISCARD nvb_status nvb_strings_reverse_complement(nvb_stream *stream,
                                                                const nvb_strings *from,
                                                                nvb_owned_strings *out,
                                                                nvb_error *err);

/* A set's string as a view that the host can pass on. */
NVB_API NVB_NODISCARD nvb_status nvb_strings_text(nvb_stream *stream, const nvb_strings *set,
                                                  uint64_t i, nvb_text *out, nvb_error *err);

/* Symbols `begin` up to `end` of one of a set's strings. */
typedef struct {
    uint64_t string, begin, end;
} nvb_infix;

/* A sparse set of infixes, which borrows the words of `from`. That may not be strided. */
NVB_API NVB_NODISCARD nvb_status nvb_strings_infixes(nvb_stream *stream, const nvb_strings *from,
                                                     const nvb_infix *d_infixes, uint64_t count,
                                                     nvb_owned_strings *out, nvb_error *err);

/* Lists each string's seeds, as nvb_infix: all of `length` symbols that start at a multiple of
 * `step`. */
NVB_API NVB_NODISCARD nvb_status nvb_strings_seeds(nvb_stream *stream, const nvb_strings *from,
                                                   uint32_t length, uint32_t step, nvb_lists *out,
                                                   nvb_error *err);

NVB_END_DECLS
