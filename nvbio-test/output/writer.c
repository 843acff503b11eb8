/* Written files, read back with htslib. */
#include <htslib/sam.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nvbio-test/arrays.h"
#include "nvbio-test/mapper/mapping.h"
#include "nvbio/output/encoder.h"
#include "nvbio/reads/fastq_regular.h"

typedef struct {
    samFile *file;
    sam_hdr_t *header;
    bam1_t *record;
    hts_idx_t *index;
    kstring_t line;
} reader;

static void close_reader(void *object) {
    reader *r = object;
    ks_free(&r->line);
    hts_idx_destroy(r->index);
    bam_destroy1(r->record);
    sam_hdr_destroy(r->header);
    if (r->file) sam_close(r->file);
}

static reader *open_reader(test_run *t, const char *path) {
    reader *r = TEST_ARRAY(t, reader, 1);
    test_defer(t, close_reader, r);
    CHECK(t, (r->file = sam_open(path, "r")) && (r->header = sam_hdr_read(r->file)));
    CHECK_TEXT(t, hts_format_file_extension(hts_get_format(r->file)), strrchr(path, '.') + 1);
    CHECK(t, hts_check_EOF(r->file) > 0 && (r->record = bam_init1()));
    hts_set_opt(r->file, CRAM_OPT_DECODE_MD, 0);
    return r;
}

/* Appends the records of a region, or all, as SAM. */
static const char *read_records(test_run *t, reader *r, hts_itr_t *region, text_buffer text) {
    int result = 0;
    append(t, &text, "%s", "");
    while ((result = region ? sam_itr_next(r->file, region, r->record)
                            : sam_read1(r->file, r->header, r->record)) >= 0 &&
           sam_format1(r->header, r->record, &r->line) >= 0)
        append(t, &text, "%s\n", r->line.s);
    hts_itr_destroy(region);
    CHECK_EQUAL(t, result, -1);
    return text.bytes;
}

static const char *read_file(test_run *t, const char *path) {
    reader *r = open_reader(t, path);
    text_buffer text = {0};
    append(t, &text, "%s", sam_hdr_str(r->header));
    return read_records(t, r, NULL, text);
}

static void writes_bam_equal_to_sam(test_run *t) {
    enum { PAIRS = 500 };
    const char *whole = test_random_text(t, "ACGT", 1000);
    const char *contigs[] = {cut_sequence(t, whole, 600, false), whole + 600};
    const mapping_target target = make_target(t, contigs, 2);

    text_buffer files[2] = {0};
    for (size_t i = 0; i < 2 * PAIRS; i++) {
        const size_t length = test_random(t, 120), at = test_random(t, strlen(whole) - length);
        append_read(t, &files[i % 2], test_format(t, "r%zu", i / 2),
                    cut_sequence(t, whole + at, length, test_random(t, 2)),
                    test_random_text(t, "!#5@I~", length));
    }
    nvb_map_options options = nvb_map_defaults(true);
    const nvb_header_options about = {.read_groups = "@RG\tID:group 1\n",
                                      .program = "test",
                                      .version = "1",
                                      .arguments = (const char *[]){"a", "b\tc\n", NULL}};
    char *header = NULL;
    CHECK_OK(t, nvb_sam_header(target.index, &about, &header, test_error(t)));
    test_defer(t, free, header);
    check_same_text(t, "the header", header,
                    "@HD\tVN:1.5\tSO:unsorted\tGO:query\n@SQ\tSN:c0\tLN:600\n@SQ\tSN:c1\tLN:400\n"
                    "@RG\tID:group 1\n@PG\tID:test\tPN:test\tVN:1\tCL:\"a b c \"\n");
    mapping_job job = {.read_group = "group 1",
                       .paths = {save_text(t, "1.fq", &files[0]), save_text(t, "2.fq", &files[1])},
                       .options = &options,
                       .output = test_path(t, "out.bam"),
                       .header = header};
    const char *sam = map_to_text(t, &target, job);
    for (job.threads = 1; job.threads <= 3; job.threads += 2) {
        CHECK_OK(t, try_mapping(t, &target, job));
        check_same_text(t, "BAM", read_file(t, job.output), sam);
    }
}

enum { CONTIGS = 4, EMPTY_CONTIG = 2, UNPLACED = CONTIGS, RECORDS = 8000, HUGE_READ = 65535 };

typedef struct {
    long contig, begin, end, is_reverse, number;
    bool is_mapped;
    const char *fastq, *line;
} made_record;

typedef struct {
    long contig_length;
    const char *header;
    made_record *records, *sorted;
    bool has_comments;
} made_run;

static int compare_records(const void *first, const void *second) {
    const made_record *a = first, *b = second;
    if (a->contig != b->contig) return a->contig < b->contig ? -1 : 1;
    if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
    return (int)(a->is_reverse != b->is_reverse ? a->is_reverse - b->is_reverse
                                                : a->number - b->number);
}

/* Half pile up at a few places, so that ties span batches, runs and pieces. */
static made_record make_record(test_run *t, long number, long contig_length, bool has_comments) {
    const long length = number % 2500 == 7 ? HUGE_READ : 1 + (long)test_random(t, 120);
    const long last = contig_length - length, piles[] = {0, 0, 16384, last};
    made_record r = {.contig = (long)test_random(t, CONTIGS + 1),
                     .begin = test_random(t, 2) ? piles[test_random(t, NVB_COUNT_OF(piles))]
                                                : (long)test_random(t, (uint64_t)last),
                     .is_reverse = test_random(t, 4) == 0,
                     .number = number};
    if (r.contig == EMPTY_CONTIG) r.contig = UNPLACED;
    if (r.contig == UNPLACED) r.begin = -1;
    r.is_mapped = r.contig != UNPLACED;
    r.end = r.begin + (r.is_mapped ? length : 1);
    const char *letters =
        test_random_text(t, number % 2 ? "ACGTN" : "AAAAAAAAAAAAAAAC", (size_t)length);
    const char *qualities = test_random_text(t, number % 3 ? "#5@I" : "!#5@I`a~", (size_t)length);
    const char *comment =
        has_comments ? test_format(t, "\tCO:Z:%s", test_random_text(t, "ab", (size_t)length / 2))
                     : "";
    char *as_sequenced = test_format(t, "%s", qualities);
    for (long i = 0; r.is_reverse && i < length; i++) as_sequenced[i] = qualities[length - 1 - i];
    r.fastq = test_format(t, "@r%ld%s\n%s\n+\n%s\n", number, comment,
                          cut_sequence(t, letters, (size_t)length, r.is_reverse), as_sequenced);
    r.line = test_format(t, "r%ld\t%ld\t%s\t%ld\t0\t%s\t*\t0\t0\t%s\t%s%s\n", number,
                         (r.is_mapped ? 0 : BAM_FUNMAP) + r.is_reverse * BAM_FREVERSE,
                         r.is_mapped ? test_format(t, "c%ld", r.contig) : "*", r.begin + 1,
                         r.is_mapped ? test_format(t, "%ldM", length) : "*", letters, qualities,
                         comment);
    return r;
}

enum { LONGEST_ON_A_GPU = 1 << 20 };
#define MAPPED_BYTES (UINT64_C(5) << 30)

static void unmap_bases(void *bases) { munmap(bases, MAPPED_BYTES); }

/* It is all As. Long contigs take memory only where they are read. */
static nvb_genome_view make_genome(test_run *t, uint64_t contig_length) {
    nvb_contig contigs[CONTIGS];
    for (uint64_t c = 0; c < CONTIGS; c++)
        contigs[c] = (nvb_contig){c * contig_length, (c + 1) * contig_length, 2 * c, 2};
    const nvb_run run = {0, 0, CONTIGS * contig_length, 0};
    void *bases = contig_length <= LONGEST_ON_A_GPU
                      ? nvb_zeroed_scratch(test_stream(t), 8 * nvb_dna_words(run.end) + 8)
                      : mmap(NULL, MAPPED_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(t, bases && bases != MAP_FAILED);
    if (contig_length > LONGEST_ON_A_GPU) test_defer(t, unmap_bases, bases);
    const uint32_t *guide = NVB_ZEROED(test_stream(t), uint32_t, 2);
    return (nvb_genome_view){bases,
                             device_copy(t, contigs, sizeof contigs),
                             device_copy(t, &run, sizeof run),
                             device_copy(t, "c0c1c2c3", 8),
                             guide,
                             guide,
                             1,
                             UINT32_MAX,
                             63};
}

static made_run make_run(test_run *t, long contig_length, bool has_comments) {
    text_buffer header = {0};
    for (int c = 0; c < CONTIGS; c++) append(t, &header, "@SQ\tSN:c%d\tLN:%ld\n", c, contig_length);
    const made_run run = {contig_length, header.bytes, TEST_ARRAY(t, made_record, RECORDS),
                          TEST_ARRAY(t, made_record, RECORDS),

                          has_comments};
    for (long i = 0; i < RECORDS; i++)
        run.sorted[i] = run.records[i] = make_record(t, i, contig_length, has_comments);
    qsort(run.sorted, RECORDS, sizeof *run.sorted, compare_records);
    return run;
}

static text_buffer join(test_run *t, const char *start, const made_record *records, size_t count) {
    text_buffer text = {0};
    append(t, &text, "%s", start);
    for (size_t i = 0; i < count; i++) append(t, &text, "%s", records[i].line);
    return text;
}

/* As the mapper would hand them over. */
static nvb_records pack_batch(test_run *t, const made_run *run, const made_record *made,
                              size_t count, nvb_writer *writer, const nvb_index *index,
                              nvb_formatted *packed) {
    nvb_stream *stream = test_stream(t);
    text_buffer fastq = {0};
    nvb_record *records = TEST_ARRAY(t, nvb_record, count);
    for (uint32_t i = 0; i < count; i++) {
        const made_record *m = &made[i];
        append(t, &fastq, "%s", m->fastq);
        records[i] = (nvb_record){
            .read = i, .flags = (m->is_mapped ? 0 : BAM_FUNMAP) + m->is_reverse * BAM_FREVERSE};
        if (!m->is_mapped) continue;
        records[i].contig = (uint32_t)m->contig;
        records[i].core = (nvb_alignment){(uint64_t)(m->contig * run->contig_length + m->begin),
                                          NULL, (uint32_t)(m->end - m->begin), .cigar_count = 1};
    }
    const char *d_text = nvb_share(stream, fastq.bytes, fastq.size);
    const nvb_regular_records found =
        nvb_find_regular_records(stream, d_text, fastq.size, count, 1, HUGE_READ);
    CHECK_EQUAL(t, found.count, count);
    nvb_formatter formatter = {0};
    nvb_formatter_init(&formatter, writer, stream, index);
    const nvb_read_batch reads =
        nvb_pack_reads(stream, &(nvb_templates){{d_text}, {found.d_records}, 1, 1, .count = count},
                       (nvb_trimming){0});
    formatter.request.room = UINT64_MAX;
    formatter.request.stays_on_device = test_random(t, 2);
    const nvb_alignment_batch batch = {
        .count = count, .d_records = device_copy(t, records, count * sizeof *records)};
    nvb_format_for_writer(stream, &formatter, &reads, &batch, packed);
    CHECK_OK(t, nvb_stream_finish(stream, test_error(t)));
    return packed->records;
}

/* In batches of up to `batch` records, some of them empty. */
static nvb_status write_run(test_run *t, const made_run *run, nvb_output_options options,
                            nvb_writer_setup setup, size_t batch) {
    setup.header = run->header;
    nvb_index index = {0};
    if (options.sorts) index.genome.view = make_genome(t, (uint64_t)run->contig_length);
    setup.index = &index;
    setup.style.appends_comments = run->has_comments;
    setup.device = nvb_stream_device(test_stream(t));
    nvb_error *err = test_error(t);
    nvb_writer *writer = NULL;
    nvb_encoded output = {0};
    nvb_formatted packed = {0};
    nvb_status status = nvb_writer_open(&options, &setup, &writer, err);
    for (size_t at = 0, count; at < RECORDS && status == NVB_OK; at += count) {
        count = test_random(t, 8) ? batch - test_random(t, batch / 2) : 0;
        count = NVB_MIN(count, RECORDS - at);
        const text_buffer lines = join(t, "", run->records + at, count);
        const nvb_records records =
            options.sorts && count
                ? pack_batch(t, run, run->records + at, count, writer, &index, &packed)
                : (nvb_records){lines.bytes, lines.size, .count = count};
        status = nvb_writer_prepare(writer, test_stream(t), records, &output, err);
        if (status == NVB_OK) status = nvb_writer_send(writer, test_stream(t), &output, err);
    }
    nvb_encoded_free(&output);
    nvb_formatted_free(&packed);
    if (status == NVB_OK) return nvb_writer_close(writer, err);
    nvb_writer_abandon(writer);
    return status;
}

static const nvb_sort_memory AMPLE = {64 << 20, 64 << 20, 0, 64 << 20};

static void check_region(test_run *t, reader *r, const made_run *run, made_record region) {
    text_buffer expected = join(t, "", NULL, 0);
    for (const made_record *m = run->sorted; m < run->sorted + RECORDS; m++)
        if (m->contig == region.contig &&
            (m->contig == UNPLACED || (m->begin < region.end && m->end > region.begin)))
            append(t, &expected, "%s", m->line);
    const int contig = region.contig == UNPLACED ? HTS_IDX_NOCOOR : (int)region.contig;
    hts_itr_t *query = sam_itr_queryi(r->index, contig, region.begin, region.end);
    CHECK(t, query);
    check_same_text(t, "a region", read_records(t, r, query, (text_buffer){0}), expected.bytes);
}

static void check_index(test_run *t, const made_run *run, const char *path, const char *suffix) {
    reader *r = open_reader(t, path);
    CHECK(t, r->index = sam_index_load2(r->file, path, test_format(t, "%s%s", path, suffix)));
    for (long i = 0; i < 2 * (CONTIGS + 1); i++) {
        const long begin = i % 2 ? (long)test_random(t, (uint64_t)run->contig_length) : 16383;
        const long end = begin + 1 + (long)test_random(t, i % 2 ? run->contig_length / 4 : 2);
        check_region(t, r, run, (made_record){.contig = i / 2, .begin = begin, .end = end});
    }
}

static void compresses_at_every_level(test_run *t) {
    const made_run run = make_run(t, 100000, true);
    const text_buffer expected = join(t, run.header, run.records, RECORDS);
    const int levels[] = {0, 1, 7};
    size_t sizes[NVB_COUNT_OF(levels)];
    for (size_t i = 0; i < NVB_COUNT_OF(levels); i++) {
        const nvb_output_options options = {.path = test_path(t, "out.bam"),
                                            .compression = levels[i]};
        CHECK_OK(t, write_run(t, &run, options, (nvb_writer_setup){.threads = 2}, 3000));
        check_same_text(t, "BAM", read_file(t, options.path), expected.bytes);
        test_read_file(t, options.path, &sizes[i]);
    }
    CHECK(t, sizes[0] > 2 * sizes[1] && sizes[1] > sizes[2]);
}

static void deflates_in_little_scratch_memory(test_run *t) {
    const made_run run = make_run(t, 100000, true);
    const nvb_output_options options = {.path = test_path(t, "out.bam"), .compression = -1};
    const nvb_writer_setup setup = {.deflates_on_device = true, .threads = 1};
    nvb_scratch_trim(test_stream(t));
    nvb_scratch_limit(test_stream(t), 100000);
    CHECK_REFUSED(t, write_run(t, &run, options, setup, RECORDS), "out of memory");
    CHECK(t, access(options.path, F_OK) != 0);
    nvb_scratch_limit(test_stream(t), 3 << 20);
    CHECK_OK(t, write_run(t, &run, options, setup, RECORDS));
    check_same_text(t, "BAM", read_file(t, options.path),
                    join(t, run.header, run.records, RECORDS).bytes);
}

/* Runs are on the device; in all three places; and in the file, so many that merging takes several
 * rounds. */
static void sorts_in_any_memory(test_run *t) {
    const nvb_sort_memory memories[] = {AMPLE, {1, 200000, 200000, 8 << 20}, {1, 0, 0, 1}};
    for (int has_comments = 0; has_comments < 2; has_comments++) {
        const made_run run = make_run(t, 300000, has_comments);
        const text_buffer expected = join(t, run.header, run.sorted, RECORDS);
        for (size_t i = 0; i < 2 * NVB_COUNT_OF(memories); i++) {
            const nvb_output_options options = {.path = test_path(t, i % 2 ? "out.bam" : "out.sam"),
                                                .compression = -1,
                                                .sorts = true};
            const nvb_writer_setup setup = {
                .deflates_on_device = i != 1, .threads = 3, .sort_memory = memories[i / 2]};
            CHECK_OK(t, write_run(t, &run, options, setup, 600));
            check_same_text(t, options.path, read_file(t, options.path), expected.bytes);
            if (i % 2) check_index(t, &run, options.path, ".bai");
        }
    }
}

/* The key is the same for all, so only their order of arrival places them. */
static void sorts_one_pile(test_run *t) {
    made_run run = make_run(t, 100000, false);
    const nvb_output_options options = {
        .path = test_path(t, "out.bam"), .compression = -1, .sorts = true};
    const nvb_writer_setup setup = {.threads = 3, .sort_memory = {1, 100000, 100000, 3 << 20}};
    for (int is_mapped = 0; is_mapped < 2; is_mapped++) {
        for (long i = 0; i < RECORDS; i++) {
            const char *letters = test_random_text(t, "ACGT", 50);
            run.records[i] = (made_record){
                0,
                7,
                57,
                false,
                i,
                is_mapped,
                test_format(t, "@r%ld\n%s\n+\n%s\n", i, letters, letters),
                test_format(t, "r%ld\t%s\t*\t0\t0\t%s\t%s\n", i,
                            is_mapped ? "0\tc0\t8\t0\t50M" : "4\t*\t0\t0\t*", letters, letters)};
        }
        CHECK_OK(t, write_run(t, &run, options, setup, 300));
        check_same_text(t, "the pile", read_file(t, options.path),
                        join(t, run.header, run.records, RECORDS).bytes);
    }
}

static void indexes_long_contigs(test_run *t) {
    const long lengths[] = {(1 << 29) - 1, 1 << 29, INT32_MAX};
    const nvb_output_options options = {
        .path = test_path(t, "out.bam"), .compression = 0, .sorts = true};
    const nvb_writer_setup setup = {.threads = 2, .sort_memory = AMPLE};
    for (size_t i = 0; i < NVB_COUNT_OF(lengths); i++) {
        const made_run run = make_run(t, lengths[i], false);
        CHECK_OK(t, write_run(t, &run, options, setup, 5000));
        check_index(t, &run, options.path, i ? ".csi" : ".bai");
        CHECK(t, access(test_path(t, i ? "out.bam.bai" : "out.bam.csi"), F_OK) != 0);
    }
}

static void sorts_sam_beyond_what_bam_holds(test_run *t) {
    const made_run run = make_run(t, 5000000000, false);
    nvb_output_options options = {
        .path = test_path(t, "out.sam"), .compression = -1, .sorts = true};
    const nvb_writer_setup setup = {.threads = 2, .sort_memory = {1, 0, 0, 4 << 20}};
    CHECK_OK(t, write_run(t, &run, options, setup, 2000));
    check_same_text(t, "SAM", test_read_file(t, options.path, NULL),
                    join(t, run.header, run.sorted, RECORDS).bytes);
    options.path = test_path(t, "out.bam");
    CHECK_REFUSED(t, write_run(t, &run, options, setup, 2000), "contig c0 is too long");
}

static void names_a_line_that_bam_cannot_hold(test_run *t) {
    const made_run run = make_run(t, 100000, true);
    run.records[4000].line = "odd\t4\t*\t0\t0\t*\t*\t0\t0\tA\tI\tnot a tag\n";
    const nvb_output_options options = {.path = test_path(t, "out.bam"), .compression = 0};
    CHECK_REFUSED(t, write_run(t, &run, options, (nvb_writer_setup){.threads = 1}, 2000),
                  "out.bam: only SAM can hold read odd");
}

static void writes_cram_that_needs_no_reference(test_run *t) {
    const made_run run = make_run(t, 100000, true);
    for (int sorts = 0; sorts < 2; sorts++) {
        const nvb_output_options options = {
            .path = test_path(t, "out.cram"), .compression = 1, .sorts = sorts};
        const nvb_writer_setup setup = {.threads = 2, .sort_memory = AMPLE};
        CHECK_OK(t, write_run(t, &run, options, setup, 2000));
        check_same_text(t, "CRAM", read_file(t, options.path),
                        join(t, run.header, sorts ? run.sorted : run.records, RECORDS).bytes);
        if (sorts) check_index(t, &run, options.path, ".crai");
    }
}

static const test_case CASES[] = {
    {"writes BAM that equals the SAM", writes_bam_equal_to_sam, BOTH_BACK_ENDS},
    {"compresses at every level", compresses_at_every_level, BOTH_BACK_ENDS},
    {"deflates in little scratch memory", deflates_in_little_scratch_memory, BOTH_BACK_ENDS},
    {"sorts and indexes in any memory", sorts_in_any_memory, BOTH_BACK_ENDS},
    {"sorts one pile of reads", sorts_one_pile, BOTH_BACK_ENDS},
    {"indexes long contigs", indexes_long_contigs, HOST_ONLY},
    {"sorts SAM beyond what BAM holds", sorts_sam_beyond_what_bam_holds, HOST_ONLY},
    {"names a line that BAM cannot hold", names_a_line_that_bam_cannot_hold, HOST_ONLY},
    {"writes CRAM that needs no reference", writes_cram_that_needs_no_reference, HOST_ONLY},
};
TEST_SUITE(output_suite, "output", CASES);
