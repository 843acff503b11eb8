/* Fills the two filters. A true k-mer comes so often that it is all but surely sampled, and a wrong
 * one seldom is. So a base is trusted if more of its k-mers were sampled than chance explains. */
#pragma once
#include "nvbio/correct/kmer.h"
#include "nvbio/device/kernel.h"

typedef struct {
    nvb_spectrum spectrum;
    nvb_templates reads;
} nvb_spectrum_args;

NVB_HD void nvb_sample_read(const nvb_spectrum_args *args, uint64_t i) {
    const nvb_spectrum *s = &args->spectrum;
    const nvb_fastq_record record = args->reads.records[0][i];
    const char *letters = args->reads.text[0] + record.sequence;
    for (int adds = NVB_PREFETCH_BATCH == 1; adds < 2; adds++) { /* A core first prefetches. */
        uint64_t draw = nvb_mix(args->reads.first_number + i);
        nvb_kmer kmer = nvb_no_kmer();
        for (uint32_t at = 0; at < record.length; at++) {
            kmer = nvb_next_kmer(kmer, nvb_base_of(letters[at]), s->options.k);
            draw = draw * UINT64_C(0xd1342543de82ef95) + 1;
            if (draw >> 33 >= s->chance) continue;
            adds ? nvb_add_kmer(s->sampled, kmer, s->options.k)
                 : nvb_prefetch_kmer(s->sampled, kmer);
        }
    }
}
NVB_KERNEL(nvb_sample_read, nvb_spectrum_args)

/* A base can be judged once the k-mer that starts there has been looked up. */
NVB_HD void nvb_trust_read(const nvb_spectrum_args *args, uint64_t i) {
    const nvb_spectrum *s = &args->spectrum;
    const nvb_fastq_record record = args->reads.records[0][i];
    const char *letters = args->reads.text[0] + record.sequence;
    const uint32_t k = s->options.k, length = record.length;
    if (length < k) return;
    nvb_prefetch_kmers(s->sampled, letters, length, k);
    nvb_prefetch_kmers(s->trusted, letters, length, k);
    nvb_kmer ahead = nvb_no_kmer(), trusted = nvb_no_kmer();
    for (uint32_t at = 0; at + 1 < k; at++)
        ahead = nvb_next_kmer(ahead, nvb_base_of(letters[at]), k);
    uint32_t sampled = 0; /* A bit for each k-mer that covers the base. */
    for (uint32_t at = 0; at < length; at++) {
        sampled = sampled << 1 & ~0U >> (32 - k);
        if (at + k <= length) {
            ahead = nvb_next_kmer(ahead, nvb_base_of(letters[at + k - 1]), k);
            sampled |= nvb_has_kmer(s->sampled, ahead, k);
        }
        const uint32_t covering = NVB_MIN(at, length - k) + 1 - (at < k ? 0 : at + 1 - k);
        const bool is_trusted = nvb_popcount32(sampled) > s->by_chance[covering];
        trusted =
            nvb_next_kmer(trusted, is_trusted ? nvb_base_of(letters[at]) : (uint32_t)NVB_N, k);
        nvb_add_kmer(s->trusted, trusted, k);
    }
}
NVB_KERNEL(nvb_trust_read, nvb_spectrum_args)

typedef struct {
    nvb_bloom_view filter;
    uint64_t *held;
} nvb_probe_args;

NVB_HD void nvb_probe_filter(const nvb_probe_args *args, uint64_t i) {
    if (nvb_bloom_has(args->filter, nvb_mix(i + 1))) nvb_atomic_add(args->held, 1);
}
NVB_KERNEL(nvb_probe_filter, nvb_probe_args)
