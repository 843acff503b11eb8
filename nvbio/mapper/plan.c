#include "nvbio/mapper/plan.h"

#include <math.h>

#include "nvbio/align/banded.h"
#include "nvbio/reads/read_source.h"

typedef struct {
    nvb_effort efforts[NVB_ROUNDS];
    double first_spacing; /* Times the square root of the length, plus 1. */
    uint16_t second_spacing;
} preset_budgets;

/* Each round's figures are in the order of nvb_effort's fields. */
// clang-format off
static const preset_budgets PRESETS[] = {
    [NVB_VERY_FAST] =      {{{22, 16,  32,  3, 1,  2, 1, 0, false}, {20, 16,  64,  6,  2,  2, 1, 1, true}}, 2.5, 8},
    [NVB_FAST] =           {{{22, 24,  64,  4, 2,  4, 1, 0, false}, {18, 24, 128, 12,  4,  4, 2, 1, true}}, 2.0, 5},
    [NVB_SENSITIVE] =      {{{20, 32, 128,  8, 2,  8, 2, 0, false}, {16, 32, 300, 24,  8,  8, 4, 2, true}}, 1.5, 3},
    [NVB_VERY_SENSITIVE] = {{{20, 64, 256, 16, 4, 16, 8, 0, false}, {16, 64, 600, 48, 16, 16, 8, 4, true}}, 1.0, 2},
};
// clang-format on

static double clamp(double value, double min, double max) { return fmin(fmax(value, min), max); }

/* Seeds for -k and -a are shorter and closer, so that between them they hit whatever one of the
 * usual length would, wherever it lay. */
enum { DENSE_SHORTENING = 4, DENSE_SPACING = DENSE_SHORTENING + 1, SHORTEST_DENSE_SEED = 16 };

static bool reports_many(const nvb_map_options *options) { return options->max_reported > 1; }

/* -D and -R stand for the preset that has the nearest value in Bowtie 2. */
static const preset_budgets *preset_for(const nvb_map_options *options, int round) {
    const int32_t d = options->persistence, r = options->reseedings;
    if (round == 0 && d != NVB_BY_PRESET) return &PRESETS[(d > 7) + (d > 12) + (d > 17)];
    if (round == 1 && r != NVB_BY_PRESET)
        return &PRESETS[r < 2 ? NVB_VERY_FAST : r > 2 ? NVB_VERY_SENSITIVE : NVB_SENSITIVE];
    return &PRESETS[options->preset];
}

static void scale_for_many(nvb_effort *effort, uint32_t max_reported) {
    enum { MAX_HITS = 1 << 19, MAX_SCALE = 1 << 12 };
    const uint32_t scale = 2 + NVB_MIN(max_reported, MAX_SCALE);
    effort->hits = NVB_MIN(effort->hits * scale, MAX_HITS);
    effort->lengthen_above = NVB_MIN(effort->lengthen_above * scale, MAX_HITS);
    effort->partnerless_bands = effort->bands *= scale;
    effort->secondary_anchors = effort->anchors *= scale;
}

static nvb_effort effort_for(const nvb_map_options *options, int round) {
    nvb_effort effort = preset_for(options, round)->efforts[round];
    if (round == 0) effort.seed_length = PRESETS[options->preset].efforts[0].seed_length;
    if (reports_many(options)) {
        scale_for_many(&effort, options->max_reported);
        effort.seed_length = NVB_MAX(effort.seed_length - DENSE_SHORTENING, SHORTEST_DENSE_SEED);
    }
    if (options->seed_length) effort.seed_length = options->seed_length;
    return effort;
}

static nvb_length_rules rules_for(const nvb_map_options *options, uint32_t length) {
    const nvb_length_function usual = {NVB_SQUARE_ROOT, 1, PRESETS[options->preset].first_spacing};
    const double spacing = clamp(
        nvb_length_function_at(options->has_seed_spacing ? options->seed_spacing : usual, length),
        1, reports_many(options) ? DENSE_SPACING : UINT16_MAX);
    const double reach = -(double)NVB_NO_SCORE / 4;
    const double min = nvb_length_function_at(options->min_score, length);
    return (nvb_length_rules){
        .min_score = (int32_t)clamp(min, options->scoring.local ? 1 : -reach,
                                    options->scoring.match > 0 ? reach : 0),
        .max_unknown =
            (uint16_t)clamp(nvb_length_function_at(options->max_unknown, length), 0, UINT16_MAX),
        .seed_spacing = {(uint16_t)spacing,
                         (uint16_t)fmin(spacing, preset_for(options, 1)->second_spacing)},
    };
}

nvb_scoring nvb_plan_scoring(nvb_scoring s) {
    int32_t *const penalties[] = {&s.mismatch_max,    &s.mismatch_min,    &s.unknown,
                                  &s.deletion.open,   &s.deletion.extend, &s.insertion.open,
                                  &s.insertion.extend};
    for (size_t i = 0; i < NVB_COUNT_OF(penalties); i++)
        *penalties[i] = NVB_MIN(*penalties[i], NVB_MAX_PENALTY);
    return s;
}

nvb_map_plan nvb_make_plan(const nvb_map_options *options, nvb_length_rules *table) {
    enum { MAX_PADDING = 127, APART_MATCHES = 17 };
    nvb_map_plan plan = {
        .pairs = options->pairs,
        .rounds = options->reseedings == 0 ? 1 : NVB_ROUNDS,
        .band_width = (uint32_t)nvb_round_up(2 * NVB_MIN(options->band_padding, MAX_PADDING) + 1,
                                             NVB_BAND_STEP),
        .varies_seeds = options->seed_mismatches > 0,
        .varies_short_reads = !options->spares_short_reads,
        .random_seed = options->random_seed,
        .no_forward = options->no_forward,
        .no_reverse = options->no_reverse,
        .heeds_qc = options->heeds_qc,
        .draws_by_number = options->draws_by_number,
        .omits_unaligned = options->omits_unaligned,
        .drops_reads = options->trimming.is_on,
        .tlen_omits_clips = options->tlen_omits_clips,
        .max_reported = options->max_reported,
        .calls_variants = options->calls_variants,
        .apart_cost = options->calls_variants ? APART_MATCHES * options->scoring.match : INT32_MAX};
    plan.horizon = 5 * (options->scoring.match + nvb_plan_scoring(options->scoring).mismatch_max);
    if (nvb_learns_inserts(options)) plan.pairs.longest = plan.pairs.shortest + NVB_WIDE_RANGE;
    for (int round = 0; round < NVB_ROUNDS; round++)
        plan.efforts[round] = effort_for(options, round);
    for (uint32_t length = 0; length <= NVB_MAX_READ_BASES; length++)
        table[length] = rules_for(options, length);
    return plan;
}
