/* The long parts of a packed record: its name, qualities and bases. */
#pragma once
#include "nvbio/base/bit_stream.h"
#include "nvbio/output/record.h"

/* Text takes as many bits a byte as its own alphabet needs. That is the range from its lowest byte
 * to its highest or, if that saves bits, a list of up to eight. So each record stands alone. */
enum { NVB_LISTED_BYTES = 8, NVB_LISTED_RANGE = 64 };

typedef struct {
    uint32_t lowest, bits;
    uint64_t listed; /* A bit for each byte from the lowest on, or 0 for a range. */
} nvb_text_alphabet;

NVB_HD nvb_text_alphabet nvb_alphabet_of_text(const char *text, uint32_t length) {
    uint32_t lowest = UINT8_MAX, highest = 0;
    uint64_t seen = 0; /* By each byte's last six bits. */
    for (uint32_t at = 0; at < length; at += 8) {
        const uint32_t count = NVB_MIN(length - at, 8);
        uint64_t word = nvb_load_bytes(text + at, count);
        for (uint32_t i = 0; i < count; i++, word >>= 8) {
            lowest = NVB_MIN(lowest, (uint32_t)(uint8_t)word);
            highest = NVB_MAX(highest, (uint32_t)(uint8_t)word);
            seen |= UINT64_C(1) << word % 64;
        }
    }
    nvb_text_alphabet alphabet = {lowest, nvb_bit_width(highest - lowest), 0};
    const uint32_t count = nvb_popcount64(seen), bits = nvb_bit_width(count - 1);
    if (highest - lowest < NVB_LISTED_RANGE && count <= NVB_LISTED_BYTES && bits < alphabet.bits) {
        alphabet.bits = bits;
        alphabet.listed = seen >> lowest % 64 | seen << -lowest % 64;
    }
    return alphabet;
}

NVB_HD_SHARED void nvb_pack_text(nvb_bit_writer *w, const char *text, uint32_t length) {
    if (length == 0) return;
    const nvb_text_alphabet a = nvb_alphabet_of_text(text, length);
    const uint64_t others = a.listed & (a.listed - 1);
    nvb_write_bits(w, a.lowest | a.bits << 8 | nvb_popcount64(others) << 12, 15);
    for (uint64_t left = others; left; left &= left - 1) nvb_write_bits(w, nvb_lowest_bit(left), 6);
    if (!w->words) w->at += a.bits * length;
    for (uint32_t at = 0; w->words && at < length; at += 4) {
        const uint32_t count = NVB_MIN(length - at, 4);
        uint32_t word = (uint32_t)nvb_load_bytes(text + at, count), codes = 0;
        for (uint32_t i = 0; i < count; i++, word >>= 8) {
            const uint32_t rank = (uint8_t)word - a.lowest;
            codes |= (others ? nvb_popcount64(a.listed & nvb_low_mask(rank)) : rank) << i * a.bits;
        }
        nvb_write_bits(w, codes, count * a.bits);
    }
}

NVB_HD_SHARED void nvb_unpack_text(nvb_bit_reader *r, nvb_text_sink *sink, uint32_t length) {
    if (length == 0) return;
    const uint32_t lowest = nvb_take_bits(r, 8), bits = nvb_take_bits(r, 4);
    uint64_t list = 0;
    for (uint32_t i = 1, others = nvb_take_bits(r, 3); i <= others; i++)
        list |= (uint64_t)nvb_take_bits(r, 6) << 8 * i;
    for (uint32_t at = 0; at < length; at += 4) {
        const uint32_t count = NVB_MIN(length - at, 4);
        uint32_t codes = nvb_take_bits(r, count * bits), word = 0;
        for (uint32_t i = 0; i < count; i++, codes >>= bits) {
            const uint32_t code = codes & ((1U << bits) - 1);
            word |= (lowest + (list ? (uint8_t)(list >> 8 * code) : code)) << 8 * i;
        }
        nvb_put_bytes(sink, word, count);
    }
}

/* Walks an alignment to tell what the genome has under each word of the read. */
typedef struct {
    uint64_t position;
    uint32_t row, op;
} nvb_genome_cursor;

/* Call it for each word in turn. Bases that are not set against the genome read as A. */
NVB_HD uint64_t nvb_expected_bases(const nvb_genome_view *genome, const nvb_alignment *a,
                                   nvb_genome_cursor *c, uint32_t first) {
    const uint32_t end = first + NVB_BASES_PER_WORD;
    uint64_t word = 0;
    for (; c->op < a->cigar_count; c->op++) {
        const uint32_t op = nvb_cigar_op_at(a, c->op), operation = nvb_edit_operation(op);
        const uint32_t next_row = c->row + (operation == NVB_EDIT_DELETE ? 0 : nvb_edit_length(op));
        const uint32_t from = NVB_MAX(c->row, first), to = NVB_MIN(next_row, end);
        if (operation == NVB_EDIT_MATCH && from < to)
            word |= (nvb_dna_window(genome->bases, c->position + from - c->row) &
                     nvb_low_mask(2 * (to - from)))
                    << 2 * (from - first);
        if (next_row > end) break;
        c->position += operation == NVB_EDIT_INSERT ? 0 : nvb_edit_length(op);
        c->row = next_row;
    }
    return word;
}

/* A word of 32 bases that is mostly zeros: a list of the others, or if they are many, itself. */
enum { NVB_DENSE_WORD = 7 };

NVB_HD void nvb_pack_sparse_word(nvb_bit_writer *w, uint64_t word) {
    uint64_t marks = nvb_dna_differences(word, 0);
    const uint32_t count = NVB_MIN(nvb_popcount64(marks), (uint32_t)NVB_DENSE_WORD);
    nvb_write_bits(w, count, 3);
    for (; marks && count < NVB_DENSE_WORD; marks &= marks - 1)
        nvb_write_bits(w, 2 * nvb_lowest_bit(marks) | (word >> nvb_lowest_bit(marks) & 3), 7);
    for (int half = 0; half < 2 && count == NVB_DENSE_WORD; half++)
        nvb_write_bits(w, (uint32_t)(word >> 32 * half), 32);
}

NVB_HD uint64_t nvb_unpack_sparse_word(nvb_bit_reader *r) {
    const uint32_t count = nvb_take_bits(r, 3);
    uint64_t word = 0;
    for (uint32_t i = 0; i < count && count < NVB_DENSE_WORD; i++) {
        const uint64_t change = nvb_take_bits(r, 7);
        word |= (change & 3) << change / 4 * 2;
    }
    for (int half = 0; half < 2 && count == NVB_DENSE_WORD; half++)
        word |= (uint64_t)nvb_take_bits(r, 32) << 32 * half;
    return word;
}

/* An unaligned read has an alignment of zeros, and so keeps all its bases. */
NVB_HD void nvb_pack_bases(nvb_bit_writer *w, const nvb_genome_view *genome, const nvb_alignment *a,
                           const nvb_string *string) {
    const uint32_t words = (uint32_t)nvb_divide_up(string->length, NVB_BASES_PER_WORD);
    bool has_unknown = false;
    for (uint32_t i = 0; i < words; i++)
        has_unknown |=
            (string->unknown[i] & nvb_first_bases(string->length - i * NVB_BASES_PER_WORD)) != 0;
    nvb_write_bits(w, has_unknown, 1);
    nvb_genome_cursor cursor = {a->begin, a->clip_left, 0};
    for (uint32_t i = 0, first = 0; i < words; i++, first += NVB_BASES_PER_WORD) {
        const uint64_t wanted = nvb_first_bases(string->length - first);
        const uint64_t expected = nvb_expected_bases(genome, a, &cursor, first);
        nvb_pack_sparse_word(w, (string->bases[i] ^ expected) & 3 * wanted);
        if (has_unknown) nvb_pack_sparse_word(w, string->unknown[i] & wanted);
    }
}

NVB_HD void nvb_unpack_bases(nvb_bit_reader *r, const nvb_genome_view *genome,
                             const nvb_alignment *a, uint32_t length, uint64_t *bases,
                             uint64_t *unknown) {
    const bool has_unknown = nvb_take_bits(r, 1);
    nvb_genome_cursor cursor = {a->begin, a->clip_left, 0};
    for (uint32_t first = 0; first < length; first += NVB_BASES_PER_WORD) {
        *bases++ = nvb_unpack_sparse_word(r) ^ nvb_expected_bases(genome, a, &cursor, first);
        *unknown++ = has_unknown ? nvb_unpack_sparse_word(r) : 0;
    }
}
