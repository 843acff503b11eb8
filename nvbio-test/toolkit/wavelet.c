#include "nvbio/wavelet.h"

#include <string.h>

#include "nvbio-test/fixtures.h"
#include "nvbio-test/sufsort/naive_search_sets.h"

static void release_wavelet(void *index) { nvb_wavelet_free(index); }

static const nvb_wavelet *build(test_run *t, nvb_strings set) {
    nvb_wavelet *index = NULL;
    CHECK_OK(t, nvb_wavelet_from_strings(test_stream(t), &set, &index, test_error(t)));
    test_defer(t, release_wavelet, index);
    return index;
}

/* Reads every row, and ranks in each its own symbol or a random one. */
static void check_rows(test_run *t, const nvb_wavelet *index, naive_set set,
                       nvb_alphabet alphabet) {
    uint64_t *marker_rows = TEST_ARRAY(t, uint64_t, set.count);
    const char *bwt = naive_bwt(t, set, alphabet, marker_rows);
    const size_t n = strlen(bwt);
    CHECK_EQUAL(t, nvb_wavelet_rows(index), n);
    int32_t *symbols = TEST_ARRAY(t, int32_t, n + 1), *asked = TEST_ARRAY(t, int32_t, n + 1);
    uint64_t *rows = TEST_ARRAY(t, uint64_t, n + 1), *ranks = TEST_ARRAY(t, uint64_t, n + 1);
    uint64_t seen[1 + 256] = {0};
    for (size_t row = 0; row < n; row++) symbols[row] = nvb_symbol_of(alphabet, bwt[row]);
    for (size_t i = 0; i < set.count; i++) symbols[marker_rows[i]] = NVB_END_MARKER;
    for (size_t row = 0; row <= n; row++) {
        const int32_t any = (int32_t)test_random(t, nvb_alphabet_size(alphabet) + 1) - 1;
        asked[row] = test_random(t, 2) ? symbols[row] : any;
        rows[row] = row;
        ranks[row] = seen[asked[row] + 1];
        seen[symbols[row] + 1]++;
    }

    const size_t bytes = (n + 1) * sizeof *rows;
    const uint64_t *d_rows = test_on_device(t, rows, bytes);
    int32_t *d_symbols = test_on_device(t, asked, (n + 1) * sizeof *asked);
    uint64_t *d_ranks = test_on_device(t, NULL, bytes);
    CHECK_OK(t, nvb_wavelet_rank(test_stream(t), index, d_symbols, d_rows, n + 1, d_ranks,
                                 test_error(t)));
    CHECK(t, !memcmp(test_fetch(t, d_ranks, bytes), ranks, bytes));
    CHECK_OK(t, nvb_wavelet_access(test_stream(t), index, d_rows, n, d_symbols, test_error(t)));
    CHECK(t, !memcmp(test_fetch(t, d_symbols, n * sizeof *symbols), symbols, n * sizeof *symbols));
}

static void check_set(test_run *t, naive_set set, nvb_alphabet alphabet) {
    const nvb_wavelet *index = build(t, test_upload_set(t, set, alphabet));
    check_rows(t, index, set, alphabet);
    const naive_query query = {
        .set = set,
        .patterns = naive_patterns(t, set, naive_letters(t, alphabet), test_random(t, 80), 40),
        .max = test_random(t, 3) ? UINT64_MAX : test_random(t, 5)};
    const nvb_strings patterns = test_upload_set(t, query.patterns, alphabet);
    const size_t bytes = patterns.count * sizeof(uint64_t);
    uint64_t *d_counts = test_on_device(t, NULL, bytes);
    nvb_lists lists;
    CHECK_OK(t, nvb_wavelet_count(test_stream(t), index, &patterns, d_counts, test_error(t)));
    CHECK_OK(
        t, nvb_wavelet_locate(test_stream(t), index, &patterns, query.max, &lists, test_error(t)));
    check_occurrences(t, query, test_fetch(t, d_counts, bytes), &lists);
}

static void searches_every_alphabet(test_run *t) {
    for (nvb_alphabet alphabet = NVB_DNA; alphabet <= NVB_ASCII; alphabet++)
        for (size_t count = 1; count < 100; count = 3 * count + 1)
            check_set(t, naive_repetitive_set(t, naive_letters(t, alphabet), count, 5000 / count),
                      alphabet);
}

static void searches_tiny_and_uniform_sets(test_run *t) {
    static const char *const strings[] = {"", "", "W", "", "WW"};
    for (size_t count = 0; count <= NVB_COUNT_OF(strings); count++)
        check_set(t, (naive_set){strings, count}, NVB_PROTEIN);
    check_set(t, (naive_set){strings + 2, 1}, NVB_PROTEIN);
    check_set(t, naive_repetitive_set(t, "*", 9, 200), NVB_PROTEIN);
    for (size_t length = 190; length < 194; length++) {
        const char *text = test_random_text(t, "AR", length);
        check_set(t, (naive_set){&text, 1}, NVB_PROTEIN);
    }
}

static void refuses_bad_queries(test_run *t) {
    const nvb_wavelet *index = build(t, test_random_set(t, NVB_PROTEIN, 2, 4));
    nvb_stream *stream = test_stream(t);
    nvb_error *err = test_error(t);
    const uint64_t *d_rows = test_on_device(t, (uint64_t[]){9, 10, 11}, 3 * sizeof *d_rows);
    int32_t *d_symbols = test_on_device(t, (int32_t[]){23, 24, -2}, 3 * sizeof *d_symbols);
    uint64_t *d_out = test_on_device(t, NULL, 3 * sizeof *d_out);
    CHECK_REFUSED(t, nvb_wavelet_rank(stream, index, d_symbols, d_rows, 2, d_out, err), "query 1");
    CHECK_REFUSED(t, nvb_wavelet_rank(stream, index, d_symbols + 2, d_rows, 1, d_out, err),
                  "lacks");
    CHECK_REFUSED(t, nvb_wavelet_rank(stream, index, d_symbols, d_rows + 2, 1, d_out, err),
                  "lacks");
    CHECK_REFUSED(t, nvb_wavelet_access(stream, index, d_rows, 3, d_symbols, err), "query 1");
    const nvb_strings dna = test_random_set(t, NVB_DNA, 2, 4);
    nvb_lists lists;
    CHECK_REFUSED(t, nvb_wavelet_count(stream, index, &dna, d_out, err), "protein");
    CHECK_REFUSED(t, nvb_wavelet_locate(stream, index, &dna, 1, &lists, err), "protein");
    CHECK(t, !lists.offsets.data);
    nvb_stream *elsewhere = test_open_stream(t, NVB_DEVICE_CPU, 0);
    CHECK_REFUSED(t, nvb_wavelet_access(elsewhere, index, d_rows, 1, d_symbols, err), "device");
}

typedef struct {
    const nvb_wavelet *index;
    nvb_strings peptides;
    uint64_t *d_counts;
} workload;

static void count_peptides(test_run *t, void *context) {
    const workload *w = context;
    CHECK_OK(t,
             nvb_wavelet_count(test_stream(t), w->index, &w->peptides, w->d_counts, test_error(t)));
}

static void locate_peptides(test_run *t, void *context) {
    const workload *w = context;
    nvb_lists lists;
    CHECK_OK(t, nvb_wavelet_locate(test_stream(t), w->index, &w->peptides, UINT64_MAX, &lists,
                                   test_error(t)));
    const uint64_t found = lists.total;
    nvb_lists_free(&lists);
    CHECK(t, found >= w->peptides.count);
}

static void measures_searches(test_run *t) {
    enum { PROTEIN = 400, PEPTIDE = 10 };
    const uint64_t proteins = nvb_stream_on_gpu(test_stream(t)) ? 250000 : 2500;
    const nvb_strings set = test_random_set(t, NVB_PROTEIN, proteins, PROTEIN);
    workload w = {build(t, set), set, NULL};
    w.peptides.count *= PROTEIN / PEPTIDE;
    uint64_t *bounds = TEST_ARRAY(t, uint64_t, w.peptides.count + 1);
    for (uint64_t i = 0; i <= w.peptides.count; i++) bounds[i] = i * PEPTIDE;
    w.peptides.d_bounds = test_on_device(t, bounds, (w.peptides.count + 1) * sizeof *bounds);
    w.d_counts = test_on_device(t, NULL, w.peptides.count * sizeof *w.d_counts);
    const char *what = test_format(t, "10-mers in %d M random residues", (int)(proteins / 2500));
    test_measure(t, test_format(t, "count %s", what), (double)w.peptides.count, "patterns",
                 count_peptides, &w);
    test_measure(t, test_format(t, "locate %s", what), (double)w.peptides.count, "patterns",
                 locate_peptides, &w);
}

static const test_case CASES[] = {
    {"reads, ranks and searches every alphabet", searches_every_alphabet, BOTH_BACK_ENDS},
    {"searches tiny and uniform sets", searches_tiny_and_uniform_sets, BOTH_BACK_ENDS},
    {"refuses bad queries", refuses_bad_queries, BOTH_BACK_ENDS},
    {"searching", measures_searches, BENCHMARK},
};
TEST_SUITE(wavelet_suite, "wavelet", CASES);
