/* Brings any text or set to the sorter, which takes one string of DNA and puts its end last.
 *
 * Each symbol becomes a code of a few bases, and only suffixes that start at a code are sorted. The
 * bases are complemented, so the sorter gives the textbook's order backwards. In a set of several
 * strings, each is followed by a marker and then its number, which settles ties. Digits have the
 * lowest codes: their suffixes would come out last, and are never asked for. */
#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/strings.h"
#include "nvbio/strings/dna.h"
NVB_BEGIN_DECLS

/* Lengths and positions count codes. */
typedef struct {
    uint64_t *words;
    uint64_t *starts; /* Of each string. Not read if there is only one. */
    uint64_t count, length, rows;
    nvb_alphabet alphabet;
    uint32_t width;      /* Bases in a code. */
    uint32_t trailer;    /* Codes after each string: its marker and digits. */
    uint32_t first_code; /* That of symbol 0. The marker's is just below. */
} nvb_encoding;

/* The string that holds a position, with its trailer. */
NVB_HD uint64_t nvb_encoded_string(const uint64_t *starts, uint64_t count, uint64_t position) {
    uint64_t low = 0;
    while (count - low > 1) {
        const uint64_t middle = (low + count) / 2;
        if (starts[middle] <= position)
            low = middle;
        else
            count = middle;
    }
    return low;
}

/* These two take scratch memory, and their failure is the stream's. */
nvb_encoding nvb_encode_text(nvb_stream *stream, nvb_text text);
nvb_encoding nvb_encode_set(nvb_stream *stream, const nvb_strings *set);

/* The device memory that nvb_bwt needs beside the set, to go at a fair pace. */
uint64_t nvb_bwt_memory(nvb_alphabet alphabet, uint64_t symbols, uint64_t count);

enum { NVB_SAMPLED_POSITIONS = 16 };

/* Where on the device to put what sorting finds. Any may be NULL. */
typedef struct {
    uint64_t *starts;       /* For each row but the first, its position. */
    char *letters;          /* For each row, the letter before it, or '$'. */
    uint16_t *values;       /* The same as the symbol plus 1, or 0. */
    uint64_t *marker_rows;  /* For each string, the row of all of it. */
    uint64_t *sampled_rows; /* For every NVB_SAMPLED_POSITIONS-th position but digits, its row. */
} nvb_sorted_rows;

void nvb_sort_encoding(nvb_stream *stream, const nvb_encoding *encoding, nvb_sorted_rows out);

NVB_END_DECLS
