#include "nvbio/codec/inflate_tokens.h"

#include <isa-l/crc.h>

#include "nvbio/base/bytes.h"

enum { STRIDE = 16, MOST_WRITTEN = 2 * (UINT8_MAX + 2 * STRIDE) };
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
static uint8_t *play_quickly(nvb_script *script, const uint8_t *floor, uint8_t *at,
                             const uint8_t *limit) {
    nvb_copy *copy = script->copies, *const end = script->end;
    uint8_t *literals = script->literals;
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
    script->copies = copy;
    script->literals = literals;
    return at;
}

/* Leaves in the copy what does not fit. Fails if it reaches back past the member's start. */
static bool play_one(const nvb_script_player *player, nvb_script *script, output *out,
                     uint64_t member_bytes) {
    nvb_copy *copy = script->copies;
    for (; copy->literals && out->at < out->end; copy->literals--, member_bytes++)
        *out->at++ = *script->literals++;
    if (copy->length && out->at < out->end && copy->distance > member_bytes) return false;
    for (; copy->length && out->at < out->end; copy->length--) {
        const ptrdiff_t from = out->at - out->window_end - copy->distance;
        *out->at++ = from < 0 ? player->window[NVB_WINDOW_BYTES + from] : out->window_end[from];
    }
    script->copies += !copy->literals && !copy->length;
    return true;
}

static bool at_member_end(const nvb_script *script) {
    return script->copies < script->end && script->copies->distance == 0;
}

static bool play_slice(nvb_script_player *player, nvb_script *script, output *out) {
    uint8_t *const first = out->at;
    const size_t room = (size_t)(out->end - first);
    const uint8_t *floor = first - NVB_MIN(player->member_bytes, (size_t)(first - out->floor));
    const uint8_t *limit = first + NVB_MIN(room - NVB_MIN(room, MOST_WRITTEN), SLICE_BYTES);
    bool is_sound = true;
    while (is_sound && out->at < first + NVB_MIN(room, SLICE_BYTES)) {
        out->at = play_quickly(script, floor, out->at, limit);
        if (script->copies == script->end || at_member_end(script)) break;
        is_sound = play_one(player, script, out, player->member_bytes + (size_t)(out->at - first));
    }
    player->crc = crc32_gzip_refl(player->crc, first, (size_t)(out->at - first));
    player->member_bytes += (size_t)(out->at - first);
    return is_sound;
}

static bool end_member(nvb_script_player *player, nvb_script *script) {
    const uint64_t expected = player->member_bytes << 32 | player->crc;
    const uint64_t trailer = nvb_load_bytes(script->literals, NVB_TRAILER_BYTES);
    script->literals += NVB_TRAILER_BYTES;
    script->copies++;
    player->member_bytes = player->crc = 0;
    return trailer == expected;
}

static void slide_window(uint8_t *window, const uint8_t *text, size_t size) {
    const size_t fresh = NVB_MIN(size, NVB_WINDOW_BYTES);
    memmove(window, window + fresh, NVB_WINDOW_BYTES - fresh);
    memcpy(window + NVB_WINDOW_BYTES - fresh, text + size - fresh, fresh);
}

nvb_unpack_result nvb_play_script(nvb_script_player *player, nvb_script *script, uint8_t *to,
                                  size_t capacity, size_t *got) {
    output out = {to + *got, to + capacity, to, to + *got};
    nvb_unpack_result result = NVB_UNPACK_GOES_ON;
    while (result == NVB_UNPACK_GOES_ON && script->copies < script->end && out.at < out.end) {
        if (!play_slice(player, script, &out))
            result = NVB_UNPACK_DAMAGED;
        else if (at_member_end(script) && !end_member(player, script))
            result = NVB_UNPACK_WRONG_CHECKSUM;
    }
    *got = (size_t)(out.at - to);
    slide_window(player->window, out.window_end, (size_t)(out.at - out.window_end));
    return result;
}
