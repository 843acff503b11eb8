/* A genome as one line of letters, to build an nvb_genome from and to check one against. */
#pragma once
#include "nvbio-test/index/naive_index.h"
#include "nvbio/strings/genome.h"

typedef struct {
    const char *letters; /* From position NVB_GENOME_MARGIN up to `end`. */
    uint64_t end;
    const char *text;
    const char *names;
    const nvb_contig *contigs;
    const nvb_run *runs;
    uint64_t contig_count, run_count;
} naive_genome;

/* Contigs of up to `longest` letters, with runs of Ns anywhere. Some hold no base; not all. */
naive_reference gappy_reference(test_run *t, size_t contigs, size_t longest);

naive_genome naive_lay_out(test_run *t, const naive_reference *reference);

static inline char naive_letter_at(const naive_genome *genome, uint64_t position) {
    const bool inside = position >= NVB_GENOME_MARGIN && position < genome->end;
    return inside ? genome->letters[position - NVB_GENOME_MARGIN] : 'N';
}

/* The same genome on the test's device, until the test ends. */
nvb_genome_view upload_genome(test_run *t, const naive_genome *naive);

/* Tries every lookup at every position in and near the contigs, and at every base of the text. */
void check_genome(test_run *t, const nvb_genome_view *genome, const naive_genome *naive);
