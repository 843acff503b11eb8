/* The mapper's heuristics, each with a planted case that cannot be placed without it. */
#include <string.h>

#include "nvbio-test/mapper/mapping.h"

enum { L = 100, FLANK = 300 };

/* `places` ends with -1. */
static char *with_mismatches(test_run *t, const char *from, size_t length, const int *places) {
    char *letters = cut_sequence(t, from, length, false);
    for (; *places >= 0; places++) letters[*places] = other_base(letters[*places]);
    return letters;
}
#define CHANGED(t, from, length, ...)                                                              \
    with_mismatches(t, from, length, (const int[]){__VA_ARGS__, -1})

/* Under different names, so that each draws its own samples and ties. `second` may be NULL. */
static const sam_line *map_copies(test_run *t, const mapping_target *target,
                                  const nvb_map_options *options, const char *first,
                                  const char *second, size_t copies) {
    text_buffer files[2] = {0};
    for (size_t i = 0; i < copies; i++) {
        append_read(t, &files[0], test_format(t, "r%zu", i), first, NULL);
        if (second) append_read(t, &files[1], test_format(t, "r%zu", i), second, NULL);
    }
    const mapping_job job = {
        .paths = {save_text(t, "1.fq", &files[0]), second ? save_text(t, "2.fq", &files[1]) : NULL},
        .options = options};
    return map_to_lines(t, target, job, second ? 2 * copies : copies);
}

/* -1 if it is unaligned. */
static long position_of(test_run *t, const mapping_target *target, const nvb_map_options *options,
                        const char *letters) {
    return map_copies(t, target, options, letters, NULL, 1)->position;
}

static void tries_shorter_seeds_in_a_second_round(test_run *t) {
    const char *contig = test_random_text(t, "ACGT", 2 * FLANK + L);
    const mapping_target target = make_target(t, &contig, 1);
    const char *read = CHANGED(t, contig + FLANK, L, 19, 39, 59, 79, 99);
    nvb_map_options options = nvb_map_defaults(false);
    CHECK_EQUAL(t, position_of(t, &target, &options, read), FLANK);
    options.reseedings = 0;
    CHECK_EQUAL(t, position_of(t, &target, &options, read), -1);
}

/* Each read's one stretch that matches is too short, or between the seeds, for the preset before.
 */
static void finds_more_with_each_preset(test_run *t) {
    const char *contig = test_random_text(t, "ACGT", 2 * FLANK + L), *origin = contig + FLANK;
    const mapping_target target = make_target(t, &contig, 1);
    const char *reads[] = {CHANGED(t, origin, L, 10, 25, 70, 85),
                           CHANGED(t, origin, L, 10, 25, 37, 56, 70, 85),
                           CHANGED(t, origin, L, 10, 25, 35, 52, 60, 70, 85),
                           CHANGED(t, origin, L, 10, 25, 39, 56, 70, 85)};
    nvb_map_options options = nvb_map_defaults(false);
    for (options.preset = NVB_VERY_FAST; options.preset <= NVB_VERY_SENSITIVE; options.preset++)
        for (size_t r = 0; r < NVB_COUNT_OF(reads); r++)
            CHECK_EQUAL(t, position_of(t, &target, &options, reads[r]),
                        r <= options.preset ? FLANK : -1);
}

/* The read has a gap, so only a band can place it, and its decoys outnumber the bands. */
static void aligns_the_best_candidates_first(test_run *t) {
    enum { DECOYS = 80, SHARED = 20, GAP = 3 };
    const char *origin = test_random_text(t, "ACGT", L + GAP);
    text_buffer contig = {0};
    append(t, &contig, "%s%s", test_random_text(t, "ACGT", FLANK), origin);
    for (size_t i = 0; i < DECOYS; i++)
        append(t, &contig, "%s%.*s", test_random_text(t, "ACGT", 2 * L), SHARED, origin);
    append(t, &contig, "%s", test_random_text(t, "ACGT", FLANK));
    const mapping_target target = make_target(t, (const char *const *)&contig.bytes, 1);
    const char *read = test_format(t, "%.*s%s", L / 2, origin, origin + L / 2 + GAP);
    CHECK_EQUAL(t, position_of(t, &target, NULL, read), FLANK);
}

/* Every 40 bases of the read occur thousands of times, but no 50 do. */
static void lengthens_common_seeds(test_run *t) {
    enum { COPIES = 2000, PIECE = 40, STEP = 20, READS = 10 };
    const char *origin = test_random_text(t, "ACGT", L);
    text_buffer contig = {0};
    append(t, &contig, "%s%s", test_random_text(t, "ACGT", FLANK), origin);
    for (size_t i = 0; i < COPIES; i++)
        for (size_t at = 0; at + PIECE <= L; at += STEP)
            append(t, &contig, "N%.*s", PIECE, origin + at);
    const mapping_target target = make_target(t, (const char *const *)&contig.bytes, 1);
    const sam_line *lines = map_copies(t, &target, NULL, CHANGED(t, origin, L, 0), NULL, READS);
    for (size_t i = 0; i < READS; i++) CHECK_EQUAL(t, lines[i].position, FLANK);
}

/* The mate shares no 8 bases with its place. Its mismatches are cheap enough to be valid. */
static void aligns_a_whole_window_for_a_mate(test_run *t) {
    const char *contig = test_random_text(t, "ACGT", 1000);
    const mapping_target target = make_target(t, &contig, 1);
    char *mate = cut_sequence(t, contig + 500, L, true);
    for (size_t at = 3; at < L; at += 7) mate[at] = other_base(mate[at]);
    nvb_map_options options = nvb_map_defaults(false);
    options.scoring.mismatch_max = 2;
    const sam_line *pair =
        map_copies(t, &target, &options, cut_sequence(t, contig + 200, L, false), mate, 1);
    CHECK_EQUAL(t, pair[1].position, 500);
}

/* Each variant differs from the first contig in a base or two. */
static void finds_the_one_perfect_place_among_thousands(test_run *t) {
    enum { VARIANTS = 3000, LENGTH = 400, MATE = 220, TRIED = 40 };
    const char **contigs = TEST_ARRAY(t, const char *, VARIANTS);
    contigs[0] = test_random_text(t, "ACGT", LENGTH);
    for (int i = 1; i < VARIANTS; i++) {
        const int first = i % LENGTH, second = (first + i / LENGTH * 25) % LENGTH;
        contigs[i] = CHANGED(t, contigs[0], LENGTH, first, second == first ? -1 : second);
    }
    const mapping_target target = make_target(t, contigs, VARIANTS);
    for (size_t i = 0; i < TRIED; i++) {
        const size_t variant = i < 2 ? 0 : test_random(t, VARIANTS);
        const nvb_map_options options = nvb_map_defaults(i % 2);
        const sam_line *pair =
            map_copies(t, &target, &options, cut_sequence(t, contigs[variant], MATE, false),
                       cut_sequence(t, contigs[variant] + LENGTH - MATE, MATE, true), 1);
        CHECK_EQUAL(t, pair->contig, variant);
        CHECK_EQUAL(t, map_copies(t, &target, &options, contigs[variant], NULL, 1)->contig,
                    variant);
    }
}

/* Mate 2's true place is just out of reach, and a copy with more and more mismatches is within it.
 */
static void doubts_a_pair_far_worse_than_its_mates(test_run *t) {
    enum { STRIDE = 1500, NEAR = 200, FAR = 420, CASES = 7 };
    char *contig = test_random_text(t, "ACGT", CASES * STRIDE);
    for (size_t c = 1; c < CASES; c++) {
        char *copy = memcpy(contig + c * STRIDE + NEAR, contig + c * STRIDE + FAR, L);
        for (size_t i = 0; i < c; i++) copy[30 + 8 * i] = other_base(copy[30 + 8 * i]);
    }
    const mapping_target target = make_target(t, (const char *const *)&contig, 1);
    for (size_t run = 2; run < 2 * CASES; run++) {
        const size_t c = run / 2;
        const nvb_map_options options = nvb_map_defaults(run % 2);
        const sam_line *pair =
            map_copies(t, &target, &options, cut_sequence(t, contig + c * STRIDE, L, false),
                       cut_sequence(t, contig + c * STRIDE + FAR, L, true), 1);
        CHECK_EQUAL(t, pair[1].position, c * STRIDE + NEAR);
        CHECK_THAT(t, c <= 3 ? pair->mapq >= 40 : pair->mapq <= 1, "%zu mismatches give MAPQ %ld",
                   c, pair->mapq);
    }
}

static void keeps_to_the_users_seeds(test_run *t) {
    enum { GUIDE = 24 };
    const char *contig = test_random_text(t, "ACGT", 2 * FLANK + L), *origin = contig + FLANK;
    const mapping_target target = make_target(t, &contig, 1);
    nvb_map_options options = nvb_map_defaults(false);
    options.spares_short_reads = true;
    options.seed_length = 28;
    static const uint32_t reported[] = {0, 5, NVB_REPORT_ALL};
    for (size_t k = 0; k < NVB_COUNT_OF(reported); k++) {
        options.max_reported = reported[k];
        CHECK_EQUAL(t, position_of(t, &target, &options, cut_sequence(t, origin, GUIDE, false)),
                    FLANK);
        CHECK_EQUAL(t, position_of(t, &target, &options, CHANGED(t, origin, GUIDE, 1)), -1);
        CHECK_EQUAL(t, position_of(t, &target, &options, CHANGED(t, origin, L, 27, 55, 83)), -1);
    }
    /* Of the seeds with one mismatch, the first round has none: they start at 0, 14, 28 and so on.
     */
    options.max_reported = 0;
    options.seed_mismatches = 1;
    options.scoring.mismatch_max = 2;
    const char *read = CHANGED(t, origin, L, 5, 6, 20, 35, 36, 50, 60, 70, 80, 90);
    CHECK_EQUAL(t, position_of(t, &target, &options, read), FLANK);
}

/* Sums of such penalties pass 32 bits, and a poor quality must not make one affordable. */
static void takes_huge_penalties_as_never(test_run *t) {
    enum { LONG = 45000 };
    const char *contig = test_random_text(t, "ACGT", LONG + 2 * FLANK), *origin = contig + FLANK;
    const mapping_target target = make_target(t, &contig, 1);
    text_buffer fastq = {0};
    append_read(t, &fastq, "exact", cut_sequence(t, origin, LONG, false), NULL);
    append_read(t, &fastq, "mismatch", CHANGED(t, origin, LONG, 9000), NULL);
    append_read(t, &fastq, "poor", CHANGED(t, origin, L, 50), test_random_text(t, "#", L));
    append_read(t, &fastq, "gap", test_format(t, "%.9000s%.9000s", origin, origin + 9001), NULL);
    append_read(t, &fastq, "foreign",
                test_format(t, "%.40s%s", origin, test_random_text(t, "ACGT", LONG)), NULL);
    nvb_map_options options = nvb_map_defaults(false);
    const mapping_job job = {.paths = {save_text(t, "r.fq", &fastq)}, .options = &options};
    for (int run = 0; run < 4; run++) {
        const int32_t never = run % 2 ? INT32_MAX : 40000;
        const bool allows_gaps = run >= 2;
        const nvb_gap_cost gap = {allows_gaps ? 5 : never, allows_gaps ? 3 : never};
        options.scoring = (nvb_scoring){0, never, 2, never, gap, gap, 4, false, 0};
        const sam_line *lines = map_to_lines(t, &target, job, 5);
        CHECK_EQUAL(t, integer_tag(&lines[0], "AS"), 0);
        for (int i = 1; i < 3; i++)
            CHECK_EQUAL(t, integer_tag(&lines[i], "AS"), allows_gaps ? -16 : NVB_NO_SCORE);
        CHECK_EQUAL(t, integer_tag(&lines[3], "AS"), allows_gaps ? -8 : NVB_NO_SCORE);
        CHECK_EQUAL(t, lines[4].position, -1);
    }
    options.scoring.deletion = options.scoring.insertion = (nvb_gap_cost){INT32_MAX, INT32_MAX};
    options.min_score = (nvb_length_function){NVB_CONSTANT, -1e6, 0};
    const sam_line *lines = map_to_lines(t, &target, job, 5);
    CHECK_EQUAL(t, integer_tag(&lines[3], "AS"), -2 * NVB_MAX_PENALTY);
    CHECK_EQUAL(t, lines[4].position, -1);
}

static const test_case CASES[] = {
    {"tries shorter seeds in a second round", tries_shorter_seeds_in_a_second_round,
     BOTH_BACK_ENDS},
    {"finds more with each preset", finds_more_with_each_preset, BOTH_BACK_ENDS},
    {"aligns the best candidates first", aligns_the_best_candidates_first, BOTH_BACK_ENDS},
    {"lengthens common seeds", lengthens_common_seeds, BOTH_BACK_ENDS},
    {"aligns a whole window for a mate", aligns_a_whole_window_for_a_mate, BOTH_BACK_ENDS},
    {"finds the one perfect place among thousands", finds_the_one_perfect_place_among_thousands,
     BOTH_BACK_ENDS},
    {"doubts a pair far worse than its mates", doubts_a_pair_far_worse_than_its_mates,
     BOTH_BACK_ENDS},
    {"keeps to the user's seeds", keeps_to_the_users_seeds, BOTH_BACK_ENDS},
    {"takes huge penalties as never", takes_huge_penalties_as_never, BOTH_BACK_ENDS},
};
TEST_SUITE(mapper_search_suite, "mapper", CASES);
