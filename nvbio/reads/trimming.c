#include "nvbio/reads/trimming.h"

#include <strings.h>

#include "nvbio/base/error.h"
#include "nvbio/reads/read_source.h"

enum { USUAL_MIN_LENGTH = 20, SMALL_RNA_MIN_LENGTH = 18 };

const nvb_kit_info NVB_KIT_INFO[NVB_KITS] = {
    [NVB_ILLUMINA] = {"illumina", {"AGATCGGAAGAGC", "AGATCGGAAGAGC"}},
    [NVB_NEXTERA] = {"nextera", {"CTGTCTCTTATA", "CTGTCTCTTATA"}},
    [NVB_SMALL_RNA] = {"small-rna", {"TGGAATTCTCGG", "GATCGTCGGACT"}},
    [NVB_BGI] = {"bgi",
                 {"AAGTCGGAGGCCAAGCGGTCTTAGGAAGACAA",
                  "AAGTCGGATCGTAGCCATGTCGTTCTGTGAGCCAAGGAGTTG"}},
    [NVB_NO_KIT] = {"none", {"", ""}}};

static nvb_adapter adapter_of(const char *bases) {
    nvb_adapter adapter = {0};
    for (; bases[adapter.length]; adapter.length++) {
        const uint64_t base = nvb_base_of(bases[adapter.length]);
        adapter.low |= (base & 1) << adapter.length;
        adapter.high |= (base >> 1) << adapter.length;
    }
    return adapter;
}

nvb_trimming nvb_settle_trimming(nvb_trimming t, nvb_kit detected) {
    if (nvb_detects_kit(&t)) {
        t.has_kit = true;
        t.kit = detected;
    }
    for (int mate = 0; mate < 2; mate++)
        if (!t.adapters[mate].length)
            t.adapters[mate] =
                t.has_kit ? adapter_of(NVB_KIT_INFO[t.kit].adapters[mate]) : t.adapters[0];
    if (!t.has_min_length)
        t.min_length =
            t.has_kit && t.kit == NVB_SMALL_RNA ? SMALL_RNA_MIN_LENGTH : USUAL_MIN_LENGTH;
    return t;
}

static nvb_status check_bases(const char *text, nvb_error *err) {
    const size_t valid = strspn(text, "ACGTUacgtu");
    if (!*text) return nvb_fail(err, NVB_ERR_ARGUMENT, "the value is empty");
    if (text[valid])
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "character %zu of '%.*s' is not A, C, G or T, and the kits are illumina, "
                        "nextera, small-rna, bgi and none",
                        valid + 1, (int)NVB_MIN(strcspn(text, "\r\n"), 80), text);
    if (valid > NVB_MAX_ADAPTER_BASES)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "it has %zu bases, and the limit is %d; give its start", valid,
                        NVB_MAX_ADAPTER_BASES);
    return NVB_OK;
}

nvb_status nvb_choose_adapter(nvb_trimming *t, int mate, const char *text, nvb_error *err) {
    nvb_kit kit = 0;
    while (kit < NVB_KITS && strcasecmp(text, NVB_KIT_INFO[kit].name) != 0) kit++;
    if (kit == NVB_KITS) NVB_TRY(check_bases(text, err));
    if (kit == NVB_NO_KIT && mate == 1)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "only --adapter can be none");
    t->adapters[mate] = adapter_of(kit == NVB_KITS ? text : NVB_KIT_INFO[kit].adapters[mate]);
    if (mate == 1) return NVB_OK;
    t->has_kit = kit < NVB_KITS;
    t->kit = kit;
    return NVB_OK;
}

uint32_t nvb_longest_untrimmed(const nvb_trimming *trimming) {
    if (trimming->longest && trimming->longest <= NVB_MAX_READ_BASES)
        return NVB_MAX_UNTRIMMED_BASES;
    const uint64_t bases = (uint64_t)NVB_MAX_READ_BASES + trimming->left + trimming->right;
    return (uint32_t)NVB_MIN(bases, NVB_MAX_UNTRIMMED_BASES);
}

nvb_kit_probes nvb_probes_for_kits(void) {
    nvb_kit_probes probes = {0};
    for (int kit = 0; kit < NVB_DETECTED_KITS; kit++)
        for (const char *letter = NVB_KIT_INFO[kit].adapters[0]; *letter; letter++)
            probes.bases[kit] |= (uint64_t)nvb_base_of(*letter) << 2 * probes.lengths[kit]++;
    return probes;
}

nvb_kit nvb_commonest_kit(const uint64_t reads[NVB_DETECTED_KITS]) {
    nvb_kit best = 0;
    for (int kit = 1; kit < NVB_DETECTED_KITS; kit++)
        if (reads[kit] > reads[best]) best = kit;
    return best;
}
