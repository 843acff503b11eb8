#include "nvbio-test/zipping.h"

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
