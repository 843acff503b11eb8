/* Packed strings, seeds, genomes and the text sink, against plain letters. */
#include <stdio.h>
#include <string.h>

#include "nvbio-test/strings/naive_genome.h"
#include "nvbio-test/strings/naive_strings.h"
#include "nvbio-test/strings/string_set_kernels.h"

static void check_strand(test_run *t, naive_string string, const unpacked_base *got) {
    const size_t length = strlen(string.letters);
    for (size_t i = 0; i < length; i++) {
        CHECK_EQUAL(t, got[i].string_length, length);
        CHECK_EQUAL(t, got[i].base, naive_base(string.letters[i]));
        CHECK_EQUAL(t, got[i].quality, string.qualities[i] - '!');
        for (size_t j = 0; j < NVB_MIN(length - i, 32); j++) {
            const uint32_t base = naive_base(string.letters[i + j]);
            CHECK_EQUAL(t, got[i].unknown >> (2 * j) & 3, base == NVB_N);
            if (base != NVB_N) CHECK_EQUAL(t, got[i].bases >> (2 * j) & 3, base);
        }
    }
}

static void check_packing(test_run *t, const naive_string *strings, size_t count) {
    nvb_stream *stream = test_stream(t);
    uint64_t *offsets = TEST_ARRAY(t, uint64_t, 2 * count + 1);
    for (size_t s = 0; s < 2 * count; s++)
        offsets[s + 1] = offsets[s] + strlen(strings[s / 2].letters);
    const uint64_t total = offsets[2 * count];
    const unpack_args args = {upload_strings(t, strings, count),
                              nvb_share(stream, offsets, (2 * count + 1) * sizeof *offsets),
                              NVB_SCRATCH(stream, unpacked_base, total)};
    unpack_string_each(stream, &args, 2 * count);
    const unpacked_base *got = test_fetch(t, args.out, total * sizeof *got);
    for (size_t s = 0; s < count; s++) {
        check_strand(t, strings[s], got + offsets[2 * s]);
        check_strand(t, naive_other_strand(t, strings[s]), got + offsets[2 * s + 1]);
    }
}

static naive_string random_string(test_run *t, const char *alphabet, size_t length) {
    const char *letters = test_random_text(t, alphabet, length);
    return (naive_string){letters, test_random_text(t, "!#+5?IJ~", length)};
}

static void packs_both_strands(test_run *t) {
    enum { LENGTHS = 170 };
    static const char *const alphabets[] = {"ACGT", "ACGTacgtNn", "ACGTRYU.-", "N"};
    for (size_t a = 0; a < NVB_COUNT_OF(alphabets); a++) {
        naive_string strings[LENGTHS];
        for (size_t i = 0; i < LENGTHS; i++) /* Every length, out of order. */
            strings[i] = random_string(t, alphabets[a], (i + a) * 37 % LENGTHS);
        check_packing(t, strings, LENGTHS);
    }
    const naive_string long_string = random_string(t, "ACGTACGTN", 5001);
    check_packing(t, &long_string, 1);
}

static void packs_among_empty_strings(test_run *t) {
    const naive_string empty = {"", ""}, word = random_string(t, "ACGTN", 32);
    const naive_string strings[] = {empty, empty, word, empty, {"c", "I"}, empty, empty};
    for (size_t count = 0; count <= NVB_COUNT_OF(strings); count++)
        check_packing(t, strings, count);
}

static void reads_other_bytes_as_n(test_run *t) {
    naive_string strings[255];
    for (int byte = 1; byte < 256; byte++) {
        char *letters = test_random_text(t, "ACGT", 65);
        for (int at = 0; at < 65; at += 9) letters[at] = (char)byte; /* Each place of eight. */
        strings[byte - 1] = (naive_string){letters, test_random_text(t, "5I", 65)};
        const uint32_t base = naive_base((char)byte);
        CHECK_EQUAL(t, nvb_base_of((char)byte), base);
        CHECK_EQUAL(t, nvb_letter_of(base), "ACGTN"[base]);
    }
    check_packing(t, strings, NVB_COUNT_OF(strings));
}

static void check_seeds(test_run *t, const seed_layout *l) {
    const uint32_t last = l->length - l->seed_length;
    uint32_t fewest = 1;
    for (uint32_t reach = 0; reach < last; reach += l->spacing) fewest++;
    CHECK_EQUAL(t, l->count, fewest);
    CHECK_EQUAL(t, l->offsets[0], 0);
    CHECK_EQUAL(t, l->offsets[fewest - 1], last);
    for (uint32_t s = 1; s < fewest; s++) {
        const uint32_t step = l->offsets[s] - l->offsets[s - 1], even = last / (fewest - 1);
        CHECK(t, step <= l->spacing && (step == even || step == even + 1));
    }
    CHECK_EQUAL(t, l->lone_offset, last / 2);
}

static void spreads_seeds_evenly(test_run *t) {
    enum { COUNT = 3000 };
    nvb_stream *stream = test_stream(t);
    seed_layout *layouts = TEST_ARRAY(t, seed_layout, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        seed_layout *l = &layouts[i];
        l->seed_length = 1 + test_random(t, 32);
        l->spacing = 1 + i / MAX_SEEDS;
        l->length = l->seed_length + i % MAX_SEEDS * (i % 7 ? 1 : l->spacing);
    }
    const seed_layout_args args = {NVB_SCRATCH(stream, seed_layout, COUNT)};
    nvb_copy(stream, args.layouts, layouts, COUNT * sizeof *layouts);
    lay_seeds_each(stream, &args, COUNT);
    layouts = test_fetch(t, args.layouts, COUNT * sizeof *layouts);
    for (uint32_t i = 0; i < COUNT; i++) check_seeds(t, &layouts[i]);
}

static void check_reference(test_run *t, naive_reference reference) {
    const naive_genome naive = naive_lay_out(t, &reference);
    const nvb_genome_view genome = upload_genome(t, &naive);
    check_genome(t, &genome, &naive);
}

static void looks_up_small_contigs(test_run *t) {
    for (size_t longest = 1; longest < 400; longest *= 7)
        for (size_t contigs = 1; contigs < 200; contigs *= 5)
            check_reference(t, gappy_reference(t, contigs, longest));
}

static void looks_up_uneven_runs(test_run *t) {
    const char *const letters[] = {
        "",   test_random_text(t, "N", 3000),     test_random_text(t, "ACGTNNNN", 20000),
        "",   test_random_text(t, "ACGT", 20000), "T",
        "NNN"};
    check_reference(t, (naive_reference){letters, NVB_COUNT_OF(letters)});
}

enum { SINK_TEXT_BYTES = 64, LONGEST_PUT = 40 };

/* Under 10^digits, and often beside a power of ten. */
static int64_t random_number(test_run *t, uint32_t digits) {
    uint64_t power = 1;
    for (uint64_t d = test_random(t, digits); d > 0; d--) power *= 10;
    const uint64_t choices[] = {power - 1, power, 10 * power - 1, test_random(t, 10 * power)};
    return (int64_t)choices[test_random(t, NVB_COUNT_OF(choices))];
}

static sink_put random_put(test_run *t) {
    sink_put put = {.kind = test_random(t, PUT_KINDS)};
    if (put.kind == PUT_CHAR) {
        put.value = 1 + test_random(t, 255);
    } else if (put.kind == PUT_DIGITS) {
        put.value = random_number(t, 8);
        put.length = 1 + test_random(t, 8);
    } else if (put.kind == PUT_NUMBER) {
        put.value = random_number(t, 16);
        if (test_random(t, 2)) put.value = -put.value;
    } else {
        put.length = test_random(t, LONGEST_PUT);
        put.value = test_random(t, SINK_TEXT_BYTES - put.length + 1);
    }
    return put;
}

static size_t print_put(char *out, sink_put put, const char *text, const char *reversed) {
    const int length = (int)put.length;
    const long long value = put.value;
    switch (put.kind) {
    case PUT_CHAR: return snprintf(out, LONGEST_PUT, "%c", (int)value);
    case PUT_TEXT: return snprintf(out, LONGEST_PUT, "%.*s", length, text + value);
    case PUT_REVERSED:
        return snprintf(out, LONGEST_PUT, "%.*s", length,
                        reversed + (SINK_TEXT_BYTES - value - length));
    case PUT_DIGITS: return snprintf(out, LONGEST_PUT, "%0*lld", length, value);
    case PUT_NUMBER: return snprintf(out, LONGEST_PUT, "%lld", value);
    default: return snprintf(out, LONGEST_PUT, "\tYT:Z:UU\n");
    }
}

/* Texts lie under a word apart, so a stray store lands on a neighbour or on the filler. */
static void sinks_text_at_every_alignment(test_run *t) {
    enum { COUNT = 8 * 1000, ROOM = COUNT * (MAX_PUTS * LONGEST_PUT + 8), FILLER = '#' };
    nvb_stream *stream = test_stream(t);
    const char *text = test_random_text(t, "abcdefghijklmnopqrstuvwxyz\x80\xff", SINK_TEXT_BYTES);
    const char *reversed = naive_reversed(t, text);
    sink_script *scripts = TEST_ARRAY(t, sink_script, COUNT);
    uint64_t *lengths = TEST_ARRAY(t, uint64_t, COUNT), end = 0;
    char *expected = memset(test_alloc(t, ROOM), FILLER, ROOM);
    for (size_t i = 0; i < COUNT; i++) {
        sink_script *script = &scripts[i];
        if (i % 8 == 0) {
            script->put_count = test_random(t, MAX_PUTS + 1);
            for (uint32_t p = 0; p < script->put_count; p++) script->puts[p] = random_put(t);
        } else {
            *script = scripts[i - 1];
        }
        while (end % 8 != i % 8) end++;
        script->start = end;
        for (uint32_t p = 0; p < script->put_count; p++)
            end += print_put(expected + end, script->puts[p], text, reversed);
        expected[end] = FILLER;
        lengths[i] = end - script->start;
    }

    sink_script_args args = {nvb_share(stream, scripts, COUNT * sizeof *scripts),
                             nvb_share(stream, text, SINK_TEXT_BYTES), NULL,
                             NVB_SCRATCH(stream, uint64_t, COUNT)};
    for (int writes = 0; writes < 2; writes++) {
        if (writes) {
            args.out = nvb_scratch(stream, ROOM);
            nvb_fill(stream, args.out, FILLER, ROOM);
        }
        run_sink_script_each(stream, &args, COUNT);
        const uint64_t *counted = test_fetch(t, args.lengths, COUNT * sizeof *counted);
        for (size_t i = 0; i < COUNT; i++) CHECK_EQUAL(t, counted[i], lengths[i]);
    }
    const char *got = test_fetch(t, args.out, ROOM);
    for (size_t i = 0; i < ROOM; i++)
        CHECK_THAT(t, got[i] == expected[i], "byte %zu starts '%.16s', not '%.16s'", i, got + i,
                   expected + i);
}

static const test_case CASES[] = {
    {"packs both strands at every length", packs_both_strands, BOTH_BACK_ENDS},
    {"packs among empty strings", packs_among_empty_strings, BOTH_BACK_ENDS},
    {"reads every other byte as N", reads_other_bytes_as_n, BOTH_BACK_ENDS},
    {"spreads seeds evenly", spreads_seeds_evenly, BOTH_BACK_ENDS},
    {"looks up a genome of small contigs", looks_up_small_contigs, BOTH_BACK_ENDS},
    {"looks up a genome of uneven runs", looks_up_uneven_runs, BOTH_BACK_ENDS},
    {"sinks text at every alignment", sinks_text_at_every_alignment, BOTH_BACK_ENDS},
};
TEST_SUITE(string_set_suite, "string-set", CASES);
