#include "nvbio/mapper/plan.h"

#include <math.h>

#include "nvbio/io/fastq.h"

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

static double clamp(double value, double least, double most) {
    return fmin(fmax(value, least), most);
}

static nvb_length_rules rules_for(const nvb_map_options *options, uint32_t length) {
    const preset_budgets *preset = &PRESETS[options->preset];
    const nvb_length_function usual = {NVB_SQUARE_ROOT, 1, preset->first_spacing};
    const double spacing = clamp(
        nvb_length_function_at(options->has_seed_spacing ? options->seed_spacing : usual, length),
        1, UINT16_MAX);
    const double reach = -(double)NVB_NO_SCORE / 4;
    const double least = nvb_length_function_at(options->least_score, length);
    return (nvb_length_rules){
        .least_score = (int32_t)clamp(least, options->scoring.local ? 1 : -reach,
                                      options->scoring.match > 0 ? reach : 0),
        .most_unknown =
            (uint16_t)clamp(nvb_length_function_at(options->most_unknown, length), 0, UINT16_MAX),
        .seed_spacing = {(uint16_t)spacing, (uint16_t)fmin(spacing, preset->second_spacing)},
    };
}

nvb_map_plan nvb_make_plan(const nvb_map_options *options, nvb_length_rules *table) {
    nvb_map_plan plan = {.pairs = options->pairs,
                         .rounds = NVB_ROUNDS,
                         .random_seed = options->random_seed,
                         .no_forward = options->no_forward,
                         .no_reverse = options->no_reverse,
                         .omit_unaligned = options->omit_unaligned};
    for (int round = 0; round < NVB_ROUNDS; round++) {
        nvb_effort *effort = &plan.efforts[round];
        *effort = PRESETS[options->preset].efforts[round];
        if (options->seed_length && (round == 0 || options->seed_length < effort->seed_length))
            effort->seed_length = options->seed_length;
    }
    for (uint32_t length = 0; length <= NVB_MOST_READ_BASES; length++)
        table[length] = rules_for(options, length);
    return plan;
}
