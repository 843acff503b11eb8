/* BGZF compression, against zlib and htslib. */
#include "nvbio/codec/bgzf.h"

#include <htslib/bgzf.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "nvbio-test/fixtures.h"
#include "nvbio/codec/deflate_codes.h"

enum { BLOCK = NVB_BGZF_BLOCK_BYTES, FRAME_BYTES = 26, STORED_BYTES = FRAME_BYTES + 5 };

typedef struct {
    uint8_t *bytes;
    uint64_t *offsets, blocks, size;
} packed;

/* The input is put at any alignment, at the end of its memory. */
static packed pack_on(test_run *t, nvb_stream *stream, const uint8_t *bytes, size_t size) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const size_t skip = size % 13;
    char *d_input = nvb_scratch(stream, nvb_round_up(skip + size, 8));
    nvb_copy(stream, d_input + skip, bytes, size);
    const nvb_bgzf_blocks made = nvb_bgzf_compress(stream, d_input + skip, size);
    const packed p = {test_alloc(t, made.size), TEST_ARRAY(t, uint64_t, made.blocks + 1),
                      made.blocks, made.size};
    nvb_fetch(stream, p.bytes, made.d_bytes, made.size);
    nvb_fetch(stream, p.offsets, made.d_offsets, sizeof *p.offsets * (made.blocks + 1));
    CHECK_OK(t, nvb_stream_finish(stream, test_error(t)));
    nvb_scratch_release(stream, mark);
    return p;
}

static void check_block(test_run *t, uint8_t *block, size_t block_size, const uint8_t *expected,
                        size_t size) {
    uint8_t inflated[BLOCK];
    CHECK(t, block_size > FRAME_BYTES && block_size <= size + STORED_BYTES);
    CHECK(t, memcmp(block, "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0", 16) == 0);
    CHECK_EQUAL(t, block[16] + 256 * block[17] + 1, block_size);
    z_stream z = {
        .next_in = block, .avail_in = block_size, .next_out = inflated, .avail_out = BLOCK};
    CHECK_EQUAL(t, inflateInit2(&z, 16 + MAX_WBITS), Z_OK);
    const int result = inflate(&z, Z_FINISH);
    const char *why = z.msg ? z.msg : "cut short";
    inflateEnd(&z);
    CHECK_THAT(t, result == Z_STREAM_END, "a block of %zu bytes: %s", size, why);
    CHECK_EQUAL(t, z.avail_in, 0);
    CHECK_EQUAL(t, z.total_out, size);
    CHECK(t, memcmp(inflated, expected, size) == 0);
}

static packed round_trip(test_run *t, const uint8_t *bytes, size_t size) {
    const packed p = pack_on(t, test_stream(t), bytes, size);
    CHECK_EQUAL(t, p.blocks, (size + BLOCK - 1) / BLOCK);
    CHECK_EQUAL(t, p.offsets[0], 0);
    CHECK_EQUAL(t, p.offsets[p.blocks], p.size);
    for (size_t b = 0; b < p.blocks; b++)
        check_block(t, p.bytes + p.offsets[b], p.offsets[b + 1] - p.offsets[b], bytes + b * BLOCK,
                    NVB_MIN(size - b * BLOCK, BLOCK));
    return p;
}

static uint8_t *noise(test_run *t, size_t size, unsigned symbols) {
    uint8_t *bytes = test_alloc(t, size);
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)test_random(t, symbols);
    return bytes;
}

static size_t random_scale(test_run *t, unsigned bits) {
    return 1 + test_random(t, 2 << test_random(t, bits));
}

/* Noise, runs and copies, of every length and from every distance. */
static uint8_t *patchwork(test_run *t, size_t size) {
    uint8_t *bytes = noise(t, size, 2 + test_random(t, 255));
    for (size_t at = 0; at < size; at += random_scale(t, 6) - 1) {
        const size_t distance = random_scale(t, 16), end = at + random_scale(t, 10);
        for (; at < NVB_MIN(end, size); at++)
            if (at >= distance) bytes[at] = bytes[at - distance];
    }
    return bytes;
}

/* Like sorted BAM: names, small numbers, overlapping bases, and qualities that come in runs. */
static uint8_t *records(test_run *t, size_t size) {
    enum { PACKED_BASES = 75, QUALITIES = 150, MAX_BYTES = 400 };
    uint8_t *genome = noise(t, size, 16), *bytes = test_alloc(t, size + MAX_BYTES);
    for (size_t at = 0, place = 0; at < size; place += test_random(t, 20)) {
        at += sprintf((char *)bytes + at, "%zu%c%c%cHSQ:134:C0D8:%u:%u", place, 0, 0, 0,
                      (unsigned)test_random(t, 2000), (unsigned)test_random(t, 100000));
        for (size_t i = 0; i < PACKED_BASES; i++)
            bytes[at++] = 16 << genome[place + i] / 4 | 1 << genome[place + i] % 4;
        for (size_t i = 0; i < QUALITIES; i++)
            bytes[at++] = test_random(t, 10) ? 37 : 11 + 14 * test_random(t, 2);
        at += sprintf((char *)bytes + at, "ASC%cXNC%cNMC%cMDZ150%cYTZCP", (int)test_random(t, 3), 0,
                      (int)test_random(t, 3), 0);
    }
    return bytes;
}

static void takes_every_size(test_run *t) {
    const size_t edges[] = {BLOCK / 32, BLOCK / 16, 32768, BLOCK, 2 * BLOCK};
    const uint8_t *bytes = patchwork(t, 3 * BLOCK), *zeros = test_alloc(t, 3 * BLOCK);
    for (size_t size = 0; size < 300; size++) {
        round_trip(t, bytes, size);
        round_trip(t, zeros, size);
    }
    for (size_t e = 0; e < NVB_COUNT_OF(edges); e++)
        for (size_t size = edges[e] - 2; size <= edges[e] + 17; size++)
            round_trip(t, size % 2 ? bytes : zeros, size);
}

static void takes_any_matches(test_run *t) {
    for (int turn = 0; turn < 30; turn++) {
        const size_t size = test_random(t, 3 * BLOCK);
        round_trip(t, patchwork(t, size), size);
    }
}

static void stores_noise(test_run *t) {
    enum { SIZE = 3 * BLOCK + 1000 };
    uint8_t *bytes = noise(t, SIZE, 256);
    CHECK_EQUAL(t, round_trip(t, bytes, SIZE).size, SIZE + 4 * STORED_BYTES);
    memset(bytes + BLOCK, 255, BLOCK);
    CHECK(t, round_trip(t, bytes, SIZE).size < SIZE - BLOCK + 500);
    for (size_t run = 0; run < 200; run += 7) { /* Up to where coding pays, and past it. */
        memset(bytes, 0, run);
        round_trip(t, bytes, 9000);
    }
}

static void codes_bytes_with_no_matches(test_run *t) {
    enum { SYMBOLS = 64, SIZE = 2 * SYMBOLS * SYMBOLS };
    uint8_t bytes[SIZE];
    for (size_t i = 0; i < SIZE; i++) bytes[i] = i % 2 ? i / 2 % SYMBOLS : 128 + i / 2 / SYMBOLS;
    CHECK(t, round_trip(t, bytes, SIZE).size < SIZE * 7 / 8 + 100);
}

static void finds_one_distance(test_run *t) {
    const size_t periods[] = {1, 2, 3, 127, 128, 129, 258, 259, 2040, 32767, 32768, 32769};
    for (size_t i = 0; i < NVB_COUNT_OF(periods); i++) {
        const size_t period = periods[i], fresh = NVB_MIN(period, 1000);
        uint8_t *bytes = test_alloc(t, BLOCK);
        memcpy(bytes, noise(t, fresh, 256), fresh);
        for (size_t at = period; at < BLOCK; at++) bytes[at] = bytes[at - period];
        const size_t size = round_trip(t, bytes, BLOCK).size;
        if (period < 32768) CHECK_THAT(t, size < fresh + 900, "%zu at period %zu", size, period);
    }
}

static void shuffle(test_run *t, uint8_t *bytes, size_t size) {
    for (size_t i = size; i > 1; i--) {
        const size_t other = test_random(t, i);
        const uint8_t byte = bytes[other];
        bytes[other] = bytes[i - 1];
        bytes[i - 1] = byte;
    }
}

/* Rare bytes whose counts double make a tree deeper than 15. */
static void limits_long_codes(test_run *t) {
    for (unsigned common = 100; common < 240; common += 20) {
        uint8_t *bytes = noise(t, BLOCK, common);
        for (size_t rare = 0; rare < 11; rare++)
            memset(bytes + (2 << rare), (int)(common + rare), 2 << rare);
        shuffle(t, bytes, BLOCK);
        CHECK(t, round_trip(t, bytes, BLOCK).size < BLOCK);
    }
}

/* So do the header's symbols, deeper than 7, when each length has half the codes of the next. */
static void limits_long_header_codes(test_run *t) {
    const uint8_t lengths[] = {7, 8, 9, 10, 11, 12, 6, 5};
    for (int turn = 0; turn < 10; turn++) {
        uint8_t symbols[256], *bytes = test_alloc(t, BLOCK);
        size_t size = 0, used = 0;
        for (size_t s = 0; s < 256; s++) symbols[s] = (uint8_t)s;
        shuffle(t, symbols, 256);
        for (size_t l = 0; l < sizeof lengths; l++)
            for (size_t i = 0; i < 128U >> l; i++, size += 4096 >> lengths[l])
                memset(bytes + size, symbols[used++], 4096 >> lengths[l]);
        shuffle(t, bytes, size);
        CHECK(t, round_trip(t, bytes, size).size < size);
    }
}

/* Joins the two lightest, again and again. */
static uint64_t naive_huffman_bits(uint32_t *weights, size_t count) {
    uint64_t bits = 0;
    for (; count > 1; count--) {
        for (size_t end = count - 1; end + 2 >= count && end > 0; end--) {
            for (size_t i = 0; i < end; i++) {
                const uint32_t weight = weights[i];
                if (weight < weights[end]) weights[i] = weights[end], weights[end] = weight;
            }
        }
        bits += weights[count - 2] += weights[count - 1];
    }
    return bits;
}

static void builds_the_best_codes(test_run *t) {
    for (int turn = 0; turn < 400; turn++) {
        const uint32_t limit = turn % 2 ? 15 : 7;
        const uint32_t symbols = 2 + test_random(t, turn % 2 ? NVB_MAX_LEAVES - 1 : 18);
        const unsigned spread = 1 + test_random(t, 15);
        uint32_t counts[NVB_MAX_LEAVES], longest = 0;
        nvb_huffman_code codes[NVB_MAX_LEAVES];
        nvb_huffman_tree tree = {0};
        for (uint32_t s = 0; s < symbols; s++) counts[s] = random_scale(t, spread);
        nvb_build_code(&tree, counts, symbols, limit, codes);
        uint64_t bits = 0, places = 0;
        for (uint32_t s = 0; s < symbols; s++) {
            CHECK(t, codes[s].length >= 1 && codes[s].length <= limit);
            longest = NVB_MAX(longest, codes[s].length);
            places += 1U << (limit - codes[s].length);
            bits += counts[s] * codes[s].length;
        }
        CHECK_EQUAL(t, places, 1U << limit);
        const uint64_t best = naive_huffman_bits(counts, symbols);
        const uint64_t slack = limit == 15 ? best / 100 : best / 8; /* Limiting is not exact. */
        CHECK(t, longest < limit ? bits == best : bits <= best + slack);
    }
}

static void is_as_small_as_zlib_level_1(test_run *t) {
    enum { BLOCKS = 4 };
    const uint8_t *bytes = records(t, BLOCKS * BLOCK);
    uint8_t *room = test_alloc(t, compressBound(BLOCK));
    size_t theirs = 0;
    for (size_t b = 0; b < BLOCKS; b++) {
        uLongf size = compressBound(BLOCK);
        CHECK_EQUAL(t, compress2(room, &size, bytes + b * BLOCK, BLOCK, 1), Z_OK);
        theirs += size;
    }
    const size_t ours = round_trip(t, bytes, BLOCKS * BLOCK).size;
    CHECK_THAT(t, ours <= theirs, "%zu bytes against %zu", ours, theirs);
}

static void htslib_reads_and_seeks(test_run *t) {
    enum { SIZE = 5 * BLOCK + 777, INSIDE = 100 };
    uint8_t *bytes = records(t, SIZE), *read = test_alloc(t, SIZE + 1), found[INSIDE];
    memcpy(bytes + BLOCK, noise(t, BLOCK, 256), BLOCK);
    const packed p = round_trip(t, bytes, SIZE);
    uint8_t *file = test_alloc(t, p.size + STORED_BYTES);
    size_t end_size = STORED_BYTES;
    memcpy(file, p.bytes, p.size);
    CHECK_EQUAL(t, bgzf_compress(file + p.size, &end_size, "", 0, 1), 0);
    BGZF *in = bgzf_open(test_write_file(t, "out.gz", file, p.size + end_size), "r");
    CHECK(t, in);
    const ssize_t got = bgzf_read(in, read, SIZE + 1);
    size_t sought = 0;
    for (size_t b = 0; b < p.blocks; b++)
        sought += bgzf_seek(in, (int64_t)(p.offsets[b] << 16 | INSIDE), SEEK_SET) == 0 &&
                  bgzf_read(in, found, INSIDE) == INSIDE &&
                  memcmp(found, bytes + b * BLOCK + INSIDE, INSIDE) == 0;
    CHECK_EQUAL(t, bgzf_close(in), 0);
    CHECK_EQUAL(t, got, SIZE);
    CHECK(t, memcmp(read, bytes, SIZE) == 0);
    CHECK_EQUAL(t, sought, p.blocks);
}

static void gives_the_same_bytes_anywhere(test_run *t) {
    enum { SIZE = 20 * BLOCK + 4321 };
    nvb_stream *host = test_open_stream(t, NVB_DEVICE_CPU, 0);
    const uint8_t *inputs[] = {records(t, SIZE), patchwork(t, SIZE), noise(t, SIZE, 4)};
    for (size_t i = 0; i < NVB_COUNT_OF(inputs); i++) {
        const packed here = round_trip(t, inputs[i], SIZE);
        const packed there = pack_on(t, host, inputs[i], SIZE);
        CHECK_EQUAL(t, here.size, there.size);
        CHECK(t, memcmp(here.bytes, there.bytes, here.size) == 0);
    }
}

static void fails_without_memory(test_run *t) {
    enum { SIZE = 8 * BLOCK };
    nvb_stream *stream = test_stream(t);
    nvb_buffer input;
    const char *d_bytes = nvb_upload(stream, noise(t, SIZE, 256), SIZE, &input);
    unsigned failures = 0;
    for (size_t limit = SIZE; limit <= 5 * SIZE; limit += SIZE / 2) {
        nvb_scratch_limit(stream, limit);
        const nvb_bgzf_blocks made = nvb_bgzf_compress(stream, d_bytes, SIZE);
        const nvb_status status = nvb_stream_finish(stream, test_error(t));
        CHECK_EQUAL(t, status, made.blocks || made.size ? NVB_OK : NVB_ERR_MEMORY);
        failures += status != NVB_OK;
        nvb_scratch_release(stream, (nvb_scratch_level){0});
        nvb_scratch_trim(stream);
    }
    nvb_buffer_free(&input);
    CHECK(t, failures >= 2 && failures <= 6); /* Four times the input is enough. */
}

static const test_case CASES[] = {
    {"takes every size", takes_every_size, BOTH_BACK_ENDS},
    {"takes any matches", takes_any_matches, BOTH_BACK_ENDS},
    {"stores noise", stores_noise, BOTH_BACK_ENDS},
    {"codes bytes with no matches", codes_bytes_with_no_matches, BOTH_BACK_ENDS},
    {"finds one distance", finds_one_distance, BOTH_BACK_ENDS},
    {"limits long codes", limits_long_codes, BOTH_BACK_ENDS},
    {"limits long header codes", limits_long_header_codes, BOTH_BACK_ENDS},
    {"builds the best codes", builds_the_best_codes, HOST_ONLY},
    {"is as small as zlib's level 1", is_as_small_as_zlib_level_1, BOTH_BACK_ENDS},
    {"htslib reads and seeks", htslib_reads_and_seeks, BOTH_BACK_ENDS},
    {"gives the same bytes anywhere", gives_the_same_bytes_anywhere, BOTH_BACK_ENDS},
    {"fails without memory", fails_without_memory, BOTH_BACK_ENDS},
};
TEST_SUITE(bgzf_suite, "bgzf", CASES);
