/* Nearly all of a FASTA file is lines of A, C, G and T. Packing those needs no context, so threads
 * can do it ahead of the parser. */
#pragma once
#include "nvbio/strings/dna.h"

typedef struct {
    size_t bytes; /* How much of the text this stands for. */
    uint64_t bases, line_ends;
} nvb_packed_lines;

/* Packs the bases, LFs and CRLFs that `text` begins with, but may leave its last 32 bytes. `words`
 * has room for nvb_dna_words(size); bits past the last base are zero. */
nvb_packed_lines nvb_pack_lines(const char *text, size_t size, uint64_t *words);
