/* Our inflater against zlib. One byte picks the sizes of rounds and spans, and the rest is gzip. */
#include <zlib.h>

#include "fuzz/fuzz.h"
#include "nvbio/codec/inflate_round.h"

enum { MAX_TEXT = 8 << 20 }; /* Deflate expands at most 1,032 times. */

typedef struct {
    uint8_t text[MAX_TEXT];
    size_t size;
    bool is_valid;
} reading;

/* Returns false for a header with reserved flags, which zlib refuses and ISA-L and we do not. */
static bool read_with_zlib(const uint8_t *data, size_t size, reading *out) {
    z_stream z = {
        .next_in = (Bytef *)data, .avail_in = size, .next_out = out->text, .avail_out = MAX_TEXT};
    REQUIRE(inflateInit2(&z, 16 + MAX_WBITS) == Z_OK);
    for (out->is_valid = true; out->is_valid && z.avail_in > 0;) {
        if (*z.next_in == 0) {
            z.next_in++, z.avail_in--;
            continue;
        }
        inflateReset(&z);
        out->is_valid = inflate(&z, Z_FINISH) == Z_STREAM_END;
    }
    out->size = MAX_TEXT - z.avail_out;
    const bool compares = !z.msg || !strstr(z.msg, "flags");
    inflateEnd(&z);
    return compares;
}

/* The input arrives `step` bytes at a time, as from a pipe. */
static void read_in_rounds(const uint8_t *data, size_t size, size_t step, size_t span,
                           reading *out) {
    static _Alignas(8) uint8_t text[1 << 20];
    nvb_stream *stream = fuzz_stream();
    const nvb_round_size limits = nvb_size_rounds(stream, 4 << 20, 0, span);
    REQUIRE(limits.text > 0 && limits.text <= sizeof text);
    nvb_inflate_rounds *rounds = nvb_rounds_create(stream, limits);
    nvb_round_result round = {0};
    out->size = 0;
    for (size_t taken = 0, arrived = 0; round.result == NVB_UNPACK_GOES_ON;) {
        arrived = NVB_MIN(arrived + step, size);
        const size_t given = NVB_MIN(arrived - taken, nvb_round_wants(rounds));
        round = nvb_inflate_round(rounds, data + taken, given, text);
        REQUIRE(nvb_stream_ok(stream) && round.taken <= given &&
                out->size + round.made <= MAX_TEXT);
        if (round.needs_input && taken + given < size) round.result = NVB_UNPACK_GOES_ON;
        memcpy(out->text + out->size, text, round.made);
        out->size += round.made;
        taken += round.taken;
    }
    out->is_valid = round.result == NVB_UNPACK_ENDED;
    nvb_rounds_free(rounds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static reading ours, theirs;
    if (size < 1 || size > MAX_TEXT / 1032) return 0;
    read_in_rounds(data + 1, size - 1, (size_t)37 << data[0] % 8, (size_t)16 << data[0] / 8 % 4,
                   &ours);
    if (!read_with_zlib(data + 1, size - 1, &theirs)) return 0;
    REQUIRE(ours.is_valid == theirs.is_valid && ours.size == theirs.size);
    REQUIRE(memcmp(ours.text, theirs.text, ours.size) == 0);
    return 0;
}
