/* Inflates gzip on a device, a round at a time (docs/compressed-input.md).
 *
 *   Search   The round's input is cut into spans, and a warp guesses where a block starts in each.
 *   Decode   A warp turns each span into tokens.
 *   Chain    The host follows the spans that join, from the known start. Wrong guesses drop out.
 *   Expand   A warp turns a span's tokens into symbols, which may refer to the text before it.
 *   Resolve  A scan over the last 32 KiB of each span finds that text.
 *   Narrow   Symbols become bytes.
 *   Check    Each member's CRC and length are compared with its trailer. */
#pragma once
#include "nvbio/codec/decompress.h"
#include "nvbio/device/stream.h"

typedef struct nvb_inflate_rounds nvb_inflate_rounds;

typedef struct {
    size_t text, input; /* The most that one round makes and takes. */
    size_t spans, min_span;
} nvb_round_size;

/* The largest rounds that suit the stream, and leave room in `memory` for `texts` buffers of text.
 * Their text is 0 if that is too little. `min_span` is for tests; 0 picks the default. */
nvb_round_size nvb_size_rounds(const nvb_stream *stream, uint64_t memory, unsigned texts,
                               size_t min_span);

/* Takes all its memory now. Failure is the stream's; free the result either way. */
nvb_inflate_rounds *nvb_rounds_create(nvb_stream *stream, nvb_round_size size);
void nvb_rounds_free(nvb_inflate_rounds *rounds); /* Accepts NULL. */

/* How much input the next round should have, to fill its text but little. */
size_t nvb_round_wants(const nvb_inflate_rounds *rounds);

typedef struct {
    size_t taken, made;
    bool needs_input;         /* It can do nothing with the rest of this. */
    nvb_unpack_result result; /* After the text. If it needs input: what it is if none comes. */
} nvb_round_result;

/* The input is on the host, starts where the last round's `taken` ended, and is no more than it
 * wants. Failure is the stream's. */
nvb_round_result nvb_inflate_round(nvb_inflate_rounds *rounds, const uint8_t *input, size_t size,
                                   uint8_t *d_text);

/* Whether rounds would find spans in gzip like this. With only stored or fixed blocks, or with very
 * long ones, a single warp would do all the work. `bytes` must be aligned to a word. */
bool nvb_has_spans(const uint8_t *bytes, size_t size);
