/* Compressing pieces on the host. */
#include "nvbio/codec/compress.h"

#include <stdlib.h>
#include <string.h>

#include "nvbio-test/test.h"

static nvb_bytes *compress_zoom_records(test_run *t) {
    static const uint32_t records[] = {
        0x0, 0x53,    0xc1,    0x6e,  0x3f800000, 0x3f800000, 0x42dc0000, 0x42dc0000,
        0x0, 0x28626, 0x28730, 0x10a, 0x3f800000, 0x40000000, 0x43968000, 0x43b98000};
    nvb_bytes *text = nvb_bytes_alloc(sizeof records);
    CHECK(t, text);
    memcpy(text->bytes, records, sizeof records);
    nvb_bytes *packed = nvb_compress(text, NVB_ZLIB);
    CHECK(t, packed);
    test_defer(t, free, packed);
    return packed;
}

/* Each gap moves the compressor's state up the heap. */
static void gives_the_same_zlib_anywhere(test_run *t) {
    enum { TRIES = 3000, GAP = 64 << 10 };
    const nvb_bytes *first = compress_zoom_records(t);
    for (int i = 0; i < TRIES; i++) {
        test_defer(t, free, malloc(GAP));
        const nvb_bytes *again = compress_zoom_records(t);
        CHECK_EQUAL(t, again->size, first->size);
        CHECK(t, memcmp(again->bytes, first->bytes, first->size) == 0);
    }
}

static const test_case CASES[] = {
    {"gives a bigWig the same bytes in every run", gives_the_same_zlib_anywhere, HOST_ONLY}};
TEST_SUITE(compress_suite, "gzip", CASES);
