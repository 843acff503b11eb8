#include "nvbio-test/index/naive_index.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio-test/strings/naive_strings.h"

static int compare_suffixes(const void *a, const void *b, void *text) {
    const char *x = (const char *)text + *(const uint64_t *)a;
    const char *y = (const char *)text + *(const uint64_t *)b;
    while (*x && *x == *y) x++, y++;
    return *x - *y;
}

const uint64_t *naive_suffix_array(test_run *t, const char *text) {
    const uint64_t rows = strlen(text) + 1;
    uint64_t *starts = TEST_ARRAY(t, uint64_t, rows);
    for (uint64_t i = 0; i < rows; i++) starts[i] = i;
    qsort_r(starts, rows, sizeof *starts, compare_suffixes, test_format(t, "%s~", text));
    return starts;
}

const char *naive_fasta(test_run *t, const naive_reference *reference) {
    const char *text = "";
    for (size_t c = 0; c < reference->contigs; c++)
        text = test_format(t, "%s>c%zu\n%s\n", text, c, reference->letters[c]);
    return text;
}

typedef struct {
    uint64_t contig, gap, offset, bases;
} record;

typedef struct {
    test_run *t;
    const naive_reference *reference;
    nvb_build_options options;
    bool reverse;
    char *text;
    uint64_t n, runs, record_count;
    record *records;
    const uint64_t *starts;
    FILE *out;
} writer;

static void put(const writer *w, uint64_t value, size_t bytes) { fwrite(&value, bytes, 1, w->out); }
static size_t word_bytes(const writer *w) { return w->options.large ? 8 : 4; }
static void put_word(const writer *w, uint64_t value) { put(w, value, word_bytes(w)); }

static void cut_into_records(writer *w) {
    size_t room = 1;
    for (size_t c = 0; c < w->reference->contigs; c++) room += strlen(w->reference->letters[c]);
    w->text = test_alloc(w->t, room);
    w->records = TEST_ARRAY(w->t, record, room);
    for (size_t c = 0; c < w->reference->contigs; c++) {
        const char *letters = w->reference->letters[c];
        for (uint64_t at = 0; letters[at];) {
            const uint64_t gap = strspn(letters + at, "N");
            const record r = {c, gap, at + gap, strcspn(letters + at + gap, "N")};
            memcpy(w->text + w->n, letters + r.offset, r.bases);
            w->records[w->record_count++] = r;
            w->n += r.bases;
            w->runs += r.bases > 0;
            at = r.offset + r.bases;
        }
    }
    if (w->reverse) w->text = naive_reversed(w->t, w->text);
}

static void put_bwt(const writer *w, uint32_t block_shift) {
    const uint64_t rows = 4 * ((1U << block_shift) - 4 * word_bytes(w));
    uint64_t counts[4] = {0}, marker = 0;
    for (uint64_t first = 0; first <= w->n; first += rows) {
        const uint64_t before[4] = {counts[0], counts[1], counts[2], counts[3]};
        for (uint64_t row = first, byte = 0; row < first + rows; row++) {
            if (row <= w->n && w->starts[row] == 0) marker = row;
            const bool counted = row <= w->n && w->starts[row] > 0;
            const uint64_t base = counted ? naive_base(w->text[w->starts[row] - 1]) : 0;
            counts[base] += counted;
            byte = byte >> 2 | base << 6;
            if (row % 4 == 3) put(w, byte, 1);
        }
        for (int base = 0; base < 4; base++) put_word(w, before[base]);
    }
    put_word(w, marker);
    put_word(w, 0);
    for (uint64_t base = 0, sum = 0; base < 4; base++) put_word(w, sum += counts[base]);
}

static void put_prefix_tables(const writer *w) {
    const uint64_t length = w->options.prefix_length, keys = UINT64_C(1) << (2 * length);
    uint64_t *all = TEST_ARRAY(w->t, uint64_t, keys + 1);
    uint64_t *shorts = TEST_ARRAY(w->t, uint64_t, keys + 1);
    uint64_t *overflow = TEST_ARRAY(w->t, uint64_t, 2 * length);
    for (uint64_t row = w->n + 1, key = keys; row-- > 0; all[key]++) {
        if (w->starts[row] + length > w->n) {
            shorts[key]++;
            continue;
        }
        key = 0;
        for (uint64_t i = 0; i < length; i++)
            key = 4 * key + naive_base(w->text[w->starts[row] + i]);
    }
    for (uint64_t key = 0, low = 0, used = 0; key <= keys; low += all[key++]) {
        put_word(w, shorts[key] ? ~used : low);
        if (!shorts[key]) continue;
        overflow[2 * used] = low;
        overflow[2 * used++ + 1] = low + shorts[key];
    }
    for (uint64_t i = 0; i < 2 * length; i++) put_word(w, overflow[i]);
}

static void put_main_file(const writer *w) {
    const uint32_t shift = w->options.block_shift ? w->options.block_shift : 6U + w->options.large;
    const int32_t fields[] = {shift, 2, w->options.sample_shift, w->options.prefix_length,
                              w->reverse ? -5 : -1};
    put(w, 1, 4);
    put_word(w, w->n);
    fwrite(fields, sizeof fields, 1, w->out);
    put_word(w, w->reference->contigs);
    for (size_t c = 0; c < w->reference->contigs; c++)
        put_word(w, strlen(w->reference->letters[c]));
    put_word(w, w->runs);
    for (uint64_t i = 0, start = 0; i < w->record_count; i++) {
        const record r = w->records[w->reverse ? w->record_count - 1 - i : i];
        if (r.bases == 0) continue;
        put_word(w, start);
        put_word(w, r.contig);
        put_word(w, r.offset);
        start += r.bases;
    }
    put_bwt(w, shift);
    put_prefix_tables(w);
    for (size_t c = 0; c < w->reference->contigs; c++) fprintf(w->out, "c%zu\n", c);
    put(w, 0, 1);
}

static void put_samples(const writer *w) {
    put(w, 1, 4);
    for (uint64_t row = 0; row <= w->n; row += UINT64_C(1) << w->options.sample_shift)
        put_word(w, w->starts[row]);
}

static void put_records(const writer *w) {
    put(w, 1, 4);
    put_word(w, w->record_count);
    for (uint64_t i = 0; i < w->record_count; i++) {
        put_word(w, w->records[i].gap);
        put_word(w, w->records[i].bases);
        put(w, w->records[i].offset == w->records[i].gap, 1);
    }
}

static void put_text(const writer *w) {
    for (uint64_t i = 0, byte = 0; i < (w->n + 3) / 4 * 4; i++) {
        byte = byte >> 2 | (i < w->n ? naive_base(w->text[i]) : 0) << 6;
        if (i % 4 == 3) put(w, byte, 1);
    }
}

naive_file naive_index_file(test_run *t, const naive_reference *reference,
                            nvb_build_options options, nvb_bt2_file file) {
    static void (*const parts[NVB_BT2_FILES])(const writer *) = {
        put_main_file, put_samples, put_records, put_text, put_main_file, put_samples};
    writer w = {.t = t, .reference = reference, .options = options, .reverse = file > NVB_BT2_4};
    cut_into_records(&w);
    if (file != NVB_BT2_3 && file != NVB_BT2_4) w.starts = naive_suffix_array(t, w.text);
    naive_file result = {0};
    CHECK(t, (w.out = open_memstream(&result.bytes, &result.size)));
    parts[file](&w);
    fclose(w.out);
    test_defer(t, free, result.bytes);
    return result;
}
