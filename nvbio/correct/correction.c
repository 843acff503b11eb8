#include "nvbio/correct/correction.h"

#include <math.h>

#include "nvbio/correct/correct_kernels.h"
#include "nvbio/correct/spectrum_kernels.h"
#include "nvbio/parallel/call.h"

/* For each base of the genome. The sampled k-mers are 2.4 a base if 1% of the bases are wrong. */
enum { SAMPLED_BITS = 32, TRUSTED_BITS = 24, MIN_BITS = 1 << 16 };
enum { SAMPLED_DEPTH = 7 };

nvb_status nvb_corrector_init(nvb_corrector *c, nvb_stream *stream, nvb_correction_options options,
                              nvb_error *err) {
    const uint64_t sampled = MIN_BITS + SAMPLED_BITS * options.genome_bases;
    const uint64_t trusted = MIN_BITS + TRUSTED_BITS * options.genome_bases;
    NVB_TRY(nvb_device_check_room(nvb_stream_device(stream), (sampled + trusted) / 8, err));
    NVB_TRY(nvb_bloom_create(stream, sampled, &c->sampled, err));
    NVB_TRY(nvb_bloom_create(stream, trusted, &c->trusted, err));
    c->spectrum = (nvb_spectrum){options, c->sampled.view, .trusted = c->trusted.view};
    return NVB_OK;
}

void nvb_corrector_free(nvb_corrector *c) {
    nvb_buffer_free(&c->sampled.words);
    nvb_buffer_free(&c->trusted.words);
}

/* With a higher share, a wrong k-mer could not be told from a true one. */
void nvb_plan_sampling(nvb_corrector *c, uint64_t bases) {
    const double depth = (double)bases / (double)c->spectrum.options.genome_bases;
    const double share = SAMPLED_DEPTH / fmax(depth, 2 * SAMPLED_DEPTH);
    c->spectrum.chance = (uint32_t)ldexp(share, 31);
}

void nvb_sample_kmers(nvb_stream *stream, const nvb_corrector *c, const nvb_templates *reads) {
    nvb_sample_read_each(stream, &(nvb_spectrum_args){c->spectrum, *reads}, reads->count);
}

double nvb_false_positives(nvb_stream *stream, nvb_bloom_view filter) {
    enum { PROBES = 1 << 16 };
    const nvb_probe_args args = {filter, NVB_ZEROED(stream, uint64_t, 1)};
    uint64_t held = 0;
    nvb_probe_filter_each(stream, &args, PROBES);
    nvb_fetch(stream, &held, args.held, sizeof held);
    return (double)held / PROBES;
}

/* A wrong k-mer is taken to come twice, or more often in deep data. */
void nvb_plan_trust(nvb_corrector *c, nvb_stream *stream) {
    const double false_positives = nvb_false_positives(stream, c->sampled.view);
    const double confidence = 0.995, share = ldexp(c->spectrum.chance, -31);
    const double missed = pow(1 - share, fmax(2, 0.2 / share)) * (1 - false_positives);
    for (uint32_t n = 1; n <= c->spectrum.options.k; n++) {
        uint8_t most = 0;
        double term = pow(missed, n); /* Of the binomial distribution. */
        for (double sum = term; sum < confidence && most < n; sum += term, most++)
            term *= (1 - missed) / missed * (n - most) / (most + 1);
        c->spectrum.by_chance[n] = most;
    }
}

void nvb_trust_kmers(nvb_stream *stream, const nvb_corrector *c, const nvb_templates *reads) {
    nvb_trust_read_each(stream, &(nvb_spectrum_args){c->spectrum, *reads}, reads->count);
}

nvb_corrected nvb_correct_reads(nvb_stream *stream, const nvb_corrector *c,
                                const nvb_templates *reads, bool as_fasta) {
    nvb_correct_args args = {c->spectrum, *reads, as_fasta,
                             NVB_SCRATCH(stream, uint32_t, reads->count),
                             .counts = NVB_ZEROED(stream, nvb_correction_counts, 1)};
    nvb_measure_read_each(stream, &args, reads->count);
    const nvb_groups records = nvb_scan(stream, args.sizes, reads->count);
    args.offsets = records.offsets;
    /* The deflater loads whole words. */
    args.text = nvb_scratch(stream, records.total + sizeof(uint64_t));
    nvb_fill(stream, args.text ? args.text + records.total : NULL, 0, sizeof(uint64_t));
    nvb_correct_read_each(stream, &args, reads->count);
    nvb_corrected done = {args.text, .size = records.total};
    nvb_fetch(stream, &done.counts, args.counts, sizeof done.counts);
    return done;
}
