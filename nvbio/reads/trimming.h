/* What is taken off each read before it is mapped, and the kits whose adapters are known. */
#pragma once
#include "nvbio/reads/adapter.h"
NVB_BEGIN_DECLS

/* The first three can be detected, and a tie goes to the earliest. */
typedef enum { NVB_ILLUMINA, NVB_NEXTERA, NVB_SMALL_RNA, NVB_BGI, NVB_NO_KIT, NVB_KITS } nvb_kit;
enum { NVB_DETECTED_KITS = NVB_BGI };

typedef struct {
    const char *name, *adapters[2];
} nvb_kit_info;

extern const nvb_kit_info NVB_KIT_INFO[NVB_KITS];

/* All zeros take nothing off. */
typedef struct {
    /* First --trim: by quality, then by adapter. A template with a short read is dropped. */
    bool is_on, is_two_colour;
    bool has_kit, has_min_length;
    nvb_kit kit;
    nvb_adapter adapters[2]; /* An empty one is the kit's, or without a kit the first mate's. */
    uint32_t quality_cutoff, min_overlap, min_length;

    /* Then bases at the 5' and 3' ends, and then down to `longest` unless that is 0. */
    uint32_t left, right, longest;
    bool shortens_at_left;
} nvb_trimming;

static inline bool nvb_detects_kit(const nvb_trimming *trimming) {
    return trimming->is_on && !trimming->has_kit && !trimming->adapters[0].length;
}

/* Fills in the adapters and the length that were left to a kit. */
nvb_trimming nvb_settle_trimming(nvb_trimming trimming, nvb_kit detected);

/* Takes bases, or a kit's name. A kit that is given for mate 0 serves both mates. */
NVB_NODISCARD nvb_status nvb_choose_adapter(nvb_trimming *trimming, int mate, const char *text,
                                            nvb_error *err);

/* The longest read of which that leaves no more than the mapper takes. */
uint32_t nvb_longest_untrimmed(const nvb_trimming *trimming);

/* The detected kits' first adapters, packed as a read is. */
typedef struct {
    uint64_t bases[NVB_DETECTED_KITS];
    uint32_t lengths[NVB_DETECTED_KITS];
} nvb_kit_probes;

nvb_kit_probes nvb_probes_for_kits(void);

/* A bit for each kit whose whole adapter the read holds exactly. */
NVB_HD uint32_t nvb_kits_in(const nvb_kit_probes *probes, const nvb_string *read) {
    uint32_t kits = 0;
    for (uint32_t at = 0; at < read->length; at++) {
        const uint64_t window = nvb_dna_window(read->bases, at);
        NVB_UNROLL
        for (uint32_t kit = 0; kit < NVB_DETECTED_KITS; kit++) {
            const uint64_t wanted = nvb_low_mask(2 * probes->lengths[kit]);
            if ((window & wanted) == probes->bases[kit] &&
                at + probes->lengths[kit] <= read->length &&
                !(nvb_dna_window(read->unknown, at) & wanted))
                kits |= 1U << kit;
        }
    }
    return kits;
}

/* The kit that most reads hold. */
nvb_kit nvb_commonest_kit(const uint64_t reads[NVB_DETECTED_KITS]);

NVB_END_DECLS
