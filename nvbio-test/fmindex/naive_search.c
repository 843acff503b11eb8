#include "nvbio-test/fmindex/naive_search.h"

#include <stdio.h>
#include <string.h>

#include "nvbio-test/fmindex/search_kernels.h"
#include "nvbio-test/index/naive_index.h"
#include "nvbio-test/strings/naive_strings.h"

enum { MAX_PATTERNS = 400, LONGEST_PATTERN = 70 };

typedef struct {
    char *letters;
    uint64_t *starts;
    size_t count;
} pattern_list;

static char *add_pattern(pattern_list *list, const char *letters, size_t length) {
    char *pattern = memcpy(list->letters + list->starts[list->count], letters, length);
    list->starts[list->count + 1] = list->starts[list->count] + length;
    list->count++;
    return pattern;
}

static pattern_list choose_patterns(test_run *t, const char *text, uint64_t n) {
    pattern_list list = {test_alloc(t, MAX_PATTERNS * LONGEST_PATTERN + 1),
                         TEST_ARRAY(t, uint64_t, MAX_PATTERNS + 1), 0};
    for (uint32_t length = 0; length <= 3; length++) {
        for (uint32_t kmer = 0; kmer < 1U << (2 * length); kmer++) {
            char *pattern = add_pattern(&list, "AAA", length);
            for (uint32_t i = 0; i < length; i++) pattern[i] = "ACGT"[kmer >> (2 * i) & 3];
        }
    }
    /* The prefix table must not count a short suffix as the k-mer that pads it with Ts. */
    for (uint64_t kept = 0; kept <= NVB_MIN(n, 11); kept++)
        for (uint64_t length = kept; length <= 12; length++)
            memcpy(add_pattern(&list, "TTTTTTTTTTTT", length), text + n - kept, kept);
    add_pattern(&list, text, NVB_MIN(n, LONGEST_PATTERN));
    while (list.count < MAX_PATTERNS) {
        const uint64_t at = test_random(t, n), longest = list.count % 2 ? 14 : LONGEST_PATTERN;
        const uint64_t length = 1 + test_random(t, NVB_MIN(n - at, longest));
        char *pattern = add_pattern(&list, text + at, length);
        if (list.count % 3 == 0) pattern[test_random(t, length)] = 'C';
    }
    return list;
}

naive_search naive_search_text(test_run *t, const char *text) {
    const uint64_t n = strlen(text), *suffixes = naive_suffix_array(t, text);
    const pattern_list list = choose_patterns(t, text, n);
    nvb_rows *rows = TEST_ARRAY(t, nvb_rows, list.count);
    for (size_t p = 0; p < list.count; p++) {
        const char *pattern = list.letters + list.starts[p];
        const size_t length = list.starts[p + 1] - list.starts[p];
        for (uint64_t row = 0; row <= n; row++) {
            if (strncmp(text + suffixes[row], pattern, length) != 0) continue;
            if (rows[p].end == 0) rows[p].begin = row;
            rows[p].end = row + 1;
        }
    }
    return (naive_search){text, n, suffixes, list.letters, list.starts, rows, list.count};
}

const uint64_t *fetch_ranks(test_run *t, const nvb_fm_view *fm, const uint64_t *rows,
                            size_t count) {
    nvb_stream *stream = test_stream(t);
    const fm_query_args args = {*fm, .rows = nvb_share(stream, rows, count * sizeof *rows),
                                .numbers = NVB_SCRATCH(stream, uint64_t, 4 * count)};
    rank_row_each(stream, &args, count);
    return test_fetch(t, args.numbers, 4 * count * sizeof *args.numbers);
}

static void check_offsets(test_run *t, const nvb_fm_view *fm, const naive_search *naive) {
    nvb_stream *stream = test_stream(t);
    const uint64_t rows = naive->length + 1;
    for (int together = 0; together < 2; together++) {
        const fm_query_args args = {*fm, .numbers = NVB_SCRATCH(stream, uint64_t, rows)};
        if (together)
            locate_batch_each(stream, &args, nvb_prefetch_batches(stream, rows));
        else
            locate_row_each(stream, &args, rows);
        const uint64_t *offsets = test_fetch(t, args.numbers, rows * sizeof *offsets);
        for (uint64_t row = 0; row < rows; row++)
            CHECK_EQUAL(t, offsets[row], naive->suffixes[row]);
    }
}

static void check_ranks(test_run *t, const nvb_fm_view *fm, const naive_search *naive) {
    const uint64_t n = naive->length;
    uint64_t *rows = TEST_ARRAY(t, uint64_t, n + 2), before[4] = {0};
    for (uint64_t row = 0; row < n + 2; row++) rows[row] = row;
    for (uint64_t i = 0; i < n; i++)
        for (uint32_t base = naive_base(naive->text[i]) + 1; base < 4; base++) before[base]++;
    const uint64_t *ranks = fetch_ranks(t, fm, rows, n + 2);
    for (uint64_t row = 0; row < n + 2; row++) {
        for (uint32_t base = 0; base < 4; base++)
            CHECK_EQUAL(t, ranks[4 * row + base], before[base]);
        if (row <= n && naive->suffixes[row] > 0)
            before[naive_base(naive->text[naive->suffixes[row] - 1])]++;
    }
}

static void check_patterns(test_run *t, const nvb_fm_view *fm, const naive_search *naive) {
    nvb_stream *stream = test_stream(t);
    const uint64_t count = naive->pattern_count, *starts = naive->pattern_starts;
    const fm_query_args args = {*fm,
                                .bases = nvb_share(stream, naive_packed(t, naive->patterns),
                                                   8 * nvb_dna_words(starts[count])),
                                .starts = nvb_share(stream, starts, (count + 1) * sizeof *starts),
                                .found = NVB_SCRATCH(stream, nvb_rows, count)};
    search_pattern_each(stream, &args, count);
    const nvb_rows *found = test_fetch(t, args.found, count * sizeof *found);
    for (size_t p = 0; p < count; p++) {
        const nvb_rows rows = naive->pattern_rows[p];
        CHECK_THAT(t,
                   nvb_row_count(found[p]) == nvb_row_count(rows) &&
                       (rows.end == 0 || found[p].begin == rows.begin),
                   "with a table of %u-mers, '%.*s' is in the wrong rows of '%.200s'",
                   fm->prefix_length, (int)(starts[p + 1] - starts[p]), naive->patterns + starts[p],
                   naive->text);
    }
}

void check_fm_index(test_run *t, const nvb_fm_view *fm, const naive_search *naive) {
    CHECK_EQUAL(t, fm->length, naive->length);
    check_ranks(t, fm, naive);
    check_patterns(t, fm, naive);
    check_offsets(t, fm, naive);
}
