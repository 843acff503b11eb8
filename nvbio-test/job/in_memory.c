/* The mapper as a program calls it, against the SAM of the same reads from files. */
#include <stdlib.h>
#include <string.h>

#include "nvbio-test/mapper/mapping.h"
#include "nvbio/job.h"

typedef struct {
    test_run *t;
    const nvb_sequenced_read *reads;
    text_buffer text;
} transcript;

static void note_mapping(void *context, const nvb_mapping *m) {
    transcript *to = context;
    append(to->t, &to->text, "%s %u", to->reads[m->read].name, m->flags);
    if (!(m->flags & NVB_SAM_UNMAPPED))
        append(to->t, &to->text, " %lu %lu %u %d %u %ld ", m->contig, m->position, m->mapq,
               m->score, m->edit_distance, m->fragment_length);
    for (uint32_t i = 0; i < m->cigar_count; i++)
        append(to->t, &to->text, "%u%c", m->cigar[i] >> 4, "MIDNS"[m->cigar[i] & 15]);
    append(to->t, &to->text, "\n");
}

static const char *note_lines(test_run *t, const sam_line *lines, size_t count) {
    text_buffer text = {0};
    for (const sam_line *l = lines; l < lines + count; l++) {
        append(t, &text, "%s %ld", l->name, l->flags);
        if (!(l->flags & NVB_SAM_UNMAPPED))
            append(t, &text, " %ld %ld %ld %ld %ld %ld %s", l->contig, l->position, l->mapq,
                   integer_tag(l, "AS"), integer_tag(l, "NM"), l->fragment_length, l->cigar);
        append(t, &text, "\n");
    }
    return text.bytes;
}

/* Each fifth read is noise, and each third has a gap. */
static const nvb_sequenced_read *draw_pairs(test_run *t, const char *contig, size_t count,
                                            mapping_job *job) {
    nvb_sequenced_read *reads = TEST_ARRAY(t, nvb_sequenced_read, count);
    text_buffer files[2] = {0};
    for (size_t i = 0, at = 0; i < count; i++) {
        at = i % 2 ? at + 200 : test_random(t, strlen(contig) - 400);
        char *letters =
            i % 5 ? cut_sequence(t, contig + at, 90, i % 2) : test_random_text(t, "ACGTN", i % 70);
        if (i % 5 && i % 3 == 0) memmove(letters + 50, letters + 52, 39);
        reads[i] = (nvb_sequenced_read){test_format(t, "r%zu", i / 2), letters,
                                        i % 4 ? test_random_text(t, "#5I", strlen(letters)) : NULL};
        append_read(t, &files[i % 2], reads[i].name, letters, reads[i].qualities);
    }
    job->paths[0] = save_text(t, "1.fq", &files[0]);
    job->paths[1] = save_text(t, "2.fq", &files[1]);
    return reads;
}

static void release_mapper(void *mapper) { nvb_mapper_free(mapper); }

static nvb_mapper *open_mapper(test_run *t, const mapping_target *target,
                               const nvb_mapper_options *options) {
    nvb_mapper *mapper = NULL;
    CHECK_OK(t, nvb_mapper_open(target->stream, target->index, options, &mapper, test_error(t)));
    test_defer(t, release_mapper, mapper);
    return mapper;
}

static void maps_reads_in_memory_as_in_files(test_run *t) {
    enum { READS = 1200 }; /* Under -k 40, more than a batch on the CPU. */
    const char *whole = test_random_text(t, "ACGT", 5000), *contigs[] = {whole + 3000, whole};
    const mapping_target target = make_target(t, contigs, 2);
    for (int run = 0; run < 2; run++) {
        nvb_mapper_options options = NVB_MAPPER_DEFAULTS;
        nvb_map_options same = nvb_map_defaults(options.local = run);
        same.max_reported = options.most_reported = 40 * run;
        same.random_seed = options.random_seed = run;
        mapping_job job = {.options = &same};
        transcript got = {t, draw_pairs(t, whole, READS, &job), {0}};
        CHECK_OK(t, nvb_map_reads(target.stream, open_mapper(t, &target, run ? &options : NULL),
                                  got.reads, READS, true, note_mapping, &got, test_error(t)));
        size_t lines = 0;
        for (const char *c = got.text.bytes; *c; c++) lines += *c == '\n';
        CHECK(t, run ? lines > READS : lines == READS);
        check_same_text(t, "in memory", got.text.bytes,
                        note_lines(t, map_to_lines(t, &target, job, lines), lines));

        const char *path = test_path(t, "public.sam");
        CHECK_OK(t, nvb_map_fastq(target.stream, target.index, &options, job.paths[0], job.paths[1],
                                  path, test_error(t)));
        const char *last_of_header = strstr(test_read_file(t, path, NULL), "@PG");
        check_same_text(t, "from files", strchr(last_of_header, '\n') + 1,
                        map_to_text(t, &target, job));
    }
}

static int64_t cell(const nvb_table *table, const char *column, uint64_t row, int64_t absent) {
    const int64_t value = nvb_table_column(table, column)[row];
    return value == NVB_ABSENT ? absent : value;
}

static void check_row(test_run *t, const nvb_table *table, uint64_t r, const sam_line *line) {
    static const char *const names[] = {"flags",       "contig",        "position",       "mapq",
                                        "mate_contig", "mate_position", "fragment_length"};
    const long fields[] = {line->flags,       line->contig,        line->position,       line->mapq,
                           line->mate_contig, line->mate_position, line->fragment_length};
    for (size_t i = 0; i < NVB_COUNT_OF(names); i++)
        CHECK_EQUAL(t, cell(table, names[i], r, -1), fields[i]);
    static const char *const tags[] = {"AS", "XS", "YS", "NM"};
    for (size_t i = 0; i < NVB_COUNT_OF(tags); i++)
        CHECK_EQUAL(t, cell(table, tags[i], r, NVB_NO_SCORE), integer_tag(line, tags[i]));
    CHECK_EQUAL(t, cell(table, "read", r, -1),
                2 * atol(line->name + 1) + !!(line->flags & NVB_SAM_SECOND));
    const int64_t *cigar = nvb_table_column(table, "cigar_offsets") + r,
                  *md = nvb_table_column(table, "md_offsets") + r;
    text_buffer text = {0};
    for (const uint32_t *op = nvb_table_cigars(table) + cigar[0];
         op < nvb_table_cigars(table) + cigar[1]; op++)
        append(t, &text, "%u%c", *op >> 4, "MIDNSHP=X"[*op & 15]);
    CHECK_TEXT(t, text.bytes ? text.bytes : "*", line->cigar);
    const char *tag =
        test_format(t, "MD:Z:%.*s\t", (int)(md[1] - md[0]), nvb_table_mds(table) + md[0]);
    CHECK(t, md[1] > md[0] ? strstr(line->tags, tag) != NULL : !strstr(line->tags, "MD:Z:"));
}

static void release_job(void *job) { nvb_job_free(job); }
static void release_table(void *table) { nvb_table_free(table); }

static void a_table_says_what_sam_does(test_run *t) {
    enum { READS = 1200 };
    const char *whole = test_random_text(t, "ACGT", 5000), *contigs[] = {whole + 3000, whole};
    const mapping_target target = make_target(t, contigs, 2);
    nvb_map_options same = nvb_map_defaults(true);
    same.max_reported = 40;
    same.trimming.left = same.scoring.match = 3;
    same.marks_mismatches = true;
    mapping_job files = {.options = &same};
    const nvb_sequenced_read *reads = draw_pairs(t, whole, READS, &files);
    char *words[] = {"test", "--local", "-k40", "--trim5=3", "--ma", "3", "--xeq"};
    nvb_error *err = test_error(t);
    nvb_job *job = NULL;
    nvb_mapper *mapper = NULL;
    nvb_table *table = NULL;
    CHECK_OK(t, nvb_job_create(NVB_JOB_ALIGN, &job, err));
    test_defer(t, release_job, job);
    CHECK_OK(t, nvb_job_parse(job, NVB_COUNT_OF(words), words, err));
    CHECK_OK(t, nvb_job_open_mapper(job, target.stream, target.index, &mapper, err));
    test_defer(t, release_mapper, mapper);
    CHECK_OK(t, nvb_map_to_table(target.stream, mapper, reads, READS, true, &table, err));
    test_defer(t, release_table, table);
    const uint64_t rows = nvb_table_rows(table);
    const sam_line *lines = map_to_lines(t, &target, files, rows);
    CHECK(t, rows > READS && !nvb_table_column(table, "colour"));
    for (uint64_t r = 0; r < rows; r++) check_row(t, table, r, &lines[r]);

    CHECK_OK(t, nvb_map_to_table(target.stream, mapper, NULL, 0, true, &table, err));
    test_defer(t, release_table, table);
    CHECK(t, nvb_table_rows(table) == 0 && *nvb_table_column(table, "md_offsets") == 0);
}

/* Mates on one strand are proper only if that has been learned. */
static void learns_inserts_in_memory(test_run *t) {
    enum { READS = 200 };
    const char *contig = test_random_text(t, "ACGT", 9000);
    const mapping_target target = make_target(t, &contig, 1);
    nvb_sequenced_read *reads = TEST_ARRAY(t, nvb_sequenced_read, READS);
    for (size_t i = 0; i < READS; i++)
        reads[i].letters = cut_sequence(t, contig + i / 2 * 20 + i % 2 * 3000, 100, false);
    reads[0].letters = test_format(t, "%.60s%.40s", contig, contig + 8000);
    nvb_error *err = test_error(t);
    nvb_job *job = NULL;
    nvb_mapper *mapper = NULL;
    CHECK_OK(t, nvb_job_create(NVB_JOB_ALIGN, &job, err));
    test_defer(t, release_job, job);
    CHECK_OK(t, nvb_job_set(job, "trim", NULL, err));
    CHECK_REFUSED(t, nvb_job_open_mapper(job, target.stream, target.index, &mapper, err),
                  "name their adapter");
    CHECK_OK(t, nvb_job_set(job, "trim", "0", err));
    CHECK_OK(t, nvb_job_set(job, "variant-calling", NULL, err));
    CHECK_OK(t, nvb_job_open_mapper(job, target.stream, target.index, &mapper, err));
    test_defer(t, release_mapper, mapper);
    for (uint64_t count = 20; count <= READS; count *= 10) {
        nvb_table *table = NULL;
        CHECK_OK(t, nvb_map_to_table(target.stream, mapper, reads, count, true, &table, err));
        test_defer(t, release_table, table);
        CHECK_EQUAL(t, nvb_table_rows(table), count + 1);
        const int64_t *flags = nvb_table_column(table, "flags");
        CHECK(t, flags[1] & NVB_SAM_SUPPLEMENTARY && cell(table, "read", 1, -1) == 0);
        for (uint64_t r = 0; r <= count; r++)
            CHECK_EQUAL(t, flags[r] & NVB_SAM_PROPER, count == READS ? NVB_SAM_PROPER : 0);
    }
}

static void ignore_batch(void *context, const nvb_read_batch *reads,
                         const nvb_alignment_batch *alignments) {
    (void)context, (void)reads, (void)alignments;
}

static void release_batch(void *batch) { nvb_alignment_batch_free(batch); }

static void an_alignment_batch_outlives_its_stream(test_run *t) {
    const char *contig = test_random_text(t, "ACGT", 500);
    const mapping_target target = make_target(t, &contig, 1);
    const char *text =
        test_format(t, "%.40sAAA%.37s%s", contig + 100, contig + 140, test_random_text(t, "I", 80));
    const nvb_fastq_record read = {.qualities = 80, .length = 80};
    const nvb_mapper *mapper = open_mapper(t, &target, NULL);
    nvb_alignment_batch *batch = TEST_ARRAY(t, nvb_alignment_batch, 1);
    test_defer(t, release_batch, batch);
    nvb_worker worker = {.stats = TEST_ARRAY(t, nvb_map_stats, 1)};
    CHECK_OK(t, nvb_stream_create(mapper->device, 1, &worker.stream, test_error(t)));
    const nvb_templates one = {{nvb_share(worker.stream, text, 160)},
                               {nvb_share(worker.stream, &read, sizeof read)},
                               1,
                               1,
                               .count = 1};
    const nvb_status status =
        nvb_map_some(mapper, &worker, one, batch, ignore_batch, NULL, test_error(t));
    nvb_stream_free(worker.stream);
    CHECK_OK(t, status);
    const nvb_record *record = test_fetch(t, batch->d_records, sizeof *record);
    CHECK(t, batch->count == 1 && record->core.span == 77 && record->core.cigar_count == 3);
    CHECK(t, record->core.cigar == batch->cigars.data);
    CHECK_EQUAL(t, *(uint32_t *)test_fetch(t, record->core.cigar + 1, 4), 3 << 4 | NVB_EDIT_INSERT);
}

static void fetches_reference_bases(test_run *t) {
    const char *contigs[] = {"NNACGTNA",
                             test_format(t, "%sNNN", test_random_text(t, "ACGTACGTN", 300000))};
    const mapping_target target = make_target(t, contigs, 2);
    for (int trial = 0; trial < 20; trial++) {
        const size_t c = trial % 2, length = strlen(contigs[c]);
        const size_t at = trial < 2 ? 0 : test_random(t, length),
                     count = trial < 4 ? length - at : test_random(t, length - at);
        char *got = test_alloc(t, count + 1);
        CHECK_OK(t, nvb_index_fetch(target.stream, target.index, c, at, count, got, test_error(t)));
        CHECK(t, strlen(got) == count && memcmp(got, contigs[c] + at, count) == 0);
    }
    CHECK_REFUSED(t, nvb_index_fetch(target.stream, target.index, 0, 4, 5, NULL, test_error(t)),
                  "not within");
    CHECK_REFUSED(t, nvb_index_fetch(target.stream, target.index, 2, 0, 0, NULL, test_error(t)),
                  "not within");
}

static void refuses_bad_reads_and_options(test_run *t) {
    const char *contig = test_random_text(t, "ACGT", 500);
    const mapping_target target = make_target(t, &contig, 1);
    const nvb_mapper *mapper = open_mapper(t, &target, NULL);
    const nvb_sequenced_read reads[] = {{"a", "ACGT", "III"},
                                        {"b", "ACGT", "IIIII"},
                                        {"c", "ACGT", "I II"},
                                        {"d", test_random_text(t, "A", 65536), NULL}};
    nvb_error *err = test_error(t);
    for (size_t i = 0; i < NVB_COUNT_OF(reads); i++)
        CHECK_REFUSED(
            t, nvb_map_reads(target.stream, mapper, &reads[i], 1, false, note_mapping, NULL, err),
            i < 3 ? "a quality" : "limit of 65535");
    CHECK_REFUSED(t, nvb_map_reads(target.stream, mapper, reads, 3, true, note_mapping, NULL, err),
                  "lacks its mate");
    CHECK_OK(t, nvb_map_reads(target.stream, mapper, NULL, 0, true, note_mapping, NULL, err));
    CHECK_REFUSED(t,
                  nvb_map_reads(test_open_stream(t, NVB_DEVICE_CPU, 0), mapper, reads, 1, false,
                                note_mapping, NULL, err),
                  "another device");
    CHECK_REFUSED(t,
                  nvb_map_fastq(target.stream, target.index, NULL, test_path(t, "absent.fq"), NULL,
                                test_path(t, "out.sam"), err),
                  "absent.fq");
    const char *input = test_write_file(t, "reads.fq", "@r\nA\n+\nI\n", 9);
    CHECK_REFUSED(t, nvb_map_fastq(target.stream, target.index, NULL, input, NULL, input, err),
                  "would overwrite");

    nvb_mapper *none = NULL;
    nvb_mapper_options options = {0};
    CHECK_REFUSED(t, nvb_mapper_open(target.stream, target.index, &options, &none, err),
                  "lack their size");
    options.size = sizeof options + 8;
    CHECK_REFUSED(t, nvb_mapper_open(target.stream, target.index, &options, &none, err),
                  "later release");
    options = (nvb_mapper_options){.size = sizeof options, .shortest_fragment = 9};
    CHECK_REFUSED(t, nvb_mapper_open(target.stream, target.index, &options, &none, err),
                  "above the longest");
    options.size = offsetof(nvb_mapper_options, longest_fragment); /* As from an earlier release. */
    open_mapper(t, &target, &options);
}

typedef struct {
    const nvb_mapper *mapper;
    const nvb_sequenced_read *reads;
    uint64_t count, aligned;
} workload;

static void count_aligned(void *context, const nvb_mapping *m) {
    ((workload *)context)->aligned += !(m->flags & NVB_SAM_UNMAPPED);
}

static void map_workload(test_run *t, void *context) {
    workload *w = context;
    w->aligned = 0;
    CHECK_OK(t, nvb_map_reads(test_stream(t), w->mapper, w->reads, w->count, false, count_aligned,
                              w, test_error(t)));
    CHECK_EQUAL(t, w->aligned, w->count);
}

static void measures_mapping(test_run *t) {
    enum { BASES = 1 << 20, LENGTH = 150 };
    const char *contig = test_random_text(t, "ACGT", BASES);
    const mapping_target target = make_target(t, &contig, 1);
    const uint64_t count = nvb_stream_on_gpu(target.stream) ? 1 << 18 : 1 << 14;
    nvb_sequenced_read *reads = TEST_ARRAY(t, nvb_sequenced_read, count);
    for (uint64_t i = 0; i < count; i++) {
        char *letters = cut_sequence(t, contig + test_random(t, BASES - LENGTH), LENGTH, false);
        letters[i % LENGTH] = other_base(letters[i % LENGTH]);
        reads[i].letters = letters;
    }
    workload w = {open_mapper(t, &target, NULL), reads, count, 0};
    test_measure(t, "150 bases from host memory, one thread, 1 Mbp", (double)count, "reads",
                 map_workload, &w);
}

static const test_case CASES[] = {
    {"maps reads in memory as in files", maps_reads_in_memory_as_in_files, BOTH_BACK_ENDS},
    {"a table says what SAM does", a_table_says_what_sam_does, BOTH_BACK_ENDS},
    {"learns the insert size, and splits reads, in memory", learns_inserts_in_memory,
     BOTH_BACK_ENDS},
    {"an alignment batch outlives its stream", an_alignment_batch_outlives_its_stream,
     BOTH_BACK_ENDS},
    {"fetches reference bases", fetches_reference_bases, BOTH_BACK_ENDS},
    {"refuses a program's bad reads and options", refuses_bad_reads_and_options, BOTH_BACK_ENDS},
    {"throughput", measures_mapping, BENCHMARK},
};
TEST_SUITE(library_mapper_suite, "mapper", CASES);
