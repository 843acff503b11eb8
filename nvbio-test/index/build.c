/* The FASTA reader, and the index builder against a naive writer of docs/index-format.md. */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio-test/fixtures.h"
#include "nvbio/index/load.h"

/* The reference as text: each contig's name, a colon, its letters and a semicolon. */
static const char *format(test_run *t, const nvb_reference *reference) {
    size_t size = reference->name_bytes + 2 * reference->contigs;
    for (uint64_t i = 0; i < reference->stretch_count; i++)
        size += reference->stretches[i].gap + reference->stretches[i].bases;
    char *text = test_alloc(t, size), *at = text;
    const char *name = reference->names;
    for (uint64_t i = 0, base = 0; i < reference->stretch_count; i++) {
        const nvb_stretch s = reference->stretches[i];
        if (s.starts_contig) {
            at += sprintf(at, "%s%.*s:", i ? ";" : "", (int)strcspn(name, "\n"), name);
            name = strchr(name, '\n') + 1;
        }
        for (uint64_t j = 0; j < s.gap + s.bases; j++)
            *at++ = j < s.gap ? 'N' : nvb_letter_of(nvb_dna_at(reference->text.words, base++));
    }
    return text;
}

static const nvb_reference *read_fasta(test_run *t, const char *text) {
    nvb_reference *reference = NULL;
    CHECK_OK(t, test_read_fasta(t, text, NULL, &reference));
    return reference;
}

static void reads_fasta_as_people_have_it(test_run *t) {
    static const char *const cases[][2] = {
        {">a\nACGT\n", "a:ACGT"},
        {">a x y\nacgtACGTacgtACGT\nAC", "a x y:ACGTACGTACGTACGTAC"},
        {">a\r\nAC\r\n\r\nGT\r\n>b\r\nTT\r\n", "a:ACGT;b:TT"},
        {">a\rAC\rGT\r>b\rTT\r", "a:ACGT;b:TT"},
        {"\xef\xbb\xbf>a\nAC\n", "a:AC"},
        {"\n \n;old\n# note\n>a\n\nA C\t\n;a cat\nGT \n\n", "a:ACGT"},
        {">a\nnABDHKMRSVWXY-bC\n>gap\nNNN\n", "a:NANNNNNNNNNNNNNC;gap:NNN"},
        {">a\nACGTN", "a:ACGTN"},
        {">rna\nACGUacgu\n", "rna:ACGTACGT"},
        {">a\nACGT>b>c\nGG\n", "a:ACGT;b>c:GG"},
        {">a\n1 AC*G.T\n", "a:ACGT"},
        {">dropped\n\n>\nAC\n>\nN\n>last\n", "0:AC;1:N;last:"},
    };
    for (size_t i = 0; i < NVB_COUNT_OF(cases); i++) {
        const char *got = format(t, read_fasta(t, cases[i][0]));
        CHECK_THAT(t, strcmp(got, cases[i][1]) == 0, "read %s, not %s", got, cases[i][1]);
    }
}

/* Puts every byte among the 32 letters that the reader takes at once. */
static void takes_only_bases_for_bases(test_run *t) {
    for (int byte = ' '; byte < 256; byte++) {
        if (byte == '>') continue;
        char *text = test_format(t, ">a\n%s\n", test_random_text(t, "ACGT", 40));
        text[4 + test_random(t, 32)] = (char)byte;
        const nvb_reference *reference = read_fasta(t, text);
        CHECK_EQUAL(t, reference->text.length, strchr("ACGTUacgtu", byte) ? 40 : 39);
        CHECK_EQUAL(t, strstr(reference->warning.message, "codes: 1,") != NULL,
                    !strchr(" -ACGTUBDHKMNRSVWXYacgtubdhkmnrsvwxy", byte));
    }
}

static void reads_one_long_line(test_run *t) {
    const char *letters = test_random_text(t, "ACGTACGTACGTACGTN", 700001);
    const char *name = test_random_text(t, "xyz", 300000);
    CHECK(t, strcmp(format(t, read_fasta(t, test_format(t, ">%s\n%s", name, letters))),
                    test_format(t, "%s:%s", name, letters)) == 0);
}

/* Wherever the reader cuts a file, headers, gaps and line ends of every kind lie across the cut. */
static void reads_alike_on_any_threads(test_run *t) {
    enum { CONTIGS = 6000, LONGEST = 1200 };
    static const char *const line_ends[] = {"\n", "\r\n", "\r", "\n\n"};
    char *file = test_alloc(t, CONTIGS * 3 * LONGEST), *in_file = file;
    char *expected = test_alloc(t, CONTIGS * 2 * LONGEST), *in_expected = expected;
    uint64_t lines = 1;
    for (int c = 0; c < CONTIGS; c++) {
        const char *name = test_random_text(t, "ACGT", 20 + test_random(t, 200));
        const char *letters =
            test_random_text(t, c % 9 ? "ACGT" : "ANNNN", 1 + test_random(t, LONGEST));
        const int width = 2 + (int)test_random(t, 80), kind = (int)test_random(t, 4);
        in_expected += sprintf(in_expected, "%s%s:%s", c ? ";" : "", name, letters);
        in_file += sprintf(in_file, ">%s\n", name);
        lines++;
        for (size_t at = 0, length = strlen(letters); at < length;
             at += width, lines += 1 + kind / 3)
            in_file += sprintf(in_file, "%.*s%s", width, letters + at, line_ends[kind]);
    }
    for (unsigned threads = 1; threads < 10; threads += 4) {
        const nvb_fasta_options options = {.threads = threads};
        nvb_reference *reference = NULL;
        CHECK_OK(t, test_read_fasta(t, file, &options, &reference));
        CHECK(t, strcmp(format(t, reference), expected) == 0);
        CHECK_REFUSED(
            t, test_read_fasta(t, test_format(t, "%s\1%s", file, file), &options, &reference),
            test_format(t, "line %" PRIu64 ":", lines));
    }
}

static void refuses_bad_fasta(test_run *t) {
    static const char *const cases[][2] = {
        {"", "ref.fa: the file holds no sequence"},
        {"\r\n@read\nACGT\n", "ref.fa: line 2: FASTA must begin with a '>'"},
        {">a\r\nAC\r\nA\1C\r\n", "ref.fa: line 3: this is binary data"},
        {">a\nNNNN\n>b\n", "no A, C, G or T"},
        {">chr1 one\nAC\n>chr10\nAC\n>chr1\ttwo\nGT\n", "two contigs are named 'chr1'"},
        {">a\nAC\n> b\nAC\n> c\nAC\n>\t a x\nAC\n", "two contigs are named 'a'"},
        {">1\nAC\n>\nAC\n", "two contigs are named '1'"},
    };
    nvb_reference *reference = NULL;
    for (size_t i = 0; i < NVB_COUNT_OF(cases); i++)
        CHECK_REFUSED(t, test_read_fasta(t, cases[i][0], NULL, &reference), cases[i][1]);
}

static nvb_status build(test_run *t, const nvb_reference *reference, nvb_build_options options) {
    return nvb_index_build(reference, &options, nvb_stream_device(test_stream(t)),
                           test_path(t, "index"), test_error(t));
}

static const char *file_path(test_run *t, int file, bool large) {
    char path[NVB_BT2_PATH_BYTES];
    CHECK_OK(t, nvb_bt2_path(test_path(t, "index"), file, large, path, test_error(t)));
    return test_format(t, "%s", path);
}

static void check_bytes(test_run *t, const char *path, const void *bytes, size_t size,
                        naive_file expected) {
    CHECK_THAT(t, size == expected.size, "%s has %zu bytes, not %zu", path, size, expected.size);
    for (size_t i = 0; i < size; i++)
        CHECK_THAT(t, ((const char *)bytes)[i] == expected.bytes[i], "%s differs at %zu", path, i);
}

static void check_files(test_run *t, const naive_reference *naive, nvb_build_options options) {
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        size_t size = 0;
        const char *path = file_path(t, file, options.large);
        const char *bytes = test_read_file(t, path, &size);
        check_bytes(t, path, bytes, size, naive_index_file(t, naive, options, file));
    }
}

static naive_reference random_reference(test_run *t, size_t contigs, size_t longest) {
    static const char *const alphabets[] = {"ACGT", "ACGTACGTACGTN", "TTTTTTTA", "ANN", "N"};
    const char **letters = TEST_ARRAY(t, const char *, contigs);
    const size_t sure = test_random(t, contigs);
    for (size_t c = 0; c < contigs; c++) {
        const char *alphabet = alphabets[c == sure ? 0 : test_random(t, NVB_COUNT_OF(alphabets))];
        letters[c] = test_random_text(t, alphabet, 1 + test_random(t, longest));
    }
    return (naive_reference){letters, contigs};
}

static void writes_the_format(test_run *t) {
    for (size_t round = 0; round < 77; round++) {
        const naive_reference naive = random_reference(t, 1 + round % 5, 1 << round % 11);
        nvb_build_options options = {.large = test_random(t, 2),
                                     .sample_shift = test_random(t, 7),
                                     .prefix_length = 1 + test_random(t, 6)};
        if (round % 7 == 0) options.block_shift = 6 + test_random(t, 3);
        CHECK_OK(t, build(t, read_fasta(t, naive_fasta(t, &naive)), options));
        check_files(t, &naive, options);
    }
}

static void ends_blocks_at_any_row(test_run *t) {
    for (size_t round = 0; round < 20; round++) {
        const char *letters = test_random_text(t, "ACGT", (round < 10 ? 190 : 382) + round % 5);
        const naive_reference naive = {&letters, 1};
        const nvb_build_options options = {.large = round % 2, .prefix_length = 2};
        CHECK_OK(t, build(t, read_fasta(t, naive_fasta(t, &naive)), options));
        check_files(t, &naive, options);
    }
}

/* Builds on a device like the test's, with only `budget` bytes. */
static nvb_status build_within(test_run *t, const nvb_reference *reference,
                               nvb_build_options options, uint64_t budget) {
    nvb_device *device = test_open_device(t, test_device_number(t), budget);
    return nvb_index_build(reference, &options, device, test_path(t, "index"), test_error(t));
}

static void builds_in_the_min_memory_it_accepts(test_run *t) {
    const naive_reference naive = random_reference(t, 10, 30000);
    const nvb_reference *reference = read_fasta(t, naive_fasta(t, &naive));
    const nvb_build_options options = {.large = true, .sample_shift = 0, .prefix_length = 9};
    uint64_t budget = 1 << 20;
    for (; build_within(t, reference, options, budget) != NVB_OK; budget += 1 << 14)
        CHECK_THAT(t, test_error_says(t, "this job needs"), "%s", test_error(t)->message);
    CHECK(t, budget > 1 << 20);
    check_files(t, &naive, options);
}

static int count_files(const char *folder) {
    int count = 0;
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        count += entry->d_name[0] != '.';
    if (entries) closedir(entries);
    return count;
}

static void measures_a_reference_that_does_not_fit(test_run *t) {
    const naive_reference naive = random_reference(t, 9, 200000);
    const char *text = naive_fasta(t, &naive);
    nvb_reference *measured = NULL;
    CHECK_OK(t, test_read_fasta(t, text, &(nvb_fasta_options){.memory = 30000}, &measured));
    CHECK(t, !measured->text.words);
    CHECK_EQUAL(t, nvb_reference_memory(measured), nvb_reference_memory(read_fasta(t, text)));
    CHECK_REFUSED(t, build(t, measured, nvb_build_defaults()), "too little memory");
    CHECK_EQUAL(t, count_files(test_path(t, ".")), 1);
}

static void release_images(void *images) {
    for (int file = 0; file < NVB_BT2_FILES; file++) nvb_bt2_unmap((nvb_bt2_image *)images + file);
}

static void builds_in_memory(test_run *t) {
    const naive_reference naive = random_reference(t, 4, 3000);
    const nvb_build_options options = {.sample_shift = 3, .prefix_length = 4};
    nvb_bt2_image *images = TEST_ARRAY(t, nvb_bt2_image, NVB_BT2_FILES);
    test_defer(t, release_images, images);
    CHECK_OK(t, nvb_index_build_images(read_fasta(t, naive_fasta(t, &naive)), &options,
                                       nvb_stream_device(test_stream(t)), images, test_error(t)));
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        const nvb_bt2_image *image = &images[file];
        if (file == NVB_BT2_1 || file == NVB_BT2_2 || file == NVB_BT2_4)
            check_bytes(t, image->path, image->bytes, image->size,
                        naive_index_file(t, &naive, options, file));
        else
            CHECK(t, !image->bytes);
    }
}

static nvb_status verify(test_run *t, bool large) {
    return nvb_index_verify(test_path(t, "index"), large, test_stream(t), test_error(t));
}

static void verifies_valid_indexes(test_run *t) {
    for (size_t round = 0; round < 40; round++) {
        const naive_reference naive = random_reference(t, 1 + round % 3, 1 << round % 13);
        const nvb_build_options options = {.large = test_random(t, 2),
                                           .sample_shift = test_random(t, 9),
                                           .prefix_length = round ? 1 + test_random(t, 7) : 11};
        CHECK_OK(t, build(t, read_fasta(t, naive_fasta(t, &naive)), options));
        CHECK_OK(t, verify(t, options.large));
    }
}

/* Two copies of a name cannot show which is right, nor can a walk that starts from a wrong marker
 * row tell that from wrong samples. The message then names both files; else the culprit first. */
static void check_blame(test_run *t, const char *path, bool large) {
    CHECK_REFUSED(t, verify(t, large), path);
    const bool first = strncmp(test_error(t)->message, path, strlen(path)) == 0;
    CHECK_THAT(
        t, first || test_error_says(t, "names disagree") || test_error_says(t, "samples disagree"),
        "%s", test_error(t)->message);
}

/* A new file each time, as file systems flush one that is truncated and written again. */
static void overwrite(test_run *t, const char *path, const char *bytes, size_t size) {
    CHECK_EQUAL(t, remove(path), 0);
    test_write_file(t, strrchr(path, '/') + 1, bytes, size);
}

static void names_the_damaged_file(test_run *t) {
    const char *letters[] = {test_format(t, "NN%sNNNACG", test_random_text(t, "ACGT", 200)), "N",
                             "GTN"};
    const naive_reference naive = {letters, NVB_COUNT_OF(letters)};
    for (int large = 0; large < 2; large++) {
        const nvb_build_options options = {.large = large, .sample_shift = 4, .prefix_length = 2};
        CHECK_OK(t, build(t, read_fasta(t, naive_fasta(t, &naive)), options));
        for (int file = 0; file < NVB_BT2_FILES; file++) {
            size_t size = 0;
            const char *path = file_path(t, file, large);
            char *bytes = test_read_file(t, path, &size);
            for (size_t at = 0; at < size; at += large ? 7 : 1) {
                const char bit = (char)(1 << test_random(t, 8));
                bytes[at] ^= bit;
                overwrite(t, path, bytes, size);
                check_blame(t, path, large);
                bytes[at] ^= bit;
                overwrite(t, path, bytes, at);
                check_blame(t, path, large);
            }
            overwrite(t, path, bytes, size + 1);
            check_blame(t, path, large);
            overwrite(t, path, bytes, size);
        }
    }
}

static const test_case CASES[] = {
    {"reads FASTA as people have it", reads_fasta_as_people_have_it, HOST_ONLY},
    {"takes only bases for bases", takes_only_bases_for_bases, HOST_ONLY},
    {"reads one long line", reads_one_long_line, HOST_ONLY},
    {"reads alike on any threads", reads_alike_on_any_threads, HOST_ONLY},
    {"refuses bad FASTA", refuses_bad_fasta, HOST_ONLY},
    {"measures a reference that does not fit", measures_a_reference_that_does_not_fit, HOST_ONLY},
    {"writes what a naive writer does", writes_the_format, BOTH_BACK_ENDS},
    {"ends the BWT at any row of a block", ends_blocks_at_any_row, BOTH_BACK_ENDS},
    {"builds in the least memory it accepts", builds_in_the_min_memory_it_accepts, BOTH_BACK_ENDS},
    {"builds in memory", builds_in_memory, BOTH_BACK_ENDS},
    {"verifies sound indexes", verifies_valid_indexes, BOTH_BACK_ENDS},
    {"names the file with any one bit wrong, or cut", names_the_damaged_file, BOTH_BACK_ENDS},
};
TEST_SUITE(index_build_suite, "index-build", CASES);
