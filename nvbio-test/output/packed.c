/* Sorting packs and unpacks every record, which must then be what it would have been. */
#include <stdlib.h>
#include <string.h>

#include "nvbio-test/mapper/mapping.h"

enum { PAIRS = 400, CONTIG_LENGTH = 3000 };

static char *mutate(test_run *t, char *letters) {
    const size_t length = strlen(letters);
    if (length < 60) return letters;
    for (uint64_t left = test_random(t, 5); left > 0; left--)
        letters[test_random(t, length)] = "ACGTN"[test_random(t, 5)];
    const int cut = 20 + (int)test_random(t, length - 40);
    switch (test_random(t, 8)) {
    case 0: return test_format(t, "%.*s%s", cut, letters, letters + cut + 1 + test_random(t, 4));
    case 1: return test_format(t, "%.*sGAT%s", cut, letters, letters + cut);
    case 2: return test_format(t, "%s%s", test_random_text(t, "ACGT", 35), letters);
    case 3: return test_random_text(t, "ACGTN", length);
    default: return letters;
    }
}

static const char *draw_name(test_run *t, size_t pair, int mate) {
    switch (pair % 8) {
    case 0: return test_format(t, "/%d", mate + 1);
    case 1: return test_format(t, " ZZ:i:%zu", pair);
    case 2: return test_format(t, "@r%zu/%d \xc3\xa9\tx", pair, mate + 1);
    case 3: return test_format(t, "%0300zu", pair);
    default: return test_format(t, "A00123:45:HXDSXX:%zu:1101:%zu 1:N:0:ACGT", pair % 3, pair);
    }
}

/* The contigs share a repeat, and one has Ns. Some mates lie on different ones. */
static mapping_target make_reads(test_run *t, mapping_job *job) {
    static const char *const QUALITIES[] = {"F", "F#", "#,:F", "#(-27<AF", "!\"#$%&'()*+I", "!~5"};
    char *contigs[] = {test_random_text(t, "ACGT", CONTIG_LENGTH),
                       test_random_text(t, "ACGT", CONTIG_LENGTH)};
    memcpy(contigs[1], contigs[0] + 500, 900);
    memset(contigs[1] + 2000, 'N', 3);
    text_buffer files[2] = {0};
    for (size_t pair = 0; pair < PAIRS; pair++) {
        const size_t at = test_random(t, CONTIG_LENGTH - 450);
        for (int mate = 0; mate < 2; mate++) {
            const char *contig = contigs[(pair + (mate && pair % 11 == 0)) % 2];
            const char *letters =
                mutate(t, cut_sequence(t, contig + at + 200 * mate, test_random(t, 200), mate));
            append_read(
                t, &files[mate], draw_name(t, pair, mate), letters,
                test_random_text(t, QUALITIES[pair % NVB_COUNT_OF(QUALITIES)], strlen(letters)));
        }
    }
    job->paths[0] = save_text(t, "1.fq", &files[0]);
    job->paths[1] = save_text(t, "2.fq", &files[1]);
    return make_target(t, (const char *const *)contigs, 2);
}

typedef struct {
    long key;
    const char *text;
} keyed_line;

static int compare_lines(const void *first, const void *second) {
    const keyed_line *a = first, *b = second;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->text < b->text ? -1 : 1;
}

static const char *sort_lines(test_run *t, const char *header, char *lines) {
    keyed_line *keyed = TEST_ARRAY(t, keyed_line, strlen(lines) / 20);
    size_t count = 0;
    for (char *line, *rest = lines + strlen(header); *(line = strsep(&rest, "\n")); count++) {
        char *at = NULL;
        const long flags = strtol(strchr(line, '\t'), &at, 10);
        const long contig = at[1] == '*' ? 2 : at[2] - '0';
        const long position = strtol(strchr(at + 1, '\t'), NULL, 10);
        keyed[count] =
            (keyed_line){(contig << 32) + 2 * position + !!(flags & NVB_SAM_REVERSE), line};
    }
    qsort(keyed, count, sizeof *keyed, compare_lines);
    text_buffer sorted = {0};
    append(t, &sorted, "%s", header);
    for (size_t i = 0; i < count; i++) append(t, &sorted, "%s\n", keyed[i].text);
    return sorted.bytes;
}

static void sorted_records_are_the_unsorted_ones(test_run *t) {
    mapping_job job = {.header = "@SQ\tSN:c0\tLN:3000\n@SQ\tSN:c1\tLN:3000\n", .batch_reads = 200};
    const mapping_target target = make_reads(t, &job);
    const char *second = job.paths[1];
    for (unsigned round = 0; round < 16; round++) {
        nvb_map_options options = nvb_map_defaults(round & 1);
        options.marks_mismatches = round & 2;
        options.max_reported = round % 3 ? 0 : 3;
        options.trimming.left = round % 5;
        const nvb_record_style style = {round & 4 ? (1 << NVB_TAGS) - 1 : NVB_USUAL_TAGS,
                                        round == 3, round % 5 == 1, round % 5 == 2, false};
        job.options = &options;
        job.style = &style;
        job.paths[1] = round % 7 == 6 ? NULL : second;
        job.read_group = round & 8 ? "group" : NULL;
        job.sort_memory = NULL;
        const char *expected = sort_lines(t, job.header, map_to_text(t, &target, job));
        job.sort_memory = &(nvb_sort_memory){1, round & 8 ? 0 : 1 << 20, 0, 1 << 20};
        check_same_text(t, test_format(t, "round %u", round), map_to_text(t, &target, job),
                        expected);
    }
}

static const test_case CASES[] = {
    {"sorted records are the unsorted ones", sorted_records_are_the_unsorted_ones, BOTH_BACK_ENDS},
};
TEST_SUITE(packed_suite, "output", CASES);
