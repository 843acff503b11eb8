#include "nvbio-test/strings/naive_genome.h"

#include <stdio.h>
#include <string.h>

#include "nvbio-test/strings/naive_genome_kernels.h"
#include "nvbio-test/strings/naive_strings.h"

naive_reference gappy_reference(test_run *t, size_t contigs, size_t longest) {
    const char **all = TEST_ARRAY(t, const char *, contigs);
    for (size_t c = 0; c < contigs; c++) {
        const size_t length = 1 + test_random(t, longest);
        char *letters = test_random_text(t, "ACGT", length);
        for (uint64_t gaps = test_random(t, 6); gaps > 0; gaps--) {
            const size_t at = test_random(t, length), size = 1 + test_random(t, gaps % 2 ? 80 : 2);
            memset(letters + at, 'N', NVB_MIN(size, length - at));
        }
        if (c == contigs / 2) letters[length / 2] = 'G';
        all[c] = letters;
    }
    return (naive_reference){all, contigs};
}

naive_genome naive_lay_out(test_run *t, const naive_reference *reference) {
    enum { NAME_BYTES = 24 };
    size_t room = 1;
    for (size_t c = 0; c < reference->contigs; c++)
        room += strlen(reference->letters[c]) + NVB_CONTIG_SPACING;
    char *letters = memset(test_alloc(t, room), 'N', room - 1), *text = test_alloc(t, room);
    char *names = test_alloc(t, NAME_BYTES * reference->contigs);
    nvb_contig *contigs = TEST_ARRAY(t, nvb_contig, reference->contigs);
    nvb_run *runs = TEST_ARRAY(t, nvb_run, room);
    uint64_t position = NVB_GENOME_MARGIN, bases = 0, run_count = 0, name = 0;
    for (uint32_t c = 0; c < reference->contigs; c++, position += NVB_CONTIG_SPACING) {
        const char *contig = reference->letters[c];
        contigs[c] = (nvb_contig){position, position + strlen(contig), name,
                                  (uint32_t)sprintf(names + name, "c%u", c)};
        name += contigs[c].name_length + 1;
        for (size_t i = 0; contig[i]; i++, position++) {
            if (contig[i] == 'N') continue;
            if (i == 0 || contig[i - 1] == 'N')
                runs[run_count++] = (nvb_run){bases, position, position, c};
            runs[run_count - 1].end++;
            letters[position - NVB_GENOME_MARGIN] = text[bases++] = contig[i];
        }
    }
    return (naive_genome){letters, position,           text,     names, contigs,
                          runs,    reference->contigs, run_count};
}

static size_t name_bytes_of(const naive_genome *naive) {
    const nvb_contig *last = &naive->contigs[naive->contig_count - 1];
    return last->name + last->name_length + 1;
}

static void release_genome(void *genome) { nvb_genome_free(genome); }

nvb_genome_view upload_genome(test_run *t, const naive_genome *naive) {
    nvb_stream *stream = test_stream(t);
    nvb_contig *contigs = TEST_ARRAY(t, nvb_contig, naive->contig_count);
    for (uint64_t c = 0; c < naive->contig_count; c++) {
        contigs[c] = naive->contigs[c];
        contigs[c].end -= contigs[c].begin;
        contigs[c].begin = 0;
    }
    nvb_run *runs = TEST_ARRAY(t, nvb_run, naive->run_count);
    for (uint64_t r = 0; r < naive->run_count; r++) {
        runs[r] = naive->runs[r];
        runs[r].begin -= naive->contigs[runs[r].contig].begin;
        runs[r].end -= naive->contigs[runs[r].contig].begin;
    }
    const nvb_genome_layout layout = {
        contigs, runs, naive->names, naive->contig_count, naive->run_count, name_bytes_of(naive)};
    const uint64_t length = strlen(naive->text);
    const nvb_dna_view d_text = {
        nvb_share(stream, naive_packed(t, naive->text), 8 * nvb_dna_words(length)), length};
    nvb_genome *genome = TEST_ARRAY(t, nvb_genome, 1);
    test_defer(t, release_genome, genome);
    nvb_genome_init(genome, stream, &layout, d_text);
    CHECK_OK(t, nvb_stream_finish(stream, test_error(t)));
    return genome->view;
}

static void check_tables(test_run *t, const nvb_genome_view *genome, const naive_genome *naive) {
    CHECK_EQUAL(t, genome->text_length, strlen(naive->text));
    CHECK_EQUAL(t, genome->run_count, naive->run_count);
    const nvb_run *runs = test_fetch(t, genome->runs, naive->run_count * sizeof *runs);
    for (uint64_t r = 0; r < naive->run_count; r++) {
        CHECK_EQUAL(t, runs[r].text, naive->runs[r].text);
        CHECK_EQUAL(t, runs[r].begin, naive->runs[r].begin);
        CHECK_EQUAL(t, runs[r].end, naive->runs[r].end);
        CHECK_EQUAL(t, runs[r].contig, naive->runs[r].contig);
    }
    const nvb_contig *contigs =
        test_fetch(t, genome->contigs, naive->contig_count * sizeof *contigs);
    for (uint64_t c = 0; c < naive->contig_count; c++) {
        CHECK_EQUAL(t, contigs[c].begin, naive->contigs[c].begin);
        CHECK_EQUAL(t, contigs[c].end, naive->contigs[c].end);
        CHECK_EQUAL(t, contigs[c].name, naive->contigs[c].name);
        CHECK_EQUAL(t, contigs[c].name_length, naive->contigs[c].name_length);
    }
    const size_t name_bytes = name_bytes_of(naive);
    CHECK(t, memcmp(test_fetch(t, genome->names, name_bytes), naive->names, name_bytes) == 0);
}

static void check_position(test_run *t, const naive_genome *naive, genome_query query,
                           const position_answer *answer) {
    uint64_t bases = 0, unknown = 0;
    for (uint32_t i = 0; i < 32; i++) {
        const uint64_t base = naive_base(naive_letter_at(naive, query.at + i));
        bases |= base % 4 << (2 * i);
        unknown |= base / 4 << (2 * i);
    }
    uint32_t unknown_count = 0;
    for (uint32_t i = 0; i < query.length; i++)
        unknown_count += naive_letter_at(naive, query.at + i) == 'N';
    CHECK_EQUAL(t, answer->bases, bases);
    CHECK_EQUAL(t, answer->unknown, unknown);
    CHECK_EQUAL(t, answer->base, naive_base(naive_letter_at(naive, query.at)));
    CHECK_EQUAL(t, answer->unknown_count, unknown_count);
    CHECK_EQUAL(t, answer->is_known, unknown_count == 0);
}

static uint32_t random_span(test_run *t) { return 1 + test_random(t, test_random(t, 2) ? 4 : 100); }

static void check_positions(test_run *t, const nvb_genome_view *genome, const naive_genome *naive) {
    enum { NEAR = 70, FAR = NVB_GENOME_MARGIN - 200 };
    nvb_stream *stream = test_stream(t);
    const uint64_t first = NVB_GENOME_MARGIN - NEAR, count = naive->end + NEAR - first;
    genome_query *queries = TEST_ARRAY(t, genome_query, count);
    for (uint64_t i = 0; i < count; i++) queries[i] = (genome_query){first + i, random_span(t)};
    queries[0].at = 0;
    queries[count - 1].at = naive->end + FAR;
    const genome_query_args args = {*genome, nvb_share(stream, queries, count * sizeof *queries),
                                    .answers = NVB_SCRATCH(stream, position_answer, count)};
    query_position_each(stream, &args, count);
    const position_answer *answers = test_fetch(t, args.answers, count * sizeof *answers);
    for (uint64_t i = 0, run = 0; i < count; i++) {
        while (run + 1 < naive->run_count && naive->runs[run + 1].begin <= queries[i].at) run++;
        CHECK_EQUAL(t, answers[i].run, run);
        check_position(t, naive, queries[i], &answers[i]);
    }
}

static void check_text(test_run *t, const nvb_genome_view *genome, const naive_genome *naive) {
    nvb_stream *stream = test_stream(t);
    const uint64_t length = strlen(naive->text), count = length + 2;
    genome_query *queries = TEST_ARRAY(t, genome_query, count);
    for (uint64_t i = 0; i < count; i++) queries[i] = (genome_query){i, random_span(t)};
    queries[count - 1].at = UINT64_MAX; /* A damaged index may locate a row anywhere. */
    const genome_query_args args = {*genome, nvb_share(stream, queries, count * sizeof *queries),
                                    .positions = NVB_SCRATCH(stream, uint64_t, count)};
    query_text_each(stream, &args, count);
    const uint64_t *positions = test_fetch(t, args.positions, count * sizeof *positions);
    for (uint64_t at = NVB_GENOME_MARGIN, i = 0; at < naive->end; at++) {
        if (naive_letter_at(naive, at) == 'N') continue;
        const bool in_one_run = !memchr(naive->letters + (at - NVB_GENOME_MARGIN), 'N',
                                        NVB_MIN(queries[i].length, naive->end - at));
        CHECK_EQUAL(t, positions[i++], in_one_run ? at : 0);
    }
    CHECK_EQUAL(t, positions[length], 0);
    CHECK_EQUAL(t, positions[length + 1], 0);
}

void check_genome(test_run *t, const nvb_genome_view *genome, const naive_genome *naive) {
    check_tables(t, genome, naive);
    check_positions(t, genome, naive);
    check_text(t, genome, naive);
}
