/* Searches the index that NVBIO_BENCH_INDEX names, or else one of random contigs. */
#include <stdlib.h>

#include "nvbio-test/fixtures.h"
#include "nvbio-test/sufsort/naive_search_sets.h"

enum { KMER = 32, READ = 150, MIN_MATCH = 19, MAX_OCCURRENCES = 100 };

typedef struct {
    const nvb_index *index;
    nvb_strings patterns;
    uint32_t mismatches;
    uint64_t *d_counts;
} workload;

static const nvb_index *open_index(test_run *t) {
    enum { CONTIGS = 16 };
    nvb_stream *stream = test_stream(t);
    nvb_index_options options = NVB_INDEX_DEFAULTS;
    options.bidirectional = true;
    nvb_index *index = NULL;
    const char *prefix = getenv("NVBIO_BENCH_INDEX");
    if (prefix) {
        CHECK_OK(t, nvb_index_from_files(stream, prefix, &options, &index, test_error(t)));
    } else {
        const uint64_t length = nvb_stream_on_gpu(stream) ? 8000000 : 125000;
        const nvb_strings contigs = test_random_set(t, NVB_DNA, CONTIGS, length);
        CHECK_OK(t,
                 nvb_index_from_strings(stream, &contigs, NULL, &options, &index, test_error(t)));
    }
    test_keep_index(t, index);
    return index;
}

/* Copies strings from places drawn evenly from the genome's known bases. */
static const nvb_owned_strings *draw(test_run *t, const nvb_index *index, uint64_t count,
                                     uint32_t length) {
    nvb_genome_view genome = index->genome.view;
    genome.runs = test_fetch(t, genome.runs, index->genome.runs.bytes);
    genome.text_guide = test_fetch(t, genome.text_guide, index->genome.guides.bytes);
    uint64_t *bounds = TEST_ARRAY(t, uint64_t, 2 * count);
    for (uint64_t i = 0, tries = 0; i < count; i += bounds[2 * i] != 0) {
        CHECK_THAT(t, tries++ < 100 * count, "the contigs are too short");
        bounds[2 * i] = nvb_position_of(&genome, test_random(t, genome.text_length), length);
        bounds[2 * i + 1] = bounds[2 * i] + length;
    }
    const nvb_strings places = {genome.bases, test_on_device(t, bounds, 2 * count * sizeof *bounds),
                                count,        0,
                                NVB_DNA,      NVB_SPARSE};
    nvb_owned_strings *copy = test_own_strings(t);
    CHECK_OK(t, nvb_strings_convert(test_stream(t), &places, NVB_DNA, NVB_CONCATENATED, copy,
                                    test_error(t)));
    return copy;
}

/* Changes one base in 64. */
static nvb_strings with_errors(test_run *t, const nvb_owned_strings *set) {
    uint64_t *words = test_fetch(t, set->words.data, set->words.bytes);
    for (size_t w = 0; w < set->words.bytes / sizeof *words; w++)
        words[w] ^= test_random(t, 2) << test_random(t, 64);
    nvb_strings changed = set->view;
    changed.d_words = test_on_device(t, words, set->words.bytes);
    return changed;
}

static void count(test_run *t, void *context) {
    const workload *w = context;
    CHECK_OK(t, nvb_index_count(test_stream(t), w->index, &w->patterns, w->mismatches, w->d_counts,
                                test_error(t)));
}

static void check_found(test_run *t, nvb_status status, nvb_lists *lists) {
    const uint64_t found = lists->total;
    nvb_lists_free(lists);
    CHECK_OK(t, status);
    CHECK(t, found > 0);
}

static void locate(test_run *t, void *context) {
    const workload *w = context;
    nvb_lists lists;
    check_found(t,
                nvb_index_locate(test_stream(t), w->index, &w->patterns, 0, MAX_OCCURRENCES, &lists,
                                 test_error(t)),
                &lists);
}

static void find_mems(test_run *t, void *context) {
    const workload *w = context;
    nvb_lists lists;
    check_found(t,
                nvb_index_mems(test_stream(t), w->index, &w->patterns, MIN_MATCH, MAX_OCCURRENCES,
                               &lists, test_error(t)),
                &lists);
}

static void find_smems(test_run *t, void *context) {
    const workload *w = context;
    nvb_lists lists;
    check_found(
        t,
        nvb_index_smems(test_stream(t), w->index, &w->patterns, MIN_MATCH, &lists, test_error(t)),
        &lists);
}

static void measure(test_run *t, const char *what, void (*step)(test_run *, void *), workload w,
                    uint64_t patterns) {
    w.patterns.count = patterns;
    const double bases = (double)(nvb_index_root(w.index).rows - 1);
    test_measure(t, test_format(t, "%s, in %.0f Mbp", what, bases / 1e6), (double)patterns,
                 "patterns", step, &w);
}

static void measures_searches(test_run *t) {
    const uint64_t n = nvb_stream_on_gpu(test_stream(t)) ? 1 << 24 : 1 << 17;
    workload w = {.index = open_index(t),
                  .d_counts = test_on_device(t, NULL, n * sizeof(uint64_t))};
    w.patterns = draw(t, w.index, n, KMER)->view;
    measure(t, "exact count of 32-mers", count, w, n);
    const uint64_t *counts = test_fetch(t, w.d_counts, n * sizeof *counts);
    for (uint64_t i = 0; i < n; i++) CHECK(t, counts[i] > 0);
    measure(t, "locate 32-mers", locate, w, n / 4);
    w.mismatches = 1;
    measure(t, "count of 32-mers with 1 mismatch", count, w, n / 16);
    w.mismatches = 2;
    measure(t, "count of 32-mers with 2 mismatches", count, w, n / 128);
    w.patterns = with_errors(t, draw(t, w.index, n / 64, READ));
    measure(t, "MEMs of 150-base reads", find_mems, w, n / 256);
    measure(t, "SMEMs of 150-base reads", find_smems, w, n / 64);
}

static const test_case CASES[] = {{"searching", measures_searches, BENCHMARK}};
TEST_SUITE(fm_index_bench_suite, "fm-index", CASES);
