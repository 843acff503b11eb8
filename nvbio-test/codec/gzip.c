/* Gzip input, serial and on threads, against zlib. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "nvbio-test/codec/zipping.h"
#include "nvbio/codec/inflate.h"
#include "nvbio/codec/inflate_codes.h"
#include "nvbio/file/input.h"

static const char *save(test_run *t, const text_buffer *file, size_t size) {
    remove(test_path(t, "in.gz")); /* Overwriting a file makes some file systems flush it. */
    return test_write_file(t, "in.gz", file->bytes, size);
}

/* Reads the first `size` bytes of a file, `step` at a time. */
static nvb_status unzip(test_run *t, const text_buffer *file, size_t size, size_t step,
                        nvb_input_options options, text_buffer *text) {
    char *piece = test_alloc(t, step);
    nvb_input *input = NULL;
    *text = (text_buffer){.bytes = test_alloc(t, 1), .capacity = 1};
    nvb_status status = nvb_input_open(save(t, file, size), options, &input, test_error(t));
    for (size_t got = 1; status == NVB_OK && got > 0; append_bytes(t, text, piece, got))
        status = nvb_input_read(input, piece, step, &got, test_error(t));
    nvb_input_close(input);
    return status;
}

static void check_bytes(test_run *t, const text_buffer *text, const char *expected, size_t size) {
    CHECK_EQUAL(t, text->size, size);
    CHECK(t, memcmp(text->bytes, expected, size) == 0);
}

static const nvb_input_options SERIAL = {0};

/* With chunks of at least `min`, and such that the first `size` bytes make the threads start. */
static nvb_input_options threaded(test_run *t, const text_buffer *file, size_t size, size_t min) {
    const int descriptor = open(save(t, file, size), O_RDONLY);
    nvb_inflater_options options = {descriptor, 0, 2 + test_random(t, 3), min};
    nvb_inflater *inflater = NULL;
    while (options.chunk_bytes < size && !(inflater = nvb_inflater_start(options)))
        options.chunk_bytes *= 2;
    const bool has_started = inflater != NULL;
    nvb_inflater_stop(inflater);
    close(descriptor);
    CHECK(t, has_started);
    return (nvb_input_options){options.threads, .chunk_bytes = options.chunk_bytes};
}

static void check_unzips(test_run *t, const text_buffer *file, size_t step, size_t chunk_bytes,
                         const text_buffer *expected) {
    const nvb_input_options ways[] = {SERIAL, threaded(t, file, file->size, chunk_bytes)};
    for (size_t i = 0; i < NVB_COUNT_OF(ways); i++) {
        text_buffer text;
        CHECK_OK(t, unzip(t, file, file->size, step, ways[i], &text));
        check_bytes(t, &text, expected->bytes, expected->size);
    }
}

enum { LEAD_BYTES = 6000 }; /* Each text begins with reads, and each file with small blocks. */

static void append_noise(test_run *t, text_buffer *text, bool is_skewed) {
    for (uint64_t left = test_random(t, 600); left > 0; left--) {
        const char byte = (char)test_random(t, is_skewed ? 1 << test_random(t, 9) : 256);
        append_bytes(t, text, &byte, 1);
    }
}

static void append_repeat(test_run *t, text_buffer *text) {
    const size_t wanted = 1 + test_random(t, 1 << test_random(t, 16));
    for (uint64_t left = test_random(t, 600); left > 0; left--) {
        const char byte = text->bytes[text->size - NVB_MIN(wanted, text->size)];
        append_bytes(t, text, &byte, 1);
    }
}

static text_buffer make_text(test_run *t, size_t size) {
    text_buffer text = {0};
    while (text.size < size) {
        const uint64_t kind = text.size < LEAD_BYTES ? 0 : test_random(t, 8);
        if (kind < 4)
            append_read(t, &text, test_format(t, "read%zu", text.size),
                        test_random_text(t, "ACGT", 100), test_random_text(t, "FFFFFFF:,", 100));
        else if (kind < 6)
            append_noise(t, &text, kind == 4);
        else
            append_repeat(t, &text);
    }
    return text;
}

static void pad(test_run *t, text_buffer *file, size_t zeros) {
    append_bytes(t, file, test_alloc(t, zeros + 1), zeros);
}

static text_buffer pack_variously(test_run *t, const text_buffer *text) {
    text_buffer file = {0};
    for (size_t at = 0, size = 0; at < text->size; at += size) {
        const bool leads = at < LEAD_BYTES;
        const uint64_t maker = leads ? 0 : test_random(t, 5);
        const size_t wanted = leads ? 1000 : test_random(t, text->size >> test_random(t, 6));
        const char *from = text->bytes + at;
        size = NVB_MIN(wanted, text->size - at);
        if (maker == 0) append_member(t, &file, from, size, size % 2 ? "reads.fq" : NULL);
        if (maker == 1) append_isal_member(t, &file, from, size, (int)test_random(t, 4));
        if (maker == 2) append_bgzf(t, &file, from, size, (int)test_random(t, 10));
        if (maker >= 3) append_varied_member(t, &file, from, size);
        if (!leads && test_random(t, 4) == 0) pad(t, &file, test_random(t, 100));
    }
    return file;
}

static void reads_what_any_maker_writes(test_run *t) {
    const text_buffer text = make_text(t, 400000);
    for (int round = 0; round < 16; round++) {
        const text_buffer file = pack_variously(t, &text);
        check_unzips(t, &file, 40 + test_random(t, 32 << round), 64 << round % 10, &text);
    }
}

static void finds_every_dynamic_block(test_run *t) {
    const text_buffer text = make_text(t, 600000);
    text_buffer file = pack_variously(t, &text);
    const text_buffer blocks = read_with_zlib(t, &file).blocks;
    nvb_block_codes *codes = test_alloc(t, sizeof *codes);
    pad(t, &file, NVB_BLOCK_HEADER_BYTES);
    const uint8_t *bytes = (const uint8_t *)file.bytes;
    uint64_t from = 0, found = 0;
    for (size_t i = 0; i < blocks.size; i += 8) {
        const uint64_t start = nvb_load_bytes(blocks.bytes + i, 8);
        if ((nvb_peek_bits(bytes, start) & 6) != 4) continue;
        CHECK_EQUAL(t, nvb_find_block(bytes, from, start + 100, codes), start);
        from = start + 1;
        found++;
    }
    CHECK(t, found > 10);
}

/* Stored blocks hold the inner file as it is, so its blocks look like the outer one's. */
static void is_not_fooled_by_nested_gzip(test_run *t) {
    const text_buffer reads = make_text(t, 100000);
    text_buffer text = {0}, file = {0};
    for (int round = 0; round < 6; round++) {
        const text_buffer inner = pack_variously(t, &reads);
        append_bytes(t, &text, reads.bytes, reads.size);
        append_varied_member(t, &file, reads.bytes, reads.size);
        append_bytes(t, &text, inner.bytes, inner.size);
        append_bgzf(t, &file, inner.bytes, inner.size, 0);
    }
    for (size_t chunk = 100; chunk <= 100000; chunk *= 10)
        check_unzips(t, &file, 50000, chunk, &text);
}

/* Each chunk holds far more than a script has room for. */
static void reads_what_inflates_a_thousandfold(test_run *t) {
    enum { RUN_BYTES = 4 << 20 };
    text_buffer text = make_text(t, LEAD_BYTES);
    const size_t reads = text.size;
    text_buffer file = pack_variously(t, &text);
    pad(t, &text, 2 * RUN_BYTES);
    append_member(t, &file, text.bytes + reads, RUN_BYTES, NULL);
    append_isal_member(t, &file, text.bytes + reads, RUN_BYTES, 2);
    check_unzips(t, &file, 1 << 20, 1000, &text);
}

static void reads_gzip_headers_split_anywhere(test_run *t) {
    enum { BUFFER_BYTES = 256 << 10 };
    text_buffer expected = make_text(t, LEAD_BYTES), member = {0};
    text_buffer file = pack_variously(t, &expected);
    append_member(t, &member, "text", 4, "reads.fq");
    for (size_t split = 0; split <= member.size; split++) {
        pad(t, &file, BUFFER_BYTES - (file.size + split) % BUFFER_BYTES);
        append_bytes(t, &file, member.bytes, member.size);
        append(t, &expected, "text");
    }
    append_member(t, &file, "end", 3, test_random_text(t, "name", 3 * BUFFER_BYTES));
    append(t, &expected, "end");
    check_unzips(t, &file, 7, 256, &expected);
}

static void check_names_faults(test_run *t, bool uses_threads) {
    const text_buffer whole = make_text(t, 2500);
    text_buffer file = {0}, text;
    append_member(t, &file, whole.bytes, 1000, "reads.fq");
    append_member(t, &file, whole.bytes + 1000, 1000, NULL);
    const size_t end = file.size;
    const nvb_input_options options = uses_threads ? threaded(t, &file, end, 64) : SERIAL;
    append_member(t, &file, whole.bytes + 2000, 300, "more.fq");
    for (size_t size = 2; size < file.size; size++) {
        if (size == 40) size = end - 20;
        if (size == end) continue;
        CHECK_REFUSED(t, unzip(t, &file, size, 64, options, &text), "cut short");
        CHECK(t, strncmp(text.bytes, whole.bytes, text.size) == 0);
        CHECK(t, size < end || text.size >= 2000);
    }
    for (size_t back = 1; back <= 8; back++) {
        file.bytes[end - back] ^= 1;
        CHECK_REFUSED(t, unzip(t, &file, file.size, 64, options, &text), "checksum is wrong");
        check_bytes(t, &text, whole.bytes, 2000);
        file.bytes[end - back] ^= 1;
    }
    append(t, &file, "more");
    CHECK_REFUSED(t, unzip(t, &file, file.size, 64, options, &text), "followed by other bytes");
    file.bytes[end + 20] ^= 1; /* In the name, which the header's checksum covers. */
    CHECK_REFUSED(t, unzip(t, &file, file.size, 64, options, &text), "damaged");
    file.bytes[end + 20] ^= 1;
    file.bytes[end + 2] = 7;
    CHECK_REFUSED(t, unzip(t, &file, file.size, 64, options, &text), "damaged");
}

static void names_each_fault(test_run *t) {
    check_names_faults(t, false);
    check_names_faults(t, true);
}

static size_t byte_of_a_block_header(test_run *t, const text_buffer *file) {
    const text_buffer blocks = read_with_zlib(t, file).blocks;
    const uint64_t start = nvb_load_bytes(blocks.bytes + 8 * test_random(t, blocks.size / 8), 8);
    return start / 8 + test_random(t, 8);
}

/* The threads must give just the bytes that zlib does before it fails. */
static void agrees_with_zlib_on_damage(test_run *t) {
    enum { VALID_BYTES = 1200 };
    const text_buffer whole = make_text(t, 30000);
    for (int round = 0; round < 150; round++) {
        text_buffer file = pack_variously(t, &whole), text;
        const nvb_input_options options = threaded(t, &file, VALID_BYTES, 256);
        size_t at = round % 3 ? test_random(t, file.size) : byte_of_a_block_header(t, &file);
        at = NVB_MAX(at, VALID_BYTES);
        if (round % 3 == 1)
            file.size = at;
        else
            file.bytes[at] ^= (char)(1 << test_random(t, 8));
        const zlib_reading expected = read_with_zlib(t, &file);
        const size_t step = 100 + test_random(t, 20000);
        CHECK_EQUAL(t, unzip(t, &file, file.size, step, options, &text) == NVB_OK,
                    expected.is_valid);
        check_bytes(t, &text, expected.text.bytes, expected.text.size);
        if (unzip(t, &file, file.size, step, SERIAL, &text) == NVB_OK)
            check_bytes(t, &text, expected.text.bytes, expected.text.size);
        else
            CHECK(t, !expected.is_valid);
    }
}

static const test_case CASES[] = {
    {"reads what zlib, ISA-L and htslib write", reads_what_any_maker_writes, HOST_ONLY},
    {"finds every dynamic block", finds_every_dynamic_block, HOST_ONLY},
    {"is not fooled by gzip in stored blocks", is_not_fooled_by_nested_gzip, HOST_ONLY},
    {"reads what inflates a thousandfold", reads_what_inflates_a_thousandfold, HOST_ONLY},
    {"reads gzip headers split anywhere", reads_gzip_headers_split_anywhere, HOST_ONLY},
    {"names each kind of fault", names_each_fault, HOST_ONLY},
    {"agrees with zlib on cut and damaged files", agrees_with_zlib_on_damage, HOST_ONLY},
};
TEST_SUITE(gzip_suite, "gzip", CASES);
