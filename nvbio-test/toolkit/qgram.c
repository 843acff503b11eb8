/* The q-gram index and filter, against comparing letters at every place. */
#include "nvbio/qgram.h"

#include <string.h>

#include "nvbio-test/arrays.h"
#include "nvbio-test/fixtures.h"

enum { TEXTS = 9, QUERIES = 12, LONGEST_TEXT = 400, LONGEST_QUERY = 70 };

typedef struct {
    nvb_alphabet alphabet;
    const char *letters;
    uint32_t q, step;
} recipe;

static const recipe RECIPES[] = {
    {NVB_DNA, "ACGT", 1, 3},       {NVB_DNA, "ACGT", 4, 1},
    {NVB_DNA, "ACGT", 12, 2},      {NVB_DNA, "TTTTTTTTTTTTTTTTTTTA", 32, 1},
    {NVB_RNA, "AAAAAAAAU", 20, 1}, {NVB_DNA_N, "ACGTN", 16, 1},
    {NVB_IUPAC, "NRYA", 5, 7},     {NVB_PROTEIN, "ARNDCQEGHILKMFPSTWYV*", 3, 1},
    {NVB_PROTEIN, "AW", 8, 1},     {NVB_ASCII, "a\xff", 8, 2},
};

typedef struct {
    recipe made;
    const char *texts[TEXTS], *queries[QUERIES];
    nvb_strings d_queries;
    nvb_qgram_index *index;
} sample;

static void free_index(void *index) { nvb_qgram_index_free(index); }

static nvb_qgram_index *build(test_run *t, const nvb_strings *set, uint32_t q, uint32_t step) {
    nvb_qgram_index *index = NULL;
    CHECK_OK(t, nvb_qgram_index_build(test_stream(t), set, q, step, &index, test_error(t)));
    test_defer(t, free_index, index);
    return index;
}

/* Most queries hold a piece of a text, and often hang over its start. */
static sample draw_sample(test_run *t, size_t number) {
    sample s = {.made = RECIPES[number]};
    for (int i = 0; i < TEXTS; i++) {
        const uint64_t longest = i % 3 == 2 ? s.made.q : LONGEST_TEXT;
        s.texts[i] = test_random_text(t, s.made.letters, test_random(t, longest));
    }
    for (int i = 0; i < QUERIES; i++) {
        const char *text = s.texts[test_random(t, TEXTS)];
        if (i % 2) text += test_random(t, strlen(text) + 1);
        s.queries[i] = test_format(t, "%s%.*s", test_random_text(t, s.made.letters, i),
                                   (int)test_random(t, LONGEST_QUERY - QUERIES), text);
    }
    const nvb_strings texts =
        device_strings(t, s.texts, TEXTS, s.made.alphabet, (nvb_layout)(number % 3));
    s.d_queries =
        device_strings(t, s.queries, QUERIES, s.made.alphabet, (nvb_layout)(number / 3 % 3));
    s.index = build(t, &texts, s.made.q, s.made.step);
    return s;
}

/* Returns how many there are; `places` has room for all. */
static uint64_t naive_places(const sample *s, const char *gram, nvb_qgram_place *places) {
    uint64_t count = 0;
    for (uint64_t i = 0; i < TEXTS; i++)
        for (size_t at = 0, end = strlen(s->texts[i]); at + s->made.q <= end; at += s->made.step)
            if (memcmp(s->texts[i] + at, gram, s->made.q) == 0)
                places[count++] = (nvb_qgram_place){i, at};
    return count;
}

static uint64_t naive_code(recipe made, const char *gram) {
    uint64_t code = 0;
    for (uint32_t i = 0; i < made.q; i++)
        code |= (uint64_t)nvb_symbol_of(made.alphabet, gram[i])
                << i * nvb_symbol_bits(made.alphabet);
    return code;
}

static void check_look_up(test_run *t, const sample *s, uint32_t step) {
    nvb_stream *stream = test_stream(t);
    nvb_lists *coded = kept_lists(t), *located = kept_lists(t);
    CHECK_OK(t, nvb_qgram_codes(stream, &s->d_queries, s->made.q, step, coded, test_error(t)));
    const uint64_t *d_codes = coded->items.data, total = coded->total;
    uint64_t *d_counts = NVB_SCRATCH(stream, uint64_t, total);
    CHECK_OK(t, nvb_qgram_count(stream, s->index, d_codes, total, d_counts, test_error(t)));
    CHECK_OK(t, nvb_qgram_locate(stream, s->index, d_codes, total, located, test_error(t)));

    const uint64_t *firsts = test_fetch(t, coded->offsets.data, 8 * (QUERIES + 1));
    const uint64_t *codes = test_fetch(t, d_codes, 8 * total);
    const uint64_t *counts = test_fetch(t, d_counts, 8 * total);
    const uint64_t *offsets = test_fetch(t, located->offsets.data, 8 * (total + 1));
    const nvb_qgram_place *places = test_fetch(t, located->items.data, 16 * located->total);
    nvb_qgram_place *expected = TEST_ARRAY(t, nvb_qgram_place, TEXTS * LONGEST_TEXT);
    uint64_t c = 0;
    for (int i = 0; i < QUERIES; i++) {
        for (size_t at = 0; at + s->made.q <= strlen(s->queries[i]); at += step, c++) {
            CHECK(t, c < total && codes[c] == naive_code(s->made, s->queries[i] + at));
            CHECK_EQUAL(t, counts[c], naive_places(s, s->queries[i] + at, expected));
            CHECK_EQUAL(t, offsets[c + 1] - offsets[c], counts[c]);
            CHECK(t, memcmp(places + offsets[c], expected, counts[c] * sizeof *places) == 0);
        }
        CHECK_EQUAL(t, firsts[i + 1], c);
    }
    CHECK(t, c == total && offsets[c] == located->total && located->total > 0);
}

static void counts_and_locates(test_run *t) {
    for (size_t r = 0; r < NVB_COUNT_OF(RECIPES); r++) {
        const sample s = draw_sample(t, r);
        check_look_up(t, &s, 1);
        check_look_up(t, &s, 3);
    }
}

/* Returns how many there are; `bands` has room for all. */
static uint64_t naive_bands(const sample *s, const char *query, nvb_qgram_filter_options options,
                            nvb_qgram_band *bands) {
    static nvb_qgram_place places[TEXTS * LONGEST_TEXT];
    uint32_t hits[TEXTS][LONGEST_QUERY + LONGEST_TEXT] = {{0}};
    for (size_t at = 0; at + s->made.q <= strlen(query); at += options.step) {
        const uint64_t found = naive_places(s, query + at, places);
        if (options.max_occurrences && found > options.max_occurrences) continue;
        for (uint64_t p = 0; p < found; p++)
            hits[places[p].string][LONGEST_QUERY + places[p].offset - at]++;
    }
    uint64_t count = 0;
    const int64_t width = options.band, lowest = -(LONGEST_QUERY / width + 1) * width;
    for (uint64_t i = 0; i < TEXTS; i++) {
        for (int64_t low = lowest; low < LONGEST_TEXT; low += width) {
            uint64_t sum = 0;
            for (int64_t d = NVB_MAX(low, -LONGEST_QUERY); d < NVB_MIN(low + width, LONGEST_TEXT);)
                sum += hits[i][LONGEST_QUERY + d++];
            if (sum >= options.min_hits) bands[count++] = (nvb_qgram_band){i, low, sum};
        }
    }
    return count;
}

static uint64_t check_filter(test_run *t, const sample *s, nvb_qgram_filter_options options) {
    nvb_lists *lists = kept_lists(t);
    CHECK_OK(t, nvb_qgram_filter(test_stream(t), s->index, &s->d_queries, &options, lists,
                                 test_error(t)));
    CHECK_EQUAL(t, lists->count, QUERIES);
    const uint64_t *offsets = test_fetch(t, lists->offsets.data, 8 * (QUERIES + 1));
    const nvb_qgram_band *bands = test_fetch(t, lists->items.data, lists->total * sizeof *bands);
    nvb_qgram_band *expected = TEST_ARRAY(t, nvb_qgram_band, TEXTS * 2 * LONGEST_TEXT);
    for (int i = 0; i < QUERIES; i++) {
        const uint64_t count = naive_bands(s, s->queries[i], options, expected);
        CHECK_EQUAL(t, offsets[i + 1] - offsets[i], count);
        CHECK(t, memcmp(bands + offsets[i], expected, count * sizeof *bands) == 0);
    }
    CHECK_EQUAL(t, offsets[QUERIES], lists->total);
    return lists->total;
}

static void filters_by_band(test_run *t) {
    const size_t size = sizeof(nvb_qgram_filter_options);
    for (size_t r = 0; r < NVB_COUNT_OF(RECIPES); r++) {
        const sample s = draw_sample(t, r);
        CHECK(t, check_filter(t, &s, (nvb_qgram_filter_options)NVB_QGRAM_FILTER_DEFAULTS) > 0);
        check_filter(t, &s, (nvb_qgram_filter_options){size, 1, 3, 7, 2});
        check_filter(t, &s, (nvb_qgram_filter_options){size, 6, 0, 16, 1});
        check_filter(t, &s, (nvb_qgram_filter_options){size, 1, 0, UINT32_MAX, 5});
        check_filter(t, &s, (nvb_qgram_filter_options){size, UINT64_MAX, 0, 1, 9});
    }
}

typedef struct {
    nvb_strings text, reads;
    nvb_qgram_index *index;
    nvb_lists *codes, *results;
    uint64_t *d_counts;
} genome;

enum { READ_LENGTH = 128, GENOME_Q = 16 };

static void filter_reads(test_run *t, void *context) {
    const genome *g = context;
    nvb_qgram_filter_options options = NVB_QGRAM_FILTER_DEFAULTS;
    options.min_hits = 40;
    nvb_lists_free(g->results);
    CHECK_OK(t, nvb_qgram_filter(test_stream(t), g->index, &g->reads, &options, g->results,
                                 test_error(t)));
}

/* The reads tile the start of the text. */
static genome make_genome(test_run *t, uint64_t length, uint64_t reads) {
    genome g = {.text = random_dna(t, 1, length),
                .reads = random_dna(t, reads, READ_LENGTH),
                .codes = kept_lists(t),
                .results = kept_lists(t)};
    g.index = build(t, &g.text, GENOME_Q, 1);
    return g;
}

static void places_reads_on_a_long_string(test_run *t) {
    genome g = make_genome(t, 300000, 2000);
    filter_reads(t, &g);
    CHECK_EQUAL(t, g.results->total, g.reads.count);
    const nvb_qgram_band *bands =
        test_fetch(t, g.results->items.data, g.results->total * sizeof *bands);
    for (uint64_t i = 0; i < g.reads.count; i++) {
        CHECK_EQUAL(t, bands[i].diagonal, i * READ_LENGTH);
        CHECK_EQUAL(t, bands[i].hits, READ_LENGTH - GENOME_Q + 1);
    }
}

static void accepts_nothing(test_run *t) {
    const uint64_t codes[] = {256, 1 << 30, UINT64_MAX}, none[3] = {0};
    const uint64_t *d_codes = device_copy(t, codes, sizeof codes);
    const nvb_strings sets[] = {random_dna(t, 0, 0), random_dna(t, 2, 3), random_dna(t, 2, 9)};
    for (size_t i = 0; i < NVB_COUNT_OF(sets); i++) {
        const nvb_qgram_index *index = build(t, &sets[i], 4, 1);
        uint64_t *d_counts = device_copy(t, codes, sizeof codes);
        CHECK_OK(t, nvb_qgram_count(test_stream(t), index, d_codes, 3, d_counts, test_error(t)));
        check_words(t, d_counts, none, 3);
        nvb_lists *lists = kept_lists(t);
        CHECK_OK(t, nvb_qgram_locate(test_stream(t), index, NULL, 0, lists, test_error(t)));
        check_words(t, lists->offsets.data, none, 1);
        const nvb_strings *queries = &sets[(i + 1) % NVB_COUNT_OF(sets)];
        lists = kept_lists(t);
        CHECK_OK(t, nvb_qgram_filter(test_stream(t), index, queries, NULL, lists, test_error(t)));
        check_words(t, lists->offsets.data, none, queries->count + 1);
    }
}

static void refuses_bad_arguments(test_run *t) {
    nvb_stream *stream = test_stream(t);
    nvb_error *err = test_error(t);
    nvb_strings set = random_dna(t, 2, 50);
    nvb_qgram_index *index = build(t, &set, 4, 1), *bad = index;
    CHECK_REFUSED(t, nvb_qgram_index_build(stream, &set, 0, 1, &bad, err), "from 1 to 32");
    CHECK_REFUSED(t, nvb_qgram_index_build(stream, &set, 4, 0, &bad, err), "step");
    nvb_lists lists;
    nvb_qgram_filter_options options = {sizeof options, 1, 0, 0, 0};
    CHECK_REFUSED(t, nvb_qgram_filter(stream, index, &set, &options, &lists, err), "band");
    options.band = 1;
    CHECK_REFUSED(t, nvb_qgram_filter(stream, index, &set, &options, &lists, err), "step");
    CHECK_REFUSED(
        t, nvb_qgram_locate(test_open_stream(t, NVB_DEVICE_CPU, 0), index, NULL, 0, &lists, err),
        "another device");
    const uint64_t bounds[] = {0, UINT32_MAX, UINT64_C(2) * UINT32_MAX, UINT64_C(1) << 40};
    set.d_bounds = device_copy(t, bounds, sizeof bounds);
    CHECK_REFUSED(t, nvb_qgram_index_build(stream, &set, 4, 1, &bad, err), "2^32 q-grams");
    set.count = 3;
    CHECK_REFUSED(t, nvb_qgram_codes(stream, &set, 4, 1, &lists, err), "2^32 seeds or q-grams");
    CHECK_REFUSED(t, nvb_qgram_codes(stream, &set, 4, 1 << 20, &lists, err), "2^32 symbols");
    set.alphabet = NVB_PROTEIN;
    CHECK_REFUSED(t, nvb_qgram_codes(stream, &set, 9, 1, &lists, err), "from 1 to 8 for protein");
    CHECK_REFUSED(t, nvb_qgram_filter(stream, index, &set, NULL, &lists, err), "alphabet");
    CHECK(t, !bad && !lists.offsets.data);

    set = random_dna(t, 1, 140000);
    CHECK_REFUSED(t, nvb_qgram_filter(stream, build(t, &set, 1, 1), &set, NULL, &lists, err),
                  "2^32 hits");
}

static void build_once(test_run *t, void *context) {
    const genome *g = context;
    nvb_qgram_index *index = NULL;
    CHECK_OK(t,
             nvb_qgram_index_build(test_stream(t), &g->text, GENOME_Q, 1, &index, test_error(t)));
    nvb_qgram_index_free(index);
}

static void count_once(test_run *t, void *context) {
    const genome *g = context;
    CHECK_OK(t, nvb_qgram_count(test_stream(t), g->index, g->codes->items.data, g->codes->total,
                                g->d_counts, test_error(t)));
}

static void locate_once(test_run *t, void *context) {
    const genome *g = context;
    nvb_lists_free(g->results);
    CHECK_OK(t, nvb_qgram_locate(test_stream(t), g->index, g->codes->items.data, g->codes->total,
                                 g->results, test_error(t)));
}

static void times_the_index(test_run *t) {
    const uint64_t length = benchmark_size(t, 1 << 18);
    genome g = make_genome(t, length, length / READ_LENGTH / 2);
    CHECK_OK(t, nvb_qgram_codes(test_stream(t), &g.reads, GENOME_Q, 1, g.codes, test_error(t)));
    g.d_counts = NVB_SCRATCH(test_stream(t), uint64_t, g.codes->total);
    test_measure(t, test_format(t, "index the 16-mers of 2^%d bases", __builtin_ctzll(length)),
                 (double)length, "q-grams", build_once, &g);
    test_measure(t, "count", (double)g.codes->total, "q-grams", count_once, &g);
    test_measure(t, "locate", (double)g.codes->total, "q-grams", locate_once, &g);
    test_measure(t, "filter 128-base reads by every 16-mer", (double)g.reads.count, "reads",
                 filter_reads, &g);
}

static const test_case CASES[] = {
    {"counts and locates in every alphabet and layout", counts_and_locates, BOTH_BACK_ENDS},
    {"filters by diagonal and by band", filters_by_band, BOTH_BACK_ENDS},
    {"places reads on a long string", places_reads_on_a_long_string, BOTH_BACK_ENDS},
    {"accepts sets with no q-grams", accepts_nothing, BOTH_BACK_ENDS},
    {"refuses bad arguments", refuses_bad_arguments, BOTH_BACK_ENDS},
    {"index, look up and filter", times_the_index, BENCHMARK},
};
TEST_SUITE(qgram_suite, "qgram", CASES);
