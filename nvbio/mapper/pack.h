/* Ends stage pack, which reads/ begins: gives each read its hash, its limits and its filter. */
#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/mapper/batch.h"

NVB_HD uint64_t nvb_hash_name(uint64_t seed, const char *name, uint32_t length) {
    uint64_t hash = nvb_mix(seed);
    for (uint32_t at = 0; at < length; at += 8)
        hash = nvb_mix(hash + nvb_load_bytes(name + at, NVB_MIN(length - at, 8)));
    return hash;
}

/* --nofw and --norc speak of the fragment, on which a mate may lie reversed. */
NVB_HD uint8_t nvb_allowed_strands(const nvb_map_plan *plan, uint32_t mates, uint32_t mate) {
    const nvb_orientation orientation = plan->pairs.orientation;
    const bool is_flipped = mates == 2 && orientation != NVB_FORWARD_FORWARD &&
                            (mate == 1) == (orientation == NVB_FORWARD_REVERSE);
    return (uint8_t)(!plan->no_forward << is_flipped | !plan->no_reverse << !is_flipped);
}

NVB_HD int32_t nvb_usual_cost(const nvb_scoring *scoring, const nvb_string *string) {
    if (string->length == 0) return 0;
    return nvb_mismatch_cost(scoring, NVB_MAX(nvb_string_quality(string, string->length / 4),
                                              nvb_string_quality(string, string->length / 2)));
}

NVB_HD void nvb_assess_read(const nvb_batch *batch, uint64_t r) {
    const nvb_read_info info = batch->info[r];
    const nvb_string string = nvb_string_at(&batch->problem.strings, 2 * r);
    nvb_read *read = &batch->reads[r];
    const uint64_t seed = batch->plan.random_seed;
    uint64_t hash = nvb_hash_name(seed, info.full_name, info.name_length);
    const bool numbers_mate = nvb_ends_in_mate_number(info.full_name, info.name_length, '.') ||
                              nvb_ends_in_mate_number(info.full_name, info.name_length, '_');
    read->name_hash =
        (uint32_t)(numbers_mate ? nvb_hash_name(seed, info.full_name, info.name_length - 2U)
                                : hash);
    if (batch->plan.draws_by_number)
        hash = nvb_mix(hash + batch->first_number + (r >> (batch->mates - 1)));
    read->length = string.length;
    uint32_t unknown = 0;
    for (uint32_t w = 0; w < nvb_divide_up(read->length, NVB_BASES_PER_WORD); w++) {
        hash = nvb_mix(hash + (string.bases[w] & ~(3 * string.unknown[w])));
        unknown += nvb_popcount64(string.unknown[w]);
    }
    const nvb_length_rules rules = batch->plan.by_length[read->length];
    read->hash = hash;
    read->unknown = (uint16_t)unknown;
    read->usual_cost =
        batch->plan.calls_variants ? nvb_usual_cost(&batch->problem.scoring, &string) : 0;
    read->alignments = NULL;
    read->alignment_count = 0;
    read->max_unknown = rules.max_unknown;
    read->min_score = read->min_useful = rules.min_score;
    read->sure_seeds = 0;
    read->is_cut_short = false;
    read->perfect_score = (int32_t)read->length * batch->problem.scoring.match;
    read->filter = read->length < 2                         ? NVB_TOO_SHORT
                   : unknown > rules.max_unknown            ? NVB_TOO_MANY_NS
                   : read->perfect_score < read->min_score  ? NVB_SCORE_OUT_OF_REACH
                   : info.failed_qc && batch->plan.heeds_qc ? NVB_FAILED_QC
                                                            : NVB_PASSED;
    read->strands = read->filter == NVB_PASSED
                        ? nvb_allowed_strands(&batch->plan, batch->mates, r & (batch->mates - 1))
                        : 0;
}
NVB_KERNEL(nvb_assess_read, nvb_batch)
