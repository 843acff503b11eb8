/* Written files, read back with htslib. */
#include <htslib/sam.h>
#include <string.h>

#include "nvbio-test/mapping.h"
#include "nvbio/io/sam_header.h"

static const char *read_bam(test_run *t, const char *path) {
    text_buffer text = {0};
    samFile *file = sam_open(path, "r");
    CHECK(t, file && hts_get_format(file)->format == bam && hts_check_EOF(file) == 1);
    sam_hdr_t *header = sam_hdr_read(file);
    bam1_t *record = bam_init1();
    kstring_t line = KS_INITIALIZE;
    append(t, &text, "%s", sam_hdr_str(header));
    while (sam_read1(file, header, record) >= 0 && sam_format1(header, record, &line) >= 0)
        append(t, &text, "%s\n", line.s);
    ks_free(&line);
    bam_destroy1(record);
    sam_hdr_destroy(header);
    CHECK_EQUAL(t, sam_close(file), 0);
    return text.bytes;
}

static void writes_bam_equal_to_sam(test_run *t) {
    enum { PAIRS = 500 };
    const char *whole = test_random_text(t, "ACGT", 1000);
    const char *contigs[] = {cut_letters(t, whole, 600, false), whole + 600};
    const mapping_target target = make_target(t, contigs, 2);

    text_buffer files[2] = {0};
    for (size_t i = 0; i < 2 * PAIRS; i++) {
        const size_t length = test_random(t, 120), at = test_random(t, strlen(whole) - length);
        append_read(t, &files[i % 2], test_format(t, "r%zu", i / 2),
                    cut_letters(t, whole + at, length, test_random(t, 2)),
                    test_random_text(t, "!#5@I~", length));
    }
    nvb_map_options options = nvb_map_defaults(true);
    options.read_group = "group 1";
    const nvb_header_options about = {.read_group_id = options.read_group,
                                      .program = "test",
                                      .version = "1",
                                      .arguments = (const char *[]){"a", "b\tc\n", NULL}};
    char *header = NULL;
    CHECK_OK(t, nvb_sam_header(target.index, &about, &header, test_error(t)));
    test_defer(t, free, header);
    check_same_text(t, "the header", header,
                    "@HD\tVN:1.5\tSO:unsorted\tGO:query\n@SQ\tSN:c0\tLN:600\n@SQ\tSN:c1\tLN:400\n"
                    "@RG\tID:group 1\n@PG\tID:test\tPN:test\tVN:1\tCL:\"a b c \"\n");
    mapping_job job = {.paths = {save_text(t, "1.fq", &files[0]), save_text(t, "2.fq", &files[1])},
                       .options = &options,
                       .output = test_path(t, "out.bam"),
                       .header = header};
    const char *sam = map_to_text(t, &target, job);
    for (job.threads = 1; job.threads <= 3; job.threads += 2) {
        CHECK_OK(t, try_mapping(t, &target, job));
        check_same_text(t, "BAM", read_bam(t, job.output), sam);
    }
}

static const test_case CASES[] = {
    {"writes BAM that equals the SAM", writes_bam_equal_to_sam, BOTH_BACK_ENDS},
};
TEST_SUITE(output_suite, "output", CASES);
