/* The public index of DNA, against scans of its contigs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio-test/fixtures.h"
#include "nvbio-test/sufsort/naive_search_sets.h"

typedef struct {
    naive_set contigs;
    const nvb_index *index;
} indexed;

typedef void index_check(test_run *t, indexed x);

/* Bidirectional, in the densest form or the sparsest. */
static nvb_index_options any_options(test_run *t) {
    nvb_index_options options = NVB_INDEX_DEFAULTS;
    options.bidirectional = true;
    options.expected_patterns = test_random(t, 2);
    return options;
}

static nvb_status try_strings(test_run *t, naive_set contigs, const char *const *names,
                              const nvb_index_options *options, nvb_index **index) {
    const nvb_strings set = test_upload_set(t, contigs, test_random(t, 2) ? NVB_DNA_N : NVB_ASCII);
    const nvb_status status =
        nvb_index_from_strings(test_stream(t), &set, names, options, index, test_error(t));
    test_keep_index(t, *index);
    return status;
}

static nvb_status try_files(test_run *t, const char *name, nvb_index **index) {
    const nvb_index_options options = any_options(t);
    const nvb_status status =
        nvb_index_from_files(test_stream(t), name, &options, index, test_error(t));
    test_keep_index(t, *index);
    return status;
}

static indexed index_contigs(test_run *t, naive_set contigs) {
    const nvb_index_options options = any_options(t);
    nvb_index *index = NULL;
    CHECK_OK(t, try_strings(t, contigs, NULL, &options, &index));
    return (indexed){contigs, index};
}

static void check_many_indexes(test_run *t, index_check *check) {
    static const char *const tiny[] = {"T", "", "NN", "T", "NTN", "ACGTNACGT"};
    check(t, index_contigs(t, (naive_set){tiny, 1}));
    check(t, index_contigs(t, (naive_set){tiny, NVB_COUNT_OF(tiny)}));
    const char *one = test_random_text(t, "ACGT", 2000), *twice[] = {one, one};
    check(t, index_contigs(t, (naive_set){twice, 1}));
    check(t, index_contigs(t, (naive_set){twice, 2}));
    check(t, index_contigs(t, naive_repetitive_set(t, "A", 5, 400)));
    check(t, index_contigs(t, naive_repetitive_set(t, "AT", 150, 12)));
    check(t, index_contigs(t, naive_repetitive_set(t, "AAAACCCCGGGGTTTTN", 12, 300)));
    for (int i = 0; i < 3; i++) check(t, index_contigs(t, naive_repetitive_set(t, "ACGT", 8, 900)));
}

/* In any alphabet that can hold them. */
static nvb_strings upload_patterns(test_run *t, naive_set patterns) {
    static const nvb_alphabet alphabets[] = {NVB_DNA_N, NVB_IUPAC, NVB_ASCII};
    bool is_plain = test_random(t, 4);
    for (size_t i = 0; i < patterns.count; i++)
        is_plain &= !patterns.letters[i][strspn(patterns.letters[i], "ACGT")];
    return test_upload_set(t, patterns,
                           is_plain ? test_random(t, 2) : alphabets[test_random(t, 3)]);
}

static naive_set draw_patterns(test_run *t, indexed x, size_t count, size_t longest) {
    return naive_patterns(t, x.contigs, test_random(t, 2) ? "ACGT" : "ACGTNR", count, longest);
}

static uint64_t any_limit(test_run *t) {
    return test_random(t, 3) ? UINT64_MAX : test_random(t, 6);
}

static void check_search(test_run *t, indexed x, naive_set patterns, uint32_t mismatches) {
    const naive_query query = {x.contigs, patterns, mismatches, any_limit(t), true};
    const nvb_strings set = upload_patterns(t, patterns);
    const size_t bytes = set.count * sizeof(uint64_t);
    uint64_t *d_counts = test_on_device(t, NULL, bytes);
    nvb_lists lists;
    CHECK_OK(t,
             nvb_index_count(test_stream(t), x.index, &set, mismatches, d_counts, test_error(t)));
    CHECK_OK(t, nvb_index_locate(test_stream(t), x.index, &set, mismatches, query.max, &lists,
                                 test_error(t)));
    check_occurrences(t, query, test_fetch(t, d_counts, bytes), &lists);
}

static void check_exact(test_run *t, indexed x) {
    check_search(t, x, draw_patterns(t, x, 100, 70), 0);
    check_search(t, x, draw_patterns(t, x, 33, 400), 0);
    check_search(t, x, (naive_set){NULL, 0}, 0);
}
static void counts_and_locates(test_run *t) { check_many_indexes(t, check_exact); }

static void check_inexact(test_run *t, indexed x) {
    for (uint32_t k = 1; k <= 3; k++) check_search(t, x, draw_patterns(t, x, 20, 300 / k / k), k);
    check_search(t, x, draw_patterns(t, x, 4, 20), NVB_MOST_MISMATCHES);
}
static void searches_with_mismatches(test_run *t) { check_many_indexes(t, check_inexact); }

/* One that is just too long for the table of joins is counted another way. */
static void drops_matches_that_span_a_join(test_run *t) {
    enum { SIDE = 300, COUNT = 12 };
    const char *whole = test_random_text(t, "ACGT", SIDE + SIDE), *patterns[COUNT];
    const char *const contigs[] = {test_format(t, "%.*s", SIDE, whole), whole + SIDE, whole,
                                   test_format(t, "%.*sN%s", SIDE, whole, whole + SIDE)};
    for (int i = 0; i < COUNT; i++) {
        const int length = 254 + i / 4, before[] = {0, 1, length - 1, length};
        patterns[i] = test_format(t, "%.*s", length, whole + SIDE - before[i % 4]);
    }
    check_search(t, index_contigs(t, (naive_set){contigs, 4}), (naive_set){patterns, COUNT}, 0);
}

/* Grows a string for each pattern outwards from its middle, a base at a time. */
static void check_extension(test_run *t, indexed x) {
    enum { COUNT = 20, LENGTH = 14 };
    const naive_set sources = draw_patterns(t, x, COUNT, 60);
    nvb_index_range roots[COUNT];
    const char *grown[COUNT];
    for (size_t i = 0; i < COUNT; i++) roots[i] = nvb_index_root(x.index);
    nvb_index_range *d_ranges = test_on_device(t, roots, sizeof roots);
    for (int begin = LENGTH / 2, end = begin; end - begin < LENGTH;) {
        const bool is_left = end == LENGTH || (begin > 0 && test_random(t, 2));
        const int at = is_left ? --begin : end++;
        uint8_t bases[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            const char *padded = test_format(t, "%sAAAAAAAAAAAAAA", sources.letters[i]);
            bases[i] = (uint8_t)nvb_symbol_of(NVB_DNA_N, padded[at]);
            grown[i] = test_format(t, "%.*s", end - begin, padded + begin);
        }
        CHECK_OK(t, nvb_index_extend(
                        test_stream(t), x.index, is_left ? NVB_EXTEND_LEFT : NVB_EXTEND_RIGHT,
                        test_on_device(t, bases, COUNT), d_ranges, COUNT, test_error(t)));
        const nvb_index_range *ranges = test_fetch(t, d_ranges, sizeof roots);
        uint64_t counts[COUNT];
        for (size_t i = 0; i < COUNT; i++) counts[i] = ranges[i].count;
        const naive_query query = {x.contigs, {grown, COUNT}, 0, any_limit(t), true};
        nvb_lists lists;
        CHECK_OK(t, nvb_index_locate_ranges(test_stream(t), x.index, d_ranges, COUNT, query.max,
                                            &lists, test_error(t)));
        check_occurrences(t, query, counts, &lists);
    }
}
static void extends_both_ways(test_run *t) { check_many_indexes(t, check_extension); }

static void ranks_every_row(test_run *t) {
    const char *text = test_random_text(t, "ACGT", 700);
    const nvb_index *index = index_contigs(t, (naive_set){&text, 1}).index;
    const uint64_t count = nvb_index_root(index).rows + 1, *starts = naive_suffix_array(t, text);
    CHECK_EQUAL(t, count, strlen(text) + 2);
    uint64_t *rows = TEST_ARRAY(t, uint64_t, count), *ranks = TEST_ARRAY(t, uint64_t, 4 * count);
    for (uint64_t row = 1; row < count; row++) {
        const uint64_t start = starts[row - 1];
        rows[row] = row;
        for (int base = 0; base < 4; base++)
            ranks[4 * row + base] =
                ranks[4 * (row - 1) + base] + (start > 0 && text[start - 1] == "ACGT"[base]);
    }
    const size_t bytes = count * sizeof *rows;
    uint64_t *d_ranks = test_on_device(t, NULL, 4 * bytes);
    CHECK_OK(t, nvb_index_rank(test_stream(t), index, test_on_device(t, rows, bytes), count,
                               d_ranks, test_error(t)));
    CHECK(t, !memcmp(test_fetch(t, d_ranks, 4 * bytes), ranks, 4 * bytes));
}

static size_t common_bases(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] == b[length] && a[length] && a[length] != 'N') length++;
    return length;
}

static int compare_mems(const void *first, const void *second) {
    const nvb_mem *a = first, *b = second;
    if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
    if (a->contig != b->contig) return a->contig < b->contig ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* The matches of at least some length that start at one base of a pattern. */
typedef struct {
    size_t count, longest, mem_count;
    nvb_mem mems[8000];
} matches;

static void find_matches(naive_set contigs, const char *pattern, size_t begin, size_t min,
                         matches *found) {
    found->count = found->longest = found->mem_count = 0;
    for (size_t c = 0; c < contigs.count; c++) {
        const char *contig = contigs.letters[c];
        for (size_t at = 0; contig[at]; at++) {
            const size_t length = common_bases(pattern + begin, contig + at);
            if (length < min) continue;
            found->count++;
            found->longest = NVB_MAX(found->longest, length);
            if (!begin || !at || pattern[begin - 1] != contig[at - 1] || contig[at - 1] == 'N')
                found->mems[found->mem_count++] = (nvb_mem){begin, begin + length, c, at};
        }
    }
}

static void check_matches(test_run *t, indexed x, naive_set patterns, uint32_t min) {
    const nvb_strings set = upload_patterns(t, patterns);
    const uint64_t max = any_limit(t);
    nvb_lists lists;
    CHECK_OK(t, nvb_index_mems(test_stream(t), x.index, &set, min, max, &lists, test_error(t)));
    const host_lists mems = test_take_lists(t, &lists, set.count, sizeof(nvb_mem));
    CHECK_OK(t, nvb_index_smems(test_stream(t), x.index, &set, min, &lists, test_error(t)));
    const host_lists smems = test_take_lists(t, &lists, set.count, sizeof(nvb_infix));
    matches *found = TEST_ARRAY(t, matches, 1);
    for (size_t i = 0, m = 0, s = 0; i < patterns.count; i++) {
        for (size_t begin = 0, reach = 0; patterns.letters[i][begin]; begin++) {
            find_matches(x.contigs, patterns.letters[i], begin, min, found);
            const size_t size = found->count <= max ? found->mem_count : 0;
            nvb_mem *got = (nvb_mem *)mems.items + m;
            CHECK(t, (m += size) <= mems.offsets[i + 1]);
            qsort(got, size, sizeof *got, compare_mems);
            CHECK(t, !memcmp(got, found->mems, size * sizeof *got));
            if (!found->count || begin + found->longest <= reach) continue;
            reach = begin + found->longest;
            const nvb_infix smem = {i, begin, reach};
            CHECK(t, s < smems.offsets[i + 1]);
            CHECK(t, !memcmp((nvb_infix *)smems.items + s++, &smem, sizeof smem));
        }
        CHECK_EQUAL(t, m, mems.offsets[i + 1]);
        CHECK_EQUAL(t, s, smems.offsets[i + 1]);
    }
}

static void check_mems(test_run *t, indexed x) {
    check_matches(t, x, draw_patterns(t, x, 12, 40), 1 + test_random(t, 4));
    check_matches(t, x, draw_patterns(t, x, 6, 400), 5 + test_random(t, 30));
    check_matches(t, x, (naive_set){NULL, 0}, 1);
}
static void finds_maximal_matches(test_run *t) { check_many_indexes(t, check_mems); }

static const char *const LETTERS[] = {"NNGATTACANNNCAGATTTACCAN", "NN", "ACAGGATTACCATTAGACA"};
static const naive_set CONTIGS = {LETTERS, NVB_COUNT_OF(LETTERS)};

static void check_opened(test_run *t, const nvb_index *index, const char *name_prefix) {
    CHECK_EQUAL(t, nvb_index_contig_count(index), CONTIGS.count);
    for (size_t c = 0; c < CONTIGS.count; c++) {
        const nvb_contig_info contig = nvb_index_contig(index, c);
        CHECK(t, !strcmp(contig.name, test_format(t, "%s%zu", name_prefix, c)));
        CHECK_EQUAL(t, contig.length, strlen(LETTERS[c]));
    }
    CHECK(t, !nvb_index_contig(index, CONTIGS.count).name);
    check_exact(t, (indexed){CONTIGS, index});
    check_mems(t, (indexed){CONTIGS, index});
}

static void opens_files_fasta_and_strings(test_run *t) {
    const naive_reference reference = {LETTERS, CONTIGS.count};
    nvb_build_options build = nvb_build_defaults();
    build.prefix_length = 2;
    nvb_index *index = NULL;
    for (int large = 0; large < 2; large++) {
        build.large = large;
        const char *prefix = test_build_index(t, large ? "large" : "small", &reference, build);
        CHECK_OK(t, try_files(t, prefix, &index));
        check_opened(t, index, "c");
    }
    const char *fasta = naive_fasta(t, &reference);
    CHECK_OK(t, try_files(t, test_write_file(t, "own.fa", fasta, strlen(fasta)), &index));
    check_opened(t, index, "c");
    const nvb_index_options options = any_options(t);
    CHECK_OK(t, try_strings(t, CONTIGS, (const char *[]){"x0", "x1", "x2"}, &options, &index));
    check_opened(t, index, "x");
    check_opened(t, index_contigs(t, CONTIGS).index, "");
}

static void refuses_a_wrong_reversed_file(test_run *t) {
    const nvb_build_options build = {.sample_shift = 4, .prefix_length = 2};
    const char *prefix = test_build_index(t, "a", &(naive_reference){LETTERS, 3}, build);
    const char *path = test_path(t, "a.rev.1.bt2");
    test_build_index(t, "b", &(naive_reference){LETTERS, 1}, build);
    nvb_index *index = NULL;
    CHECK_EQUAL(t, rename(test_path(t, "b.rev.1.bt2"), path), 0);
    CHECK_REFUSED(t, try_files(t, prefix, &index), path);
    size_t size = 0;
    const char *forward = test_read_file(t, test_path(t, "a.1.bt2"), &size);
    test_write_file(t, "a.rev.1.bt2", forward, size);
    CHECK_REFUSED(t, try_files(t, prefix, &index), path);
    CHECK_EQUAL(t, remove(path), 0);
    CHECK_REFUSED(t, try_files(t, prefix, &index), path);
    CHECK_OK(t, nvb_index_from_files(test_stream(t), prefix, NULL, &index, test_error(t)));
    test_keep_index(t, index);
}

static void refuses_bad_contigs(test_run *t) {
    nvb_index *index = NULL;
    CHECK_REFUSED(t, try_strings(t, (naive_set){NULL, 0}, NULL, NULL, &index), "no A, C, G or T");
    CHECK_REFUSED(t, try_strings(t, (naive_set){LETTERS + 1, 1}, NULL, NULL, &index), "no A, C");
    CHECK_REFUSED(t, try_strings(t, CONTIGS, (const char *[]){"a", "b", "a"}, NULL, &index), "'a'");
    CHECK_REFUSED(t, try_strings(t, CONTIGS, (const char *[]){"a", "b\nA", "c"}, NULL, &index),
                  "name of contig 1");
    const nvb_strings protein = test_random_set(t, NVB_PROTEIN, 1, 9);
    CHECK_REFUSED(
        t, nvb_index_from_strings(test_stream(t), &protein, NULL, NULL, &index, test_error(t)),
        "protein");
}

static void refuses_bad_queries(test_run *t) {
    nvb_stream *stream = test_stream(t);
    nvb_error *err = test_error(t);
    nvb_index *index = NULL;
    CHECK_OK(t, try_strings(t, CONTIGS, NULL, NULL, &index));
    const nvb_strings dna = test_random_set(t, NVB_DNA, 1, 9),
                      protein = test_random_set(t, NVB_PROTEIN, 1, 9);
    uint64_t *d_out = test_on_device(t, NULL, 4 * sizeof *d_out);
    nvb_lists lists;
    CHECK_REFUSED(t, nvb_index_count(stream, index, &protein, 0, d_out, err), "protein");
    CHECK_REFUSED(t, nvb_index_locate(stream, index, &dna, 8, 1, &lists, err), "at most 7");
    CHECK_REFUSED(t, nvb_index_mems(stream, index, &dna, 0, 1, &lists, err), "least length");
    CHECK_REFUSED(t, nvb_index_smems(stream, index, &dna, 1, &lists, err), "bidirectional");
    CHECK_REFUSED(
        t, nvb_index_count(test_open_stream(t, NVB_DEVICE_CPU, 0), index, &dna, 0, d_out, err),
        "device");

    nvb_index_range ranges[] = {nvb_index_root(index), nvb_index_root(index)};
    const uint64_t beyond = ranges[0].rows + ++ranges[1].row;
    nvb_index_range *d_ranges = test_on_device(t, ranges, sizeof ranges);
    const uint8_t *d_bases = test_on_device(t, (uint8_t[2]){0}, 2);
    CHECK_REFUSED(t, nvb_index_extend(stream, index, NVB_EXTEND_RIGHT, d_bases, d_ranges, 1, err),
                  "bidirectional");
    CHECK_REFUSED(t, nvb_index_extend(stream, index, NVB_EXTEND_LEFT, d_bases, d_ranges, 2, err),
                  "range 1");
    CHECK_REFUSED(t, nvb_index_locate_ranges(stream, index, d_ranges, 2, 1, &lists, err),
                  "range 1");
    CHECK_REFUSED(
        t, nvb_index_rank(stream, index, test_on_device(t, &beyond, sizeof beyond), 1, d_out, err),
        "query 0");
}

static const test_case CASES[] = {
    {"opens index files, FASTA and strings", opens_files_fasta_and_strings, BOTH_BACK_ENDS},
    {"counts and locates as a scan does", counts_and_locates, BOTH_BACK_ENDS},
    {"drops long matches that span a join", drops_matches_that_span_a_join, BOTH_BACK_ENDS},
    {"searches with mismatches", searches_with_mismatches, BOTH_BACK_ENDS},
    {"extends both ways", extends_both_ways, BOTH_BACK_ENDS},
    {"ranks every row", ranks_every_row, BOTH_BACK_ENDS},
    {"finds MEMs and SMEMs", finds_maximal_matches, BOTH_BACK_ENDS},
    {"refuses a wrong or missing reversed file", refuses_a_wrong_reversed_file, BOTH_BACK_ENDS},
    {"refuses bad contigs", refuses_bad_contigs, BOTH_BACK_ENDS},
    {"refuses bad queries", refuses_bad_queries, BOTH_BACK_ENDS},
};
TEST_SUITE(fm_index_public_suite, "fm-index", CASES);
