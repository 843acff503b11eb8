/* Counts the signs that a run's options do not suit its reads. It looks at a sample of the
 * templates, picked by their numbers, so that the counts do not depend on the batches. */
#pragma once
#include "nvbio/device/block.h"
#include "nvbio/mapper/options.h"
#include "nvbio/output/template.h"

enum { NVB_LIMIT_STEPS = 4 };

/* Pairs that are *near* have both mates aligned within the last of these. */
NVB_HD uint64_t nvb_usual_limit(uint32_t step) {
    return step == 0 ? 1000 : step == 1 ? 2000 : step == 2 ? 5000 : 10000;
}

enum {
    NVB_SAMPLED_READS,
    NVB_READS_WITH_ADAPTER, /* For each kit that can be detected, after any trimming. */
    NVB_SAMPLED_CONCORDANT = NVB_READS_WITH_ADAPTER + NVB_DETECTED_KITS,
    NVB_CLOSE_TO_LIMIT, /* Concordant, and within a twentieth of -X. */

    /* These are of near pairs that are not concordant. */
    NVB_DOVETAILED,
    NVB_PAST_LIMIT, /* For each usual limit, if it is the lowest that would do. */
    NVB_OTHER_ORIENTATION = NVB_PAST_LIMIT + NVB_LIMIT_STEPS, /* For each nvb_orientation. */
    NVB_SYMPTOMS = NVB_OTHER_ORIENTATION + 3
};

typedef struct {
    nvb_read_batch reads;
    const nvb_record *records;
    uint64_t record_count;
    nvb_kit_probes probes;
    nvb_pair_rules rules;
    uint64_t *counts;
} nvb_symptom_args;

NVB_HD bool nvb_is_sampled(const nvb_read_batch *reads, uint32_t read) {
    const uint64_t number = nvb_template_number(reads, read);
    return number < 16384 || number % 64 == 0;
}

NVB_HD void nvb_examine_pair(const nvb_pair_rules *rules, nvb_primaries both, uint32_t *counts) {
    const bool first_is_reverse = both.first->flags & NVB_SAM_REVERSE;
    const nvb_alignment *forward = &(first_is_reverse ? both.second : both.first)->core;
    const nvb_alignment *reverse = &(first_is_reverse ? both.first : both.second)->core;
    const uint64_t forward_end = nvb_alignment_end(forward),
                   reverse_end = nvb_alignment_end(reverse);
    const uint64_t length =
        NVB_MAX(forward_end, reverse_end) - NVB_MIN(forward->begin, reverse->begin);
    if (both.first->pairing == NVB_CONCORDANT) {
        counts[NVB_SAMPLED_CONCORDANT]++;
        counts[NVB_CLOSE_TO_LIMIT] += length > rules->longest - rules->longest / 20;
        return;
    }
    uint32_t step = 0;
    while (step < NVB_LIMIT_STEPS && length > nvb_usual_limit(step)) step++;
    if (step == NVB_LIMIT_STEPS || both.first->contig != both.second->contig) return;
    const nvb_orientation orientation = nvb_orientation_of(both.first, both.second);
    if (orientation != rules->orientation)
        counts[NVB_OTHER_ORIENTATION + (int)orientation]++;
    else if (length > rules->longest)
        counts[NVB_PAST_LIMIT + step]++;
    else if (orientation == NVB_FORWARD_REVERSE && !rules->dovetail)
        counts[NVB_DOVETAILED] += forward->begin > reverse->begin || forward_end > reverse_end;
}

/* A warp takes this many reads, and as many records. */
enum { NVB_WARP_SAMPLES = 256 };

NVB_HD void nvb_count_symptoms(const nvb_symptom_args *args, uint64_t share) {
    const nvb_read_batch *reads = &args->reads;
    uint32_t counts[NVB_SYMPTOMS] = {0};
    NVB_WARP_FOR(i, NVB_WARP_SAMPLES) {
        const uint64_t r = share * NVB_WARP_SAMPLES + i;
        if (r < reads->templates * reads->mates && nvb_is_sampled(reads, (uint32_t)r)) {
            const nvb_string read = nvb_string_at(&reads->strings, 2 * r);
            counts[NVB_SAMPLED_READS] += !reads->info[r].is_dropped;
            for (uint32_t kits = nvb_kits_in(&args->probes, &read); kits; kits &= kits - 1)
                counts[NVB_READS_WITH_ADAPTER + nvb_lowest_bit(kits)]++;
        }
        if (r >= args->record_count || !nvb_is_sampled(reads, args->records[r].read) ||
            !nvb_starts_template(reads, args->records, r))
            continue;
        const nvb_primaries both = nvb_primaries_from(&args->records[r]);
        if (both.first && both.second) nvb_examine_pair(&args->rules, both, counts);
    }
    nvb_warp_add_to(args->counts, counts, NVB_SYMPTOMS);
}
NVB_WARP_KERNEL(nvb_count_symptoms, nvb_symptom_args)
