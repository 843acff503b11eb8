/* A k-mer that moves along a read. */
#pragma once
#include "nvbio/correct/correction.h"
#include "nvbio/device/kernel.h"
#include "nvbio/strings/dna.h"

typedef struct {
    uint64_t forward,
        reverse;    /* The latest base is lowest in the first, and highest in the second. */
    uint32_t known; /* Bases since the last N. */
} nvb_kmer;

NVB_HD nvb_kmer nvb_no_kmer(void) {
    const nvb_kmer none = {0, 0, 0};
    return none;
}

NVB_HD nvb_kmer nvb_next_kmer(nvb_kmer kmer, uint32_t base, uint32_t k) {
    kmer.forward = (kmer.forward << 2 | (base & 3)) & ~UINT64_C(0) >> (64 - 2 * k);
    kmer.reverse = kmer.reverse >> 2 | (uint64_t)(~base & 3) << (2 * k - 2);
    kmer.known = base == NVB_N ? 0 : kmer.known + 1;
    return kmer;
}

/* The same for both strands. */
NVB_HD uint64_t nvb_kmer_key(nvb_kmer kmer) { return NVB_MIN(kmer.forward, kmer.reverse); }

NVB_HD bool nvb_has_kmer(nvb_bloom_view filter, nvb_kmer kmer, uint32_t k) {
    return kmer.known >= k && nvb_bloom_has(filter, nvb_kmer_key(kmer));
}

/* Most k-mers come many times, and looking costs less than adding. A look that overlaps another
 * thread's adding can only lead to adding again. */
NVB_HD void nvb_add_kmer(nvb_bloom_view filter, nvb_kmer kmer, uint32_t k) {
    if (kmer.known >= k && !nvb_has_kmer(filter, kmer, k))
        nvb_bloom_add(filter, nvb_kmer_key(kmer));
}

NVB_HD void nvb_prefetch_kmer(nvb_bloom_view filter, nvb_kmer kmer) {
    uint64_t picks;
    nvb_prefetch(nvb_bloom_block_(filter, nvb_kmer_key(kmer), &picks));
}

/* On a core, a read's lookups would otherwise wait for memory one after another. */
NVB_HD void nvb_prefetch_kmers(nvb_bloom_view filter, const char *letters, uint32_t length,
                               uint32_t k) {
    nvb_kmer kmer = nvb_no_kmer();
    for (uint32_t at = 0; NVB_PREFETCH_BATCH > 1 && at < length; at++) {
        kmer = nvb_next_kmer(kmer, nvb_base_of(letters[at]), k);
        if (kmer.known >= k) nvb_prefetch_kmer(filter, kmer);
    }
}
