#pragma once
#include "nvbio/device/block.h"
#include "nvbio/reads/read_batch.h"

typedef struct {
    nvb_templates templates;
    nvb_trimming trimming;
    nvb_cut *cuts;
    nvb_text_span *spans;
    nvb_read_info *info;
} nvb_trim_args;

/* Returns the length without the tail in which qualities fall furthest short of the cutoff. A
 * two-colour machine calls G, with a high quality, where it sees nothing. */
NVB_HD uint32_t nvb_good_length(const nvb_trimming *trimming, nvb_text_span read) {
    uint32_t length = read.length;
    int32_t shortfall = 0, worst = 0;
    for (uint32_t at = read.length; at-- > 0 && shortfall >= 0;) {
        shortfall +=
            trimming->is_two_colour && read.sequence[at] == 'G'
                ? 1
                : (int32_t)trimming->quality_cutoff + NVB_PHRED_OFFSET - read.qualities[at];
        if (shortfall <= worst) continue;
        worst = shortfall;
        length = at;
    }
    return length;
}

NVB_HD nvb_fastq_record nvb_parsed_read(const nvb_templates *t, uint64_t r, const char **text) {
    const uint32_t mate = (uint32_t)r & (t->mates - 1);
    *text = t->text[mate];
    return t->records[mate][(r >> (t->mates - 1)) * t->stride];
}

NVB_HD void nvb_cut_read(const nvb_trim_args *args, uint64_t r) {
    const nvb_trimming *trim = &args->trimming;
    const char *text = NULL;
    const nvb_fastq_record record = nvb_parsed_read(&args->templates, r, &text);
    const nvb_adapter adapter = trim->adapters[r & (args->templates.mates - 1)];
    nvb_cut cut = {{text + record.sequence, text + record.qualities, record.length}, 0, 0};
    cut.good = nvb_good_length(trim, cut.whole);
    cut.kept = nvb_find_adapter(&adapter, trim->min_overlap, cut.whole.sequence, cut.good);
    args->cuts[r] = cut;
}
NVB_KERNEL(nvb_cut_read, nvb_trim_args)

/* A dropped read stays in the batch, with no bases. */
NVB_HD void nvb_trim_read(const nvb_trim_args *args, uint64_t r) {
    const nvb_templates *t = &args->templates;
    const nvb_trimming *trim = &args->trimming;
    const char *text = NULL;
    const nvb_fastq_record record = nvb_parsed_read(t, r, &text);
    const char *name = text + record.full_name;
    const nvb_cut *cuts = args->cuts;
    const bool is_dropped =
        cuts && NVB_MIN(cuts[r].kept, cuts[r ^ (t->mates - 1)].kept) < trim->min_length;
    const uint32_t kept = is_dropped ? 0 : cuts ? cuts[r].kept : record.length;

    uint32_t skipped = NVB_MIN(trim->left, kept), length = kept - skipped;
    length -= NVB_MIN(trim->right, length);
    const uint32_t excess = trim->longest && length > trim->longest ? length - trim->longest : 0;
    length -= excess;
    if (trim->shortens_at_left) skipped += excess;
    const nvb_text_span span = {text + record.sequence + skipped, text + record.qualities + skipped,
                                length};
    args->spans[r] = span;

    uint32_t full = record.full_name_length, word = 0;
    while (full > 0 && (uint8_t)name[full - 1] <= ' ') full--;
    while (word < full && (uint8_t)name[word] > ' ') word++;
    const nvb_read_info info = {name,
                                skipped,
                                kept,
                                (uint16_t)full,
                                t->group ? t->group : record.group,
                                (uint8_t)nvb_name_length(name, word, t->mates == 2),
                                record.failed_qc != 0,
                                is_dropped};
    args->info[r] = info;
}
NVB_KERNEL(nvb_trim_read, nvb_trim_args)

typedef struct {
    nvb_read_batch reads;
    nvb_kit_probes probes;
    uint64_t *counts;
} nvb_read_count_args;

NVB_HD void nvb_count_kit(const nvb_read_count_args *args, uint64_t t) {
    const nvb_string first = nvb_string_at(&args->reads.strings, 2 * t * args->reads.mates);
    for (uint32_t kits = nvb_kits_in(&args->probes, &first); kits; kits &= kits - 1)
        nvb_atomic_add(&args->counts[nvb_lowest_bit(kits)], 1);
}
NVB_KERNEL(nvb_count_kit, nvb_read_count_args)

NVB_HD void nvb_count_bases(uint32_t *counts, nvb_text_span read, uint32_t length, uint32_t mate) {
    uint32_t q20 = 0, q30 = 0, gc = 0;
    for (uint32_t at = 0; at < length; at += 8) {
        const uint32_t count = NVB_MIN(length - at, 8);
        const uint64_t qualities = nvb_load_bytes(read.qualities + at, count);
        const uint64_t c_for_g =
            nvb_load_bytes(read.sequence + at, count) & ~(0x24 * NVB_EACH_BYTE);
        q20 += nvb_popcount64(nvb_bytes_within(qualities, NVB_PHRED_OFFSET + 20, '~'));
        q30 += nvb_popcount64(nvb_bytes_within(qualities, NVB_PHRED_OFFSET + 30, '~'));
        gc += nvb_popcount64(nvb_bytes_within(c_for_g, 'C', 'C'));
    }
    counts[NVB_COUNT_READS + mate]++;
    counts[NVB_COUNT_BASES + mate] += length;
    counts[NVB_COUNT_Q20] += q20;
    counts[NVB_COUNT_Q30] += q30;
    counts[NVB_COUNT_GC] += gc;
}

enum { NVB_WARP_READS = 128 };

NVB_HD void nvb_count_cuts(const nvb_read_count_args *args, uint64_t share) {
    const nvb_read_batch *reads = &args->reads;
    const uint64_t first = share * NVB_WARP_READS, left = reads->templates * reads->mates - first;
    uint32_t counts[NVB_TRIM_COUNTS] = {0};
    NVB_WARP_FOR(i, NVB_MIN(left, NVB_WARP_READS)) {
        const nvb_cut cut = reads->cuts[first + i];
        const uint32_t mate = i & (reads->mates - 1);
        nvb_count_bases(counts + NVB_BEFORE_TRIMMING, cut.whole, cut.whole.length, mate);
        if (!reads->info[first + i].is_dropped)
            nvb_count_bases(counts + NVB_AFTER_TRIMMING, cut.whole, cut.kept, mate);
        counts[NVB_POOR_BASES] += cut.whole.length - cut.good;
        counts[NVB_ADAPTER_READS] += cut.kept < cut.good;
        counts[NVB_ADAPTER_BASES] += cut.good - cut.kept;
    }
    nvb_warp_add_to(args->counts, counts, NVB_TRIM_COUNTS);
}
NVB_WARP_KERNEL(nvb_count_cuts, nvb_read_count_args)
