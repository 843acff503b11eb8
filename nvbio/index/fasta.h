/* Reads a reference from FASTA into the form that an index holds (docs/index-format.md). */
#pragma once
#include <string.h>

#include "nvbio/base/error.h"
#include "nvbio/strings/dna.h"

/* Ns, then bases, within one contig. Only a contig's last stretch can have no bases. */
typedef struct {
    uint64_t gap, bases;
    bool starts_contig;
} nvb_stretch;

typedef struct {
    nvb_dna_view text; /* Every contig's bases, back to back without the Ns. Unused bits are 0. */
    const nvb_stretch *stretches;
    const char *names; /* Each contig's whole header, ending in a newline; then a zero. */
    uint64_t stretch_count, contigs, name_bytes;
    uint64_t runs;         /* Stretches that have bases. */
    uint64_t source_bytes; /* The size of the files, unzipped. */
    uint64_t strays;       /* Characters that were skipped for being neither a base nor a blank. */
    nvb_error first_stray;
    nvb_error cut_file; /* Names the first that seems cut short, if any does. */
} nvb_fasta;

typedef struct {
    bool literal; /* The sources are the sequences themselves, not paths. */
    bool n_to_a;  /* Read each N that follows a base in its contig as A. */
    /* A reference that outgrows this many bytes is measured but not kept: the three pointers in
     * the result are NULL. 0 sets no limit. */
    uint64_t memory;
    unsigned threads; /* 0 for every usable core. */
    nvb_progress progress;
} nvb_fasta_options;

/* Reads plain or gzipped files, in order; "-" is standard input. `options` may be NULL. Refuses a
 * reference with no bases, or with two contigs of one name. Release *out with nvb_fasta_free. */
NVB_NODISCARD nvb_status nvb_fasta_read(const char *const *sources, size_t count,
                                        const nvb_fasta_options *options, nvb_fasta *out,
                                        nvb_error *err);
void nvb_fasta_free(nvb_fasta *fasta); /* Accepts all zeros. */

/* Leaves the message empty unless characters were skipped, or a file seems cut short. */
void nvb_fasta_warning(const nvb_fasta *fasta, nvb_error *warning);

/* The host memory that the reference takes, with the table that checks its names. */
uint64_t nvb_fasta_memory(const nvb_fasta *fasta);

/* A contig's name in SAM is the first word of its header. */
static inline const char *nvb_contig_name(const char *header) {
    return header + strspn(header, " \t");
}
static inline size_t nvb_contig_name_length(const char *name) {
    return strcspn(name, " \t\n\v\f\r");
}
