/* Compressed input, against zlib. */
#include <stdio.h>
#include <string.h>

#include "nvbio-test/zipping.h"
#include "nvbio/io/input.h"

/* Reads the first `size` bytes of a file, `step` at a time. */
static nvb_status unzip(test_run *t, const text_buffer *file, size_t size, size_t step,
                        text_buffer *text) {
    char *piece = test_alloc(t, step);
    nvb_input *input = NULL;
    *text = (text_buffer){.bytes = test_alloc(t, 1), .capacity = 1};
    remove(test_path(t, "in.gz")); /* Overwriting a file makes some file systems flush it. */
    nvb_status status = nvb_input_open(test_write_file(t, "in.gz", file->bytes, size),
                                       (nvb_input_options){0}, &input, test_error(t));
    for (size_t got = 1; status == NVB_OK && got > 0; append_bytes(t, text, piece, got))
        status = nvb_input_read(input, piece, step, &got, test_error(t));
    nvb_input_close(input);
    return status;
}

static void check_unzips(test_run *t, const text_buffer *file, size_t step, const char *expected) {
    text_buffer text;
    CHECK_OK(t, unzip(t, file, file->size, step, &text));
    check_same_text(t, "unzipped", text.bytes, expected);
}

static void reads_many_gzip_members(test_run *t) {
    enum { SIZE = 900000 };
    const char *text = test_random_text(t, "ACGTacgt0123456789\n", SIZE);
    text_buffer file = {0};
    for (size_t at = 0, size = 0; at < SIZE; at += size) {
        const size_t wanted = test_random(t, 1 << test_random(t, 18));
        size = NVB_MIN(wanted, SIZE - at);
        append_member(t, &file, text + at, size, size % 2 ? "reads.fq" : NULL);
    }
    append_bytes(t, &file, "\0\0\0", 3);
    check_unzips(t, &file, 7, text);
    check_unzips(t, &file, 1 << 20, text);
}

static void reads_gzip_headers_split_anywhere(test_run *t) {
    enum { BUFFER_BYTES = 256 << 10 };
    text_buffer member = {0}, file = {0};
    append_member(t, &member, "text", 4, "reads.fq");
    append_member(t, &file, "", 0, NULL);
    const char *padding = test_alloc(t, BUFFER_BYTES);
    text_buffer expected = {0};
    for (size_t split = 0; split <= member.size; split++) {
        append_bytes(t, &file, padding, BUFFER_BYTES - (file.size + split) % BUFFER_BYTES);
        append_bytes(t, &file, member.bytes, member.size);
        append(t, &expected, "text");
    }
    append_member(t, &file, "end", 3, test_random_text(t, "name", 3 * BUFFER_BYTES));
    append(t, &expected, "end");
    check_unzips(t, &file, 100, expected.bytes);
}

static void refuses_damaged_gzip(test_run *t) {
    const char *whole = test_random_text(t, "ACGT", 300);
    text_buffer file = {0}, text;
    append_member(t, &file, whole, 150, "reads.fq");
    const size_t first_end = file.size;
    append_member(t, &file, whole + 150, 150, "more.fq");
    for (size_t size = 2; size < file.size; size++) {
        if (size == first_end) continue;
        CHECK_REFUSED(t, unzip(t, &file, size, 64, &text), "cut short");
        CHECK(t, strncmp(text.bytes, whole, text.size) == 0);
        CHECK(t, size < first_end || text.size >= 150);
    }
    for (size_t back = 1; back <= 8; back++) {
        file.bytes[first_end - back] ^= 1;
        CHECK_REFUSED(t, unzip(t, &file, file.size, 64, &text), "checksum is wrong");
        file.bytes[first_end - back] ^= 1;
    }
    append(t, &file, "more");
    CHECK_REFUSED(t, unzip(t, &file, file.size, 64, &text), "followed by other bytes");
    file.bytes[2] = 7;
    CHECK_REFUSED(t, unzip(t, &file, file.size, 64, &text), "damaged");
}

static const test_case CASES[] = {
    {"reads many gzip members", reads_many_gzip_members, HOST_ONLY},
    {"reads gzip headers split anywhere", reads_gzip_headers_split_anywhere, HOST_ONLY},
    {"refuses cut or damaged gzip", refuses_damaged_gzip, HOST_ONLY},
};
TEST_SUITE(gzip_suite, "gzip", CASES);
