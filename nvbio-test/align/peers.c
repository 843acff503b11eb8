/* nvb_align beside parasail and edlib: their scores, and their speed. */
#include <edlib.h>
#include <parasail.h>
#include <string.h>

#include "nvbio-test/align/naive_align_pairs.h"
#include "nvbio/base/threads.h"

static const char AMINO_ACIDS[] = "ARNDCQEGHILKMFPSTWYV";

static void free_matrix(void *matrix) { parasail_matrix_free(matrix); }
static void free_profile(void *profile) { parasail_profile_free(profile); }
static void free_stream(void *stream) { nvb_stream_free(stream); }

static nvb_align_options protein_scoring(void) {
    nvb_align_options options = NVB_ALIGN_DEFAULTS;
    options.matrix = nvb_blosum62();
    options.gap_open = 11;
    options.gap_extend = 1;
    return options;
}

static const parasail_matrix_t *matrix_for(test_run *t, const nvb_align_options *options) {
    if (options->matrix) return parasail_matrix_lookup("blosum62");
    parasail_matrix_t *matrix = parasail_matrix_create("ACGT", options->match, -options->mismatch);
    test_defer(t, free_matrix, matrix);
    return matrix;
}

/* Each pattern is a changed part of its text. */
static naive_pairs related_pairs(test_run *t, nvb_align_options options, size_t count, size_t m,
                                 size_t n, uint32_t rarity) {
    const char *letters = options.matrix ? AMINO_ACIDS : "ACGT";
    naive_pairs pairs = make_pairs(t, options.matrix ? NVB_PROTEIN : NVB_DNA, count, options);
    for (size_t p = 0; p < count; p++) {
        pairs.texts[p] = test_random_text(t, letters, n);
        const char *part =
            mutated(t, pairs.texts[p] + test_random(t, n - m + 1), m, letters, rarity);
        pairs.patterns[p] = test_format(t, "%.*s%s", (int)m, part,
                                        test_random_text(t, letters, m - NVB_MIN(m, strlen(part))));
    }
    upload_pairs(t, &pairs, NVB_CONCATENATED);
    return pairs;
}

static int score_of(test_run *t, parasail_result_t *result) {
    CHECK(t, result);
    const int score = parasail_result_is_saturated(result) ? INT32_MIN : result->score;
    parasail_result_free(result);
    return score;
}

/* Its cost of opening a gap includes the first symbol. */
static int by_parasail(test_run *t, parasail_function_t *align, const naive_pairs *pairs, size_t p,
                       const parasail_matrix_t *matrix) {
    const nvb_align_options *o = &pairs->options;
    return score_of(t, align(pairs->patterns[p], (int)strlen(pairs->patterns[p]), pairs->texts[p],
                             (int)strlen(pairs->texts[p]), o->gap_open + o->gap_extend,
                             o->gap_extend, matrix));
}

static int by_edlib(const naive_pairs *pairs, size_t p) {
    const EdlibAlignMode mode =
        pairs->options.mode == NVB_ALIGN_GLOBAL ? EDLIB_MODE_NW : EDLIB_MODE_HW;
    const EdlibAlignResult result = edlibAlign(
        pairs->patterns[p], (int)strlen(pairs->patterns[p]), pairs->texts[p],
        (int)strlen(pairs->texts[p]), edlibNewAlignConfig(-1, mode, EDLIB_TASK_DISTANCE, NULL, 0));
    edlibFreeAlignResult(result);
    return -result.editDistance;
}

static void has_blosum62(test_run *t) {
    const parasail_matrix_t *theirs = parasail_matrix_lookup("blosum62");
    for (uint32_t at = 0; at < 24 * 24; at++) {
        const int row = theirs->mapper[(int)nvb_letter_for(NVB_PROTEIN, at / 24)];
        const int column = theirs->mapper[(int)nvb_letter_for(NVB_PROTEIN, at % 24)];
        CHECK_EQUAL(t, nvb_blosum62()[at], theirs->matrix[row * theirs->size + column]);
    }
}

static void scores_as_parasail(test_run *t) {
    parasail_function_t *const by_mode[] = {parasail_nw, parasail_sg_dx, parasail_sw};
    for (int round = 0; round < 36; round++) {
        nvb_align_options options = NVB_ALIGN_DEFAULTS;
        if (round % 2) options = protein_scoring();
        if (round / 6 % 2) options.gap_open = 0;
        options.mode = round / 2 % 3;
        const size_t m = 1 + test_random(t, 200), n = m + test_random(t, 300);
        const naive_pairs pairs = related_pairs(t, options, 20, m, n, 1 + test_random(t, 12));
        const parasail_matrix_t *matrix = matrix_for(t, &options);
        const found_pairs found = align_pairs(t, &pairs, false, NULL);
        for (size_t p = 0; p < pairs.count; p++)
            CHECK_EQUAL(t, found.results[p].score,
                        by_parasail(t, by_mode[options.mode], &pairs, p, matrix));
    }
}

static void check_distances(test_run *t, const naive_pairs *pairs) {
    const found_pairs found = align_pairs(t, pairs, true, NULL);
    for (size_t p = 0; p < pairs->count; p++) {
        CHECK_EQUAL(t, found.results[p].score, by_edlib(pairs, p));
        check_cigar(t, pairs, p, &found);
    }
}

static void scores_as_edlib(test_run *t) {
    for (int round = 0; round < 24; round++) {
        nvb_align_options options = NVB_ALIGN_EDIT_DISTANCE;
        if (round % 2) options.mode = NVB_ALIGN_SEMI_GLOBAL;
        const size_t m = 1 + test_random(t, 600), n = m + test_random(t, 300);
        const naive_pairs pairs = related_pairs(t, options, 20, m, n, 1 + test_random(t, 12));
        check_distances(t, &pairs);
    }
}

static void aligns_long_pairs(test_run *t) {
    enum { LONG = 100000 };
    nvb_align_options options = NVB_ALIGN_EDIT_DISTANCE;
    naive_pairs pairs = related_pairs(t, options, 3, 9000, 9000, 60);
    check_distances(t, &pairs);

    options.band = 45;
    pairs = related_pairs(t, options, 1, LONG, LONG, 1000);
    check_distances(t, &pairs);

    options = (nvb_align_options)NVB_ALIGN_DEFAULTS;
    pairs = related_pairs(t, options, 2, 100, LONG, 20);
    const found_pairs found = align_pairs(t, &pairs, true, NULL);
    for (size_t p = 0; p < pairs.count; p++) {
        CHECK_EQUAL(t, found.results[p].score,
                    by_parasail(t, parasail_sw_striped_16, &pairs, p, matrix_for(t, &options)));
        check_cigar(t, &pairs, p, &found);
    }
}

/* One batch, for us and for a peer. */
typedef struct {
    naive_pairs pairs;
    nvb_stream *stream;
    nvb_owned_strings patterns, texts;
    nvb_align_result *d_results;
    bool with_cigars;
    const parasail_matrix_t *matrix;
    parasail_function_t *plain;
    parasail_pfunction_t *profiled;
    parasail_profile_t **profiles;
    const nvb_align_result *expected;
    bool differs;
} race;

static void free_race(void *context) {
    race *r = context;
    nvb_owned_strings_free(&r->patterns);
    nvb_owned_strings_free(&r->texts);
}

/* Copies a set until it has `count` strings, since the host would be slow to draw so many. */
static void repeat_strings(test_run *t, const nvb_strings *from, size_t length, size_t count,
                           nvb_owned_strings *out) {
    nvb_stream *stream = test_stream(t);
    uint64_t *bounds = TEST_ARRAY(t, uint64_t, 2 * count);
    for (size_t i = 0; i < 2 * count; i++) bounds[i] = (i / 2 % from->count + i % 2) * length;
    nvb_strings repeated = *from;
    repeated.d_bounds = nvb_share(stream, bounds, 2 * count * sizeof *bounds);
    repeated.count = count;
    repeated.layout = NVB_SPARSE;
    CHECK_OK(t, nvb_strings_convert(stream, &repeated, from->alphabet, NVB_CONCATENATED, out,
                                    test_error(t)));
}

static void run_ours(test_run *t, void *context) {
    race *r = context;
    nvb_lists cigars = {0};
    CHECK_OK(t, nvb_align(r->stream, &r->patterns.view, &r->texts.view, NULL, r->texts.view.count,
                          &r->pairs.options, r->d_results, r->with_cigars ? &cigars : NULL,
                          test_error(t)));
    nvb_lists_free(&cigars);
}

/* On a GPU or on one core. Rates count the whole matrix, or the band. */
static race *measure_ours(test_run *t, const char *what, nvb_align_options options, size_t m,
                          size_t n, bool with_cigars) {
    enum { DISTINCT = 512 };
    const bool on_gpu = nvb_stream_on_gpu(test_stream(t));
    const size_t count = on_gpu ? (options.matrix ? 512 : 2048) * DISTINCT : DISTINCT;
    race *r = TEST_ARRAY(t, race, 1);
    test_defer(t, free_race, r);
    r->pairs = related_pairs(t, options, DISTINCT, m, n, options.matrix ? 3 : 30);
    repeat_strings(t, &r->pairs.d_patterns, m, count, &r->patterns);
    repeat_strings(t, &r->pairs.d_texts, n, count, &r->texts);
    CHECK_OK(t, nvb_stream_create(nvb_stream_device(test_stream(t)), 1, &r->stream, test_error(t)));
    test_defer(t, free_stream, r->stream);
    r->d_results = NVB_SCRATCH(test_stream(t), nvb_align_result, count);
    r->with_cigars = with_cigars;
    const size_t width = options.band == NVB_ALIGN_FULL ? n : n - m + 2 * options.band + 1;
    test_measure(t, test_format(t, "%s, %zu x %zu%s", what, m, n, on_gpu ? "" : ", one core"),
                 (double)(count * m * width), "cells", run_ours, r);

    r->expected = test_fetch(t, r->d_results, count * sizeof *r->expected);
    for (size_t p = DISTINCT; p < count; p++)
        CHECK(t, memcmp(&r->expected[p], &r->expected[p % DISTINCT], sizeof *r->expected) == 0);
    return r;
}

static void run_parasail(test_run *t, void *context) {
    race *r = context;
    const nvb_align_options *o = &r->pairs.options;
    for (size_t p = 0; p < r->pairs.count; p++) {
        const char *text = r->pairs.texts[p];
        const int score =
            r->plain ? by_parasail(t, r->plain, &r->pairs, p, r->matrix)
                     : score_of(t, r->profiled(r->profiles[p], text, (int)strlen(text),
                                               o->gap_open + o->gap_extend, o->gap_extend));
        r->differs |= score != r->expected[p].score;
    }
}

/* Profiles are made beforehand, and not timed. */
static void enter_parasail(test_run *t, race *r, const char *name) {
    const parasail_pfunction_info_t *info =
        strstr(name, "profile") ? parasail_lookup_pfunction_info(name) : NULL;
    r->plain = info ? NULL : parasail_lookup_function(name);
    r->profiled = info ? info->pointer : NULL;
    r->profiles = TEST_ARRAY(t, parasail_profile_t *, r->pairs.count);
    r->differs = false;
    CHECK_THAT(t, r->plain || r->profiled, "parasail lacks %s", name);
    for (size_t p = 0; info && p < r->pairs.count; p++) {
        const char *pattern = r->pairs.patterns[p];
        r->profiles[p] = info->creator(pattern, (int)strlen(pattern), r->matrix);
        test_defer(t, free_profile, r->profiles[p]);
    }
}

/* Its fastest local function among those that get every score right, which at 8 bits may be none.
 */
static void measure_parasail(test_run *t, race *r) {
    static const char *const methods[] = {"striped", "striped_profile", "scan", "scan_profile",
                                          "diag"};
    static const char *const widths[] = {"8", "16", "sat"};
    enum { TRIAL = 96 };
    const size_t count = r->pairs.count;
    const char *best = NULL;
    double min = 1e9;
    r->matrix = matrix_for(t, &r->pairs.options);
    r->pairs.count = TRIAL;
    for (size_t f = 0; f < NVB_COUNT_OF(methods) * 3; f++) {
        const char *name = test_format(t, "sw_%s_%s", methods[f / 3], widths[f % 3]);
        enter_parasail(t, r, name);
        for (int run = 0; run < 3 && !r->differs; run++) {
            const double start = nvb_seconds();
            run_parasail(t, r);
            const double seconds = nvb_seconds() - start;
            if (!r->differs && seconds < min) best = name, min = seconds;
        }
    }
    CHECK(t, best);
    r->pairs.count = count;
    enter_parasail(t, r, best);
    const size_t cells = strlen(r->pairs.patterns[0]) * strlen(r->pairs.texts[0]);
    test_measure(t, test_format(t, "  parasail's best, %s, one core", best),
                 (double)(count * cells), "cells", run_parasail, r);
    CHECK(t, !r->differs);
}

static void run_edlib(test_run *t, void *context) {
    const race *r = context;
    for (size_t p = 0; p < r->pairs.count; p++)
        CHECK_EQUAL(t, r->expected[p].score, by_edlib(&r->pairs, p));
}

static void times_dna(test_run *t) {
    nvb_align_options options = NVB_ALIGN_DEFAULTS;
    measure_parasail(t, measure_ours(t, "local, score", options, 150, 512, false));
    measure_ours(t, "local, CIGAR", options, 150, 512, true);
    options.match = 1, options.mismatch = 4, options.gap_open = 6, options.gap_extend = 1;
    measure_parasail(t, measure_ours(t, "local, scores that fit 8 bits", options, 100, 512, false));
    options.mode = NVB_ALIGN_GLOBAL;
    options.band = 32;
    measure_ours(t, "global, band of 32, score", options, 500, 500, false);
}

static void times_protein(test_run *t) {
    measure_parasail(t, measure_ours(t, "local, BLOSUM62", protein_scoring(), 300, 300, false));
}

static void times_edit_distance(test_run *t) {
    nvb_align_options options = NVB_ALIGN_EDIT_DISTANCE;
    options.mode = NVB_ALIGN_SEMI_GLOBAL;
    race *r = measure_ours(t, "semi-global edit distance", options, 150, 512, false);
    test_measure(t, "  edlib, one core", (double)r->pairs.count * 150 * 512, "cells", run_edlib, r);
}

static const test_case CASES[] = {
    {"has BLOSUM62", has_blosum62, HOST_ONLY},
    {"scores as parasail does", scores_as_parasail, BOTH_BACK_ENDS},
    {"scores as edlib does", scores_as_edlib, BOTH_BACK_ENDS},
    {"aligns long pairs", aligns_long_pairs, BOTH_BACK_ENDS},
    {"times pairs of DNA", times_dna, BENCHMARK},
    {"times pairs of proteins", times_protein, BENCHMARK},
    {"times edit distance", times_edit_distance, BENCHMARK},
};
TEST_SUITE(alignment_peers_suite, "alignment", CASES);
