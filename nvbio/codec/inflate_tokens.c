#include "nvbio/codec/inflate_tokens.h"

#include <isa-l/crc.h>

#include "nvbio/base/bytes.h"

enum { STRIDE = 16, MAX_WRITTEN = 2 * (UINT8_MAX + 2 * STRIDE) };
enum { WRITE_AHEAD = 2048, READ_AHEAD = 256 };
enum { SLICE_BYTES = 128 << 10 }; /* Its checksum is taken while it is in the cache. */

typedef uint8_t stride __attribute__((vector_size(STRIDE), aligned(1), may_alias));

typedef struct {
    uint8_t *at, *end;
    const uint8_t *floor, *window_end; /* Where the text in memory begins, and the window ends. */
} output;

/* The two below write whole strides, so beyond their length. */
static inline void copy_apart(uint8_t *to, const uint8_t *from, size_t length) {
    for (size_t i = 0; i < length; i += 2 * STRIDE) {
        const stride first = *(const stride *)(from + i);
        const stride second = *(const stride *)(from + i + STRIDE);
        *(stride *)(to + i) = first;
        *(stride *)(to + i + STRIDE) = second;
    }
}

static inline void copy_overlapping(uint8_t *to, size_t distance, size_t length) {
    if (distance == 1) {
        const stride run = (stride){0} + to[-1];
        for (size_t i = 0; i < length; i += STRIDE) *(stride *)(to + i) = run;
        return;
    }
    for (size_t done = distance; done < distance + length; done *= 2)
        copy_apart(to - distance + done, to - distance, NVB_MIN(done, distance + length - done));
}

/* Stops at a copy that ends a member, or that reaches below `floor`. */
static uint8_t *apply_quickly(nvb_tokens *tokens, const uint8_t *floor, uint8_t *at,
                              const uint8_t *limit) {
    nvb_token *copy = tokens->copies, *const end = tokens->end;
    uint8_t *literals = tokens->literals;
    for (; copy < end && at < limit; copy++) {
        const size_t count = copy->literals, length = copy->length, distance = copy->distance;
        uint8_t *match = at + count;
        if (distance - 1 >= (size_t)(match - floor)) break;
        __builtin_prefetch(at + WRITE_AHEAD, 1);
        nvb_prefetch(copy + READ_AHEAD);
        *(stride *)at = *(const stride *)literals;
        if (__builtin_expect(count > STRIDE, 0)) copy_apart(at, literals, count);
        literals += count;
        copy_apart(match, match - distance, 1);
        if (__builtin_expect(length > distance, 0))
            copy_overlapping(match, distance, length);
        else if (__builtin_expect(length > 2 * STRIDE, 0))
            copy_apart(match + 2 * STRIDE, match + 2 * STRIDE - distance, length - 2 * STRIDE);
        at = match + length;
    }
    tokens->copies = copy;
    tokens->literals = literals;
    return at;
}

/* Leaves in the copy what does not fit. Fails if it reaches back past the member's start. */
static bool apply_one(const nvb_token_window *window, nvb_tokens *tokens, output *out,
                      uint64_t member_bytes) {
    nvb_token *copy = tokens->copies;
    for (; copy->literals && out->at < out->end; copy->literals--, member_bytes++)
        *out->at++ = *tokens->literals++;
    if (copy->length && out->at < out->end && copy->distance > member_bytes) return false;
    for (; copy->length && out->at < out->end; copy->length--) {
        const ptrdiff_t from = out->at - out->window_end - copy->distance;
        *out->at++ = from < 0 ? window->window[NVB_WINDOW_BYTES + from] : out->window_end[from];
    }
    tokens->copies += !copy->literals && !copy->length;
    return true;
}

static bool at_member_end(const nvb_tokens *tokens) {
    return tokens->copies < tokens->end && tokens->copies->distance == 0;
}

static bool apply_slice(nvb_token_window *window, nvb_tokens *tokens, output *out) {
    uint8_t *const first = out->at;
    const size_t room = (size_t)(out->end - first);
    const uint8_t *floor = first - NVB_MIN(window->member_bytes, (size_t)(first - out->floor));
    const uint8_t *limit = first + NVB_MIN(room - NVB_MIN(room, MAX_WRITTEN), SLICE_BYTES);
    bool is_valid = true;
    while (is_valid && out->at < first + NVB_MIN(room, SLICE_BYTES)) {
        out->at = apply_quickly(tokens, floor, out->at, limit);
        if (tokens->copies == tokens->end || at_member_end(tokens)) break;
        is_valid = apply_one(window, tokens, out, window->member_bytes + (size_t)(out->at - first));
    }
    window->crc = crc32_gzip_refl(window->crc, first, (size_t)(out->at - first));
    window->member_bytes += (size_t)(out->at - first);
    return is_valid;
}

static bool end_member(nvb_token_window *window, nvb_tokens *tokens) {
    const uint64_t expected = window->member_bytes << 32 | window->crc;
    const uint64_t trailer = nvb_load_bytes(tokens->literals, NVB_TRAILER_BYTES);
    tokens->literals += NVB_TRAILER_BYTES;
    tokens->copies++;
    window->member_bytes = window->crc = 0;
    return trailer == expected;
}

static void slide_window(uint8_t *window, const uint8_t *text, size_t size) {
    const size_t fresh = NVB_MIN(size, NVB_WINDOW_BYTES);
    memmove(window, window + fresh, NVB_WINDOW_BYTES - fresh);
    memcpy(window + NVB_WINDOW_BYTES - fresh, text + size - fresh, fresh);
}

nvb_unpack_result nvb_apply_tokens(nvb_token_window *window, nvb_tokens *tokens, uint8_t *to,
                                   size_t capacity, size_t *got) {
    output out = {to + *got, to + capacity, to, to + *got};
    nvb_unpack_result result = NVB_UNPACK_GOES_ON;
    while (result == NVB_UNPACK_GOES_ON && tokens->copies < tokens->end && out.at < out.end) {
        if (!apply_slice(window, tokens, &out))
            result = NVB_UNPACK_DAMAGED;
        else if (at_member_end(tokens) && !end_member(window, tokens))
            result = NVB_UNPACK_WRONG_CHECKSUM;
    }
    *got = (size_t)(out.at - to);
    slide_window(window->window, out.window_end, (size_t)(out.at - out.window_end));
    return result;
}
