#include "nvbio/mapper/options.h"

#include <math.h>

#include "nvbio/base/error.h"

double nvb_length_function_at(nvb_length_function f, uint32_t length) {
    const double growths[] = {0, length, sqrt(length), length ? log(length) : 0};
    const volatile double term = f.coefficient * growths[f.growth]; /* Never fused with the sum. */
    return trunc(f.constant + term);
}

nvb_map_options nvb_map_defaults(bool local) {
    /* Bowtie 2's defaults are single-precision, which decides the result at some lengths. */
    const nvb_length_function end_to_end = {NVB_LINEAR, -0.6F, -0.6F};
    const nvb_length_function clipped = {NVB_LOGARITHM, 20, 8};
    return (nvb_map_options){
        .trimming = {.quality_cutoff = 20, .min_overlap = 1},
        .scoring = {.match = local ? 2 : 0,
                    .mismatch_max = 6,
                    .mismatch_min = 2,
                    .unknown = 1,
                    .deletion = {5, 3},
                    .insertion = {5, 3},
                    .gap_barrier = 4,
                    .local = local},
        .min_score = local ? clipped : end_to_end,
        .max_unknown = {NVB_LINEAR, 0, 0.15F},
        .pairs = {.longest = 500},
        .preset = NVB_SENSITIVE,
        .persistence = NVB_BY_PRESET,
        .reseedings = NVB_BY_PRESET,
    };
}

nvb_map_options nvb_variant_calling_defaults(void) {
    nvb_map_options options = nvb_map_defaults(true);
    /* A match is worth four bases of a gap, or a long insertion would seldom beat a clip. */
    options.scoring.match = 4;
    options.scoring.mismatch_max = 18;
    options.scoring.mismatch_min = 4;
    options.scoring.unknown = 2;
    options.scoring.deletion = options.scoring.insertion = (nvb_gap_cost){28, 1};
    options.scoring.gap_barrier = 10;
    options.scoring.clip = 24;
    options.min_score = (nvb_length_function){NVB_CONSTANT, 96, 0}; /* 30 bases and a clip. */
    options.pairs = (nvb_pair_rules){.dovetail = true};
    options.tlen_omits_clips = options.calls_variants = true;
    return options;
}

static const char *scoring_fault(const nvb_map_options *options) {
    const nvb_scoring *s = &options->scoring;
    if (s->match < 0 || s->match > NVB_MAX_COST) return "the match bonus must be from 0 to 1000";
    if (s->mismatch_min < 0 || s->unknown < 0 || s->deletion.open < 0 || s->insertion.open < 0)
        return "a penalty cannot be negative";
    if (s->mismatch_max < s->mismatch_min)
        return "the highest mismatch penalty is below the lowest";
    if (s->deletion.extend < 1 || s->insertion.extend < 1)
        return "a gap must cost at least 1 for each base";
    if (s->gap_barrier < 1 || s->gap_barrier > INT32_MAX)
        return "the gap barrier must be at least 1";
    if (s->local && s->match == 0) return "local alignment needs a match bonus above 0";
    const nvb_length_function min = options->min_score;
    const bool rises = min.growth != NVB_CONSTANT && min.coefficient > 0;
    if (s->match > 0 && (min.constant < 0 || (min.constant == 0 && !rises)))
        return "a match bonus needs a minimum score above 0";
    return NULL;
}

nvb_status nvb_map_options_check(const nvb_map_options *options, nvb_error *err) {
    const nvb_length_function functions[] = {options->min_score, options->max_unknown,
                                             options->seed_spacing};
    for (size_t i = 0; i < NVB_COUNT_OF(functions); i++)
        if (!isfinite(functions[i].constant) || !isfinite(functions[i].coefficient))
            return nvb_fail(err, NVB_ERR_ARGUMENT, "a function's numbers must be finite");
    const char *fault = scoring_fault(options);
    if (fault) return nvb_fail(err, NVB_ERR_ARGUMENT, "%s", fault);
    if (options->calls_variants && options->max_reported)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--variant-calling cannot go with -k or -a");
    if (options->pairs.shortest > options->pairs.longest && !nvb_learns_inserts(options))
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "the shortest fragment (%u) is above the longest (%u)",
                        options->pairs.shortest, options->pairs.longest);
    if (options->seed_length > NVB_MAX_SEED_BASES)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "seeds are at most %d bases long",
                        NVB_MAX_SEED_BASES);
    if (options->seed_mismatches > 1)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "a seed may have 0 or 1 mismatches");
    if (options->tlen_omits_clips && !options->scoring.local)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "only local alignment has clips to leave out of TLEN");
    return NVB_OK;
}
