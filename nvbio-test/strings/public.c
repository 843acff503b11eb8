/* The public string sets, against letters on the host. */
#include <string.h>

#include "nvbio-test/strings/naive_strings.h"
#include "nvbio/strings.h"

static const char *const LETTERS[] = {
    "ACGT", "ACGU", "ACGTN", "=ACMGRSVTWYHKDBN", "ARNDCQEGHILKMFPSTWYVBZX*", "az AZ~\x01\xff"};
static const uint32_t BITS[] = {2, 2, 4, 4, 8, 8};

static void release_strings(void *strings) { nvb_owned_strings_free(strings); }
static void release_lists(void *lists) { nvb_lists_free(lists); }

static nvb_owned_strings *new_strings(test_run *t) {
    nvb_owned_strings *strings = TEST_ARRAY(t, nvb_owned_strings, 1);
    test_defer(t, release_strings, strings);
    return strings;
}

static const nvb_owned_strings *upload(test_run *t, nvb_alphabet alphabet,
                                       const char *const *letters, size_t count) {
    nvb_owned_strings *set = new_strings(t);
    CHECK_OK(
        t, nvb_strings_upload(test_stream(t), alphabet, letters, NULL, count, set, test_error(t)));
    return set;
}

static const nvb_owned_strings *convert(test_run *t, const nvb_owned_strings *from,
                                        nvb_alphabet alphabet, nvb_layout layout) {
    nvb_owned_strings *set = new_strings(t);
    CHECK_OK(
        t, nvb_strings_convert(test_stream(t), &from->view, alphabet, layout, set, test_error(t)));
    return set;
}

static const char **draw(test_run *t, const char *letters, size_t count) {
    const char **strings = TEST_ARRAY(t, const char *, count);
    for (size_t i = 0; i < count; i++)
        strings[i] =
            test_random_text(t, letters, test_random(t, 3) ? test_random(t, i % 7 ? 40 : 130) : 0);
    return strings;
}

/* `owner` has the words of the strings. */
static void check_set(test_run *t, const nvb_owned_strings *strings, const nvb_owned_strings *owner,
                      const char *const *expected, size_t count) {
    nvb_strings view = strings->view;
    view.d_words = test_fetch(t, view.d_words, owner->words.bytes);
    view.d_bounds = test_fetch(t, view.d_bounds, strings->bounds.bytes);
    CHECK_EQUAL(t, view.count, count);
    const uint32_t bits = BITS[view.alphabet];
    for (size_t i = 0; i < count; i++) {
        const nvb_text text = nvb_strings_at(&view, i);
        CHECK_EQUAL(t, text.length, strlen(expected[i]));
        for (uint64_t at = 0; at < text.length; at++) {
            const uint64_t from = at - test_random(t, NVB_MIN(at + 1, 64 / bits)),
                           symbol = nvb_text_at(text, at);
            CHECK_EQUAL(t, nvb_letter_for(view.alphabet, (uint32_t)symbol), expected[i][at]);
            CHECK_EQUAL(t, nvb_text_window(text, from) >> (bits * (at - from)) & ((1U << bits) - 1),
                        symbol);
            CHECK_EQUAL(t, nvb_text_at(nvb_text_infix(text, from, at + 1), at - from), symbol);
        }
        nvb_text fetched;
        CHECK_OK(t, nvb_strings_text(test_stream(t), &strings->view, i, &fetched, test_error(t)));
        CHECK(t, fetched.d_words - strings->view.d_words == text.d_words - view.d_words &&
                     fetched.begin == text.begin && fetched.length == text.length &&
                     fetched.stride == text.stride);
    }
}

static void numbers_each_alphabet(test_run *t) {
    for (nvb_alphabet a = NVB_DNA; a <= NVB_ASCII; a++) {
        CHECK_EQUAL(t, nvb_symbol_bits(a), BITS[a]);
        CHECK_EQUAL(t, nvb_alphabet_size(a), a == NVB_ASCII ? 256 : strlen(LETTERS[a]));
        for (int symbol = 0; a != NVB_ASCII && LETTERS[a][symbol]; symbol++) {
            const char letter = LETTERS[a][symbol];
            CHECK_EQUAL(t, nvb_symbol_of(a, letter), symbol);
            CHECK_EQUAL(t, nvb_symbol_of(a, letter >= 'A' ? letter | 0x20 : letter), symbol);
        }
    }
    const char *typed[] = {"acguRy", "seqUoJ*"};
    check_set(t, upload(t, NVB_DNA_N, typed, 1), upload(t, NVB_DNA_N, typed, 1),
              (const char *[]){"ACGTNN"}, 1);
    check_set(t, upload(t, NVB_PROTEIN, typed + 1, 1), upload(t, NVB_PROTEIN, typed + 1, 1),
              (const char *[]){"SEQXXX*"}, 1);
    CHECK_EQUAL(t, nvb_symbol_of(NVB_RNA, 't'), 3);
    CHECK_EQUAL(t, nvb_symbol_of(NVB_DNA, 'N'), -1);
    CHECK_EQUAL(t, nvb_symbol_of(NVB_PROTEIN, '\0'), -1);
}

static void converts_between_all_layouts(test_run *t) {
    for (nvb_alphabet a = NVB_DNA; a <= NVB_ASCII; a++) {
        for (nvb_layout from = NVB_CONCATENATED; from <= NVB_STRIDED; from++) {
            const size_t count = (a + from) % 5 ? 1 + test_random(t, 40) : 0;
            const char **strings = draw(t, LETTERS[a], count);
            const nvb_owned_strings *set = convert(t, upload(t, a, strings, count), a, from);
            for (nvb_layout to = NVB_CONCATENATED; to <= NVB_STRIDED; to++) {
                const nvb_owned_strings *text = convert(t, set, NVB_ASCII, to),
                                        *back = convert(t, text, a, from);
                check_set(t, text, text, strings, count);
                check_set(t, back, back, strings, count);
            }
        }
    }
}

static void takes_the_other_strand(test_run *t) {
    enum { COUNT = 30 };
    const char **strings = draw(t, "ACGTN", COUNT), *expected[COUNT];
    for (size_t i = 0; i < COUNT; i++) expected[i] = naive_reverse_complement(t, strings[i]);
    for (nvb_layout layout = NVB_CONCATENATED; layout <= NVB_STRIDED; layout++) {
        nvb_owned_strings *other = new_strings(t);
        const nvb_owned_strings *set =
            convert(t, upload(t, NVB_DNA_N, strings, COUNT), NVB_DNA_N, layout);
        CHECK_OK(t,
                 nvb_strings_reverse_complement(test_stream(t), &set->view, other, test_error(t)));
        check_set(t, other, other, expected, COUNT);
    }
    nvb_owned_strings *other = new_strings(t);
    CHECK_OK(t, nvb_strings_reverse_complement(test_stream(t),
                                               &upload(t, NVB_IUPAC, &LETTERS[NVB_IUPAC], 1)->view,
                                               other, test_error(t)));
    check_set(t, other, other, (const char *[]){"NVHMDRWABSYCKGT="}, 1);
}

static void lists_seeds_and_views_them(test_run *t) {
    enum { COUNT = 40, LENGTH = 11, STEP = 4 };
    const char **strings = draw(t, "ACGT", COUNT),
               **expected = TEST_ARRAY(t, const char *, 40 * COUNT);
    const nvb_owned_strings *set = upload(t, NVB_DNA, strings, COUNT);
    nvb_lists *seeds = TEST_ARRAY(t, nvb_lists, 1);
    test_defer(t, release_lists, seeds);
    CHECK_OK(t, nvb_strings_seeds(test_stream(t), &set->view, LENGTH, STEP, seeds, test_error(t)));
    const uint64_t *offsets = test_fetch(t, seeds->offsets.data, seeds->offsets.bytes);
    size_t total = 0;
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t at = 0; at + LENGTH <= strlen(strings[i]); at += STEP)
            expected[total++] = test_format(t, "%.*s", LENGTH, strings[i] + at);
        CHECK_EQUAL(t, offsets[i + 1], total);
    }
    nvb_owned_strings *views = new_strings(t);
    CHECK_OK(t, nvb_strings_infixes(test_stream(t), &set->view, seeds->items.data, seeds->total,
                                    views, test_error(t)));
    check_set(t, views, set, expected, total);
    const nvb_owned_strings *copy = convert(t, views, NVB_DNA_N, NVB_STRIDED);
    check_set(t, copy, copy, expected, total);
}

static void refuses_what_is_no_string(test_run *t) {
    nvb_stream *stream = test_stream(t);
    nvb_error *err = test_error(t);
    nvb_owned_strings *out = new_strings(t);
    const char *letters[] = {"ACGT", "", test_format(t, "%s-N", test_random_text(t, "ACGT", 70)),
                             "N"};
    CHECK_REFUSED(t, nvb_strings_upload(stream, NVB_DNA, letters, NULL, 4, out, err),
                  "string 2, offset 70: '-'");
    CHECK(t, !out->words.data && !out->view.count);
    CHECK_REFUSED(t, nvb_strings_upload(stream, (nvb_alphabet)9, letters, NULL, 1, out, err),
                  "unknown alphabet");
    const nvb_owned_strings *set = upload(t, NVB_PROTEIN, letters, 2);
    CHECK_REFUSED(t, nvb_strings_reverse_complement(stream, &set->view, out, err),
                  "no other strand");
    const nvb_infix infixes[] = {{0, 1, 4}, {0, 1, 5}};
    CHECK_REFUSED(t,
                  nvb_strings_infixes(stream, &set->view,
                                      nvb_share(stream, infixes, sizeof infixes), 2, out, err),
                  "infix 1");
    nvb_lists seeds;
    CHECK_REFUSED(t, nvb_strings_seeds(stream, &set->view, 3, 0, &seeds, err), "a step");
}

typedef struct {
    const nvb_owned_strings *from;
    nvb_layout layout;
} conversion;

static void convert_once(test_run *t, void *context) {
    const conversion *c = context;
    nvb_owned_strings copy;
    CHECK_OK(t, nvb_strings_convert(test_stream(t), &c->from->view, NVB_DNA, c->layout, &copy,
                                    test_error(t)));
    nvb_owned_strings_free(&copy);
}

static void measures_conversion(test_run *t) {
    enum { LENGTH = 150 };
    const size_t count = nvb_stream_on_gpu(test_stream(t)) ? 1 << 20 : 1 << 16;
    const char *read = test_random_text(t, "ACGT", LENGTH),
               **reads = TEST_ARRAY(t, const char *, count);
    for (size_t i = 0; i < count; i++) reads[i] = read;
    const nvb_owned_strings *text = upload(t, NVB_ASCII, reads, count);
    test_measure(t, "packing text", (double)count * LENGTH, "symbols", convert_once,
                 &(conversion){text, NVB_CONCATENATED});
    test_measure(t, "concatenated to strided", (double)count * LENGTH, "symbols", convert_once,
                 &(conversion){convert(t, text, NVB_DNA, NVB_CONCATENATED), NVB_STRIDED});
}

static const test_case CASES[] = {
    {"numbers each alphabet's letters", numbers_each_alphabet, BOTH_BACK_ENDS},
    {"converts between all layouts", converts_between_all_layouts, BOTH_BACK_ENDS},
    {"takes the other strand", takes_the_other_strand, BOTH_BACK_ENDS},
    {"lists seeds, and views them", lists_seeds_and_views_them, BOTH_BACK_ENDS},
    {"refuses what is no string", refuses_what_is_no_string, BOTH_BACK_ENDS},
    {"throughput", measures_conversion, BENCHMARK},
};
TEST_SUITE(library_strings_suite, "string-set", CASES);
