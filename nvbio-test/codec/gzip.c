/* Gzip input, through ISA-L and on a device, against zlib. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "nvbio-test/arrays.h"
#include "nvbio-test/codec/zipping.h"
#include "nvbio/base/threads.h"
#include "nvbio/codec/inflate_round.h"
#include "nvbio/codec/inflate_search.h"
#include "nvbio/file/input.h"

static const char *save(test_run *t, const text_buffer *file, size_t size) {
    remove(test_path(t, "in.gz")); /* Overwriting a file makes some file systems flush it. */
    return test_write_file(t, "in.gz", file->bytes, size);
}

static nvb_status read_all(test_run *t, const char *path, size_t step, nvb_input_options options,
                           text_buffer *text) {
    char *piece = test_alloc(t, step);
    nvb_input *input = NULL;
    *text = (text_buffer){.bytes = test_alloc(t, 1), .capacity = 1};
    nvb_status status = nvb_input_open(path, options, &input, test_error(t));
    for (size_t got = 1; status == NVB_OK && got > 0; append_bytes(t, text, piece, got))
        status = nvb_input_read(input, piece, step, &got, test_error(t));
    const uint64_t offset = input ? nvb_input_offset(input, 0) : 0;
    const bool was_on_device = input && nvb_input_is_on_device(input);
    nvb_input_close(input);
    if (options.inflater.min_span && text->size > 0) CHECK(t, was_on_device);
    struct stat info; /* Progress ends with the last text, which only a little may follow. */
    if (status == NVB_OK && text->size > 100000 && stat(path, &info) == 0 && S_ISREG(info.st_mode))
        CHECK(t, offset <= (uint64_t)info.st_size && offset + 1000 > (uint64_t)info.st_size);
    return status;
}

/* Reads the first `size` bytes of a file, `step` at a time. */
static nvb_status unzip(test_run *t, const text_buffer *file, size_t size, size_t step,
                        nvb_input_options options, text_buffer *text) {
    return read_all(t, save(t, file, size), step, options, text);
}

static void check_bytes(test_run *t, const text_buffer *text, const char *expected, size_t size) {
    CHECK_EQUAL(t, text->size, size);
    CHECK(t, memcmp(text->bytes, expected, size) == 0);
}

static const nvb_input_options SERIAL = {0};

/* In so little memory that a round takes under 200 kB, and the first far less. */
static nvb_input_options on_device(test_run *t, size_t min_span) {
    return (nvb_input_options){
        .inflater = {nvb_stream_device(test_stream(t)), 5 << 20, 2, min_span}};
}

static void check_unzips(test_run *t, const text_buffer *file, size_t step, size_t min_span,
                         const text_buffer *expected) {
    const nvb_input_options ways[] = {SERIAL, on_device(t, min_span)};
    for (size_t i = 0; i < NVB_COUNT_OF(ways); i++) {
        text_buffer text;
        CHECK_OK(t, unzip(t, file, file->size, step, ways[i], &text));
        check_bytes(t, &text, expected->bytes, expected->size);
    }
}

enum { LEAD_BYTES = 6000 }; /* Each text begins with reads, and each file with dynamic blocks. */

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

/* A block that is missed costs only time, so no other test would show it. */
static void finds_every_dynamic_block(test_run *t) {
    const text_buffer text = make_text(t, 600000);
    text_buffer file = pack_variously(t, &text);
    const text_buffer blocks = read_with_zlib(t, &file).blocks;
    const uint32_t words = (uint32_t)nvb_divide_up(file.size, 4);
    pad(t, &file, NVB_BLOCK_HEADER_BYTES + 8);
    const nvb_block_search_args args = {device_copy(t, file.bytes, file.size), words, 2,
                                        NVB_SCRATCH(test_stream(t), uint32_t, words)};
    const uint64_t spans = nvb_divide_up(words, args.span_words);
    nvb_search_span_each(test_stream(t), &args, spans);
    const uint32_t *starts = test_fetch(t, args.starts, spans * sizeof *starts);
    uint64_t dynamic = 0, found = 0;
    for (size_t i = 0; i < blocks.size; i += 8) {
        const uint64_t start = nvb_load_bytes(blocks.bytes + i, 8);
        if ((nvb_load_bytes(file.bytes + start / 8, 2) >> start % 8 & 6) != 4) continue;
        CHECK_EQUAL(t, starts[start / 64], start);
        dynamic++;
    }
    for (uint64_t span = 0; span < spans; span++) found += starts[span] != NVB_NO_BLOCK;
    CHECK(t, dynamic > 10 && found < dynamic + 5);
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

/* One block holds far more than a round has room for. */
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

/* The first has a token for nearly every bit, and ISA-L's is one block. */
static void reads_long_and_dense_blocks(test_run *t) {
    enum { SIZE = 1500000 };
    const int strategies[] = {Z_HUFFMAN_ONLY, Z_FIXED, Z_RLE};
    text_buffer text = {0}, file = {0};
    for (size_t i = 0; i < NVB_COUNT_OF(strategies); i++) {
        const char *part = test_random_text(t, i ? "ACGT" : "AAAAAAAAAC", SIZE / (1 + 4 * i));
        append(t, &text, "%s", part);
        append_member_by(t, &file, part, strlen(part), 1, strategies[i]);
    }
    const text_buffer reads = make_text(t, SIZE / 2);
    append_bytes(t, &text, reads.bytes, reads.size);
    append_isal_member(t, &file, reads.bytes, reads.size, 0);
    append_bytes(t, &text, reads.bytes, reads.size);
    append_member_by(t, &file, reads.bytes, reads.size, 0, Z_DEFAULT_STRATEGY);
    check_unzips(t, &file, 100000, 2000, &text);
}

static void reads_thousands_of_members(test_run *t) {
    const text_buffer text = make_text(t, 100000);
    text_buffer file = {0};
    for (size_t at = 0, size; at < text.size; at += size) {
        size = test_random(t, test_random(t, 20) ? 30 : 600);
        size = NVB_MIN(size, text.size - at);
        append_member(t, &file, text.bytes + at, size, NULL);
    }
    check_unzips(t, &file, 5000, 500, &text);
}

typedef struct {
    const text_buffer *file;
    int descriptor;
} pipe_writer;

static void write_in_dribbles(void *context) {
    const pipe_writer *w = context;
    for (size_t at = 0; at < w->file->size; usleep(100)) {
        const size_t size = NVB_MIN(1 + nvb_mix(at) % (at < 300 ? 7 : 3000), w->file->size - at);
        const ssize_t written = write(w->descriptor, w->file->bytes + at, size);
        at += written > 0 ? (size_t)written : w->file->size;
    }
    close(w->descriptor);
}

/* Rounds then end anywhere, even within a header. */
static void reads_a_slow_pipe(test_run *t) {
    const text_buffer whole = make_text(t, 200000), file = pack_variously(t, &whole);
    nvb_input_options options = on_device(t, 256);
    options.reads_ahead = true;
    int ends[2];
    CHECK(t, pipe(ends) == 0);
    nvb_task task;
    pipe_writer writer = {&file, ends[1]};
    CHECK(t, nvb_task_start(&task, write_in_dribbles, &writer) == 0);
    text_buffer text;
    const nvb_status status =
        read_all(t, test_format(t, "/dev/fd/%d", ends[0]), 999, options, &text);
    nvb_task_wait(&task);
    close(ends[0]);
    CHECK_OK(t, status);
    check_bytes(t, &text, whole.bytes, whole.size);
}

static void leaves_a_pipe_that_stays_open(test_run *t) {
    const text_buffer whole = make_text(t, LEAD_BYTES), file = pack_variously(t, &whole);
    nvb_input_options options = on_device(t, 256);
    options.reads_ahead = true;
    int ends[2];
    CHECK(t, pipe(ends) == 0 && write(ends[1], file.bytes, file.size) == (ssize_t)file.size);
    nvb_input *input = NULL;
    char first = 0;
    size_t got = 0;
    CHECK_OK(t,
             nvb_input_open(test_format(t, "/dev/fd/%d", ends[0]), options, &input, test_error(t)));
    CHECK_OK(t, nvb_input_read(input, &first, 1, &got, test_error(t)));
    nvb_input_close(input);
    close(ends[0]);
    close(ends[1]);
    CHECK_EQUAL(t, first, '@');
}

static void leaves_gzip_without_spans_to_isal(test_run *t) {
    const char *text = test_random_text(t, "ACGTNacgtn0123456789", 3 << 20);
    for (int strategy = Z_HUFFMAN_ONLY; strategy <= Z_FIXED; strategy += Z_FIXED - Z_HUFFMAN_ONLY) {
        text_buffer file = {0};
        append_member_by(t, &file, text, strlen(text), 1, strategy);
        CHECK_EQUAL(t, nvb_has_spans((const uint8_t *)file.bytes, 1 << 20), strategy != Z_FIXED);
    }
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
    text_buffer text;
    CHECK_OK(t, unzip(t, &file, file.size, 7, SERIAL, &text));
    check_bytes(t, &text, expected.bytes, expected.size);
}

static void reads_headers_longer_than_a_round(test_run *t) {
    text_buffer expected = make_text(t, LEAD_BYTES), file = pack_variously(t, &expected);
    pad(t, &file, 60000);
    append_member(t, &file, "end", 3, test_random_text(t, "name", 200000));
    append(t, &expected, "end");
    check_unzips(t, &file, 7, 256, &expected);
}

static void check_names_faults(test_run *t, nvb_input_options options) {
    const text_buffer whole = make_text(t, 2500);
    text_buffer file = {0}, text;
    append_member(t, &file, whole.bytes, 1000, "reads.fq");
    append_member(t, &file, whole.bytes + 1000, 1000, NULL);
    const size_t end = file.size;
    append_member(t, &file, whole.bytes + 2000, 300, "more.fq");
    for (size_t size = 2; size < file.size; size++) {
        if (size == 40) size = end - 20;
        if (size == end + 60) size = file.size - 12;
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
    check_names_faults(t, SERIAL);
    check_names_faults(t, on_device(t, 64));
}

static size_t byte_of_a_block_header(test_run *t, const text_buffer *file) {
    const text_buffer blocks = read_with_zlib(t, file).blocks;
    const uint64_t start = nvb_load_bytes(blocks.bytes + 8 * test_random(t, blocks.size / 8), 8);
    return start / 8 + test_random(t, 8);
}

/* The span that does it may start after its member does, and so cannot know. */
static void refuses_a_match_from_before_its_member(test_run *t) {
    const text_buffer whole = make_text(t, 20000);
    for (size_t own = 0; own <= 12000; own += 3000) {
        text_buffer file = {0}, text;
        append_member(t, &file, whole.bytes, whole.size, NULL);
        append_member_after(t, &file, whole.bytes, whole.size, test_random_text(t, "wxyz", own));
        CHECK_REFUSED(t, unzip(t, &file, file.size, 999, on_device(t, 64), &text), "damaged");
        const zlib_reading expected = read_with_zlib(t, &file);
        check_bytes(t, &text, expected.text.bytes, expected.text.size);
    }
}

/* The device must give just the bytes that zlib does before it fails. */
static void agrees_with_zlib_on_damage(test_run *t) {
    enum { VALID_BYTES = 1200 };
    const text_buffer whole = make_text(t, 30000);
    for (int round = 0; round < 150; round++) {
        text_buffer file = pack_variously(t, &whole), text;
        const nvb_input_options options = on_device(t, 256);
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

typedef struct {
    const char *path;
    nvb_input_options options;
    char *d_to;
} timed_input;

enum { TIMED_STEP = 8 << 20 };

static void read_to_the_end(test_run *t, void *context) {
    const timed_input *timed = context;
    nvb_input *input = NULL;
    char head[NVB_CONTAINER_BYTES];
    size_t got = 0;
    CHECK_OK(t, nvb_input_open(timed->path, timed->options, &input, test_error(t)));
    nvb_status status = nvb_input_read(input, head, sizeof head, &got, test_error(t));
    while (status == NVB_OK && got > 0 && nvb_input_is_on_device(input))
        status =
            nvb_input_read_on(input, test_stream(t), timed->d_to, TIMED_STEP, &got, test_error(t));
    nvb_input_close(input);
    CHECK_OK(t, status);
    CHECK_EQUAL(t, got, 0);
}

/* One member of random reads, over and over: no window reaches the copy before. */
static void inflating_speed(test_run *t) {
    enum { MEMBER_BYTES = 16 << 20 };
    text_buffer text = {0}, member = {0}, file = {0};
    while (text.size < MEMBER_BYTES)
        append_read(t, &text,
                    test_format(t, "A00123:45:HXDSXX:1:1101:%zu 1:N:0:ACGTACGT", text.size),
                    test_random_text(t, "ACGT", 150), test_random_text(t, "FFFFFFFFFFFFFF:,", 150));
    append_member(t, &member, text.bytes, text.size, NULL);
    const size_t copies = nvb_stream_on_gpu(test_stream(t)) ? 256 : 16;
    for (size_t i = 0; i < copies; i++) append_bytes(t, &file, member.bytes, member.size);
    const unsigned threads = nvb_usable_cores();
    timed_input timed = {
        save(t, &file, file.size),
        {threads, .inflater = {nvb_stream_device(test_stream(t)), 2000 << 20, threads, 0}},
        nvb_scratch(test_stream(t), TIMED_STEP)};
    test_measure(t, "inflating one file of FASTQ", (double)(copies * text.size), "bytes",
                 read_to_the_end, &timed);
}

static const test_case CASES[] = {
    {"reads what zlib, ISA-L and htslib write", reads_what_any_maker_writes, BOTH_BACK_ENDS},
    {"finds every dynamic block", finds_every_dynamic_block, BOTH_BACK_ENDS},
    {"is not fooled by gzip in stored blocks", is_not_fooled_by_nested_gzip, BOTH_BACK_ENDS},
    {"reads what inflates a thousandfold", reads_what_inflates_a_thousandfold, BOTH_BACK_ENDS},
    {"reads long and dense blocks", reads_long_and_dense_blocks, BOTH_BACK_ENDS},
    {"reads thousands of members", reads_thousands_of_members, BOTH_BACK_ENDS},
    {"reads a slow pipe", reads_a_slow_pipe, BOTH_BACK_ENDS},
    {"leaves a pipe that stays open", leaves_a_pipe_that_stays_open, BOTH_BACK_ENDS},
    {"leaves gzip without spans to ISA-L", leaves_gzip_without_spans_to_isal, HOST_ONLY},
    {"reads gzip headers split anywhere", reads_gzip_headers_split_anywhere, HOST_ONLY},
    {"reads headers longer than a round", reads_headers_longer_than_a_round, BOTH_BACK_ENDS},
    {"names each kind of fault", names_each_fault, BOTH_BACK_ENDS},
    {"refuses a match from before its member", refuses_a_match_from_before_its_member,
     BOTH_BACK_ENDS},
    {"agrees with zlib on cut and damaged files", agrees_with_zlib_on_damage, BOTH_BACK_ENDS},
    {"speed", inflating_speed, BENCHMARK},
};
TEST_SUITE(gzip_suite, "gzip", CASES);
