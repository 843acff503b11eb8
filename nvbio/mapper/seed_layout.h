/* Lays seeds along each read. */
#pragma once
#include <string.h>

#include "nvbio/mapper/batch.h"
#include "nvbio/strings/seeds.h"

enum { NVB_MAX_SEEDS_PER_STRAND = 96 };

/* A read's exact seeds come first. Then come *variants*, each with one base changed: of seeds along
 * the read under -N 1, or else of a short read's first, where all its seeds overlap. The whole read
 * comes last. This one sector holds all that they need to know of their slot. */
typedef struct __attribute__((aligned(16))) {
    uint32_t words[2]; /* Where each strand's string starts. */
    uint32_t lengthen_above;
    uint16_t read_length;
    uint16_t exact, variants, whole; /* On each strand. */
    /* The first round varies the seeds in the even ones of this many alignments, the second the
     * odd. */
    uint16_t varied_seeds;
    uint8_t length, strands, first_strand, round;
    uint8_t fixed; /* Bases at a seed's start that no variant changes. */
    bool has_unknown;
} nvb_seed_layout;

NVB_HD uint32_t nvb_seeds_in_round(const nvb_map_plan *plan, uint32_t read_length,
                                   uint32_t seed_length, uint32_t round) {
    const uint32_t spacing = plan->by_length[read_length].seed_spacing[round];
    const uint32_t count = nvb_seed_count(read_length, seed_length, spacing);
    return NVB_MIN(count, (uint32_t)NVB_MAX_SEEDS_PER_STRAND);
}

NVB_HD nvb_seed_layout nvb_seed_layout_of(const nvb_pass *pass, uint64_t slot) {
    const nvb_map_plan *plan = &pass->batch.plan;
    const nvb_read *read = nvb_slot_read(pass, slot);
    const nvb_unit unit = *nvb_slot_unit(pass, slot);
    const uint32_t length = NVB_MIN(plan->efforts[unit.round].seed_length, read->length);
    nvb_seed_layout layout;
    memset(&layout, 0, sizeof layout);
    for (uint32_t strand = 0; strand < 2; strand++)
        layout.words[strand] = (uint32_t)(nvb_slot_string(pass, slot, strand).bases -
                                          pass->batch.problem.strings.bases.d_words);
    layout.lengthen_above = plan->efforts[unit.round].lengthen_above;
    layout.read_length = (uint16_t)read->length;
    layout.whole = unit.seeks_perfect;
    layout.length = (uint8_t)length;
    layout.strands = (uint8_t)nvb_popcount32(read->strands);
    layout.first_strand = read->strands == 1 << NVB_REVERSE;
    layout.round = (uint8_t)unit.round;
    layout.has_unknown = read->unknown > 0;
    if (unit.seeks_perfect && unit.round == 0) return layout;
    layout.exact = (uint16_t)nvb_seeds_in_round(plan, read->length, length, unit.round);
    if (plan->varies_seeds) {
        const uint32_t first = nvb_seeds_in_round(plan, read->length, length, 0);
        layout.varied_seeds = (uint16_t)(2 * first - 1);
        layout.variants = (uint16_t)((first - unit.round) * 3 * length);
    } else if (unit.round == 0 && plan->varies_short_reads && read->length < 2 * length) {
        layout.fixed = (uint8_t)(read->length - length);
        layout.varied_seeds = 2;
        layout.variants = (uint16_t)(3 * (length - layout.fixed));
    }
    return layout;
}

/* Where a seed lies. A whole read starts as the seed at its end. */
typedef struct {
    uint32_t word, lengthen_above;
    uint16_t offset;
    uint8_t length, strand;
    bool is_whole, is_last;
} nvb_laid_seed;

/* Lays a slot's nth seed down, with no rows if it holds an N. Where seeds vary, an N may be the
 * change: its arbitrary base and the three variants make all four. */
NVB_HD nvb_short_search nvb_lay_seed(const nvb_batch *batch, const nvb_seed_layout *layout,
                                     uint32_t nth, nvb_laid_seed *seed) {
    const uint32_t length = layout->length, exact = (uint32_t)layout->strands * layout->exact;
    const uint32_t past_variants = exact + (uint32_t)layout->strands * layout->variants;
    const bool is_whole = nth >= past_variants, is_variant = !is_whole && nth >= exact;
    uint32_t per_strand = layout->exact, count = layout->exact, changed = 0, change = 0;
    if (is_whole) nth -= past_variants, per_strand = 1;
    if (is_variant) nth -= exact, per_strand = layout->variants, count = layout->varied_seeds;
    const uint32_t is_second = nth >= per_strand, strand = is_second | layout->first_strand;
    nth -= is_second * per_strand;
    if (is_variant) {
        change = 1 + nth % 3;
        changed = layout->fixed + nth / 3 % (length - layout->fixed);
        nth = nth / (3 * (length - layout->fixed)) * 2 + layout->round;
    }
    const uint32_t offset =
        is_whole
            ? layout->read_length - length
            : (uint32_t)nvb_seed_offset(nvb_spread_seeds(layout->read_length, length, count), nth);
    const nvb_laid_seed laid = {strand ? layout->words[1] : layout->words[0],
                                is_whole ? 0 : layout->lengthen_above,
                                (uint16_t)offset,
                                (uint8_t)length,
                                (uint8_t)strand,
                                is_whole,
                                !is_whole && nth + 1 == count};
    *seed = laid;

    const nvb_strands *strings = &batch->problem.strings;
    uint64_t ns = layout->has_unknown;
    if (ns && !is_whole) {
        ns = nvb_dna_window(strings->unknown + laid.word, offset) & nvb_first_bases(length);
        if (layout->variants) ns &= is_variant ? ~(UINT64_C(1) << (2 * changed)) : ns - 1;
    }
    const uint64_t bases = nvb_dna_window(strings->bases.d_words + laid.word, offset) ^
                           (uint64_t)change << 2 * changed;
    const nvb_short_search search = {
        {0, ns ? 0 : batch->fm.length + 1}, nvb_dna_reverse(bases) >> (64 - 2 * length), length};
    return search;
}
