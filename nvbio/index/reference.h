/* A reference on the host, in the form that an index holds (docs/index-format.md). */
#pragma once
#include <htslib/kstring.h>

#include "nvbio/base/error.h"
#include "nvbio/strings.h"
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
    nvb_error warning;     /* Empty unless characters were skipped, or a file seems cut short. */
} nvb_reference;

void nvb_reference_free(nvb_reference *reference); /* Accepts all zeros. */

/* The host memory that it takes, with the table that checks its names. */
uint64_t nvb_reference_memory(const nvb_reference *reference);

/* `names` has a word for each contig, or is NULL for numbers. On failure *out is all zeros. */
NVB_NODISCARD nvb_status nvb_reference_of_strings(nvb_stream *stream, const nvb_strings *contigs,
                                                  const char *const *names, nvb_reference *out,
                                                  nvb_error *err);

/* A contig's name in SAM is the first word of its header. */
static inline const char *nvb_contig_name(const char *header) {
    return header + strspn(header, " \t");
}
static inline size_t nvb_contig_name_length(const char *name) {
    return strcspn(name, " \t\n\v\f\r");
}

/* Takes a reference from start to end. Start from all zeros. */
typedef struct {
    nvb_reference result;
    kstring_t words, stretches, names;
    bool only_measuring, out_of_memory;
    uint64_t partial_word;
    size_t name_start;      /* Of the contig in hand, whose name is appended to `names`. */
    nvb_stretch stretch;    /* The one in hand; its `bases` are filled in when it ends. */
    uint64_t stretch_start; /* Where in the text it begins. */
} nvb_reference_builder;

void nvb_reference_append(nvb_reference_builder *b, kstring_t *array, const void *bytes,
                          size_t size);

/* Up to 32 bases, with zeros after them. */
void nvb_reference_add_bases(nvb_reference_builder *b, uint64_t packed, uint32_t count);
void nvb_reference_add_words(nvb_reference_builder *b, uint64_t *words,
                             uint64_t count); /* Spoils them. */
void nvb_reference_add_n(nvb_reference_builder *b);
void nvb_reference_end_contig(nvb_reference_builder *b);

static inline bool nvb_reference_follows_base(const nvb_reference_builder *b) {
    return b->result.text.length > b->stretch_start;
}

/* A reference that has outgrown `memory`, unless that is 0, is measured from now on but not kept:
 * the three pointers in the result are NULL. */
NVB_NODISCARD nvb_status nvb_reference_limit(nvb_reference_builder *b, uint64_t memory,
                                             nvb_error *err);

/* Passes on a failed `status`, and refuses a reference with no bases, or with two contigs of one
 * name. It frees the builder, and on failure leaves *out all zeros. */
NVB_NODISCARD nvb_status nvb_reference_finish(nvb_reference_builder *b, nvb_status status,
                                              const char *source, uint64_t memory,
                                              nvb_reference *out, nvb_error *err);
