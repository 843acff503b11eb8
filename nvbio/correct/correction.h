/* Corrects substitutions in reads with two Bloom filters of k-mers (docs/nvLighter.md). Each of the
 * three steps must have seen every read before the next begins. Threads may share a corrector. */
#pragma once
#include "nvbio/bloom_filter.h"
#include "nvbio/reads/read_batch.h"
NVB_BEGIN_DECLS

enum { NVB_MIN_KMER = 11, NVB_MAX_KMER = 32, NVB_CORRECTION_WINDOW = 20 };

typedef struct {
    uint64_t genome_bases;
    uint32_t k;
    uint32_t max_corrections; /* Within a window. */
} nvb_correction_options;

/* What kernels need of a corrector. */
typedef struct {
    nvb_correction_options options;
    nvb_bloom_view sampled, trusted;
    uint32_t chance; /* That a k-mer of a read is sampled, out of 2^31. */

    /* For a base that n k-mers cover: the most of them that an error would have among the sampled.
     */
    uint8_t by_chance[NVB_MAX_KMER + 1];
} nvb_spectrum;

/* Start from all zeros, and free it whatever fails. */
typedef struct {
    nvb_spectrum spectrum;
    nvb_bloom_filter sampled, trusted;
} nvb_corrector;

NVB_NODISCARD nvb_status nvb_corrector_init(nvb_corrector *corrector, nvb_stream *stream,
                                            nvb_correction_options options, nvb_error *err);
void nvb_corrector_free(nvb_corrector *corrector);

/* Before sampling, given the bases of all the reads. */
void nvb_plan_sampling(nvb_corrector *corrector, uint64_t bases);
void nvb_sample_kmers(nvb_stream *stream, const nvb_corrector *corrector,
                      const nvb_templates *reads);

/* The share of absent keys that a filter holds. */
double nvb_false_positives(nvb_stream *stream, nvb_bloom_view filter);

/* Between sampling and trusting. */
void nvb_plan_trust(nvb_corrector *corrector, nvb_stream *stream);
void nvb_trust_kmers(nvb_stream *stream, const nvb_corrector *corrector,
                     const nvb_templates *reads);

typedef struct {
    uint64_t bases, reads; /* That were corrected. */
    uint64_t doubtful;     /* Reads left with a base that no trusted k-mer covers. */
} nvb_correction_counts;

typedef struct {
    char *d_text; /* In scratch memory. */
    uint64_t size;
    nvb_correction_counts counts;
} nvb_corrected;

/* Writes the reads as FASTQ or FASTA, corrected. Waits for the stream. */
nvb_corrected nvb_correct_reads(nvb_stream *stream, const nvb_corrector *corrector,
                                const nvb_templates *reads, bool as_fasta);

NVB_END_DECLS
