/* The mapper, from FASTQ files to SAM, against reads whose origin is known. */
#include <stdlib.h>
#include <string.h>

#include "nvbio-test/faults/injector.h"
#include "nvbio-test/mapper/naive_sam.h"
#include "nvbio-test/mapper/pairs.h"
#include "nvbio/mapper/mapq.h"

enum { MARGIN = 20 }; /* Around a read's origin, for the naive aligner. */

typedef struct {
    long contig, position;
    size_t length;
    bool reverse;
    const char *letters, *qualities;
} planted_read;

/* Gives the read a few mismatches or Ns and perhaps a gap: too few to hide every seed. */
static void plant(test_run *t, const naive_reference *reference, planted_read *read,
                  text_buffer *fastq) {
    const size_t length = read->length;
    char *letters =
        cut_sequence(t, reference->letters[read->contig] + read->position, length + MARGIN, false);
    if (length >= 90 && test_random(t, 2)) {
        const size_t at = 5 + test_random(t, length - 15), gap = 1 + test_random(t, 4);
        const bool deletes = test_random(t, 2);
        memmove(letters + at + (deletes ? 0 : gap), letters + at + (deletes ? gap : 0),
                length - at);
    }
    for (size_t errors = test_random(t, 1 + length / 40); errors > 0; errors--) {
        char *letter = &letters[test_random(t, length)];
        *letter = test_random(t, 5) ? other_base(*letter) : 'N';
    }
    read->letters = cut_sequence(t, letters, length, false);
    read->qualities = test_random_text(t, "!*+5>?HIII~", length);
    append_read(t, fastq, test_format(t, "r%zu", fastq->size),
                cut_sequence(t, letters, length, read->reverse), read->qualities);
}

/* Mate 1 and mate 2 alternate. */
static const planted_read *plant_pairs(test_run *t, const naive_reference *reference, size_t pairs,
                                       mapping_job *job) {
    planted_read *reads = TEST_ARRAY(t, planted_read, 2 * pairs);
    text_buffer files[2] = {0};
    for (size_t i = 0; i < pairs; i++) {
        const long contig = (long)test_random(t, reference->contigs);
        const long begin = MARGIN + (long)test_random(t, strlen(reference->letters[contig]) - 600);
        const long end = begin + 220 + (long)test_random(t, 260);
        for (size_t mate = 0; mate < 2; mate++) {
            const size_t length = 36 + test_random(t, 165);
            const bool reverse = mate == i % 2;
            reads[2 * i + mate] = (planted_read){.contig = contig,
                                                 .position = reverse ? end - (long)length : begin,
                                                 .length = length,
                                                 .reverse = reverse};
            plant(t, reference, &reads[2 * i + mate], &files[mate]);
        }
    }
    job->paths[0] = save_text(t, "1.fq", &files[0]);
    job->paths[1] = save_text(t, "2.fq", &files[1]);
    return reads;
}

static void check_planted(test_run *t, const naive_reference *reference, const nvb_scoring *scoring,
                          const planted_read *read, const sam_line *line) {
    check_record(t, reference, scoring, line);
    CHECK_EQUAL(t, line->contig, read->contig);
    CHECK_EQUAL(t, line->flags & NVB_SAM_REVERSE, read->reverse ? NVB_SAM_REVERSE : 0);
    CHECK(t,
          labs(line->position - read->position) < (scoring->local ? (long)read->length : MARGIN));
    CHECK_TEXT(t, line->letters, read->letters);
    for (size_t i = 0; i < read->length; i++)
        CHECK_EQUAL(t, line->qualities[read->reverse ? read->length - 1 - i : i],
                    read->qualities[i]);
    const long best = naive_best_score(t, scoring, line,
                                       reference->letters[read->contig] + read->position - MARGIN,
                                       read->length + 2 * MARGIN);
    CHECK_THAT(t, integer_tag(line, "AS") == best, "%s, of %zu bases, could score %ld: %s %s",
               line->name, read->length, best, line->cigar, line->tags);
    CHECK_EQUAL(t, integer_tag(line, "XS"), NVB_NO_SCORE);
}

static long mapq_without_second(const nvb_map_options *options, const sam_line *lines,
                                size_t mates) {
    long best = 0, min = 0, perfect = 0;
    for (size_t mate = 0; mate < mates; mate++) {
        const uint32_t length = (uint32_t)strlen(lines[mate].letters);
        best += integer_tag(&lines[mate], "AS");
        min += (long)nvb_length_function_at(options->min_score, length);
        perfect += (long)length * options->scoring.match;
    }
    return naive_mapq(best, NVB_NO_SCORE, min, perfect, options->scoring.local);
}

static void finds_planted(test_run *t, size_t mates) {
    enum { TEMPLATES = 200 };
    const char *contigs[] = {test_random_text(t, "ACGT", 9000), test_random_text(t, "ACGT", 701),
                             test_random_text(t, "ACGT", 20000)};
    const mapping_target target = make_target(t, contigs, NVB_COUNT_OF(contigs));
    for (int run = 0; run < 4; run++) {
        nvb_map_options options = nvb_map_defaults(run % 2);
        if (run >= 2)
            options.scoring = (nvb_scoring){3 * (run % 2), 5, 1, 2, {7, 1}, {3, 4}, 2, run % 2, 0};
        mapping_job job = {.options = &options};
        const planted_read *reads = plant_pairs(t, &target.reference, TEMPLATES, &job);
        if (mates == 1) job.paths[1] = NULL;
        const sam_line *lines = map_to_lines(t, &target, job, mates * TEMPLATES);
        for (size_t i = 0; i < mates * TEMPLATES; i++) {
            check_planted(t, &target.reference, &options.scoring, &reads[i * 2 / mates], &lines[i]);
            CHECK(t, strstr(lines[i].tags, mates == 2 ? "YT:Z:CP" : "YT:Z:UU"));
            CHECK_EQUAL(t, lines[i].mapq,
                        mapq_without_second(&options, &lines[i - i % mates], mates));
        }
    }
}

static void finds_planted_reads(test_run *t) { finds_planted(t, 1); }
static void finds_planted_pairs(test_run *t) { finds_planted(t, 2); }

static void matches_the_mapq_tables(test_run *t) {
    static const int32_t ranges[] = {0, 1, 7, 10, 20, 25, 30, 50, 60, 91, 100, 144, 200, 500};
    for (size_t i = 0; i < 2 * NVB_COUNT_OF(ranges); i++) {
        const bool local = i % 2;
        const int32_t min = local ? 56 : -ranges[i / 2], perfect = min + ranges[i / 2];
        for (int32_t best = min; best <= perfect; best++) {
            for (int32_t other = min - 1; other <= best; other++) {
                const int32_t second = other < min ? NVB_NO_SCORE : other;
                CHECK_EQUAL(t, nvb_mapq(best, second, min, perfect, local),
                            naive_mapq(best, second, min, perfect, local));
            }
        }
    }
}

/* Each read has a copy that differs from it in some places, and a second that differs in more. */
static void weighs_the_second_best_place(test_run *t) {
    enum { SIDE = 8, READS = SIDE * SIDE, L = 100, STRIDE = 150 };
    char *contigs[] = {test_random_text(t, "ACGT", READS * STRIDE),
                       test_random_text(t, "ACGT", READS * STRIDE)};
    text_buffer fastq = {0};
    for (size_t i = 0; i < READS; i++) {
        const char *letters = test_random_text(t, "ACGT", L);
        append_read(t, &fastq, "r", letters, NULL);
        for (size_t c = 0; c < 2; c++) {
            char *copy = memcpy(contigs[c] + i * STRIDE + MARGIN, letters, L);
            for (size_t e = 0; e < (c ? i / SIDE : i % SIDE); e++)
                copy[10 + 7 * e] = other_base(copy[10 + 7 * e]);
        }
    }
    const mapping_target target = make_target(t, (const char *const *)contigs, 2);
    for (int local = 0; local < 2; local++) {
        const nvb_map_options options = nvb_map_defaults(local);
        const mapping_job job = {.paths = {save_text(t, "r.fq", &fastq)}, .options = &options};
        const sam_line *lines = map_to_lines(t, &target, job, READS);
        for (size_t i = 0; i < READS; i++) {
            long scores[2];
            for (size_t c = 0; c < 2; c++)
                scores[c] = naive_best_score(t, &options.scoring, &lines[i],
                                             contigs[c] + i * STRIDE, L + 2 * MARGIN);
            const long best = NVB_MAX(scores[0], scores[1]), second = NVB_MIN(scores[0], scores[1]);
            check_record(t, &target.reference, &options.scoring, &lines[i]);
            CHECK_EQUAL(t, integer_tag(&lines[i], "AS"), best);
            CHECK_EQUAL(t, integer_tag(&lines[i], "XS"), second);
            CHECK_EQUAL(t, lines[i].mapq,
                        naive_mapq(best, second, local ? 56 : -60, local ? 2 * L : 0, local));
        }
    }
}

static void filters_reads(test_run *t) {
    static const struct {
        size_t length, unknown;
        const char *tags[2]; /* In each mode; NULL if it aligns. */
    } cases[] = {
        {0, 0, {"LN", "LN"}},    {1, 1, {"LN", "LN"}},  {20, 0, {NULL, "SC"}},
        {20, 4, {"NS", "NS"}},   {22, 0, {NULL, NULL}}, {59, 8, {NULL, NULL}},
        {59, 9, {"NS", "NS"}},   {60, 9, {NULL, NULL}}, {100, 15, {NULL, NULL}},
        {100, 16, {"NS", "NS"}},
    };
    const char *contig = test_random_text(t, "ACGT", 1000);
    const mapping_target target = make_target(t, &contig, 1);
    text_buffer fastq = {0};
    for (size_t i = 0; i < NVB_COUNT_OF(cases); i++)
        append_read(
            t, &fastq, "r",
            memset(cut_sequence(t, contig + 100, cases[i].length, i % 2), 'N', cases[i].unknown),
            NULL);
    for (int local = 0; local < 2; local++) {
        const nvb_map_options options = nvb_map_defaults(local);
        const mapping_job job = {.paths = {save_text(t, "r.fq", &fastq)}, .options = &options};
        const sam_line *lines = map_to_lines(t, &target, job, NVB_COUNT_OF(cases));
        for (size_t i = 0; i < NVB_COUNT_OF(cases); i++) {
            const char *filter = cases[i].tags[local];
            if (filter)
                CHECK_TEXT(t, lines[i].tags, test_format(t, "YT:Z:UU\tYF:Z:%s", filter));
            else
                check_record(t, &target.reference, &options.scoring, &lines[i]);
        }
    }
}

static void meets_ns_and_contig_ends(test_run *t) {
    const char *whole = test_random_text(t, "ACGT", 3000);
    char *contigs[] = {cut_sequence(t, whole, 1000, false),
                       cut_sequence(t, whole + 1000, 2000, false)};
    memset(contigs[1] + 500, 'N', 20);
    memset(contigs[1] + 1000, 'N', 1);
    const mapping_target target = make_target(t, (const char *const *)contigs, 2);
    static const struct {
        long begin, length, contig;
        const char *cigars[2]; /* In each mode; NULL where ties leave it open. */
    } cases[] = {
        {0, 60, 0, {"60M", "60M"}},       {940, 60, 0, {"60M", "60M"}},
        {1000, 60, 1, {"60M", "60M"}},    {2940, 60, 1, {"60M", "60M"}},
        {998, 80, 1, {NULL, "2S78M"}},    {922, 80, 0, {NULL, "78M2S"}},
        {900, 130, 0, {"*", "100M30S"}},  {970, 130, 1, {"*", "30S100M"}},
        {1435, 150, 1, {"150M", "150M"}}, {1450, 120, 1, {"*", NULL}},
        {1970, 60, 1, {"60M", "60M"}},    {1425, 80, 1, {"80M", "75M5S"}},
    };
    text_buffer fastq = {0};
    for (size_t i = 0; i < 2 * NVB_COUNT_OF(cases); i++)
        append_read(t, &fastq, test_format(t, "case%zu", i / 2),
                    cut_sequence(t, whole + cases[i / 2].begin, cases[i / 2].length, i % 2), NULL);
    for (int local = 0; local < 2; local++) {
        const nvb_map_options options = nvb_map_defaults(local);
        const mapping_job job = {.paths = {save_text(t, "r.fq", &fastq)}, .options = &options};
        const sam_line *lines = map_to_lines(t, &target, job, 2 * NVB_COUNT_OF(cases));
        for (size_t i = 0; i < 2 * NVB_COUNT_OF(cases); i++) {
            const char *cigar = cases[i / 2].cigars[local];
            if (cigar) CHECK_TEXT(t, lines[i].cigar, cigar);
            if (*lines[i].cigar == '*' && (cigar || local)) continue;
            check_record(t, &target.reference, &options.scoring, &lines[i]);
            CHECK_EQUAL(t, lines[i].contig, cases[i / 2].contig);
            CHECK(t, integer_tag(&lines[i], "XN") <= cases[i / 2].length * 15 / 100);
        }
    }
}

static void takes_reads_of_any_length(test_run *t) {
    static const size_t lengths[] = {50000,
                                     0,
                                     1,
                                     2,
                                     3,
                                     15,
                                     16,
                                     17,
                                     31,
                                     32,
                                     33,
                                     63,
                                     64,
                                     65,
                                     127,
                                     128,
                                     129,
                                     255,
                                     256,
                                     257,
                                     511,
                                     512,
                                     513,
                                     1023,
                                     1024,
                                     4097,
                                     16384,
                                     32769,
                                     NVB_MAX_READ_BASES};
    const char *contig = test_random_text(t, "ACGT", 70000);
    const mapping_target target = make_target(t, &contig, 1);
    text_buffer fastq = {0};
    for (size_t i = 0; i < NVB_COUNT_OF(lengths); i++) {
        char *letters = cut_sequence(t, contig + 100 * i, lengths[i] + 2, false);
        const size_t middle = lengths[i] / 2;
        if (lengths[i] > 100) memmove(letters + middle, letters + middle + 2, lengths[i] - middle);
        for (size_t at = 200; at + 200 < lengths[i]; at += 401)
            letters[at] = other_base(letters[at]);
        append_read(t, &fastq, test_format(t, "length%zu", lengths[i]),
                    cut_sequence(t, letters, lengths[i], i % 2), NULL);
    }
    for (int local = 0; local < 3; local++) {
        const nvb_map_options options =
            local == 2 ? nvb_variant_calling_defaults() : nvb_map_defaults(local);
        const mapping_job job = {.paths = {save_text(t, "r.fq", &fastq)}, .options = &options};
        const sam_line *lines = map_to_lines(t, &target, job, NVB_COUNT_OF(lengths));
        for (size_t i = 0; i < NVB_COUNT_OF(lengths); i++) {
            CHECK_EQUAL(t, strlen(lines[i].letters), NVB_MAX(lengths[i], 1));
            const bool aligns = lengths[i] >= (local == 2 ? 24 : local ? 22 : 2);
            CHECK_EQUAL(t, !(lines[i].flags & NVB_SAM_UNMAPPED), aligns);
            if (aligns) check_record(t, &target.reference, &options.scoring, &lines[i]);
            if (lengths[i] < 22) continue;
            CHECK_EQUAL(t, lines[i].position, 100 * i);
            CHECK_EQUAL(t, integer_tag(&lines[i], "XG"), lengths[i] > 100 ? 2 : 0);
        }
    }
}

static void picks_fairly_among_copies(test_run *t) {
    enum { READS = 900 };
    const char *unit = test_random_text(t, "ACGT", 300);
    const char *contigs[] = {unit, cut_sequence(t, unit, 300, true), unit};
    const mapping_target target = make_target(t, contigs, 3);
    text_buffer files[2] = {0};
    for (size_t i = 0; i < 2 * READS; i++)
        append_read(t, &files[i % 2], test_format(t, "r%zu", i / 2),
                    cut_sequence(t, unit + 200 * (i % 2), 60, i % 2), NULL);
    for (size_t mates = 1; mates <= 2; mates++) {
        nvb_map_options options = nvb_map_defaults(false);
        const mapping_job job = {.paths = {save_text(t, "1.fq", &files[0]),
                                           mates == 2 ? save_text(t, "2.fq", &files[1]) : NULL},
                                 .options = &options};
        const sam_line *lines = map_to_lines(t, &target, job, mates * READS);
        options.random_seed = 1;
        const sam_line *reseeded = map_to_lines(t, &target, job, mates * READS);
        long picks[3] = {0}, unmoved = 0;
        for (size_t i = 0; i < mates * READS; i += mates) {
            CHECK_EQUAL(t, lines[i].mapq, 1);
            CHECK_EQUAL(t, lines[i].contig, lines[i + mates - 1].contig);
            picks[lines[i].contig]++;
            unmoved += lines[i].contig == reseeded[i].contig;
        }
        const long four_deviations = 57;
        for (size_t c = 0; c < 3; c++) CHECK(t, labs(picks[c] - READS / 3) < four_deviations);
        CHECK(t, labs(unmoved - READS / 3) < four_deviations);
    }
}

/* Diverged copies, tandem repeats and Ns, which exhaust the search's budgets and make ties. */
static const char *repetitive_contig(test_run *t) {
    const char *family = test_random_text(t, "ACGT", 250);
    text_buffer contig = {0};
    for (size_t i = 0; i < 150; i++) {
        char *copy = cut_sequence(t, family, 250, i % 2);
        for (size_t errors = test_random(t, 12); errors > 0; errors--)
            copy[test_random(t, 250)] = "ACGTACGTN"[test_random(t, 9)];
        append(t, &contig, "%s%s", copy, test_random_text(t, "ACGT", test_random(t, 200)));
        const char *unit = test_random_text(t, "ACGT", 1 + i % 7);
        for (size_t n = i % 10 ? 0 : 40; n > 0; n--) append(t, &contig, "%s", unit);
    }
    return contig.bytes;
}

static void gives_the_same_records_anyhow(test_run *t) {
    enum { PAIRS = 120 };
    const char *contig = repetitive_contig(t);
    const mapping_target target = make_target(t, &contig, 1);
    const int device = test_device_number(t);
    const mapping_target others[] = {
        reload_target(t, &target, NVB_DEVICE_CPU, 0,
                      &(nvb_fm_density){.prefix_length = 1, .sample_shift = 4}),
        reload_target(t, &target, device, 0,
                      &(nvb_fm_density){.prefix_length = 9, .sample_shift = 0, .wide = true}),
        reload_target(t, &target, device, 0,
                      &(nvb_fm_density){.prefix_length = 5, .sample_shift = 2})};
    static const uint64_t batches[] = {0, 37, 1};
    for (int run = 0; run < 6; run++) {
        const nvb_map_options options =
            run % 3 == 2 ? nvb_variant_calling_defaults() : nvb_map_defaults(run % 3);
        mapping_job job = {.options = &options, .threads = 1};
        plant_pairs(t, &target.reference, PAIRS, &job);
        if (run >= 3) job.paths[1] = NULL;
        const char *expected = map_to_text(t, &target, job);
        CHECK(t, strstr(expected, "XS:i:"));
        for (size_t i = 0; i < NVB_COUNT_OF(others); i++) {
            job.batch_reads = batches[i];
            job.threads = 1 + 2 * (unsigned)i;
            check_same_text(t, i ? "another batch and density" : "on the CPU",
                            map_to_text(t, &others[i], job), expected);
        }
        job.batch_reads = 14;
        job.helper = &others[run % 2];
        check_same_text(t, "on two devices", map_to_text(t, &target, job), expected);
    }
}

static void splits_batches_that_do_not_fit(test_run *t) {
    enum { PAIRS = 600, BUDGET = 4 << 20 };
    const char *contig = repetitive_contig(t);
    const mapping_target target = make_target(t, &contig, 1);
    const mapping_target cramped =
        reload_target(t, &target, test_device_number(t), BUDGET,
                      &(nvb_fm_density){.prefix_length = 4, .sample_shift = 4});
    nvb_map_stats roomy, split;
    mapping_job job = {.threads = 1, .batch_reads = 4 * PAIRS, .stats = &roomy};
    plant_pairs(t, &target.reference, PAIRS, &job);
    const char *expected = map_to_text(t, &target, job);
    job.stats = &split;
    check_same_text(t, "in little memory", map_to_text(t, &cramped, job), expected);
    CHECK(t, split.batches > roomy.batches);
    for (size_t times = 0; times < 3; times++)
        CHECK_EQUAL(t, split.concordant[times], roomy.concordant[times]);
}

static void allow_pinning(void *unused) {
    (void)unused;
    fault_pins_nothing = false;
}

static void maps_without_pinned_memory(test_run *t) {
    const char *contig = repetitive_contig(t);
    const mapping_target target = make_target(t, &contig, 1);
    mapping_job job = {.batch_reads = 50};
    plant_pairs(t, &target.reference, 200, &job);
    const char *expected = map_to_text(t, &target, job);
    test_defer(t, allow_pinning, NULL);
    fault_pins_nothing = true;
    check_same_text(t, "unpinned", map_to_text(t, &target, job), expected);
}

/* Every read has thousands of equally good places. */
static void maps_a_batch_of_tandem_repeats(test_run *t) {
    enum { PAIRS = 60, LENGTH = 150, FRAGMENT = 400, ARRAY = 12000, BUDGET = 3 << 20 };
    const char *units[] = {test_random_text(t, "ACGT", 171), "ATTCC", "CA", "G"};
    const char *arrays[NVB_COUNT_OF(units)];
    for (size_t i = 0; i < NVB_COUNT_OF(units); i++) {
        text_buffer array = {0};
        while (array.size < ARRAY) append(t, &array, "%s", units[i]);
        arrays[i] = array.bytes;
    }
    const mapping_target target = make_target(t, arrays, NVB_COUNT_OF(arrays));
    const mapping_target cramped = reload_target(t, &target, test_device_number(t), BUDGET, NULL);
    for (size_t run = 0; run < 2 * NVB_COUNT_OF(arrays); run++) {
        text_buffer files[2] = {0};
        for (size_t i = 0; i < PAIRS; i++) {
            const char *fragment = arrays[run / 2] + test_random(t, ARRAY - FRAGMENT);
            for (size_t mate = 0; mate < 2; mate++)
                append_read(t, &files[mate], test_format(t, "r%zu", i),
                            cut_sequence(t, fragment + mate * (FRAGMENT - LENGTH), LENGTH, mate),
                            NULL);
        }
        const nvb_map_options options = nvb_map_defaults(run % 2);
        const mapping_job job = {
            .paths = {save_text(t, "1.fq", &files[0]), save_text(t, "2.fq", &files[1])},
            .options = &options,
            .threads = 1,
            .batch_reads = 2 * PAIRS};
        const sam_line *lines = map_to_lines(t, &cramped, job, 2 * PAIRS);
        for (const sam_line *line = lines; line < lines + 2 * PAIRS; line++) {
            CHECK_EQUAL(t, line->contig, run / 2);
            CHECK_EQUAL(t, integer_tag(line, "AS"), options.scoring.match * LENGTH);
            CHECK(t, strstr(line->tags, "YT:Z:CP"));
            CHECK(t, line->mapq <= 1);
        }
        const char *in_little = test_read_file(t, test_path(t, "out.sam"), NULL);
        check_same_text(t, "in little memory", in_little, map_to_text(t, &target, job));
    }
}

/* Lengthening a seed through the wrong base leads to the one place where the array begins. */
static void doubts_a_tandem_repeat_with_an_error(test_run *t) {
    enum { READS = 20 };
    const char *contig =
        test_format(t, "%sT%s", test_random_text(t, "ACGT", 200), test_random_text(t, "G", 5000));
    const mapping_target target = make_target(t, &contig, 1);
    text_buffer fastq = {0};
    for (size_t i = 0; i < READS; i++) {
        char *letters = test_random_text(t, "G", 150);
        letters[5 + i] = 'T';
        append_read(t, &fastq, "r", letters, NULL);
    }
    const sam_line *lines =
        map_to_lines(t, &target, (mapping_job){.paths = {save_text(t, "r.fq", &fastq)}}, READS);
    for (size_t i = 0; i < READS; i++) {
        CHECK_EQUAL(t, integer_tag(&lines[i], "AS"), -6);
        CHECK(t, lines[i].mapq <= 1);
    }
}

static const test_case CASES[] = {
    {"gives planted reads their best score", finds_planted_reads, BOTH_BACK_ENDS},
    {"gives planted pairs their best score", finds_planted_pairs, BOTH_BACK_ENDS},
    {"matches every cell of the MAPQ tables", matches_the_mapq_tables, HOST_ONLY},
    {"weighs the second-best place", weighs_the_second_best_place, BOTH_BACK_ENDS},
    {"filters reads", filters_reads, BOTH_BACK_ENDS},
    {"meets Ns and contig ends", meets_ns_and_contig_ends, BOTH_BACK_ENDS},
    {"takes reads of any length in one file", takes_reads_of_any_length, BOTH_BACK_ENDS},
    {"picks fairly among equal copies", picks_fairly_among_copies, BOTH_BACK_ENDS},
    {"follows every pair rule", follows_every_pair_rule, BOTH_BACK_ENDS},
    {"reports every pair outcome", reports_every_pair_outcome, BOTH_BACK_ENDS},
    {"prefers a concordant pair", prefers_a_concordant_pair, BOTH_BACK_ENDS},
    {"adds clips to the fragment's length", adds_clips_to_the_fragment, BOTH_BACK_ENDS},
    {"rescues a mate that has no seed", rescues_a_mate_with_no_seed, BOTH_BACK_ENDS},
    {"ignores device, batch, threads and index density", gives_the_same_records_anyhow,
     BOTH_BACK_ENDS},
    {"splits batches that do not fit", splits_batches_that_do_not_fit, BOTH_BACK_ENDS},
    {"maps without pinned memory", maps_without_pinned_memory, BOTH_BACK_ENDS},
    {"maps a batch of tandem repeats", maps_a_batch_of_tandem_repeats, BOTH_BACK_ENDS},
    {"doubts a tandem repeat with an error", doubts_a_tandem_repeat_with_an_error, BOTH_BACK_ENDS},
};
TEST_SUITE(mapper_suite, "mapper", CASES);
