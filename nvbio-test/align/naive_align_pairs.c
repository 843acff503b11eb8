#include "nvbio-test/align/naive_align_pairs.h"

#include <string.h>

naive_pairs make_pairs(test_run *t, nvb_alphabet alphabet, size_t count,
                       nvb_align_options options) {
    return (naive_pairs){.pattern_alphabet = alphabet,
                         .text_alphabet = alphabet,
                         .count = count,
                         .patterns = TEST_ARRAY(t, const char *, count),
                         .texts = TEST_ARRAY(t, const char *, count),
                         .options = options};
}

char *mutated(test_run *t, const char *from, size_t length, const char *letters, uint32_t rarity) {
    enum { LONGEST_GAP = 4 };
    char *copy = test_alloc(t, (LONGEST_GAP + 1) * length + 1), *to = copy;
    for (size_t i = 0; i < length; i++) {
        const uint64_t change = test_random(t, 6 * (uint64_t)rarity);
        if (change == 0) {
            i += test_random(t, LONGEST_GAP);
            continue;
        }
        for (uint64_t n = change == 1 ? 1 + test_random(t, LONGEST_GAP) : 0; n > 0; n--)
            *to++ = letters[test_random(t, strlen(letters))];
        *to++ = change > 1 && change < 6 ? letters[test_random(t, strlen(letters))] : from[i];
    }
    return copy;
}

static void free_strings(void *strings) { nvb_owned_strings_free(strings); }
static void free_lists(void *lists) { nvb_lists_free(lists); }

nvb_strings upload_letters(test_run *t, nvb_alphabet alphabet, const char **letters, size_t count,
                           nvb_layout layout) {
    nvb_owned_strings *sets = TEST_ARRAY(t, nvb_owned_strings, 2);
    for (int s = 0; s < 2; s++) test_defer(t, free_strings, &sets[s]);
    CHECK_OK(t, nvb_strings_upload(test_stream(t), alphabet, letters, NULL, count, &sets[0],
                                   test_error(t)));
    if (layout == NVB_CONCATENATED) return sets[0].view;
    CHECK_OK(t, nvb_strings_convert(test_stream(t), &sets[0].view, alphabet, layout, &sets[1],
                                    test_error(t)));
    return sets[1].view;
}

void upload_pairs(test_run *t, naive_pairs *pairs, nvb_layout layout) {
    const size_t count = pairs->count;
    pairs->d_patterns = upload_letters(t, pairs->pattern_alphabet, pairs->patterns, count, layout);
    pairs->d_texts = upload_letters(t, pairs->text_alphabet, pairs->texts, count, layout);
    if (!pairs->qualities) return;
    pairs->d_qualities = upload_letters(t, NVB_ASCII, pairs->qualities, count, layout);
    pairs->options.qualities = &pairs->d_qualities;
}

found_pairs align_pairs(test_run *t, const naive_pairs *pairs, bool with_cigars,
                        const nvb_aligners *aligner) {
    nvb_stream *stream = test_stream(t);
    const size_t count = pairs->count, bytes = count * sizeof(nvb_align_result);
    nvb_align_result *d_results = nvb_scratch(stream, bytes);
    nvb_fill(stream, d_results, 0x55, bytes);
    nvb_lists *cigars = TEST_ARRAY(t, nvb_lists, 1), *wanted = with_cigars ? cigars : NULL;
    test_defer(t, free_lists, cigars);
    CHECK_OK(t,
             (aligner ? nvb_align_with(aligner, stream, &pairs->d_patterns, &pairs->d_texts, NULL,
                                       count, &pairs->options, d_results, wanted, test_error(t))
                      : nvb_align(stream, &pairs->d_patterns, &pairs->d_texts, NULL, count,
                                  &pairs->options, d_results, wanted, test_error(t))));
    found_pairs found = {.results = test_fetch(t, d_results, bytes)};
    if (!with_cigars) return found;
    found.offsets = test_fetch(t, cigars->offsets.data, (count + 1) * sizeof(uint64_t));
    found.cigar = test_fetch(t, cigars->items.data, cigars->total * sizeof(uint32_t));
    CHECK(t, cigars->count == count && found.offsets[count] == cigars->total);
    return found;
}

typedef struct {
    int32_t best, deletion, insertion;
} naive_cell;

enum { NONE = INT32_MIN / 2 };

typedef struct {
    const nvb_align_options *options;
    const char *qualities;
    uint8_t *pattern, *text;
    int64_t m, n, text_symbols;
    naive_cell *cells;
} naive_pair;

static uint8_t *symbols_of(test_run *t, nvb_alphabet alphabet, const char *letters) {
    uint8_t *symbols = test_alloc(t, strlen(letters));
    for (size_t i = 0; letters[i]; i++) symbols[i] = (uint8_t)nvb_symbol_of(alphabet, letters[i]);
    return symbols;
}

static naive_pair pair_at(test_run *t, const naive_pairs *pairs, size_t p) {
    return (naive_pair){&pairs->options,
                        pairs->qualities ? pairs->qualities[p] : NULL,
                        symbols_of(t, pairs->pattern_alphabet, pairs->patterns[p]),
                        symbols_of(t, pairs->text_alphabet, pairs->texts[p]),
                        (int64_t)strlen(pairs->patterns[p]),
                        (int64_t)strlen(pairs->texts[p]),
                        nvb_alphabet_size(pairs->text_alphabet),
                        NULL};
}

/* Of the symbols before i and j. */
static int32_t substitution(const naive_pair *pair, int64_t i, int64_t j) {
    const nvb_align_options *o = pair->options;
    const int a = pair->pattern[i - 1], b = pair->text[j - 1];
    if (o->matrix) return o->matrix[a * pair->text_symbols + b];
    if (a == b) return o->match;
    const int quality = pair->qualities ? pair->qualities[i - 1] - 33 : 40;
    if (quality >= 40) return -o->mismatch;
    return -(o->mismatch_least + (o->mismatch - o->mismatch_least) * quality / 40);
}

static bool in_band(const naive_pair *pair, int64_t i, int64_t j) {
    const int64_t band = (int64_t)NVB_MIN(pair->options->band, INT32_MAX);
    return j - i >= NVB_MIN(0, pair->n - pair->m) - band &&
           j - i <= NVB_MAX(0, pair->n - pair->m) + band;
}

static naive_cell *cell_at(const naive_pair *pair, int64_t i, int64_t j) {
    return &pair->cells[i * (pair->n + 1) + j];
}

static bool may_begin(const naive_pair *pair, int64_t i, int64_t j) {
    const nvb_align_mode mode = pair->options->mode;
    return mode == NVB_ALIGN_LOCAL || (i == 0 && (j == 0 || mode == NVB_ALIGN_SEMI_GLOBAL));
}

static bool may_end(const naive_pair *pair, int64_t i, int64_t j) {
    return may_begin(pair, pair->m - i, pair->n - j);
}

static nvb_align_result fill_matrix(const naive_pair *pair) {
    const int32_t open = pair->options->gap_open, extend = pair->options->gap_extend;
    nvb_align_result end = {.score = NONE};
    for (int64_t i = 0; i <= pair->m; i++) {
        for (int64_t j = 0; j <= pair->n; j++) {
            naive_cell *c = cell_at(pair, i, j);
            *c = (naive_cell){NONE, NONE, NONE};
            if (!in_band(pair, i, j)) continue;
            const naive_cell *up = i ? cell_at(pair, i - 1, j) : NULL;
            if (j) c->deletion = NVB_MAX(c[-1].deletion, c[-1].best - open) - extend;
            if (i) c->insertion = NVB_MAX(up->insertion, up->best - open) - extend;
            if (i && j) c->best = up[-1].best + substitution(pair, i, j);
            c->best = NVB_MAX(c->best, NVB_MAX(c->deletion, c->insertion));
            if (may_begin(pair, i, j)) c->best = NVB_MAX(c->best, 0);
            if (may_end(pair, i, j) && c->best > end.score)
                end = (nvb_align_result){c->best, 0, (uint64_t)i, 0, (uint64_t)j};
        }
    }
    return end;
}

/* The operation that ends the best alignment into a cell. */
static uint32_t last_operation(const naive_pair *pair, int64_t i, int64_t j) {
    const naive_cell *c = cell_at(pair, i, j);
    if (i && j) {
        const int32_t previous = cell_at(pair, i - 1, j - 1)->best;
        const bool begins_here = pair->options->mode == NVB_ALIGN_LOCAL && previous == 0;
        if (c->best == previous + substitution(pair, i, j) && !begins_here) return NVB_EDIT_MATCH;
    }
    return c->best == c->deletion    ? NVB_EDIT_DELETE
           : c->best == c->insertion ? NVB_EDIT_INSERT
                                     : NVB_EDIT_MATCH;
}

static void check_path(test_run *t, const naive_pair *pair, size_t p, const found_pairs *found) {
    int64_t i = (int64_t)found->results[p].pattern_end, j = (int64_t)found->results[p].text_end;
    bool in_gap = false;
    uint32_t wanted = NVB_EDIT_MATCH;
    for (uint64_t e = found->offsets[p + 1]; e-- > found->offsets[p];) {
        for (uint32_t n = nvb_edit_length(found->cigar[e]); n > 0; n--) {
            CHECK(t, in_gap || !may_begin(pair, i, j) || cell_at(pair, i, j)->best > 0);
            if (!in_gap) wanted = last_operation(pair, i, j);
            CHECK_EQUAL(t, nvb_edit_operation(found->cigar[e]), wanted);
            i -= wanted != NVB_EDIT_DELETE;
            j -= wanted != NVB_EDIT_INSERT;
            const naive_cell *c = cell_at(pair, i, j);
            in_gap = wanted != NVB_EDIT_MATCH &&
                     (wanted == NVB_EDIT_DELETE ? c->deletion : c->insertion) >
                         c->best - pair->options->gap_open;
        }
    }
    CHECK(t, !in_gap && cell_at(pair, i, j)->best == 0);
}

void check_cigar(test_run *t, const naive_pairs *pairs, size_t p, const found_pairs *found) {
    const naive_pair pair = pair_at(t, pairs, p);
    const nvb_align_result *result = &found->results[p];
    int64_t i = (int64_t)result->pattern_begin, j = (int64_t)result->text_begin, score = 0;
    CHECK(t, may_begin(&pair, i, j) && in_band(&pair, i, j));
    for (uint64_t e = found->offsets[p]; e < found->offsets[p + 1]; e++) {
        const uint32_t operation = nvb_edit_operation(found->cigar[e]);
        CHECK(t, nvb_edit_length(found->cigar[e]) > 0 && operation <= NVB_EDIT_DELETE);
        CHECK(t, e == found->offsets[p] || operation != nvb_edit_operation(found->cigar[e - 1]));
        if (operation != NVB_EDIT_MATCH) score -= pairs->options.gap_open;
        for (uint32_t n = nvb_edit_length(found->cigar[e]); n > 0; n--) {
            i += operation != NVB_EDIT_DELETE;
            j += operation != NVB_EDIT_INSERT;
            CHECK(t, i <= pair.m && j <= pair.n && in_band(&pair, i, j));
            score += operation == NVB_EDIT_MATCH ? substitution(&pair, i, j)
                                                 : -pairs->options.gap_extend;
        }
    }
    CHECK_EQUAL(t, result->pattern_end, i);
    CHECK_EQUAL(t, result->text_end, j);
    CHECK_EQUAL(t, result->score, score);
    CHECK(t, may_end(&pair, i, j));
}

void check_pairs(test_run *t, const naive_pairs *pairs, const nvb_aligners *aligner) {
    const found_pairs ends = align_pairs(t, pairs, false, aligner);
    const found_pairs traced = align_pairs(t, pairs, true, aligner);
    size_t max_cells = 0;
    for (size_t p = 0; p < pairs->count; p++)
        max_cells =
            NVB_MAX(max_cells, (strlen(pairs->patterns[p]) + 1) * (strlen(pairs->texts[p]) + 1));
    naive_cell *cells = TEST_ARRAY(t, naive_cell, max_cells);
    for (size_t p = 0; p < pairs->count; p++) {
        naive_pair pair = pair_at(t, pairs, p);
        pair.cells = cells;
        const nvb_align_result end = fill_matrix(&pair), *got = &ends.results[p];
        CHECK_THAT(t, memcmp(got, &end, sizeof end) == 0,
                   "in mode %d, %d at (%d, %d), not %d at (%d, %d), for '%s' and '%s'",
                   pairs->options.mode, (int)got->score, (int)got->pattern_end, (int)got->text_end,
                   (int)end.score, (int)end.pattern_end, (int)end.text_end, pairs->patterns[p],
                   pairs->texts[p]);
        CHECK_EQUAL(t, traced.results[p].score, end.score);
        CHECK_EQUAL(t, traced.results[p].pattern_end, end.pattern_end);
        CHECK_EQUAL(t, traced.results[p].text_end, end.text_end);
        check_cigar(t, pairs, p, &traced);
        check_path(t, &pair, p, &traced);
    }
}
