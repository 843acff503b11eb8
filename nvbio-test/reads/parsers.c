/* Reads as people save them, and as they must be refused. */
#include <ctype.h>
#include <string.h>

#include "nvbio-test/codec/zipping.h"
#include "nvbio/base/error.h"
#include "nvbio/reads/read_file.h"

enum {
    CRLF = 1,
    BLANK_LINES = 2,
    TRAILING_BLANKS = 4,
    LOWER_CASE = 8,
    REPEATED_NAME = 16,
    WRAPPED = 32,
    BYTE_ORDER_MARK = 64,
    OTHER_LETTERS = 128,
    ALL_HABITS = 255,
};

typedef struct {
    const char *full_name, *sequence, *qualities;
} fastq_read;

static void append_lines(test_run *t, text_buffer *file, const char *text, unsigned habits) {
    const size_t length = strlen(text), width = habits & WRAPPED ? 30 : length + 1;
    for (size_t at = 0; at == 0 || at < length; at += width)
        append(t, file, "%.*s%s%s\n", (int)width, text + at, habits & TRAILING_BLANKS ? " \t" : "",
               habits & CRLF ? "\r" : "");
}

static void append_saved(test_run *t, text_buffer *file, const fastq_read *read, unsigned habits) {
    char *sequence = test_format(t, "%s", read->sequence);
    for (char *c = sequence; habits && *c; c++) {
        if (habits & OTHER_LETTERS && *c == 'T') *c = 'U';
        if (habits & OTHER_LETTERS && *c == 'N') *c = ".RYVX"[test_random(t, 5)];
        if (habits & LOWER_CASE) *c = (char)tolower(*c);
    }
    append(t, file, "%s%s@", habits & BYTE_ORDER_MARK ? "\xef\xbb\xbf" : "",
           habits & BLANK_LINES ? "\n\n" : "");
    append_lines(t, file, read->full_name, habits & ~WRAPPED);
    append_lines(t, file, sequence, habits);
    append(t, file, "+");
    append_lines(t, file, habits & REPEATED_NAME ? read->full_name : "", habits & ~WRAPPED);
    append_lines(t, file, read->qualities, habits);
}

/* Some are empty, and many have qualities that look like the start of a record or a '+' line. */
static const fastq_read *make_reads(test_run *t, const char *contig, size_t count) {
    fastq_read *reads = TEST_ARRAY(t, fastq_read, count);
    for (size_t i = 0; i < count; i++) {
        const size_t length = i % 50 == 7 ? 0 : 30 + test_random(t, 90);
        char *sequence = cut_sequence(t, contig + test_random(t, 800), length, i % 2);
        if (length && i % 3 == 0) sequence[0] = 'N';
        reads[i] = (fastq_read){test_format(t, "r%zu%s", i, i % 2 ? " 1:N:0:@+" : ""), sequence,
                                test_random_text(t, "@@++I5~!", length)};
    }
    return reads;
}

static void reads_fastq_as_people_save_it(test_run *t) {
    enum { READS = 300 };
    const char *contig = test_random_text(t, "ACGT", 1000);
    const mapping_target target = make_target(t, &contig, 1);
    const fastq_read *reads = make_reads(t, contig, READS);
    static const unsigned cases[] = {0,          CRLF,          BLANK_LINES,     TRAILING_BLANKS,
                                     WRAPPED,    REPEATED_NAME, BYTE_ORDER_MARK, OTHER_LETTERS,
                                     LOWER_CASE, ALL_HABITS};
    const char *expected = NULL;
    for (size_t c = 0; c < 2 * NVB_COUNT_OF(cases); c++) {
        text_buffer file = {0};
        for (size_t i = 0; i < READS; i++) append_saved(t, &file, &reads[i], cases[c / 2]);
        file.size -= c % 2; /* The final newline. */
        const mapping_job job = {.paths = {save_text(t, "r.fq", &file)}, .batch_reads = c % 3 * 50};
        const char *sam = map_to_text(t, &target, job);
        if (!expected) expected = sam;
        check_same_text(t, test_format(t, "habits %u", cases[c / 2]), sam, expected);
    }
    const sam_line *lines =
        map_to_lines(t, &target, (mapping_job){.paths = {test_path(t, "r.fq")}}, READS);
    for (size_t i = 0; i < READS; i += 2) {
        CHECK_TEXT(t, lines[i].name, reads[i].full_name);
        CHECK_TEXT(t, lines[i].letters, reads[i].sequence);
        CHECK_TEXT(t, lines[i].qualities, reads[i].qualities);
    }
}

/* The mates' files differ in size and form, so their buffers and batches end at different reads. */
static void keeps_mates_in_step_across_buffers(test_run *t) {
    enum { READS = 5000 };
    const char *contig = test_random_text(t, "ACGT", 1000);
    const mapping_target target = make_target(t, &contig, 1);
    const fastq_read *reads = make_reads(t, contig, READS);
    text_buffer clean = {0}, rarely_odd = {0}, often_odd = {0}, zipped = {0};
    for (size_t i = 0; i < READS; i++) {
        append_saved(t, &clean, &reads[i], 0);
        append_saved(t, &rarely_odd, &reads[i], i % 1700 == 1699 ? ALL_HABITS : 0);
        append_saved(t, &often_odd, &reads[i], (unsigned)test_random(t, ALL_HABITS + 1));
    }
    append_member(t, &zipped, often_odd.bytes, often_odd.size, NULL);
    nvb_map_options options = nvb_map_defaults(false);
    options.no_forward = options.no_reverse = true; /* Only the parsing matters. */
    const char *path = save_text(t, "clean.fq", &clean);
    const char *expected =
        map_to_text(t, &target, (mapping_job){.paths = {path, path}, .options = &options});
    const char *paths[] = {save_text(t, "a.fq", &rarely_odd), save_text(t, "b.gz", &zipped)};
    static const uint64_t batches[] = {0, 333, 2000, 2 * READS};
    for (size_t i = 0; i < NVB_COUNT_OF(batches); i++) {
        const mapping_job job = {.paths = {paths[i % 2], paths[!(i % 2)]},
                                 .options = &options,
                                 .batch_reads = batches[i]};
        check_same_text(t, "mixed habits", map_to_text(t, &target, job), expected);
    }
}

static void append_valid_reads(test_run *t, text_buffer *file, size_t count) {
    while (count-- > 0) append_read(t, file, "sound read", "ACGTTGCA", NULL);
}

static void refuses_malformed_fastq(test_run *t) {
    const char *endless = test_random_text(t, "ACGT", NVB_MAX_READ_BASES + 1);
    const struct {
        const char *text, *cause;
        bool ends_file;
    } cases[] = {
        {">r\nACGT\n", "this is FASTA", false},
        {"r\nACGT\n+\nIIII\n", "a FASTQ record must start with '@'", false},
        {"\xff\xfe@", "this looks like UTF-16", false},
        {"@r\nACGT\n", "the record lacks its '+' line", false},
        {"@r\nACGT\n-\nIIII\n", "'-' cannot be among the bases", false},
        {"@r\nAC T\n+\nIIII\n", "' ' cannot be among the bases", false},
        {"@r\nACGTACGTACGTACGT0123\n+\nIIIIIIIIIIIIIIIIIIII\n", "'0' cannot be among the bases",
         false},
        {"@r\nACGT\n+\nI II\n", "' ' cannot be among the qualities", false},
        {"@r\nACGT\n+\nII\x7fI\n", "byte 0x7f cannot be among the qualities", false},
        {"@r\nACGT\n+\nIII\n", "the read has 4 bases but 3 qualities", false},
        {"@r\nACGT\n+\nIIIII\n", "the read has 4 bases but 5 qualities", false},
        {"@r\n\n+\nIIII\n", "the read has 0 bases but 4 qualities", false},
        {"@r\nACGT\n+\n\n", "the read has 4 bases but 0 qualities", false},
        {"@r\nACGT\n+\nII\n@next\nACGT\n+\nIIII\n", "the read has 4 bases but 2 qualities", false},
        {test_format(t, "@r\n%s\n+\n%s\n", endless, endless), "the read is longer than", false},
        {test_format(t, "@%s\nA\n+\nI\n", endless), "the name line is longer than", false},
        {"@r\rACGT\r+\rIIII\r", "lines end in CR alone", true},
        {"@r", "the file ends inside", true},
        {"@r\nACGT\n", "the file ends inside", true},
        {"@r\nACGT\n+\n", "the file ends inside", true},
        {"@r\nACGT\n+\nII", "the file ends inside", true},
    };
    const char *contig = test_random_text(t, "ACGT", 100);
    const mapping_target target = make_target(t, &contig, 1);
    text_buffer valid = {0};
    append_valid_reads(t, &valid, 40);
    const char *valid_path = save_text(t, "sound.fq", &valid);
    for (size_t i = 0; i < 2 * NVB_COUNT_OF(cases); i++) {
        const size_t before = i % 2 ? i / 2 + 10 : 0;
        text_buffer file = {0};
        append_valid_reads(t, &file, before);
        append(t, &file, "%s", cases[i / 2].text);
        append_valid_reads(t, &file, cases[i / 2].ends_file ? 0 : 39 - before);
        const char *path = save_text(t, "bad.fq", &file);
        const mapping_job job = {.paths = {i % 2 ? valid_path : path, i % 2 ? path : NULL},
                                 .batch_reads = 8 * (i % 3)};
        CHECK_REFUSED(t, try_mapping(t, &target, job),
                      test_format(t, "bad.fq: record %zu: %s", before + 1, cases[i / 2].cause));
    }
}

static void refuses_unequal_mate_files(test_run *t) {
    static const size_t counts[][2] = {{0, 1}, {3, 4}, {4, 5}, {7, 8}, {8, 30}};
    const char *contig = test_random_text(t, "ACGT", 100);
    const mapping_target target = make_target(t, &contig, 1);
    for (size_t i = 0; i < 2 * NVB_COUNT_OF(counts); i++) {
        text_buffer shorter = {0}, longer = {0};
        append_valid_reads(t, &shorter, counts[i / 2][0]);
        append_valid_reads(t, &longer, counts[i / 2][1]);
        mapping_job job = {.batch_reads = 8};
        job.paths[i % 2] = save_text(t, "short.fq", &shorter);
        job.paths[!(i % 2)] = save_text(t, "long.fq", &longer);
        CHECK_REFUSED(
            t, try_mapping(t, &target, job),
            test_format(t, "short.fq: record %zu: the file has ended", counts[i / 2][0] + 1));
    }
}

static void names_reads_as_sam_allows(test_run *t) {
    const char *longest = test_random_text(t, "xyz", NVB_SAM_MAX_NAME);
    const char *const cases[][3] = {
        /* The full name, and the name of a single read and of a mate. */
        {"", "0", "0"},
        {" comment", "1", "1"},
        {"a/1 b/2", "a/1", "a"},
        {"a/3\tb", "a/3", "a"},
        {"a/4", "a/4", "a/4"},
        {"@a", "_a", "_a"},
        {"=1+2%s\\t\"", "=1+2%s\\t\"", "=1+2%s\\t\""},
        {test_format(t, "%smore", longest), longest, longest},
        {test_format(t, "%s/1", longest + 1), test_format(t, "%s/", longest + 1), longest + 1},
    };
    const char *contig = test_random_text(t, "ACGT", 100);
    const mapping_target target = make_target(t, &contig, 1);
    text_buffer file = {0};
    for (size_t i = 0; i < NVB_COUNT_OF(cases); i++) append_read(t, &file, cases[i][0], "A", NULL);
    const char *path = save_text(t, "r.fq", &file);
    for (size_t mates = 1; mates <= 2; mates++) {
        const mapping_job job = {.paths = {path, mates == 2 ? path : NULL}, .batch_reads = 1};
        const sam_line *lines = map_to_lines(t, &target, job, mates * NVB_COUNT_OF(cases));
        for (size_t i = 0; i < mates * NVB_COUNT_OF(cases); i++)
            CHECK_TEXT(t, lines[i].name, cases[i / mates][mates]);
    }
}

/* They outgrow the room that a batch has for them, so it takes them in pieces. */
static void takes_long_second_mates_in_pieces(test_run *t) {
    enum { PAIRS = 90 };
    const char *contig = test_random_text(t, "ACGT", 100);
    const mapping_target target = make_target(t, &contig, 1);
    text_buffer files[2] = {0};
    const char *seconds[PAIRS];
    for (size_t i = 0; i < PAIRS; i++) {
        seconds[i] = test_random_text(t, "ACGT", i % 30 < 20 ? 9000 : 20);
        append_read(t, &files[0], "", "AC", NULL);
        append(t, &files[1], "%s", i % 40 == 39 ? "\n" : "");
        append_read(t, &files[1], "", seconds[i], NULL);
    }
    nvb_map_options options = nvb_map_defaults(false);
    options.no_forward = options.no_reverse = true;
    nvb_map_stats stats;
    mapping_job job = {.paths = {save_text(t, "1.fq", &files[0]), save_text(t, "2.fq", &files[1])},
                       .options = &options,
                       .threads = 3,
                       .stats = &stats};
    for (job.batch_reads = 2; job.batch_reads <= 200; job.batch_reads *= 10) {
        const sam_line *lines = map_to_lines(t, &target, job, 2 * PAIRS);
        for (size_t i = 0; i < PAIRS; i++) {
            CHECK_TEXT(t, lines[2 * i].name, test_format(t, "%zu", i));
            CHECK(t, strcmp(lines[2 * i + 1].letters, seconds[i]) == 0);
        }
        CHECK(t, stats.batches > 5);
    }
}

static void close_file(void *file) { nvb_read_file_close(file); }
static void free_chunk(void *chunk) { nvb_chunk_free(chunk); }

static char *fetch_text(test_run *t, const char *d_text, uint32_t start, uint32_t length) {
    return test_format(t, "%.*s", (int)length,
                       length ? (char *)test_fetch(t, d_text + start, length) : "");
}

/* Lists what reaches the device, a template to a line, asking for chunks of all sizes. */
static nvb_status list_reads(test_run *t, nvb_read_source source, nvb_read_options options,
                             text_buffer *list) {
    nvb_read_file *file = NULL;
    nvb_read_chunk *chunk = TEST_ARRAY(t, nvb_read_chunk, 1);
    test_defer(t, free_chunk, chunk);
    const nvb_input_options input = {
        .inflater = {nvb_stream_device(test_stream(t)), 5 << 20, 1, 256}};
    CHECK_OK(t, nvb_read_file_open(&source, 0, &options, input, &file, test_error(t)));
    test_defer(t, close_file, file);
    append(t, list, "%s", "");
    while (!chunk->is_last) {
        const nvb_chunk_request request = {1 + test_random(t, 20), test_random(t, 3000),
                                           test_random(t, 2), 0};
        NVB_TRY(nvb_read_file_next(file, test_stream(t), request, chunk, test_error(t)));
        CHECK(t, nvb_chunk_templates(chunk) <= request.templates);
        uint64_t next[2] = {2 * chunk->pairs, 0};
        for (uint64_t i = 0; i < nvb_chunk_templates(chunk); i++) {
            const bool is_pair = chunk->is_pair ? chunk->is_pair[i] : chunk->pairs > 0;
            for (int mate = 0; mate <= is_pair; mate++) {
                const nvb_fastq_record *r =
                    test_fetch(t, &chunk->d_records[next[is_pair]++], sizeof *r);
                append(t, list, "%s\t%s\t%s%c",
                       fetch_text(t, chunk->d_text, r->full_name, r->full_name_length),
                       fetch_text(t, chunk->d_text, r->sequence, r->length),
                       fetch_text(t, chunk->d_text, r->qualities, r->length),
                       mate < is_pair ? '\t' : '\n');
            }
        }
    }
    return NVB_OK;
}

static void check_reads(test_run *t, nvb_read_source source, nvb_read_options options,
                        const text_buffer *file, const text_buffer *expected) {
    text_buffer zipped = {0};
    append_varied_member(t, &zipped, file->bytes, file->size);
    for (int is_zipped = 0; is_zipped < 2; is_zipped++) {
        text_buffer list = {0};
        source.paths[0] = save_text(t, "reads", is_zipped ? &zipped : file);
        CHECK_OK(t, list_reads(t, source, options, &list));
        check_same_text(t, test_format(t, "format %d", source.format), list.bytes, expected->bytes);
    }
}

/* The list of reads is itself a file of the six-field format. */
static void pairs_the_reads_of_one_file(test_run *t) {
    enum { READS = 121 };
    const fastq_read *reads = make_reads(t, test_random_text(t, "ACGT", 1000), READS);
    text_buffer fastq = {0}, fasta = {0}, pairs = {0}, bare_pairs = {0}, mixed = {0};
    for (size_t i = 0; i < READS; i++) {
        const fastq_read *r = &reads[i];
        const char end = i % 2 || i + 1 == READS ? '\n' : '\t';
        append_saved(t, &fastq, r, i % 40 == 39 ? WRAPPED | BLANK_LINES : 0);
        append(t, &fasta, ">%s\n", r->full_name);
        append_lines(t, &fasta, r->sequence, i % 3 ? WRAPPED | CRLF : 0);
        append(t, &pairs, "%s\t%s\t%s%c", r->full_name, r->sequence, r->qualities, end);
        append(t, &bare_pairs, "%s\t%s\t%s%c", r->full_name, r->sequence,
               test_random_text(t, "I", strlen(r->sequence)), end);
        append(t, &mixed, "%s\t%s\t%s%c", r->full_name, r->sequence, r->qualities,
               test_random(t, 3) ? end : '\n');
    }
    const nvb_read_options none = {0};
    check_reads(t, (nvb_read_source){.format = NVB_FASTQ, .is_interleaved = true}, none, &fastq,
                &pairs);
    check_reads(t, (nvb_read_source){.format = NVB_FASTA, .is_interleaved = true}, none, &fasta,
                &bare_pairs);
    check_reads(t, (nvb_read_source){.format = NVB_TAB6}, none, &mixed, &mixed);
}

static void slides_windows_over_long_sequences(test_run *t) {
    static const uint32_t shapes[][2] = {{50, 1999}, {NVB_MAX_READ_BASES, 60000}, {1, 70001}};
    const char *sequences[] = {test_random_text(t, "ACGTn", 200000), "A",
                               test_random_text(t, "ACGT", 900000)};
    text_buffer file = {0};
    for (size_t s = 0; s < NVB_COUNT_OF(sequences); s++) {
        append(t, &file, ">s%zu about\n", s);
        append_lines(t, &file, sequences[s], s == 0 ? WRAPPED | CRLF : 0);
    }
    for (size_t i = 0; i < NVB_COUNT_OF(shapes); i++) {
        const nvb_read_options options = {.kmer_length = shapes[i][0], .kmer_step = shapes[i][1]};
        const char *qualities = test_random_text(t, "I", options.kmer_length);
        text_buffer expected = {0};
        for (size_t s = 0; s < NVB_COUNT_OF(sequences); s++)
            for (size_t at = 0, end = strlen(sequences[s]); at + options.kmer_length <= end;
                 at += options.kmer_step)
                append(t, &expected, "s%zu_%zu\t%s\t%s\n", s, at,
                       cut_sequence(t, sequences[s] + at, options.kmer_length, false), qualities);
        check_reads(t, (nvb_read_source){.format = NVB_KMERS}, options, &file, &expected);
    }
}

static void refuses_malformed_records(test_run *t) {
    const char *endless = test_random_text(t, "ACGT", NVB_MAX_READ_BASES + 1);
    const nvb_read_options old = {.quality_scale = NVB_PHRED64},
                           numbers = {.has_integer_qualities = true};
    const nvb_read_options none = {.kmer_length = 2, .kmer_step = 1};
    const struct {
        nvb_read_format format;
        nvb_read_options options;
        const char *text, *cause;
    } cases[] = {
        {NVB_FASTQ, old, "@a\nA\n+\nh\n@b\nA\n+\n5\n",
         "2: '5' cannot be among the qualities of Phred+64"},
        {NVB_FASTQ, numbers, "@a\nAC\n+\nII\n", "1: 'I' cannot be among the integer"},
        {NVB_FASTQ, numbers, "@a\nAC\n+\n1 2 3\n", "1: the read has 2 bases but 3 qualities"},
        {NVB_FASTQ, numbers, "@a\nAC\n+\n1 -2\n", "1: a Phred quality cannot be -2"},
        {NVB_FASTQ, numbers, "@a\nAC\n+\n1 99999999999\n", "1: a quality is beyond"},
        {NVB_FASTA, none, "@a\nA\n+\nI\n", "1: this is FASTQ"},
        {NVB_FASTA, none, "ACGT\n", "1: a FASTA record must start with '>'"},
        {NVB_FASTA, none, ">a\nA\n>b\nAC>c\nA\n", "2: '>' cannot be among the bases"},
        {NVB_FASTA, none, test_format(t, ">a\n%s\n", endless), "1: the read is longer than"},
        {NVB_FASTA, none, test_format(t, ">%s\nA\n", endless), "1: the name line is longer than"},
        {NVB_FASTA, none, test_format(t, ">a\n%s", test_random_text(t, "A", 1 << 20)),
         "1: the record is longer than"},
        {NVB_KMERS, none, ">a\nACGT\n>b\nAC@T\n", "2: '@' cannot be among the bases"},
        {NVB_RAW, none, "ACGT\n\n>a\n", "2: '>' cannot be among the bases"},
        {NVB_RAW, none, endless, "1: the read is longer than"},
        {NVB_QSEQ, none, "a\tb\n", "1: the line has 2 tab-separated fields, not 11"},
        {NVB_QSEQ, none, "1\t2\t3\t4\t5\t6\t7\t8\tA\tI\tY\n", "1: the last field must be 0 or 1"},
        {NVB_TAB5, none, "a\tA\tI\tb\tA\tI\n",
         "1: the line has 6 tab-separated fields, not 3 or 5"},
        {NVB_TAB5, none, "a\tA\tI\na\tA\tI\tAC\tI", "2: the read has 2 bases but 1 qualities"},
        {NVB_TAB6, none, "a\tA\tI\tA\tI\n", "1: the line has 5 tab-separated fields, not 3 or 6"},
    };
    for (size_t i = 0; i < NVB_COUNT_OF(cases); i++) {
        const nvb_read_source source = {
            {test_write_file(t, "bad", cases[i].text, strlen(cases[i].text))},
            .format = cases[i].format};
        text_buffer list = {0};
        CHECK_REFUSED(t, list_reads(t, source, cases[i].options, &list),
                      test_format(t, "bad: record %s", cases[i].cause));
    }
}

/* Irregular records take a batch's text to the host, and the next batch's is on the device again.
 */
static void maps_gzip_as_its_plain_text(test_run *t) {
    enum { PAIRS = 1200 };
    const char *contig = test_random_text(t, "ACGT", 2000);
    const mapping_target target = make_target(t, &contig, 1);
    const fastq_read *reads = make_reads(t, contig, 2 * PAIRS);
    text_buffer files[2] = {0}, zipped[2] = {0};
    for (size_t i = 0; i < 2 * PAIRS; i++)
        append_saved(t, &files[i % 2], &reads[i], test_random(t, 200) ? 0 : WRAPPED | BLANK_LINES);
    mapping_job job = {.paths = {save_text(t, "1.fq", &files[0]), save_text(t, "2.fq", &files[1])},
                       .threads = 3,
                       .inflates_on_device = true};
    const char *expected = map_to_text(t, &target, job);
    append_varied_member(t, &zipped[0], files[0].bytes, files[0].size);
    append_bgzf(t, &zipped[1], files[1].bytes, files[1].size, 1);
    job.paths[0] = save_text(t, "1.gz", &zipped[0]);
    job.paths[1] = save_text(t, "2.gz", &zipped[1]);
    for (job.batch_reads = 30; job.batch_reads <= 3000; job.batch_reads *= 10)
        check_same_text(t, "from gzip", map_to_text(t, &target, job), expected);

    job.batch_reads = 100;
    zipped[1].size /= 2;
    job.paths[1] = save_text(t, "2.gz", &zipped[1]);
    CHECK_REFUSED(t, try_mapping(t, &target, job), "cut short");
    const char *message = test_format(t, "%s", test_error(t)->message);
    job.inflates_on_device = false;
    CHECK_REFUSED(t, try_mapping(t, &target, job), message);
}

static void recognises_bam_however_little_is_read(test_run *t) {
    const nvb_read_source source = {{test_write_file(t, "bam", "BAM\1\0\0", 6)},
                                    .format = NVB_FASTQ};
    nvb_read_chunk *chunk = TEST_ARRAY(t, nvb_read_chunk, 1);
    test_defer(t, free_chunk, chunk);
    for (size_t bytes = 1; bytes <= 6; bytes++) {
        nvb_read_file *file = NULL;
        CHECK_OK(t, nvb_read_file_open(&source, 0, &(nvb_read_options){0}, (nvb_input_options){0},
                                       &file, test_error(t)));
        test_defer(t, close_file, file);
        const nvb_chunk_request request = {1, bytes, false, 0};
        CHECK_REFUSED(t, nvb_read_file_next(file, test_stream(t), request, chunk, test_error(t)),
                      "bam: record 1: this is BAM");
    }
}

static const test_case CASES[] = {
    {"reads FASTQ as people save it", reads_fastq_as_people_save_it, BOTH_BACK_ENDS},
    {"keeps mates in step across buffers", keeps_mates_in_step_across_buffers, BOTH_BACK_ENDS},
    {"refuses malformed FASTQ", refuses_malformed_fastq, BOTH_BACK_ENDS},
    {"refuses mate files of unequal length", refuses_unequal_mate_files, BOTH_BACK_ENDS},
    {"names reads as SAM allows", names_reads_as_sam_allows, BOTH_BACK_ENDS},
    {"takes long second mates in pieces", takes_long_second_mates_in_pieces, BOTH_BACK_ENDS},
    {"pairs the reads of one file", pairs_the_reads_of_one_file, BOTH_BACK_ENDS},
    {"slides windows over long sequences", slides_windows_over_long_sequences, BOTH_BACK_ENDS},
    {"refuses malformed records of every format", refuses_malformed_records, BOTH_BACK_ENDS},
    {"maps gzip as its plain text", maps_gzip_as_its_plain_text, BOTH_BACK_ENDS},
    {"recognises BAM however little is read", recognises_bam_however_little_is_read, HOST_ONLY},
};
TEST_SUITE(io_suite, "io", CASES);
