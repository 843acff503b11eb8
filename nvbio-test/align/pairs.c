/* nvb_align against the textbook. */
#include <string.h>

#include "nvbio-test/align/imitation.h"
#include "nvbio-test/align/naive_align_pairs.h"

enum { MODES = NVB_ALIGN_LOCAL + 1 };
enum { BY_EDITS, BY_LINEAR_GAPS, BY_AFFINE_GAPS, BY_QUALITIES, BY_ANY_MATRIX, BY_DEAR_COSTS, WAYS };

typedef struct {
    nvb_alphabet patterns, texts;
    const char *pattern_letters, *text_letters;
} alphabets;

static const alphabets ALPHABETS[] = {
    {NVB_DNA, NVB_DNA, "ACGT", "ACGT"},
    {NVB_DNA, NVB_RNA, "AT", "AT"}, /* Many ties. */
    {NVB_DNA_N, NVB_DNA, "ACGTN", "ACGT"},
    {NVB_DNA, NVB_DNA_N, "ACGT", "ACGTN"},
    {NVB_IUPAC, NVB_IUPAC, "=ACMGBN", "=ACMGBN"},
    {NVB_PROTEIN, NVB_PROTEIN, "ARNDWYV*", "ARNDWYV*"},
    {NVB_ASCII, NVB_ASCII, "\x01\x7f\x81\xff", "\x01\x7f\x81\xff"},
};

static int32_t random_cost(test_run *t, int32_t min, int32_t max) {
    return min + (int32_t)test_random(t, (uint64_t)(max + 1 - min));
}

static const int8_t *random_matrix(test_run *t, const alphabets *a) {
    const size_t rows = nvb_alphabet_size(a->patterns), columns = nvb_alphabet_size(a->texts);
    const int32_t max = test_random(t, 4) ? 5 : INT8_MAX;
    int8_t *matrix = test_alloc(t, rows * columns);
    for (size_t at = 0; at < rows * columns; at++)
        matrix[at] = (int8_t)(at / columns == at % columns ? random_cost(t, 0, max)
                                                           : random_cost(t, -max - 1, 1));
    return matrix;
}

static nvb_align_options random_scoring(test_run *t, int way, const alphabets *a) {
    nvb_align_options options = NVB_ALIGN_EDIT_DISTANCE;
    if (way == BY_EDITS) return options;
    const int32_t max = way != BY_DEAR_COSTS ? 6 : test_random(t, 2) ? 40 : 1000;
    options.match = random_cost(t, 0, max);
    options.mismatch = random_cost(t, 0, max);
    options.mismatch_least = random_cost(t, 0, options.mismatch);
    options.gap_open = way == BY_LINEAR_GAPS ? 0 : random_cost(t, 1, 2 * max / 3);
    options.gap_extend = random_cost(t, 1, max / 2);
    if (way == BY_ANY_MATRIX) options.matrix = random_matrix(t, a);
    return options;
}

/* Often empty, or at the end of a strip or a word. */
static size_t random_length(test_run *t) {
    return test_random(t, 4) ? test_random(t, 90) : 32 * test_random(t, 5) + test_random(t, 2);
}

static void draw_pair(test_run *t, const alphabets *a, naive_pairs *pairs, size_t p) {
    const size_t length = random_length(t);
    const char *text = pairs->texts[p] = test_random_text(t, a->text_letters, length);
    const size_t skip = test_random(t, 2) * test_random(t, length / 2 + 1);
    const size_t kept = length - skip - test_random(t, 2) * test_random(t, length / 2 + 1);
    char *pattern = test_random(t, 4)
                        ? mutated(t, text + skip, kept, a->pattern_letters, random_cost(t, 3, 30))
                        : test_random_text(t, a->pattern_letters, random_length(t));
    if (test_random(t, 4) == 0)
        pattern = test_format(t, "%s%s", test_random_text(t, a->pattern_letters, 40), pattern);
    for (char *at = pattern; *at; at++)
        if (!strchr(a->pattern_letters, *at)) *at = a->pattern_letters[0];
    pairs->patterns[p] = pattern;
    if (pairs->qualities) pairs->qualities[p] = test_random_text(t, "!\"+5?HIJ~", strlen(pattern));
}

static void check_combinations(test_run *t, const nvb_aligners *aligner, size_t max_pairs) {
    for (size_t n = 0; n < NVB_COUNT_OF(ALPHABETS) * WAYS * MODES * 2; n++) {
        const alphabets *a = &ALPHABETS[n / 2 / MODES / WAYS];
        const int way = n / 2 / MODES % WAYS;
        naive_pairs pairs =
            make_pairs(t, a->patterns, 1 + test_random(t, max_pairs), random_scoring(t, way, a));
        pairs.text_alphabet = a->texts;
        pairs.options.mode = n / 2 % MODES;
        if (n % 2) pairs.options.band = test_random(t, test_random(t, 2) ? 4 : 50);
        if (way == BY_QUALITIES) pairs.qualities = TEST_ARRAY(t, const char *, pairs.count);
        for (size_t p = 0; p < pairs.count; p++) draw_pair(t, a, &pairs, p);
        upload_pairs(t, &pairs, test_random(t, NVB_STRIDED + 1));
        check_pairs(t, &pairs, aligner);
    }
}

/* Either side of the longest pairs whose scores fit in 16 bits, at both extremes. */
static void check_range(test_run *t, const nvb_aligners *aligner) {
    enum { COUNT = 12, STEP = 100 };
    int8_t matrix[16];
    for (int at = 0; at < 16; at++) matrix[at] = at % 5 ? -STEP : STEP;
    for (int n = 0; n < MODES * 4; n++) {
        nvb_align_options options = NVB_ALIGN_DEFAULTS;
        options.mode = n / 4;
        options.matrix = matrix;
        options.gap_open = n % 2 ? 1000 : 0;
        options.gap_extend = n % 2 ? 1000 : STEP;
        if (n / 2 % 2) options.band = 3;
        naive_pairs pairs = make_pairs(t, NVB_DNA, COUNT, options);
        for (size_t p = 0; p < COUNT; p++) {
            const size_t edge = n % 2 && p % 3 == 0 ? 13 : NVB_STRIP_RANGE / STEP;
            const size_t length = p < 9 ? edge - 1 + p / 3 : 340;
            pairs.patterns[p] = test_random_text(t, "A", length);
            pairs.texts[p] = test_random_text(t, p % 3 == 1 ? "A" : "C", p % 3 ? length : 1);
        }
        upload_pairs(t, &pairs, NVB_CONCATENATED);
        check_pairs(t, &pairs, aligner);
    }
}

/* Each size of strips in one batch, and more pairs than a warp has. */
static void check_sizes(test_run *t, const nvb_aligners *aligner) {
    static const size_t lengths[] = {330, 810};
    for (int mode = 0; mode < MODES; mode++) {
        naive_pairs pairs = make_pairs(t, NVB_DNA, 151, (nvb_align_options)NVB_ALIGN_DEFAULTS);
        pairs.options.mode = mode;
        for (size_t p = 0; p < pairs.count; p++) draw_pair(t, &ALPHABETS[0], &pairs, p);
        for (size_t p = 0; p < NVB_COUNT_OF(lengths); p++) {
            pairs.texts[p] = test_random_text(t, "ACGT", lengths[p]);
            pairs.patterns[p] = mutated(t, pairs.texts[p], lengths[p], "ACGT", 20);
        }
        upload_pairs(t, &pairs, NVB_CONCATENATED);
        check_pairs(t, &pairs, aligner);
    }
}

/* Bands that take from one thread of a GPU to more than a warp, which long gaps must cross. */
static void aligns_wide_bands(test_run *t) {
    static const uint32_t bands[] = {11, 12, 60, 130, 190, 383, 384};
    for (size_t n = 0; n < NVB_COUNT_OF(bands) * MODES; n++) {
        const alphabets *a = &ALPHABETS[n % 2 ? 5 : 0];
        naive_pairs pairs = make_pairs(t, a->patterns, 5, (nvb_align_options)NVB_ALIGN_DEFAULTS);
        pairs.options.mode = n % MODES;
        pairs.options.gap_extend = 1;
        const size_t band = pairs.options.band = bands[n / MODES];
        for (size_t p = 0; p < pairs.count; p++) {
            const size_t gap = band - 1 + test_random(t, 3), length = 2 * band + 60;
            const char *shared = test_random_text(t, a->text_letters, length);
            const char *near = mutated(t, shared, length, a->text_letters, 1000);
            const char **first = p % 2 ? pairs.texts : pairs.patterns;
            const char **second = p % 2 ? pairs.patterns : pairs.texts;
            first[p] =
                test_format(t, "%.20s%s%s", shared, test_random_text(t, "A", gap), shared + 20);
            second[p] = test_format(t, "%s%s", near, test_random_text(t, "A", gap));
        }
        upload_pairs(t, &pairs, NVB_CONCATENATED);
        check_pairs(t, &pairs, NULL);
    }
}

/* Narrow bands over DNA, with lengths on both sides of where halves of registers will do. */
static void check_narrow_bands(test_run *t, const nvb_aligners *aligner) {
    for (size_t n = 0; n < 60; n++) {
        naive_pairs pairs =
            make_pairs(t, NVB_DNA, 9, random_scoring(t, n % BY_QUALITIES, ALPHABETS));
        pairs.options.mode = n / BY_QUALITIES % 2 ? NVB_ALIGN_GLOBAL : NVB_ALIGN_SEMI_GLOBAL;
        pairs.options.band = test_random(t, 34);
        const size_t longest = n % 5 ? 150 : 1200;
        for (size_t p = 0; p < pairs.count; p++) {
            const size_t length = 1 + test_random(t, longest);
            pairs.texts[p] = test_random_text(t, p ? "ACGT" : "A", length);
            pairs.patterns[p] = p > 1 ? mutated(t, pairs.texts[p], length, "ACGT", 15)
                                      : test_random_text(t, "CG", length + p);
        }
        upload_pairs(t, &pairs, NVB_CONCATENATED);
        check_pairs(t, &pairs, aligner);
    }
}

static void aligns_narrow_bands(test_run *t) { check_narrow_bands(t, NULL); }
static void aligns_every_combination(test_run *t) { check_combinations(t, NULL, 40); }
static void keeps_to_16_bits(test_run *t) { check_range(t, NULL); }
static void aligns_mixed_sizes(test_run *t) { check_sizes(t, NULL); }

static void imitates_a_gpu(test_run *t) {
    check_combinations(t, &IMITATED_GPU, 8);
    check_range(t, &IMITATED_GPU);
    check_sizes(t, &IMITATED_GPU);
    check_narrow_bands(t, &IMITATED_GPU);
}

static void aligns_listed_pairs(test_run *t) {
    nvb_stream *stream = test_stream(t);
    const char *patterns[] = {"GATTACA", "CCCC"}, *texts[] = {"TTGATTACATT", "", "ACCCA"};
    const nvb_strings d_patterns = upload_letters(t, NVB_DNA, patterns, 2, NVB_SPARSE);
    const nvb_strings d_texts = upload_letters(t, NVB_DNA, texts, 3, NVB_STRIDED);
    static const nvb_align_pair list[] = {{1, 2}, {0, 0}, {0, 1}, {1, 2}};
    const nvb_align_result wanted[] = {{6, 0, 3, 0, 4}, {14, 0, 7, 0, 9}, {0}, {6, 0, 3, 0, 4}};
    nvb_align_result *d_results = nvb_scratch(stream, sizeof wanted);
    CHECK_OK(t, nvb_align(stream, &d_patterns, &d_texts, nvb_share(stream, list, sizeof list), 4,
                          NULL, d_results, NULL, test_error(t)));
    CHECK(t, memcmp(test_fetch(t, d_results, sizeof wanted), wanted, sizeof wanted) == 0);

    naive_pairs none = make_pairs(t, NVB_DNA, 0, (nvb_align_options)NVB_ALIGN_DEFAULTS);
    upload_pairs(t, &none, NVB_CONCATENATED);
    CHECK_EQUAL(t, align_pairs(t, &none, true, NULL).offsets[0], 0);
}

static void check_refused(test_run *t, const naive_pairs *pairs, nvb_align_options options,
                          const char *words) {
    nvb_lists cigars = {.count = 1};
    nvb_align_result *d_results = NVB_SCRATCH(test_stream(t), nvb_align_result, pairs->count);
    CHECK_REFUSED(t,
                  nvb_align(test_stream(t), &pairs->d_patterns, &pairs->d_texts, NULL, pairs->count,
                            &options, d_results, &cigars, test_error(t)),
                  words);
    CHECK(t, cigars.count == 0 && !cigars.offsets.data && !cigars.items.data);
}

static void refuses_bad_arguments(test_run *t) {
    const nvb_align_options usual = NVB_ALIGN_DEFAULTS;
    naive_pairs pairs = make_pairs(t, NVB_DNA, 2, usual);
    pairs.patterns[0] = pairs.patterns[1] = pairs.texts[0] = "ACGT";
    pairs.texts[1] = test_random_text(t, "ACGT", 270000);
    pairs.qualities = (const char *[]){"IIII", "III"};
    upload_pairs(t, &pairs, NVB_CONCATENATED);
    nvb_align_options o;
#define REFUSES(change, words) (o = usual, (change), check_refused(t, &pairs, o, words))
    REFUSES(o.size = 0, "size");
    REFUSES(o.mode = NVB_ALIGN_LOCAL + 1, "mode");
    REFUSES(o.mismatch = -1, "between 0 and 1000");
    REFUSES(o.gap_open = 1001, "between 0 and 1000");
    REFUSES(o.gap_extend = 0, "at least 1");
    REFUSES(o.match = 1000, "pair 1 is too long");
    REFUSES(o = pairs.options, "pair 1 has a pattern and qualities of different lengths");
    REFUSES((o = pairs.options, o.mismatch_least = 7), "mismatch_least");
    REFUSES((o = pairs.options, o.matrix = nvb_blosum62()), "matrix");
    REFUSES(o.qualities = &pairs.d_patterns, "ASCII");
    REFUSES(pairs.count = 3, "pair 2 names a string");
    REFUSES(pairs.d_texts.alphabet = NVB_PROTEIN, "different alphabets");
}

static void refuses_a_huge_trace(test_run *t) {
    naive_pairs pairs = make_pairs(t, NVB_DNA, 1, (nvb_align_options)NVB_ALIGN_EDIT_DISTANCE);
    pairs.patterns[0] = test_random_text(t, "A", 65537);
    pairs.texts[0] = test_random_text(t, "C", 65536);
    upload_pairs(t, &pairs, NVB_CONCATENATED);
    check_refused(t, &pairs, pairs.options, "pair 0 needs a trace");
}

static const test_case CASES[] = {
    {"aligns DNA in narrow bands", aligns_narrow_bands, BOTH_BACK_ENDS},
    {"aligns pairs in every combination", aligns_every_combination, BOTH_BACK_ENDS},
    {"keeps pairs' scores within their bits", keeps_to_16_bits, BOTH_BACK_ENDS},
    {"aligns pairs of mixed sizes", aligns_mixed_sizes, BOTH_BACK_ENDS},
    {"aligns pairs in wide bands", aligns_wide_bands, BOTH_BACK_ENDS},
    {"runs a GPU's code for pairs on the host", imitates_a_gpu, HOST_ONLY},
    {"aligns listed pairs, and none", aligns_listed_pairs, BOTH_BACK_ENDS},
    {"refuses bad arguments for pairs", refuses_bad_arguments, BOTH_BACK_ENDS},
    {"refuses a pair's huge trace", refuses_a_huge_trace, HOST_ONLY},
};
TEST_SUITE(alignment_pairs_suite, "alignment", CASES);
