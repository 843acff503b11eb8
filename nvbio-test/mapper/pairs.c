#include "nvbio-test/mapper/pairs.h"

#include <string.h>

#include "nvbio-test/mapper/naive_sam.h"

static void append_pair(test_run *t, text_buffer files[2], const char *first, const char *second) {
    append_read(t, &files[0], "pair/1", first, NULL);
    append_read(t, &files[1], "pair/2", second, NULL);
}

static mapping_job pair_job(test_run *t, const text_buffer files[2],
                            const nvb_map_options *options) {
    return (mapping_job){
        .paths = {save_text(t, "1.fq", &files[0]), save_text(t, "2.fq", &files[1])},
        .options = options};
}

/* Where the mate that belongs upstream lies, and where the other does. */
static const struct {
    long begin[2], length[2];
} LAYOUTS[] = {
    {{0, 200}, {60, 60}}, /* Apart. */
    {{0, 60}, {60, 60}},  /* Abutting. */
    {{0, 59}, {60, 60}},  /* Sharing one base. */
    {{0, 0}, {60, 60}},   /* The same span. */
    {{0, 0}, {50, 60}},   /* Nested, with one start. */
    {{0, 10}, {60, 50}},  /* Nested, with one end. */
    {{0, 10}, {80, 50}},  /* The second strictly inside. */
    {{10, 0}, {50, 80}},  /* The first strictly inside. */
    {{10, 0}, {60, 60}},  /* Dovetailed. */
    {{60, 0}, {60, 60}},  /* Back to back. */
    {{0, 440}, {60, 60}}, /* 500 bases. */
    {{0, 441}, {60, 60}},
};
enum { LAYOUT_COUNT = NVB_COUNT_OF(LAYOUTS), MARGIN = 700 };

/* Each layout twice: with mate 1 upstream, then on the other strand with mate 2 upstream. */
static void lay_out_pairs(test_run *t, const char *contig, nvb_orientation orientation,
                          text_buffer files[2]) {
    for (size_t i = 0; i < 2 * LAYOUT_COUNT; i++) {
        const char *reads[2];
        for (size_t side = 0; side < 2; side++) {
            const bool reverse = orientation == NVB_FORWARD_FORWARD
                                     ? i % 2
                                     : side == (orientation == NVB_FORWARD_REVERSE);
            reads[side] = cut_sequence(t, contig + MARGIN + LAYOUTS[i / 2].begin[side],
                                       LAYOUTS[i / 2].length[side], reverse);
        }
        append_pair(t, files, reads[i % 2], reads[!(i % 2)]);
    }
}

static void check_layout(test_run *t, const sam_line *pair, size_t i, nvb_orientation orientation) {
    const long *begin = LAYOUTS[i / 2].begin, *length = LAYOUTS[i / 2].length;
    const sam_line *up = &pair[i % 2], *down = &pair[!(i % 2)];
    const long span =
        NVB_MAX(begin[0] + length[0], begin[1] + length[1]) - NVB_MIN(begin[0], begin[1]);
    const bool up_leads =
        begin[0] == begin[1] ? orientation != NVB_REVERSE_FORWARD : begin[0] < begin[1];
    CHECK_EQUAL(t, up->position, MARGIN + begin[0]);
    CHECK_EQUAL(t, down->position, MARGIN + begin[1]);
    CHECK_EQUAL(t, up->mate_position, down->position);
    CHECK_EQUAL(t, down->mate_position, up->position);
    CHECK_EQUAL(t, up->fragment_length, up_leads ? span : -span);
    CHECK_EQUAL(t, down->fragment_length, -up->fragment_length);
}

void follows_every_pair_rule(test_run *t) {
    static const struct {
        nvb_pair_rules rules;
        const char *verdicts; /* By layout: concordant or discordant. */
    } cases[] = {
        {{.longest = 500}, "CCCCCCDDDDCD"},
        {{.longest = 501}, "CCCCCCDDDDCC"},
        {{.longest = 55}, "DDDCCCDDDDDD"},
        {{.shortest = 120, .longest = 260}, "CCDDDDDDDDDD"},
        {{.shortest = 500, .longest = 500}, "DDDDDDDDDDCD"},
        {{.longest = 500, .dovetail = true}, "CCCCCCCCCDCD"},
        {{.longest = 500, .no_contain = true}, "CCCDDDDDDDCD"},
        {{.longest = 500, .no_contain = true, .dovetail = true}, "CCCDDDDDCDCD"},
        {{.longest = 500, .no_overlap = true, .dovetail = true}, "CCDDDDDDDDCD"},
    };
    const char *contig = test_random_text(t, "ACGT", 2000);
    const mapping_target target = make_target(t, &contig, 1);
    for (size_t run = 0; run < 3 * NVB_COUNT_OF(cases); run++) {
        nvb_map_options options = nvb_map_defaults(run % 2);
        options.pairs = cases[run / 3].rules;
        options.pairs.orientation = (nvb_orientation)(run % 3);
        text_buffer files[2] = {0};
        lay_out_pairs(t, contig, options.pairs.orientation, files);
        const sam_line *lines =
            map_to_lines(t, &target, pair_job(t, files, &options), 4 * LAYOUT_COUNT);
        for (size_t i = 0; i < 4 * LAYOUT_COUNT; i++) {
            const char result = cases[run / 3].verdicts[i / 4];
            CHECK_THAT(t, strstr(lines[i].tags, test_format(t, "YT:Z:%cP", result)),
                       "run %zu, layout %zu: %s", run, i / 4, lines[i].tags);
            CHECK_EQUAL(t, lines[i].flags & NVB_SAM_PROPER, result == 'C' ? NVB_SAM_PROPER : 0);
            if (i % 2 == 0) check_layout(t, &lines[i], i / 2, options.pairs.orientation);
        }
    }
}

/* Each record's FLAG and YT tag. */
static const char *outcomes(test_run *t, const sam_line *lines, size_t count) {
    text_buffer text = {0};
    for (size_t i = 0; i < count; i++)
        append(t, &text, "%s%ld%.2s", i ? " " : "", lines[i].flags,
               strstr(lines[i].tags, "YT:Z:") + 5);
    return text.bytes;
}

static void check_mate_fields(test_run *t, const sam_line *own, const sam_line *other) {
    const bool is_apart = strstr(own->tags, "YT:Z:UP");
    CHECK_TEXT(t, own->name, "pair");
    CHECK_EQUAL(t, own->mate_contig, other->contig);
    CHECK_EQUAL(t, own->mate_position, other->position);
    CHECK_EQUAL(t, own->fragment_length == 0, is_apart || own->contig != other->contig);
    CHECK_EQUAL(t, integer_tag(own, "YS"), is_apart ? NVB_NO_SCORE : integer_tag(other, "AS"));
    CHECK_EQUAL(t, integer_tag(own, "XS"), NVB_NO_SCORE);
    if (!(own->flags & NVB_SAM_UNMAPPED)) return;
    CHECK_EQUAL(t, own->mapq, 0);
    CHECK_EQUAL(t, own->position, other->flags & NVB_SAM_UNMAPPED ? -1 : other->position);
}

void reports_every_pair_outcome(test_run *t) {
    enum { RECORDS = 18, L = 70 };
    const char *twice = test_random_text(t, "ACGT", L), *junk = test_random_text(t, "ACGT", L);
    const char *contigs[] = {
        test_random_text(t, "ACGT", 2000),
        test_format(t, "%s%s%s%s", test_random_text(t, "ACGT", 400), twice, "NNNNN", twice)};
    const mapping_target target = make_target(t, contigs, 2);
    const char *left = cut_sequence(t, contigs[0] + 100, L, false);
    const char *right = cut_sequence(t, contigs[0] + 300, L, true);
    text_buffer files[2] = {0};
    append_pair(t, files, left, right);
    append_pair(t, files, right, left);
    append_pair(t, files, left, cut_sequence(t, contigs[0] + 300, L, false));
    append_pair(t, files, left, cut_sequence(t, contigs[1] + 200, L, true));
    append_pair(t, files, left, twice);
    append_pair(t, files, right, junk);
    append_pair(t, files, junk, left);
    append_pair(t, files, left, "");
    append_pair(t, files, junk, junk);

    static const char *const expected[][2] = {
        {"99CP 147CP 83CP 163CP 65DP 129DP 97DP 145DP 65UP 129UP",
         "89UP 165UP 137UP 69UP 73UP 133UP 77UP 141UP"},
        {"99CP 147CP 83CP 163CP 65UP 129UP 97UP 145UP 65UP 129UP",
         "89UP 165UP 137UP 69UP 73UP 133UP 77UP 141UP"},
        {"99CP 147CP 83CP 163CP 77UP 141UP 77UP 141UP 77UP 141UP",
         "77UP 141UP 77UP 141UP 77UP 141UP 77UP 141UP"},
        {"99CP 147CP 83CP 163CP 77UP 141UP 77UP 141UP 77UP 141UP",
         "77UP 141UP 77UP 141UP 77UP 141UP 77UP 141UP"}};
    static const char *const counts[] = {"7 2 0, 2, 5 4 1", "7 2 0, 0, 5 8 1", "7 2 0, 0, 14 0 0",
                                         "7 2 0, 0, 14 0 0"};
    nvb_map_options options = nvb_map_defaults(false);
    nvb_map_stats s;
    mapping_job job = pair_job(t, files, &options);
    job.stats = &s;
    for (size_t run = 0; run < 4; run++) {
        options.pairs.no_discordant = run & 1;
        options.pairs.no_mixed = run & 2;
        const sam_line *lines = map_to_lines(t, &target, job, RECORDS);
        CHECK_TEXT(t, outcomes(t, lines, 10), expected[run][0]);
        CHECK_TEXT(t, outcomes(t, lines + 10, 8), expected[run][1]);
        for (size_t i = 0; i < RECORDS; i++) check_mate_fields(t, &lines[i], &lines[i ^ 1]);
        const char *counted =
            test_format(t, "%lu %lu %lu, %lu, %lu %lu %lu", s.concordant[0], s.concordant[1],
                        s.concordant[2], s.discordant, s.mates[0], s.mates[1], s.mates[2]);
        CHECK_TEXT(t, counted, counts[run]);
    }
    options = nvb_map_defaults(false);
    options.no_reverse = true;
    const sam_line *lines = map_to_lines(t, &target, job, RECORDS);
    CHECK_TEXT(t, outcomes(t, lines, 6), "99CP 147CP 77UP 141UP 73UP 133UP");
    options.no_reverse = false;
    options.no_forward = options.omits_unaligned = true;
    lines = map_to_lines(t, &target, job, 6);
    CHECK_TEXT(t, outcomes(t, lines, 6), "83CP 163CP 137UP 137UP 89UP 137UP");
}

void prefers_a_concordant_pair(test_run *t) {
    char *contigs[] = {test_random_text(t, "ACGT", 3000), test_random_text(t, "ACGT", 3000)};
    char *better_elsewhere = memcpy(contigs[1] + 500, contigs[0] + 300, 100);
    better_elsewhere[50] = other_base(better_elsewhere[50]);
    char *second_fragment = memcpy(contigs[1] + 2000, contigs[0] + 2000, 300);
    second_fragment[250] = other_base(second_fragment[250]);
    const mapping_target target = make_target(t, (const char *const *)contigs, 2);
    text_buffer files[2] = {0};
    append_pair(t, files, cut_sequence(t, contigs[0] + 100, 100, false),
                cut_sequence(t, better_elsewhere, 100, true));
    append_pair(t, files, cut_sequence(t, contigs[0] + 2000, 100, false),
                cut_sequence(t, contigs[0] + 2200, 100, true));
    const sam_line *lines = map_to_lines(t, &target, pair_job(t, files, NULL), 4);
    CHECK_TEXT(t, outcomes(t, lines, 4), "99CP 147CP 99CP 147CP");
    static const long scores[] = {0, -6, 0, 0}, seconds[] = {NVB_NO_SCORE, 0, 0, -6};
    for (size_t i = 0; i < 4; i++) {
        CHECK_EQUAL(t, lines[i].contig, 0);
        CHECK_EQUAL(t, integer_tag(&lines[i], "AS"), scores[i]);
        CHECK_EQUAL(t, integer_tag(&lines[i], "XS"), seconds[i]);
        CHECK_EQUAL(t, lines[i].mapq, i < 2 ? 42 : 6);
    }
}

/* The first `clipped` bases of the read match nothing; with `at_end`, the last. */
static char *clipped_read(test_run *t, const char *from, size_t clipped, bool at_end,
                          bool reverse) {
    char *letters = cut_sequence(t, from, 75, false);
    for (size_t i = 0; i < clipped; i++)
        letters[at_end ? 74 - i : i] = other_base(letters[at_end ? 74 - i : i]);
    return cut_sequence(t, letters, 75, reverse);
}

void adds_clips_to_the_fragment(test_run *t) {
    const char *contig = test_random_text(t, "ACGT", 2000);
    const mapping_target target = make_target(t, &contig, 1);
    text_buffer files[2] = {0};
    append_pair(t, files, clipped_read(t, contig + 90, 10, false, false),
                clipped_read(t, contig + 535, 10, true, true));
    append_pair(t, files, clipped_read(t, contig + 1000, 15, true, false),
                clipped_read(t, contig + 985, 15, false, true));
    nvb_map_options options = nvb_map_defaults(true);
    options.scoring.deletion.open = options.scoring.insertion.open = 40;
    const sam_line *lines = map_to_lines(t, &target, pair_job(t, files, &options), 4);
    CHECK_TEXT(t, outcomes(t, lines, 4), "99CP 147CP 99CP 147CP");
    static const char *const cigars[] = {"10S65M", "65M10S", "60M15S", "15S60M"};
    static const long lengths[] = {520, -520, -90, 90};
    for (size_t i = 0; i < 4; i++) {
        CHECK_TEXT(t, lines[i].cigar, cigars[i]);
        CHECK_EQUAL(t, lines[i].fragment_length, lengths[i]);
    }
}

void rescues_a_mate_with_no_seed(test_run *t) {
    enum { PAIRS = 40, L = 100, STRIDE = 200 };
    const char *contig = test_random_text(t, "ACGT", PAIRS * STRIDE + 1200);
    const mapping_target target = make_target(t, &contig, 1);
    text_buffer files[2] = {0};
    long origins[PAIRS];
    for (size_t i = 0; i < PAIRS; i++) {
        const bool is_upstream = i & 1, is_second = i & 2;
        const long anchor = 500 + (long)i * STRIDE, distance = (long)test_random(t, 401);
        origins[i] = is_upstream ? anchor - distance : anchor + distance;
        char *seedless = cut_sequence(t, contig + origins[i], L, !is_upstream);
        for (size_t at = 6; at < L; at += 11) seedless[at] = other_base(seedless[at]);
        const char *valid = cut_sequence(t, contig + anchor, L, is_upstream);
        append_pair(t, files, is_second ? valid : seedless, is_second ? seedless : valid);
    }
    for (int local = 0; local < 2; local++) {
        const nvb_map_options options = nvb_map_defaults(local);
        const sam_line *lines = map_to_lines(t, &target, pair_job(t, files, &options), 2 * PAIRS);
        for (size_t i = 0; i < PAIRS; i++) {
            const sam_line *rescued = &lines[2 * i + (i >> 1 & 1)];
            check_record(t, &target.reference, &options.scoring, rescued);
            CHECK(t, rescued->flags & NVB_SAM_PROPER);
            CHECK_EQUAL(
                t, integer_tag(rescued, "AS"),
                naive_best_score(t, &options.scoring, rescued, contig + origins[i] - 20, L + 40));
        }
    }
}
