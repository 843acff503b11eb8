/* Reads a reference from FASTA. */
#pragma once
#include "nvbio/index/reference.h"

typedef struct {
    bool literal;     /* The sources are the sequences themselves, not paths. */
    bool n_to_a;      /* Read each N that follows a base in its contig as A. */
    uint64_t memory;  /* For nvb_reference_limit. */
    unsigned threads; /* 0 for every usable core. */
    const nvb_listener *listener;
} nvb_fasta_options;

/* Reads plain or gzipped files, in order; "-" is standard input. `options` may be NULL. Release
 * *out with nvb_reference_free. */
NVB_NODISCARD nvb_status nvb_fasta_read(const char *const *sources, size_t count,
                                        const nvb_fasta_options *options, nvb_reference *out,
                                        nvb_error *err);

/* Nearly all of a FASTA file is lines of A, C, G and T. Packing those needs no context, so threads
 * can do it ahead of the parser. */
typedef struct {
    size_t bytes; /* How much of the text this stands for. */
    uint64_t bases, line_ends;
} nvb_packed_lines;

/* Packs the bases, LFs and CRLFs that `text` begins with, but may leave its last 32 bytes. `words`
 * has room for nvb_dna_words(size); bits past the last base are zero. */
nvb_packed_lines nvb_pack_lines(const char *text, size_t size, uint64_t *words);
