#include "nvbio-test/codec/zipping.h"

#include <htslib/bgzf.h>
#include <isa-l/igzip_lib.h>
#include <stdio.h>

void append_member(test_run *t, text_buffer *file, const char *text, size_t size,
                   const char *name) {
    gz_header header = {.extra = (Bytef *)"BC\2\0xy",
                        .extra_len = 6,
                        .name = (Bytef *)name,
                        .comment = (Bytef *)"a comment",
                        .hcrc = 1};
    const size_t room = 2 * size + (name ? strlen(name) : 0) + 100;
    Bytef *packed = test_alloc(t, room);
    z_stream z = {
        .next_in = (Bytef *)text, .avail_in = size, .next_out = packed, .avail_out = room};
    CHECK_EQUAL(t, deflateInit2(&z, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
    if (name) deflateSetHeader(&z, &header);
    const int result = deflate(&z, Z_FINISH);
    deflateEnd(&z);
    CHECK_EQUAL(t, result, Z_STREAM_END);
    append_bytes(t, file, packed, z.total_out);
}

static void finish_stream(test_run *t, text_buffer *file, z_stream *z, const char *text,
                          size_t size) {
    z->next_in = (Bytef *)text;
    z->avail_in = size;
    z->next_out = test_alloc(t, z->avail_out = 2 * size + 1000);
    const int result = deflate(z, Z_FINISH);
    deflateEnd(z);
    CHECK_EQUAL(t, result, Z_STREAM_END);
    append_bytes(t, file, z->next_out - z->total_out, z->total_out);
}

void append_member_by(test_run *t, text_buffer *file, const char *text, size_t size, int level,
                      int strategy) {
    z_stream z = {0};
    CHECK_EQUAL(t, deflateInit2(&z, level, Z_DEFLATED, 16 + MAX_WBITS, 9, strategy), Z_OK);
    finish_stream(t, file, &z, text, size);
}

void append_member_after(test_run *t, text_buffer *file, const char *text, size_t size,
                         const char *own) {
    text_buffer both = {0};
    append(t, &both, "%s", own);
    append_bytes(t, &both, text, size);
    z_stream z = {0};
    CHECK_EQUAL(t, deflateInit2(&z, 6, Z_DEFLATED, -MAX_WBITS, 1, Z_DEFAULT_STRATEGY), Z_OK);
    deflateSetDictionary(&z, (const Bytef *)text, size);
    append_bytes(t, file, "\x1f\x8b\x08\0\0\0\0\0\0\0", 10);
    finish_stream(t, file, &z, both.bytes, both.size);
    const uint32_t trailer[] = {crc32(0, (const Bytef *)both.bytes, both.size), both.size};
    append_bytes(t, file, trailer, sizeof trailer);
}

void append_varied_member(test_run *t, text_buffer *file, const char *text, size_t size) {
    static const int STRATEGIES[] = {Z_DEFAULT_STRATEGY, Z_FILTERED, Z_HUFFMAN_ONLY, Z_RLE,
                                     Z_FIXED};
    static const int FLUSHES[] = {Z_NO_FLUSH, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_FULL_FLUSH};
    const size_t room = 2 * size + 1000;
    Bytef *packed = test_alloc(t, room);
    z_stream z = {.next_in = (Bytef *)text, .next_out = packed, .avail_out = room};
    const int memory = 2 + (int)test_random(t, 8); /* It sets the size of blocks. */
    CHECK_EQUAL(t, deflateInit2(&z, 6, Z_DEFLATED, 16 + MAX_WBITS, memory, 0), Z_OK);
    while (z.total_in < size) {
        const size_t wanted = 100 + test_random(t, 256 << test_random(t, 10));
        const int level = (int)test_random(t, 10);
        deflateParams(&z, level, STRATEGIES[test_random(t, NVB_COUNT_OF(STRATEGIES))]);
        z.avail_in = NVB_MIN(wanted, size - z.total_in);
        deflate(&z, FLUSHES[test_random(t, NVB_COUNT_OF(FLUSHES))]);
    }
    const int result = deflate(&z, Z_FINISH);
    deflateEnd(&z);
    CHECK_EQUAL(t, result, Z_STREAM_END);
    append_bytes(t, file, packed, z.total_out);
}

void append_isal_member(test_run *t, text_buffer *file, const char *text, size_t size, int level) {
    struct isal_zstream *z = test_alloc(t, sizeof *z);
    isal_deflate_init(z);
    z->level = level;
    z->level_buf = test_alloc(t, z->level_buf_size = ISAL_DEF_LVL3_SMALL);
    z->gzip_flag = IGZIP_GZIP;
    z->end_of_stream = 1;
    z->next_in = (uint8_t *)text;
    z->avail_in = size;
    z->next_out = test_alloc(t, z->avail_out = 2 * size + 1000);
    CHECK_EQUAL(t, isal_deflate(z), COMP_OK);
    append_bytes(t, file, z->next_out - z->total_out, z->total_out);
}

void append_bgzf(test_run *t, text_buffer *file, const char *text, size_t size, int level) {
    const char *path = test_path(t, "made.bgz");
    BGZF *out = bgzf_open(path, test_format(t, "w%d", level));
    CHECK(t, out);
    const ssize_t written = bgzf_write(out, text, size);
    CHECK(t, bgzf_close(out) == 0 && written == (ssize_t)size);
    const char *packed = test_read_file(t, path, &size);
    append_bytes(t, file, packed, size);
    remove(path);
}

zlib_reading read_with_zlib(test_run *t, const text_buffer *file) {
    enum { UNUSED_BITS = 63, IN_LAST_BLOCK = 64, BETWEEN_BLOCKS = 128 };
    zlib_reading reading = {0};
    Bytef piece[1 << 14];
    z_stream z = {.next_in = (Bytef *)file->bytes, .avail_in = file->size};
    int result = inflateInit2(&z, 16 + MAX_WBITS);
    while (result == Z_OK) {
        z.next_out = piece;
        z.avail_out = sizeof piece;
        result = inflate(&z, Z_BLOCK);
        append_bytes(t, &reading.text, piece, sizeof piece - z.avail_out);
        const uint64_t place = 8 * (file->size - z.avail_in) - (z.data_type & UNUSED_BITS);
        if ((z.data_type & (IN_LAST_BLOCK | BETWEEN_BLOCKS)) == BETWEEN_BLOCKS)
            append_bytes(t, &reading.blocks, &place, sizeof place);
        if (result != Z_STREAM_END) continue;
        for (; z.avail_in > 0 && *z.next_in == 0; z.avail_in--) z.next_in++;
        if (z.avail_in > 0) result = inflateReset(&z);
    }
    inflateEnd(&z);
    reading.is_valid = result == Z_STREAM_END;
    return reading;
}
