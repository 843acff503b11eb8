/* Stage: seeks the clipped ends of a read's best alignments on nearby diagonals. Where an end lies
 * on one, a band that spans both may join them by a long gap. */
#pragma once
#include "nvbio/mapper/candidate.h"
#include "nvbio/mapper/pair.h"

enum { NVB_LONGEST_GAP = 110, NVB_SHORTEST_FLANK = 10 };

typedef struct {
    nvb_pass pass;
    uint32_t *probe_counts;
    nvb_groups probes; /* By slot. */
    nvb_candidate *found;
    uint32_t *is_found;
    nvb_groups finds;
    uint64_t *candidate_offsets;
    nvb_candidates candidates;
} nvb_long_gap_args;

NVB_HD bool nvb_has_flank(const nvb_read_alignment *a) {
    return NVB_MAX(a->core.clip_left, a->core.clip_right) >= NVB_SHORTEST_FLANK;
}

/* Steps through the alignments that are probed: the chosen one, and then its close rivals. Returns
 * the nth, or else how many there are in *nth. */
NVB_HD const nvb_read_alignment *nvb_probed(const nvb_pass *pass, uint64_t slot, uint32_t *nth) {
    const nvb_choice *choice = &pass->batch.choices[nvb_slot_unit(pass, slot)->template_index];
    const nvb_read_alignment *best = choice->best[nvb_slot_mate(pass, slot)];
    const nvb_read *read = nvb_slot_read(pass, slot);
    const uint32_t max = nvb_slot_effort(pass, slot)->anchors;
    uint32_t count = best && nvb_has_flank(best) && read->length >= NVB_BASES_PER_WORD;
    if (count > *nth) return best;
    for (uint32_t i = 0; count > 0 && count < max && i < read->alignment_count; i++) {
        const nvb_read_alignment *a = &read->alignments[i];
        if (a != best && nvb_has_flank(a) &&
            a->core.score + pass->batch.plan.apart_cost >= best->core.score && count++ == *nth)
            return a;
    }
    *nth = count;
    return NULL;
}

NVB_HD void nvb_count_probes(const nvb_long_gap_args *args, uint64_t slot) {
    uint32_t count = UINT32_MAX;
    nvb_probed(&args->pass, slot, &count);
    args->probe_counts[slot] = count;
}
NVB_KERNEL(nvb_count_probes, nvb_long_gap_args)

/* The bases of a word before its first mark, counted from the read's end. Clears that mark. */
NVB_HD uint32_t nvb_run_from_end(uint64_t *marks, bool is_right) {
    if (!*marks) return NVB_BASES_PER_WORD;
    const uint32_t bit = is_right ? nvb_bit_width(*marks) - 1 : nvb_lowest_bit(*marks);
    *marks ^= UINT64_C(1) << bit;
    return (is_right ? 62 - bit : bit) / 2;
}

/* The diagonal on which a clipped end gains most, judged by its outer 32 bases up to their second
 * mismatch. If it gains on none, the one that the alignment ends on. */
NVB_HD uint64_t nvb_probe_end(const nvb_align_problem *problem, const nvb_string *string,
                              const nvb_alignment *a, bool is_right) {
    const nvb_scoring *scoring = &problem->scoring;
    const int32_t clipped = is_right ? a->clip_right : a->clip_left;
    const uint64_t own =
        is_right ? nvb_alignment_end(a) + a->clip_right - string->length : a->begin - a->clip_left;
    if (clipped < NVB_SHORTEST_FLANK) return own;
    const uint32_t row = is_right ? string->length - NVB_BASES_PER_WORD : 0;
    const uint64_t bases = nvb_dna_window(string->bases, row);
    const uint64_t outermost = UINT64_C(0xffff) << (is_right ? 48 : 0);
    int32_t best_gain = 2 * scoring->match, best_shift = 0;
    for (int32_t shift = -NVB_LONGEST_GAP; shift <= NVB_LONGEST_GAP; shift++) {
        uint64_t marks = nvb_dna_differences(
            bases, nvb_dna_window(problem->genome.bases, own + row + (uint64_t)shift));
        if ((marks & outermost) & ((marks & outermost) - 1) || shift == 0) continue;
        const bool inserts = is_right == (shift < 0);
        const int32_t gap = NVB_MAX(shift, -shift), room = clipped - (inserts ? gap : 0);
        int32_t gain = INT32_MIN;
        for (int32_t mismatches = 0; mismatches < 2; mismatches++) {
            const int32_t run = (int32_t)nvb_run_from_end(&marks, is_right);
            const int32_t flank = run == NVB_BASES_PER_WORD ? room : NVB_MIN(run, room);
            gain = NVB_MAX(gain, (flank - mismatches) * scoring->match -
                                     mismatches * scoring->mismatch_min);
        }
        gain += scoring->clip -
                nvb_cost_of_gap(inserts ? scoring->insertion : scoring->deletion, (uint32_t)gap);
        if (gain > best_gain) best_gain = gain, best_shift = shift;
    }
    return own + (uint64_t)best_shift;
}

NVB_HD void nvb_probe_alignment(const nvb_long_gap_args *args, uint64_t p) {
    enum { EDGES = 8, WIDEST = 9 * NVB_BAND_STEP };
    const nvb_align_problem *problem = &args->pass.batch.problem;
    const uint32_t slot = args->probes.owners[p];
    uint32_t nth = (uint32_t)(p - args->probes.offsets[slot]);
    const nvb_read_alignment *a = nvb_probed(&args->pass, slot, &nth);
    const nvb_string string = nvb_slot_string(&args->pass, slot, a->strand);
    const uint64_t left = nvb_probe_end(problem, &string, &a->core, false);
    const uint64_t right = nvb_probe_end(problem, &string, &a->core, true);
    const uint64_t low = NVB_MIN(NVB_MIN(left, right), a->low_diagonal);
    const uint32_t spread =
        (uint32_t)(NVB_MAX(NVB_MAX(left, right), a->low_diagonal + a->diagonal_range) - low);
    nvb_candidate c;
    memset(&c, 0, sizeof c);
    c.diagonal = low;
    c.contig = a->contig;
    c.score = NVB_NO_SCORE;
    c.band_width = (uint16_t)nvb_round_up(spread + EDGES, NVB_BAND_STEP);
    c.band_before = (uint16_t)((c.band_width - spread) / 2);
    c.strand = a->strand;
    c.need = NVB_BAND_REQUIRED;
    args->found[p] = c;
    args->is_found[p] = spread > a->diagonal_range && spread + EDGES <= WIDEST;
}
NVB_KERNEL(nvb_probe_alignment, nvb_long_gap_args)

NVB_HD void nvb_keep_find(const nvb_long_gap_args *args, uint64_t i) {
    args->candidates.all[i] = args->found[args->finds.owners[i]];
    args->candidates.slots[i] = args->probes.owners[args->finds.owners[i]];
}
NVB_KERNEL(nvb_keep_find, nvb_long_gap_args)

NVB_HD void nvb_bound_finds(const nvb_long_gap_args *args, uint64_t slot) {
    args->candidate_offsets[slot] = args->finds.offsets[args->probes.offsets[slot]];
}
NVB_KERNEL(nvb_bound_finds, nvb_long_gap_args)

#ifndef __CUDACC__
/* Requires choices. */
static inline nvb_candidates nvb_find_long_gaps(nvb_worker *worker, const nvb_pass *pass) {
    nvb_start_lap(worker, NVB_STAGE_RESCUE);
    nvb_stream *stream = worker->stream;
    nvb_long_gap_args args = {*pass,
                              .probe_counts = NVB_SCRATCH(stream, uint32_t, pass->slot_count)};
    nvb_count_probes_each(stream, &args, pass->slot_count);
    args.probes = nvb_expand(stream, args.probe_counts, pass->slot_count);
    args.found = NVB_SCRATCH(stream, nvb_candidate, args.probes.total);
    args.is_found = NVB_SCRATCH(stream, uint32_t, args.probes.total);
    nvb_probe_alignment_each(stream, &args, args.probes.total);
    args.finds = nvb_expand(stream, args.is_found, args.probes.total);

    const uint64_t total = args.finds.total;
    args.candidate_offsets = NVB_SCRATCH(stream, uint64_t, pass->slot_count + 1);
    args.candidates = (nvb_candidates){args.candidate_offsets, NVB_SCRATCH(stream, uint32_t, total),
                                       NVB_SCRATCH(stream, nvb_candidate, total), total};
    nvb_keep_find_each(stream, &args, total);
    nvb_bound_finds_each(stream, &args, pass->slot_count + 1);
    worker->stats->candidates += total;
    return args.candidates;
}
#endif
