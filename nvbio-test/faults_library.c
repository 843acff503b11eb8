/* The public modules, under failures. */
#include <string.h>

#include "nvbio-test/arrays.h"
#include "nvbio-test/faults.h"
#include "nvbio-test/fixtures.h"
#include "nvbio-test/mapper/mapping.h"
#include "nvbio-test/parallel/work_queue.h"
#include "nvbio/align.h"
#include "nvbio/base/error.h"
#include "nvbio/bloom_filter.h"
#include "nvbio/primitives.h"
#include "nvbio/qgram.h"
#include "nvbio/sufsort.h"
#include "nvbio/sum_tree.h"
#include "nvbio/wavelet.h"

enum { TEXTS = 2, TEXT_LENGTH = 400, COUNT = 4, LENGTH = 32, Q = 6 };

/* Two texts with a repeat and an N, and patterns from them. The arrays have COUNT items. */
typedef struct {
    const char *letters[TEXTS];
    nvb_strings texts, patterns;
    nvb_text first_text;
    const uint64_t *d_numbers; /* Each is below COUNT. */
    const uint32_t *d_sizes;
    void *d_out; /* Room for any result. */
    nvb_index *index;
} sample;

static sample *make_sample(test_run *t) {
    sample *s = TEST_ARRAY(t, sample, 1);
    char *first = test_random_text(t, "ACGT", TEXT_LENGTH);
    char *second = test_random_text(t, "ACGT", TEXT_LENGTH);
    memcpy(second, first, TEXT_LENGTH / 2);
    second[TEXT_LENGTH - 50] = 'N';
    const char *patterns[COUNT];
    for (size_t i = 0; i < COUNT; i++) patterns[i] = cut_sequence(t, first + 90 * i, LENGTH, false);
    s->letters[0] = first;
    s->letters[1] = second;
    s->texts = device_strings(t, s->letters, TEXTS, NVB_DNA_N, NVB_CONCATENATED);
    s->patterns = device_strings(t, patterns, COUNT, NVB_DNA_N, NVB_CONCATENATED);
    CHECK_OK(t, nvb_strings_text(test_stream(t), &s->texts, 0, &s->first_text, test_error(t)));
    s->d_numbers = device_copy(t, (uint64_t[COUNT]){3, 0, 2, 1}, COUNT * sizeof(uint64_t));
    s->d_sizes = device_copy(t, (uint32_t[COUNT]){1, 0, 3, 2}, COUNT * sizeof(uint32_t));
    s->d_out = NVB_SCRATCH(test_stream(t), uint64_t, TEXT_LENGTH);
    return s;
}

static void note_words(trial *run, size_t count) {
    note_array(run, ((const sample *)run->data)->d_out, count * sizeof(uint64_t));
}

/* For a call that writes so many words to d_out, and for one that makes `lists`. */
#define TRY_WORDS(count, call)                                                                     \
    NVB_TRY(call);                                                                                 \
    note_words(run, count)
#define TRY_LISTS(call)                                                                            \
    NVB_TRY(call);                                                                                 \
    note_lists(run, &lists)

static nvb_status open_device(trial *run, nvb_error *err) {
    const sample *s = run->data;
    nvb_device *device = NULL;
    nvb_stream *stream = NULL;
    nvb_buffer buffer;
    NVB_TRY(nvb_device_open(test_device_number(run->t), 0, &device, err));
    nvb_status status = nvb_stream_create(device, 0, &stream, err);
    if (status == NVB_OK) status = nvb_buffer_upload(stream, s->letters[0], LENGTH, &buffer, err);
    if (status == NVB_OK) note_array(run, buffer.data, LENGTH);
    if (status == NVB_OK) nvb_buffer_free(&buffer);
    nvb_stream_free(stream);
    nvb_device_close(device);
    return status;
}

static nvb_status use_primitives(trial *run, nvb_error *err) {
    const sample *s = run->data;
    uint64_t *d_out = s->d_out, kept = 0;
    TRY_WORDS(COUNT + 1, nvb_exclusive_scan(run->stream, s->d_sizes, COUNT, d_out, err));
    TRY_WORDS(kept, nvb_compact(run->stream, NULL, (const uint8_t *)s->d_sizes,
                                COUNT * sizeof *s->d_sizes, d_out, &kept, err));
    NVB_TRY(nvb_stream_copy(run->stream, d_out, s->d_numbers, COUNT * sizeof *d_out, err));
    TRY_WORDS(COUNT, nvb_sort(run->stream, d_out, NULL, COUNT / 2, err));
    TRY_WORDS(COUNT, nvb_sort(run->stream, d_out + COUNT / 2, d_out, COUNT / 2, err));
    return NVB_OK;
}

/* Frees them too. */
static nvb_status note_strings(trial *run, nvb_owned_strings *strings, size_t letters,
                               nvb_error *err) {
    nvb_owned_strings text;
    const nvb_status status =
        nvb_strings_convert(run->stream, &strings->view, NVB_ASCII, NVB_CONCATENATED, &text, err);
    nvb_owned_strings_free(strings);
    NVB_TRY(status);
    note_array(run, text.words.data, letters);
    nvb_owned_strings_free(&text);
    return NVB_OK;
}

static nvb_status use_strings(trial *run, nvb_error *err) {
    const sample *s = run->data;
    nvb_owned_strings made;
    nvb_lists lists;
    nvb_text text;
    NVB_TRY(nvb_strings_upload(run->stream, NVB_IUPAC, s->letters, NULL, TEXTS, &made, err));
    NVB_TRY(note_strings(run, &made, TEXTS * TEXT_LENGTH, err));
    NVB_TRY(nvb_strings_convert(run->stream, &s->patterns, NVB_DNA, NVB_STRIDED, &made, err));
    NVB_TRY(note_strings(run, &made, COUNT * LENGTH, err));
    NVB_TRY(nvb_strings_reverse_complement(run->stream, &s->patterns, &made, err));
    NVB_TRY(note_strings(run, &made, COUNT * LENGTH, err));
    NVB_TRY(nvb_strings_text(run->stream, &s->texts, 1, &text, err));
    note_bytes(run, &text.begin, sizeof text.begin);
    NVB_TRY(nvb_strings_seeds(run->stream, &s->patterns, Q, Q, &lists, err));
    const nvb_status status =
        nvb_strings_infixes(run->stream, &s->patterns, lists.items.data, COUNT, &made, err);
    note_lists(run, &lists);
    return status == NVB_OK ? note_strings(run, &made, COUNT * Q, err) : status;
}

static nvb_status sort_suffixes(trial *run, nvb_error *err) {
    const sample *s = run->data;
    nvb_buffer bwt;
    TRY_WORDS(TEXT_LENGTH, nvb_suffix_array(run->stream, s->first_text, s->d_out, err));
    TRY_WORDS(TEXTS, nvb_bwt(run->stream, &s->texts, &bwt, s->d_out, err));
    note_array(run, bwt.data, TEXTS * (TEXT_LENGTH + 1));
    nvb_buffer_free(&bwt);
    return NVB_OK;
}

static nvb_status build_fm_index(const trial *run, const sample *s, nvb_index **out,
                                 nvb_error *err) {
    const nvb_index_options options = {sizeof options, .bidirectional = true};
    return nvb_index_from_strings(run->stream, &s->texts, NULL, &options, out, err);
}

static nvb_status make_fm_index(trial *run, nvb_error *err) {
    const sample *s = run->data;
    nvb_index *index = NULL;
    nvb_lists lists;
    NVB_TRY(build_fm_index(run, s, &index, err));
    const nvb_status status = nvb_index_smems(run->stream, index, &s->patterns, Q, &lists, err);
    if (status == NVB_OK) note_lists(run, &lists);
    nvb_index_free(index);
    return status;
}

static nvb_status search_fm_index(trial *run, nvb_error *err) {
    const sample *s = run->data;
    const nvb_index_range root = nvb_index_root(s->index);
    nvb_lists lists;
    TRY_WORDS(COUNT, nvb_index_count(run->stream, s->index, &s->patterns, 0, s->d_out, err));
    TRY_LISTS(nvb_index_locate(run->stream, s->index, &s->patterns, 1, UINT64_MAX, &lists, err));
    TRY_LISTS(nvb_index_mems(run->stream, s->index, &s->patterns, 2 * Q, 9, &lists, err));
    TRY_WORDS(4 * COUNT, nvb_index_rank(run->stream, s->index, s->d_numbers, COUNT, s->d_out, err));
    NVB_TRY(nvb_stream_copy(run->stream, s->d_out, &root, sizeof root, err));
    NVB_TRY(nvb_index_extend(run->stream, s->index, NVB_EXTEND_RIGHT, (const uint8_t *)s->d_sizes,
                             s->d_out, 1, err));
    TRY_LISTS(nvb_index_locate_ranges(run->stream, s->index, s->d_out, 1, UINT64_MAX, &lists, err));
    return NVB_OK;
}

static nvb_status search_wavelet(trial *run, const nvb_wavelet *index, nvb_error *err) {
    const sample *s = run->data;
    nvb_lists lists;
    TRY_WORDS(COUNT / 2,
              nvb_wavelet_access(run->stream, index, s->d_numbers, COUNT, s->d_out, err));
    TRY_WORDS(COUNT, nvb_wavelet_rank(run->stream, index, (const int32_t *)s->d_sizes, s->d_numbers,
                                      COUNT, s->d_out, err));
    TRY_WORDS(COUNT, nvb_wavelet_count(run->stream, index, &s->patterns, s->d_out, err));
    TRY_LISTS(nvb_wavelet_locate(run->stream, index, &s->patterns, UINT64_MAX, &lists, err));
    return NVB_OK;
}

static nvb_status use_wavelet(trial *run, nvb_error *err) {
    const sample *s = run->data;
    nvb_wavelet *index = NULL;
    NVB_TRY(nvb_wavelet_from_strings(run->stream, &s->patterns, &index, err));
    const nvb_status status = search_wavelet(run, index, err);
    nvb_wavelet_free(index);
    return status;
}

static nvb_status align_with(trial *run, const nvb_align_options *options, bool traces,
                             nvb_error *err) {
    const sample *s = run->data;
    nvb_lists cigars;
    TRY_WORDS(TEXTS * sizeof(nvb_align_result) / sizeof(uint64_t),
              nvb_align(run->stream, &s->patterns, &s->texts, NULL, TEXTS, options, s->d_out,
                        traces ? &cigars : NULL, err));
    if (traces) note_lists(run, &cigars);
    return NVB_OK;
}

static nvb_status align_pairs(trial *run, nvb_error *err) {
    const nvb_align_options cigar = NVB_ALIGN_EDIT_DISTANCE;
    nvb_align_options huge_scores = NVB_ALIGN_DEFAULTS;
    huge_scores.match = huge_scores.mismatch = 1000;
    NVB_TRY(align_with(run, NULL, true, err));
    NVB_TRY(align_with(run, &cigar, false, err));
    return align_with(run, &huge_scores, true, err);
}

static nvb_status search_qgrams(trial *run, const nvb_qgram_index *index, nvb_error *err) {
    const sample *s = run->data;
    nvb_lists lists;
    TRY_LISTS(nvb_qgram_codes(run->stream, &s->patterns, Q, 1, &lists, err));
    TRY_WORDS(COUNT, nvb_qgram_count(run->stream, index, s->d_numbers, COUNT, s->d_out, err));
    TRY_LISTS(nvb_qgram_locate(run->stream, index, s->d_numbers, COUNT, &lists, err));
    TRY_LISTS(nvb_qgram_filter(run->stream, index, &s->patterns, NULL, &lists, err));
    return NVB_OK;
}

static nvb_status use_qgrams(trial *run, nvb_error *err) {
    const sample *s = run->data;
    nvb_qgram_index *index = NULL;
    NVB_TRY(nvb_qgram_index_build(run->stream, &s->texts, 3, 1, &index, err));
    const nvb_status status = search_qgrams(run, index, err);
    nvb_qgram_index_free(index);
    return status;
}

static nvb_status fill_bloom_filter(trial *run, nvb_bloom_view filter, nvb_error *err) {
    const sample *s = run->data;
    nvb_lists lists;
    NVB_TRY(nvb_bloom_insert(run->stream, filter, s->d_numbers, COUNT / 2, err));
    NVB_TRY(nvb_bloom_query(run->stream, filter, s->d_numbers, COUNT, s->d_out, err));
    note_array(run, s->d_out, COUNT);
    NVB_TRY(nvb_bloom_insert_qgrams(run->stream, filter, &s->patterns, Q, err));
    TRY_LISTS(nvb_bloom_query_qgrams(run->stream, filter, &s->texts, Q, &lists, err));
    return NVB_OK;
}

static nvb_status use_bloom_filter(trial *run, nvb_error *err) {
    nvb_bloom_filter filter;
    NVB_TRY(nvb_bloom_create(run->stream, 1 << 12, &filter, err));
    const nvb_status status = fill_bloom_filter(run, filter.view, err);
    nvb_buffer_free(&filter.words);
    return status;
}

static nvb_status draw_from_tree(trial *run, nvb_sum_tree *tree, nvb_error *err) {
    const sample *s = run->data;
    NVB_TRY(nvb_sum_tree_update(run->stream, tree, s->d_numbers, s->d_sizes, COUNT, err));
    TRY_WORDS(COUNT,
              nvb_sum_tree_prefix_sums(run->stream, tree, s->d_numbers, COUNT, s->d_out, err));
    TRY_WORDS(COUNT, nvb_sum_tree_sample(run->stream, tree, s->d_numbers, COUNT, s->d_out, err));
    return NVB_OK;
}

static nvb_status use_sum_tree(trial *run, nvb_error *err) {
    const sample *s = run->data;
    nvb_sum_tree *tree = NULL;
    NVB_TRY(nvb_sum_tree_build(run->stream, s->d_sizes, COUNT, &tree, err));
    const nvb_status status = draw_from_tree(run, tree, err);
    nvb_sum_tree_free(tree);
    return status;
}

static nvb_status run_queues(trial *run, nvb_error *err) {
    enum { LEAVES = 64, CAPACITY = 32 };
    const sample *s = run->data;
    tree_climb climb = {.leaves = LEAVES,
                        .slots = 2 * CAPACITY,
                        .words = 1,
                        .nodes = s->d_out,
                        .faults = (uint64_t *)s->d_out + LEAVES};
    for (nvb_queue_kind kind = NVB_QUEUE_IN_PLACE; kind <= NVB_QUEUE_MULTI_PASS; kind++) {
        const nvb_queue_options options = {sizeof options, CAPACITY, kind, 75};
        nvb_queue_stats stats;
        TRY_WORDS(LEAVES - 1, climb_tree(run->stream, &climb, &options, &stats, err));
        note_bytes(run, &stats.steps, sizeof stats.steps);
    }
    return NVB_OK;
}

/* Defines a test of the work, on a sample. */
#define ON_A_SAMPLE(work)                                                                          \
    static void work##_test(test_run *t) { check_faults(make_trial(t), work, make_sample(t)); }

ON_A_SAMPLE(open_device)
ON_A_SAMPLE(use_primitives)
ON_A_SAMPLE(use_strings)
ON_A_SAMPLE(sort_suffixes)
ON_A_SAMPLE(make_fm_index)
ON_A_SAMPLE(use_wavelet)
ON_A_SAMPLE(align_pairs)
ON_A_SAMPLE(use_qgrams)
ON_A_SAMPLE(use_bloom_filter)
ON_A_SAMPLE(use_sum_tree)
ON_A_SAMPLE(run_queues)

static void search_fm_index_test(test_run *t) {
    trial *run = make_trial(t);
    sample *s = make_sample(t);
    CHECK_OK(t, build_fm_index(run, s, &s->index, test_error(t)));
    test_keep_index(t, s->index);
    check_faults(run, search_fm_index, s);
}

static const test_case CASES[] = {
    {"opening a device", open_device_test, BOTH_BACK_ENDS},
    {"sort, scan and compaction", use_primitives_test, BOTH_BACK_ENDS},
    {"string sets", use_strings_test, BOTH_BACK_ENDS},
    {"suffix sorting", sort_suffixes_test, BOTH_BACK_ENDS},
    {"making an FM-index", make_fm_index_test, BOTH_BACK_ENDS},
    {"searching an FM-index", search_fm_index_test, BOTH_BACK_ENDS},
    {"the wavelet index", use_wavelet_test, BOTH_BACK_ENDS},
    {"alignment", align_pairs_test, BOTH_BACK_ENDS},
    {"q-grams", use_qgrams_test, BOTH_BACK_ENDS},
    {"the Bloom filter", use_bloom_filter_test, BOTH_BACK_ENDS},
    {"the sum tree", use_sum_tree_test, BOTH_BACK_ENDS},
    {"work queues", run_queues_test, BOTH_BACK_ENDS},
};
TEST_SUITE(faults_library_suite, "faults", CASES);
