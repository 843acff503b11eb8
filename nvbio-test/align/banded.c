/* Ungapped and banded alignment, against one plain recurrence. */
#include <string.h>

#include "nvbio-test/align/banded_kernels.h"
#include "nvbio-test/align/imitation.h"
#include "nvbio-test/align/naive_align.h"
#include "nvbio/mapper/prefilter_batch.h"

static const nvb_scoring END_TO_END = {0, 6, 2, 1, {5, 3}, {5, 3}, 4, false, 0};
static const nvb_scoring LOCAL = {2, 6, 2, 1, {5, 3}, {5, 3}, 4, true, 0};

/* Each is tried in both modes. */
static const nvb_scoring SCHEMES[] = {
    {3, 9, 2, 4, {11, 1}, {2, 5}, 1, false, 0},
    {1, 1, 1, 1, {0, 1}, {0, 1}, 1, false, 0},    /* Gaps open for free, and ties abound. */
    {2, 0, 0, 0, {5, 3}, {5, 3}, 4, false, 0},    /* Mismatches are free. */
    {2, 5, 0, 9, {0, 2}, {3, 1}, 2, false, 0},    /* An N is dearer than a mismatch. */
    {2, 30, 20, 1, {1, 1}, {1, 1}, 15, false, 0}, /* Two gaps are cheaper than a mismatch. */
    {2, 6, 2, 1, {5, 3}, {5, 3}, 70000, false, 0},
    {40, 127, 3, 127, {90, 20}, {9, 30}, 3, false, 0}, /* Only short reads fit the vector paths...
                                                        */
    {128, 129, 1, 128, {60, 9}, {70, 8}, 4, false, 0}, /* ...and then none. */
    {NVB_MAX_COST,
     NVB_MAX_COST,
     1,
     NVB_MAX_COST,
     {NVB_MAX_COST, NVB_MAX_COST},
     {0, NVB_MAX_COST},
     2,
     false,
     0},
};

static const char ANY_QUALITIES[] = "!#*+45>?HIJ~";

/* Band i is for read i, which is stored on the strand that its `string` says. */
typedef struct {
    naive_genome genome;
    nvb_align_problem problem;
    naive_string *reads;
    nvb_band *bands;
    size_t count;
} band_batch;

static band_batch new_batch(test_run *t, naive_reference reference, size_t room) {
    band_batch batch = {.genome = naive_lay_out(t, &reference),
                        .reads = TEST_ARRAY(t, naive_string, room),
                        .bands = TEST_ARRAY(t, nvb_band, room)};
    batch.problem.genome = upload_genome(t, &batch.genome);
    return batch;
}

static void add_read(band_batch *batch, naive_string read, nvb_band band, bool reversed) {
    band.string = 2 * batch->count + reversed;
    batch->reads[batch->count] = read;
    batch->bands[batch->count++] = band;
}

static void upload_reads(test_run *t, band_batch *batch) {
    naive_string *stored = TEST_ARRAY(t, naive_string, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        stored[i] =
            batch->bands[i].string % 2 ? naive_other_strand(t, batch->reads[i]) : batch->reads[i];
    batch->problem.strings = upload_strings(t, stored, batch->count);
}

static naive_task task_of(const band_batch *batch, size_t i) {
    return (naive_task){&batch->problem.scoring, &batch->genome, batch->reads[i], batch->bands[i]};
}

static void check_end(test_run *t, const naive_task *task, nvb_band_end got) {
    const nvb_band_end best = naive_best_end(t, task);
    CHECK_THAT(
        t, got.score == best.score && got.row == best.row && got.column == best.column,
        "%zu bases in a band of %u, %s, mismatches costing %d: %d at (%u, %u), not %d at (%u, %u)",
        strlen(task->read.letters), task->band.width, task->scoring->local ? "local" : "end to end",
        task->scoring->mismatch_max, got.score, got.row, got.column, best.score, best.row,
        best.column);
}

static void check_counts(test_run *t, nvb_alignment_counts got, nvb_alignment_counts wanted) {
    CHECK_EQUAL(t, got.mismatches, wanted.mismatches);
    CHECK_EQUAL(t, got.unknown_columns, wanted.unknown_columns);
    CHECK_EQUAL(t, got.gaps, wanted.gaps);
    CHECK_EQUAL(t, got.gap_bases, wanted.gap_bases);
    CHECK_EQUAL(t, got.low_diagonal, wanted.low_diagonal);
    CHECK_EQUAL(t, got.high_diagonal, wanted.high_diagonal);
}

static const char *cigar_of(test_run *t, const nvb_alignment *a) {
    const char *cigar = a->clip_left ? test_format(t, "%uS", a->clip_left) : "";
    for (uint32_t e = 0; e < a->cigar_count; e++)
        cigar = test_format(t, "%s%u%c", cigar, nvb_edit_length(nvb_cigar_op_at(a, e)),
                            "MID"[nvb_edit_operation(nvb_cigar_op_at(a, e))]);
    return a->clip_right ? test_format(t, "%s%uS", cigar, a->clip_right) : cigar;
}

static void check_cigar(test_run *t, const nvb_alignment *a, const char *wanted) {
    const char *cigar = cigar_of(t, a);
    CHECK_THAT(t, strcmp(cigar, wanted) == 0, "aligned as %s, not %s", cigar, wanted);
}

/* Scores, traces and checks every band. Returns the alignments, all zeros where nothing fits. */
static const nvb_alignment *check_banded(test_run *t, band_batch *batch, nvb_scoring scoring) {
    nvb_stream *stream = test_stream(t);
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const size_t count = batch->count;
    batch->problem.scoring = scoring;
    batch->problem.losses =
        count % 2 ? nvb_list_losses(stream, scoring, batch->problem.strings) : NULL;
    nvb_band_end *d_ends = NVB_SCRATCH(stream, nvb_band_end, count);
    const nvb_aligners *in_halves =
        nvb_stream_on_gpu(stream) ? nvb_pick_aligners(stream, count) : &IMITATED_GPU;
    nvb_banded_score(NULL, stream, &batch->problem,
                     nvb_share(stream, batch->bands, count * sizeof(nvb_band)), count, d_ends);
    nvb_band_end *ends = test_fetch(t, d_ends, count * sizeof *ends);
    nvb_fill(stream, d_ends, 0, count * sizeof *ends);
    nvb_banded_score(in_halves, stream, &batch->problem,
                     nvb_share(stream, batch->bands, count * sizeof(nvb_band)), count, d_ends);
    CHECK(t, memcmp(test_fetch(t, d_ends, count * sizeof *ends), ends, count * sizeof *ends) == 0);

    nvb_band *bands = TEST_ARRAY(t, nvb_band, count);
    size_t scored = 0;
    for (size_t i = 0; i < count; i++) {
        const naive_task task = task_of(batch, i);
        check_end(t, &task, ends[i]);
        if (ends[i].score == NVB_NO_SCORE) continue;
        bands[scored] = batch->bands[i];
        ends[scored++] = ends[i];
    }
    CHECK(t, 2 * scored >= count);

    nvb_alignment *d_alignments = NVB_SCRATCH(stream, nvb_alignment, scored);
    const band_query_args args = {batch->problem, nvb_share(stream, bands, scored * sizeof *bands),
                                  .alignments = d_alignments,
                                  .counts = NVB_SCRATCH(stream, nvb_alignment_counts, scored)};
    nvb_alignment *alignments = TEST_ARRAY(t, nvb_alignment, count);
    for (int again = 0; again < 2; again++) {
        nvb_banded_trace(again ? in_halves : NULL, stream, &batch->problem, args.bands,
                         nvb_share(stream, ends, scored * sizeof *ends), scored, d_alignments);
        count_traced_each(stream, &args, scored);
        const nvb_alignment *traced = test_fetch(t, d_alignments, scored * sizeof *traced);
        const nvb_alignment_counts *counts = test_fetch(t, args.counts, scored * sizeof *counts);
        for (size_t i = 0; i < scored; i++) {
            const naive_task task = task_of(batch, bands[i].string / 2);
            nvb_alignment *a = &alignments[bands[i].string / 2], before = *a;
            *a = traced[i];
            if (a->cigar) a->cigar = test_fetch(t, a->cigar, a->cigar_count * sizeof *a->cigar);
            if (again) {
                CHECK_EQUAL(t, a->begin, before.begin);
                check_cigar(t, a, cigar_of(t, &before));
            } else {
                check_counts(t, counts[i], check_alignment(t, &task, ends[i], a));
            }
        }
    }
    nvb_scratch_release(stream, mark);
    return alignments;
}

static void check_batch_prefilter(test_run *t, const band_batch *batch) {
    enum { MOST = NVB_HOST_PREFETCH_BATCH };
    for (size_t first = 0, count = 0; first < batch->count; first += count) {
        nvb_diagonal_view views[MOST];
        nvb_prefilter got[MOST];
        count = 1 + test_random(t, NVB_MIN(batch->count - first, MOST));
        for (size_t k = 0; k < count; k++) {
            const nvb_band band = batch->bands[first + k];
            const nvb_string string = nvb_string_at(&batch->problem.strings, band.string);
            views[k] = (nvb_diagonal_view){string, band.diagonal, 0, string.length, true};
        }
        nvb_prefilter_batch(&batch->problem, views, (uint32_t)count, got);
        for (size_t k = 0; k < count; k++) {
            const nvb_prefilter wanted = nvb_prefilter_diagonal(&batch->problem, &views[k], true);
            CHECK_EQUAL(t, got[k].mismatches, wanted.mismatches);
            CHECK_EQUAL(t, got[k].loss, wanted.loss);
            CHECK_EQUAL(t, got[k].is_whole, wanted.is_whole);
            if (!batch->problem.scoring.local)
                CHECK_EQUAL(t, got[k].ungapped_loss, wanted.ungapped_loss);
        }
    }
}

/* An ungapped alignment is the best one in a band of one diagonal. */
static void check_one_way(test_run *t, band_batch *batch, nvb_scoring scoring, bool uses_losses) {
    nvb_stream *stream = test_stream(t);
    batch->problem.scoring = scoring;
    batch->problem.losses = nvb_list_losses(stream, scoring, batch->problem.strings);
    if (batch->problem.losses && !nvb_stream_on_gpu(stream)) check_batch_prefilter(t, batch);
    const band_query_args args = {
        batch->problem, nvb_share(stream, batch->bands, batch->count * sizeof(nvb_band)),
        .ungapped = NVB_SCRATCH(stream, nvb_ungapped, batch->count), .uses_losses = uses_losses};
    score_first_diagonal_each(stream, &args, batch->count);
    const nvb_ungapped *results = test_fetch(t, args.ungapped, batch->count * sizeof *results);
    for (size_t i = 0; i < batch->count; i++) {
        const naive_task task = task_of(batch, i);
        const nvb_ungapped got = results[i];
        uint32_t length = 0, unknown_columns = 0;
        for (uint64_t at = task.band.diagonal; task.read.letters[length]; at++, length++)
            if (at >= task.band.low && at < task.band.high)
                unknown_columns +=
                    task.read.letters[length] == 'N' || naive_letter_at(task.genome, at) == 'N';
        CHECK_EQUAL(t, got.unknown_columns, unknown_columns);

        const nvb_band_end best = naive_best_end(t, &task);
        if (best.score == NVB_NO_SCORE) {
            CHECK_EQUAL(t, got.score, scoring.local ? 0 : NVB_NO_SCORE);
            continue;
        }
        const nvb_alignment a = {.begin = task.band.diagonal + got.begin,
                                 .span = got.end - got.begin,
                                 .score = got.score,
                                 .cigar_count = 1,
                                 .clip_left = got.begin,
                                 .clip_right = length - got.end};
        check_alignment(t, &task, best, &a);
    }
}

static void check_ungapped(test_run *t, band_batch *batch, nvb_scoring scoring) {
    check_one_way(t, batch, scoring, false);
    check_one_way(t, batch, scoring, true);
}

/* Unique sequence, tandem repeats and Ns, in contigs both longer and shorter than a read. */
static naive_reference varied_reference(test_run *t) {
    enum { CONTIGS = 8, REPEATS_LENGTH = 3000 };
    const naive_reference gappy = gappy_reference(t, CONTIGS, 600);
    const char **letters =
        memcpy(TEST_ARRAY(t, const char *, CONTIGS), gappy.letters, CONTIGS * sizeof *letters);
    char *repeats = test_random_text(t, "ACGT", REPEATS_LENGTH);
    for (size_t at = 8, period = 1; at < REPEATS_LENGTH; at++) {
        if (test_random(t, 15) == 0) period = 1 + test_random(t, 4);
        if (test_random(t, 10)) repeats[at] = repeats[at - period];
    }
    letters[0] = test_random_text(t, "ACGT", 5000);
    letters[1] = repeats;
    letters[2] = test_random_text(t, "AAAC", 1000);
    letters[3] = test_random_text(t, "ACGTACGTACGTN", 1000);
    return (naive_reference){letters, CONTIGS};
}

/* Copies the genome from `position`, with substitutions, Ns and gaps at one of several rates. */
static char *mutated_copy(test_run *t, const naive_genome *genome, uint64_t position,
                          size_t length) {
    static const uint64_t rarities[] = {1000, 50, 20, 6};
    const uint64_t rarity = rarities[test_random(t, NVB_COUNT_OF(rarities))];
    char *letters = test_random_text(t, "ACGTACGTN", length);
    for (size_t i = 0; i < length; i++) {
        if (test_random(t, rarity)) {
            const char letter = naive_letter_at(genome, position++);
            if (letter != 'N') letters[i] = letter;
            continue;
        }
        const uint64_t gap = 1 + test_random(t, test_random(t, 8) ? 2 : 30);
        switch (test_random(t, 4)) {
        case 0: i += gap - 1; break;
        case 1: position += gap; break;
        default: position++;
        }
    }
    return letters;
}

static void add_random_read(test_run *t, band_batch *batch, size_t length, uint32_t width,
                            const char *qualities) {
    const nvb_contig contig =
        batch->genome.contigs[test_random(t, length > 500 ? 2 : batch->genome.contig_count)];
    const uint64_t size = contig.end - contig.begin, slack = size - NVB_MIN(length, size);
    const uint64_t overhang = test_random(t, 8) ? 0 : test_random(t, 10);
    const uint64_t origin =
        overhang ? (overhang % 2 ? contig.begin - overhang : contig.begin + slack + overhang)
                 : contig.begin + test_random(t, slack + 1);
    nvb_band band = {origin - test_random(t, width), contig.begin, contig.end, 0, width};
    if (test_random(t, 5) == 0) band.low = origin + test_random(t, 24) - 12;
    if (test_random(t, 5) == 0) band.high = origin + length + test_random(t, 24) - 12;
    if (test_random(t, 40) == 0) band.high = origin - test_random(t, 2 * width);
    band.high = NVB_MAX(band.high, band.low);
    naive_string read = {.letters = mutated_copy(t, &batch->genome, origin, length)};
    read.qualities = test_random_text(t, qualities, length);
    add_read(batch, read, band, test_random(t, 2));
}

static const uint32_t WIDTHS[] = {32, 64, 32, 96, 64, 32, 160, 32, 288, 32, 320};

/* Without `banded`, each read gets one diagonal. */
static band_batch random_batch(test_run *t, size_t count, bool banded, const char *qualities) {
    band_batch batch = new_batch(t, varied_reference(t), count);
    for (size_t i = 0; i < count; i++) {
        const size_t length = 1 + test_random(t, i % 3 ? 160 : 34);
        add_random_read(t, &batch, length, banded ? WIDTHS[i % NVB_COUNT_OF(WIDTHS)] : 1,
                        qualities);
    }
    upload_reads(t, &batch);
    return batch;
}

static nvb_scoring scheme_in_mode(size_t i) {
    nvb_scoring scoring = SCHEMES[i / 2];
    scoring.local = i % 2;
    return scoring;
}

static void scores_ungapped(test_run *t) {
    band_batch batch = random_batch(t, 1000, false, ANY_QUALITIES);
    check_ungapped(t, &batch, END_TO_END);
    check_ungapped(t, &batch, LOCAL);
    for (size_t i = 0; i < 2 * NVB_COUNT_OF(SCHEMES); i++)
        check_ungapped(t, &batch, scheme_in_mode(i));
}

/* Returns how many bands it rules out, when each must reach its best score plus `excess`. */
static size_t ruled_out(test_run *t, const band_batch *batch, int32_t excess, bool is_wide) {
    nvb_stream *stream = test_stream(t);
    int32_t *min_scores = TEST_ARRAY(t, int32_t, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        const naive_task task = task_of(batch, i);
        const int32_t score = naive_best_end(t, &task).score;
        min_scores[i] = score == NVB_NO_SCORE ? score : score + excess;
    }
    const size_t bytes = batch->count * sizeof(nvb_band);
    const bound_args args = {batch->problem, nvb_scratch(stream, bytes),
                             nvb_share(stream, min_scores, batch->count * sizeof *min_scores),
                             is_wide};
    nvb_copy(stream, args.bands, batch->bands, bytes);
    bound_bands_each(stream, &args, nvb_bound_items(stream, batch->count));
    const nvb_band *bands = test_fetch(t, args.bands, bytes);
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) count += bands[i].width == 0;
    return count;
}

/* Where every edit costs what the bound counts it as, it is nearly always the score. */
static void bounds_scores_by_edits(test_run *t) {
    static const nvb_scoring schemes[] = {{0, 6, 2, 1, {5, 3}, {5, 3}, 4, false, 0},
                                          {2, 5, 0, 9, {0, 2}, {3, 1}, 2, false, 0},
                                          {0, 4, 4, 4, {0, 4}, {0, 4}, 1, false, 0}};
    band_batch batch = random_batch(t, 100 * NVB_HOST_BOUND_LANES, true, ANY_QUALITIES);
    for (size_t i = 0; i < NVB_COUNT_OF(schemes); i++) {
        batch.problem.scoring = schemes[i];
        batch.problem.losses = nvb_list_losses(test_stream(t), schemes[i], batch.problem.strings);
        for (int is_wide = 0; is_wide < 2; is_wide++)
            CHECK_EQUAL(t, ruled_out(t, &batch, 0, is_wide), 0);
    }
    const size_t narrow = ruled_out(t, &batch, 1, false), all = ruled_out(t, &batch, 1, true);
    CHECK_THAT(t, narrow > batch.count / 20 && all > narrow, "%zu and %zu are ruled out", narrow,
               all);
}

static void aligns_end_to_end(test_run *t) {
    band_batch batch = random_batch(t, 1001, true, ANY_QUALITIES);
    check_banded(t, &batch, END_TO_END);
}

static void aligns_locally(test_run *t) {
    band_batch batch = random_batch(t, 1001, true, ANY_QUALITIES);
    check_banded(t, &batch, LOCAL);
}

static void charges_for_clips(test_run *t) {
    static const nvb_scoring schemes[] = {{2, 8, 2, 1, {14, 1}, {14, 1}, 4, true, 12},
                                          {3, 9, 4, 2, {2, 1}, {2, 2}, 1, true, 5},
                                          {20, 90, 30, 9, {99, 9}, {99, 9}, 2, true, 60}};
    for (size_t i = 0; i < NVB_COUNT_OF(schemes); i++) {
        band_batch bands = random_batch(t, 500, true, ANY_QUALITIES);
        check_banded(t, &bands, schemes[i]);
        band_batch diagonals = random_batch(t, 1000, false, ANY_QUALITIES);
        check_ungapped(t, &diagonals, schemes[i]);
    }
}

static void aligns_under_other_schemes(test_run *t) {
    for (size_t i = 0; i < 2 * NVB_COUNT_OF(SCHEMES); i++) {
        band_batch batch = random_batch(t, 200 + i, true, ANY_QUALITIES);
        check_banded(t, &batch, scheme_in_mode(i));
    }
}

static void mixes_long_reads_with_short(test_run *t) {
    enum { COUNT = 70 };
    band_batch batch = new_batch(t, varied_reference(t), COUNT);
    for (size_t i = 0; i < COUNT; i++)
        add_random_read(t, &batch, 1 + test_random(t, i % 2 ? 4000 : 600),
                        WIDTHS[i % NVB_COUNT_OF(WIDTHS)], ANY_QUALITIES);
    upload_reads(t, &batch);
    check_banded(t, &batch, END_TO_END);
    check_banded(t, &batch, LOCAL);
}

/* One longer read makes every trace large, so that a GPU's threads each take several bands. */
static void aligns_batches_of_any_size(test_run *t) {
    static const size_t counts[] = {0, 1, 15, 16, 17, 33, 10000};
    for (size_t c = 0; c < NVB_COUNT_OF(counts); c++) {
        const char *contig = test_random_text(t, "ACGT", 2000);
        band_batch batch = new_batch(t, (naive_reference){&contig, 1}, counts[c]);
        for (size_t i = 0; i < counts[c]; i++)
            add_random_read(t, &batch, i == 9 ? 500 : 1 + test_random(t, 20), 64, ANY_QUALITIES);
        upload_reads(t, &batch);
        check_banded(t, &batch, c % 2 ? LOCAL : END_TO_END);
    }
}

/* Perfect and hopeless reads, at lengths on both sides of wherever 16 bits stop being enough. */
static void reaches_extreme_scores(test_run *t) {
    enum { LONGEST = 65535, STEPS = 70 };
    const char *contig = test_random_text(t, "A", LONGEST + 100);
    band_batch batch = new_batch(t, (naive_reference){&contig, 1}, 2 * STEPS + 1);
    nvb_band band = {NVB_GENOME_MARGIN - 3, NVB_GENOME_MARGIN, NVB_GENOME_MARGIN + LONGEST + 100, 0,
                     32};
    for (size_t step = 0, length = 1; step < STEPS; step++, length += 1 + length / 14) {
        const char *qualities = test_random_text(t, "I", length);
        band.width = step % 2 ? 64 : 32;
        add_read(&batch, (naive_string){test_random_text(t, "A", length), qualities}, band, false);
        add_read(&batch, (naive_string){test_random_text(t, "C", length), qualities}, band, false);
    }
    upload_reads(t, &batch);
    for (int local = 0; local < 2; local++) {
        check_banded(t, &batch, local ? LOCAL : END_TO_END);
        check_banded(t, &batch, (nvb_scoring){50, 50, 50, 1, {900, 30}, {900, 30}, 2000, local, 0});
    }

    batch.count = 0;
    band.width = 32;
    const char *letters =
        test_format(t, "%s%s", test_random_text(t, "C", LONGEST - 9), contig + LONGEST + 91);
    add_read(&batch, (naive_string){letters, test_random_text(t, "I", LONGEST)}, band, true);
    upload_reads(t, &batch);
    check_banded(t, &batch, scheme_in_mode(2 * NVB_COUNT_OF(SCHEMES) - 2));
    CHECK_EQUAL(t, check_banded(t, &batch, LOCAL)->clip_left, LONGEST - 9);
}

/* Costs too large for the vector paths, in the same proportions, must give the same alignments. */
static void vector_and_general_paths_agree(test_run *t) {
    enum { SCALE = 150 };
    band_batch batch = random_batch(t, 400, true, "!+5?I"); /* Whose costs need no rounding. */
    const nvb_scoring schemes[] = {END_TO_END, LOCAL, scheme_in_mode(2), scheme_in_mode(3)};
    for (size_t i = 0; i < NVB_COUNT_OF(schemes); i++) {
        const nvb_scoring s = schemes[i];
        const nvb_scoring scaled = {SCALE * s.match,
                                    SCALE * s.mismatch_max,
                                    SCALE * s.mismatch_min,
                                    SCALE * s.unknown,
                                    {SCALE * s.deletion.open, SCALE * s.deletion.extend},
                                    {SCALE * s.insertion.open, SCALE * s.insertion.extend},
                                    s.gap_barrier,
                                    s.local,
                                    0};
        const nvb_alignment *vector = check_banded(t, &batch, s),
                            *general = check_banded(t, &batch, scaled);
        for (size_t b = 0; b < batch.count; b++) {
            CHECK_EQUAL(t, general[b].score, SCALE * vector[b].score);
            CHECK_EQUAL(t, general[b].begin, vector[b].begin);
            check_cigar(t, &general[b], cigar_of(t, &vector[b]));
        }
    }
}

/* 52 bases that align nowhere but on themselves. */
#define UNIQUE "CTGACGGATCTAGCATTCGAGTCCATGCTTAGGCAATCGTACCTGAAGCTCG"

static void breaks_ties_as_bowtie2_does(test_run *t) {
    static const nvb_scoring DEAR_MISMATCHES = {0, 30, 30, 1, {5, 3}, {5, 3}, 4, false, 0};
    static const struct {
        const nvb_scoring *scoring;
        const char *contig, *read, *cigar;
    } cases[] = {
        /* A gap moves left through a homopolymer, even into the barrier. */
        {&END_TO_END, "CGAAAA" UNIQUE, "CGAAA" UNIQUE, "2M1D55M"},
        {&END_TO_END, "CGAAA" UNIQUE, "CGAAAA" UNIQUE, "2M1I55M"},
        {&LOCAL, UNIQUE "ACACACAC" UNIQUE, UNIQUE "ACACAC" UNIQUE, "52M2D58M"},
        /* A deletion needs one more base on its left than an insertion does. */
        {&DEAR_MISMATCHES, "ACGTGGTTA" UNIQUE, "ACGTCTTA" UNIQUE, "4M1I2D55M"},
        /* An end piece worth 0 is clipped at the left, unless it holds a gap; at the right it
           stays. */
        {&LOCAL, "GATCAGTA" UNIQUE, "GATGAGTA" UNIQUE, "4S56M"},
        {&LOCAL, UNIQUE "AGTACGAT", UNIQUE "AGTAGGAT", "60M"},
        {&LOCAL, "GATCAA" UNIQUE, "GATCA" UNIQUE, "4M1D53M"},
        /* An overhang is squeezed in, or clipped. */
        {&END_TO_END, "ACATGA" UNIQUE, "GCACATGA" UNIQUE, "4M2I54M"},
        {&LOCAL, "ACATGA" UNIQUE, "GCACATGA" UNIQUE, "2S58M"},
    };
    enum { COPIES = 6 }; /* On both strands, in bands of 32, 64 and 320. */
    for (size_t c = 0; c < NVB_COUNT_OF(cases); c++) {
        band_batch batch = new_batch(t, (naive_reference){&cases[c].contig, 1}, COPIES);
        const nvb_contig contig = batch.genome.contigs[0];
        const naive_string read = {cases[c].read, test_random_text(t, "I", strlen(cases[c].read))};
        for (uint32_t i = 0; i < COPIES; i++)
            add_read(&batch, read,
                     (nvb_band){contig.begin - 16, contig.begin, contig.end, 0,
                                i < 4 ? 32 * (1 + i / 2) : 320},
                     i % 2);
        upload_reads(t, &batch);
        const nvb_alignment *alignments = check_banded(t, &batch, *cases[c].scoring);
        for (uint32_t i = 0; i < COPIES; i++) check_cigar(t, &alignments[i], cases[c].cigar);
    }
}

static const test_case CASES[] = {
    {"scores one diagonal", scores_ungapped, BOTH_BACK_ENDS},
    {"rules out only bands that fall short", bounds_scores_by_edits, BOTH_BACK_ENDS},
    {"aligns end to end in a band", aligns_end_to_end, BOTH_BACK_ENDS},
    {"aligns locally in a band", aligns_locally, BOTH_BACK_ENDS},
    {"charges for each clipped end", charges_for_clips, BOTH_BACK_ENDS},
    {"aligns under other scoring schemes", aligns_under_other_schemes, BOTH_BACK_ENDS},
    {"mixes long reads with short", mixes_long_reads_with_short, BOTH_BACK_ENDS},
    {"aligns batches of any size", aligns_batches_of_any_size, BOTH_BACK_ENDS},
    {"reaches extreme scores and lengths", reaches_extreme_scores, BOTH_BACK_ENDS},
    {"the vector and general paths agree", vector_and_general_paths_agree, BOTH_BACK_ENDS},
    {"breaks ties as Bowtie 2 does", breaks_ties_as_bowtie2_does, BOTH_BACK_ENDS},
};
TEST_SUITE(alignment_suite, "alignment", CASES);
