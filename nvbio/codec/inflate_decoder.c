#include "nvbio/codec/inflate_decoder.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/codec/inflate_codes.h"

enum { BUFFER_BYTES = 64 << 10, COPIES_PER_BYTE = 1, LITERALS_PER_BYTE = 4 };
enum { STORED, FIXED, DYNAMIC };
enum { SYMBOL_BITS = 48 }; /* A match at its longest. */
enum { SPARE_ROOM = NVB_TRAILER_BYTES };

typedef enum { AT_MEMBER, AT_BLOCK, IN_STORED, IN_CODED, AT_TRAILER } phase;

struct nvb_decoder {
    int descriptor, error;
    nvb_unpack_result result;
    phase phase;
    bool is_last_block, has_stopped;
    size_t stored_left;

    uint64_t offset, at, size; /* The buffer's position in the file, ours in it, and its content. */
    bool has_file_end;         /* Zeros follow. */
    uint8_t buffer[BUFFER_BYTES + NVB_BLOCK_HEADER_BYTES];

    nvb_token *copy;
    uint8_t *literals, *literal, *run; /* Literals from `run` on are in no copy yet. */
    size_t max_copies, max_literals;

    nvb_block_codes codes;
    struct inflate_state header_reader;
    nvb_token copies[];
};

nvb_decoder *nvb_decoder_create(int descriptor, size_t chunk_bytes) {
    const size_t copies = COPIES_PER_BYTE * chunk_bytes + 4 * SPARE_ROOM;
    const size_t literals = LITERALS_PER_BYTE * chunk_bytes + 4 * SPARE_ROOM;
    nvb_decoder *d = malloc(sizeof *d + copies * sizeof(nvb_token) + literals + NVB_TOKENS_SLACK);
    if (!d) return NULL;
    memset(d, 0, sizeof *d);
    d->descriptor = descriptor;
    d->max_copies = copies;
    d->max_literals = literals;
    d->literals = (uint8_t *)(d->copies + copies);
    return d;
}

static void load(nvb_decoder *d, uint64_t position) {
    size_t size = 0;
    for (ssize_t got = 1; got != 0 && size < BUFFER_BYTES && !d->error;) {
        got = pread(d->descriptor, d->buffer + size, BUFFER_BYTES - size,
                    (off_t)(position / 8 + size));
        if (got < 0 && errno != EINTR) d->error = errno;
        size += (size_t)NVB_MAX(got, 0);
    }
    memset(d->buffer + size, 0, NVB_BLOCK_HEADER_BYTES);
    d->at = position % 8;
    d->offset = position - d->at;
    d->size = 8 * size;
    d->has_file_end = size < BUFFER_BYTES;
}

/* Returns the bits that are ready: enough for any block's header, unless the file ends first. */
static uint64_t top_up(nvb_decoder *d) {
    if (!d->has_file_end && d->at + 8 * NVB_BLOCK_HEADER_BYTES >= d->size)
        load(d, d->offset + d->at);
    return d->size - NVB_MIN(d->at, d->size);
}

static void seek(nvb_decoder *d, uint64_t position, phase next) {
    d->error = 0;
    d->result = NVB_UNPACK_GOES_ON;
    d->phase = next;
    load(d, position);
}

void nvb_decoder_seek_member(nvb_decoder *d, uint64_t position) { seek(d, position, AT_MEMBER); }

uint64_t nvb_decoder_seek_block(nvb_decoder *d, uint64_t from, uint64_t to) {
    seek(d, from, AT_BLOCK);
    while (d->offset + d->at < to && top_up(d)) {
        const uint64_t whole = d->size - (d->has_file_end ? 0 : 8 * NVB_BLOCK_HEADER_BYTES);
        const uint64_t end = NVB_MIN(whole, to - d->offset);
        d->at = nvb_find_block(d->buffer, d->at, end, &d->codes);
        if (d->at < end) return d->offset + d->at;
    }
    return NVB_NO_BLOCK;
}

static nvb_unpack_result read_member_header(nvb_decoder *d) {
    struct inflate_state *z = &d->header_reader;
    struct isal_gzip_header header;
    isal_inflate_init(z);
    isal_gzip_header_init(&header);
    int result = ISAL_END_INPUT;
    while (result == ISAL_END_INPUT && (z->avail_in = (uint32_t)(top_up(d) / 8)) > 0) {
        z->next_in = d->buffer + d->at / 8;
        result = isal_read_gzip_header(z, &header);
        d->at = d->size - 8 * z->avail_in;
    }
    d->phase = AT_BLOCK;
    if (result == ISAL_END_INPUT) return NVB_UNPACK_CUT_SHORT;
    return result == ISAL_DECOMP_OK ? NVB_UNPACK_GOES_ON : NVB_UNPACK_DAMAGED;
}

/* Zeros between members are tape padding. */
static nvb_unpack_result start_member(nvb_decoder *d) {
    while (top_up(d) && d->buffer[d->at / 8] == 0) d->at += 8;
    const uint64_t ready = top_up(d) / 8;
    if (ready == 0) return NVB_UNPACK_ENDED;
    if (memcmp(d->buffer + d->at / 8, "\x1f\x8b", NVB_MIN(ready, 2)) != 0)
        return NVB_UNPACK_OTHER_BYTES;
    return read_member_header(d);
}

static bool start_stored(nvb_decoder *d) {
    d->at = nvb_round_up(d->at, 8) + 32;
    const uint64_t sizes = nvb_peek_bits(d->buffer, d->at - 32);
    d->stored_left = sizes & UINT16_MAX;
    return (uint16_t)(sizes ^ sizes >> 16) == UINT16_MAX;
}

static nvb_unpack_result start_block(nvb_decoder *d, uint64_t stop) {
    top_up(d);
    const uint64_t bits = nvb_peek_bits(d->buffer, d->at), type = bits >> 1 & 3;
    d->has_stopped = type == DYNAMIC && d->offset + d->at >= stop;
    if (d->has_stopped) return NVB_UNPACK_GOES_ON;
    d->at += 3;
    d->is_last_block = bits & 1;
    d->phase = type == STORED ? IN_STORED : IN_CODED;
    if (type == FIXED) nvb_fixed_codes(&d->codes);
    const bool is_valid = type == FIXED || (type == STORED && start_stored(d)) ||
                          (type == DYNAMIC && nvb_read_codes(d->buffer, &d->at, &d->codes));
    if (d->at > d->size) return NVB_UNPACK_CUT_SHORT;
    return is_valid ? NVB_UNPACK_GOES_ON : NVB_UNPACK_DAMAGED;
}

static void end_block(nvb_decoder *d) { d->phase = d->is_last_block ? AT_TRAILER : AT_BLOCK; }

static inline nvb_token only_literals(size_t count) { return (nvb_token){(uint8_t)count, 0, 1}; }

static void end_run(nvb_decoder *d) {
    if (d->literal > d->run) *d->copy++ = only_literals((size_t)(d->literal - d->run));
    d->run = d->literal;
}

static void take_bytes(nvb_decoder *d, size_t count) {
    memcpy(d->literal, d->buffer + d->at / 8, count);
    d->literal += count;
    d->at += 8 * count;
}

static nvb_unpack_result read_stored(nvb_decoder *d, size_t room) {
    const size_t ready = top_up(d) / 8, wanted = NVB_MIN(d->stored_left, NVB_MIN(room, UINT8_MAX));
    end_run(d);
    take_bytes(d, NVB_MIN(wanted, ready));
    end_run(d);
    if (ready < wanted) return NVB_UNPACK_CUT_SHORT;
    d->stored_left -= wanted;
    if (d->stored_left == 0) end_block(d);
    return NVB_UNPACK_GOES_ON;
}

static nvb_unpack_result read_trailer(nvb_decoder *d) {
    d->at = nvb_round_up(d->at, 8);
    if (top_up(d) < 8 * NVB_TRAILER_BYTES) return NVB_UNPACK_CUT_SHORT;
    end_run(d);
    *d->copy++ = (nvb_token){0};
    take_bytes(d, NVB_TRAILER_BYTES);
    d->run = d->literal;
    d->phase = AT_MEMBER;
    return NVB_UNPACK_GOES_ON;
}

static inline uint32_t look_up(const nvb_huffman_table *code, uint64_t bits) {
    const uint32_t entry = code->table[bits & nvb_low_mask(NVB_CODE_TABLE_BITS)];
    return __builtin_expect(entry & NVB_CODE_LONG, 0) ? nvb_long_entry(code, bits) : entry;
}

/* Decodes up to `count` literals or matches. Returns the flag of the symbol that stopped it. */
static uint32_t decode_symbols(nvb_decoder *d, size_t count) {
    nvb_token *copy = d->copy;
    uint8_t *literal = d->literal, *run = d->run;
    const uint8_t *in = d->buffer + d->at / 8 + 7;
    uint64_t bits = nvb_peek_bits(d->buffer, d->at);
    uint32_t held = 56 - d->at % 8, entry = 0;
    for (; count > 0; count--) {
        entry = look_up(&d->codes.lengths, bits);
        bits |= nvb_load_bytes(in, 8) << held;
        in += (63 - held) / 8;
        held |= 56;
        uint32_t length = nvb_entry_value(entry, bits);
        bits >>= nvb_entry_bits(entry);
        held -= nvb_entry_bits(entry);
        if (entry & NVB_CODE_LITERAL) {
            *literal++ = (uint8_t)(entry >> 16);
            if (__builtin_expect(literal - run < UINT8_MAX, 1)) continue;
            *copy++ = only_literals(UINT8_MAX);
            run = literal;
            continue;
        }
        if (entry & (NVB_CODE_END | NVB_CODE_INVALID)) break;
        entry = look_up(&d->codes.distances, bits);
        const uint16_t distance = (uint16_t)nvb_entry_value(entry, bits);
        bits >>= nvb_entry_bits(entry);
        held -= nvb_entry_bits(entry);
        if (entry & NVB_CODE_INVALID) break;
        if (__builtin_expect(length > UINT8_MAX, 0)) {
            *copy++ = (nvb_token){(uint8_t)(literal - run), UINT8_MAX, distance};
            length -= UINT8_MAX;
            run = literal;
        }
        *copy++ = (nvb_token){(uint8_t)(literal - run), (uint8_t)length, distance};
        run = literal;
    }
    d->at = 8 * (uint64_t)(in - d->buffer) - held;
    d->copy = copy;
    d->literal = literal;
    d->run = run;
    return entry & (NVB_CODE_END | NVB_CODE_INVALID);
}

/* Near the file's end it takes one symbol at a time, so as to drop the one that is cut. */
static nvb_unpack_result read_coded(nvb_decoder *d, size_t room) {
    const size_t whole = NVB_MAX(top_up(d) / SYMBOL_BITS, 2) - 1;
    nvb_token *const copy = d->copy;
    uint8_t *const literal = d->literal, *const run = d->run;
    const uint32_t flag = decode_symbols(d, NVB_MIN(whole, room));
    if (d->at > d->size) {
        d->copy = copy;
        d->literal = literal;
        d->run = run;
        return NVB_UNPACK_CUT_SHORT;
    }
    if (flag == NVB_CODE_END) end_block(d);
    return flag == NVB_CODE_INVALID ? NVB_UNPACK_DAMAGED : NVB_UNPACK_GOES_ON;
}

/* How many more symbols the token list surely holds. */
static size_t room_left(const nvb_decoder *d) {
    const size_t copies = d->max_copies - (size_t)(d->copy - d->copies);
    const size_t literals = d->max_literals - (size_t)(d->literal - d->literals);
    const size_t room = NVB_MIN(copies / 2, literals);
    return room - NVB_MIN(room, SPARE_ROOM);
}

static nvb_unpack_result step(nvb_decoder *d, uint64_t stop) {
    switch (d->phase) {
    case AT_MEMBER: return start_member(d);
    case AT_BLOCK: return start_block(d, stop);
    case IN_STORED: return read_stored(d, room_left(d));
    case IN_CODED: return read_coded(d, room_left(d));
    default: return read_trailer(d);
    }
}

nvb_tokens nvb_decoder_run(nvb_decoder *d, uint64_t stop) {
    d->copy = d->copies;
    d->run = d->literal = d->literals;
    d->has_stopped = false;
    while (d->result == NVB_UNPACK_GOES_ON && !d->has_stopped && room_left(d))
        d->result = step(d, stop);
    end_run(d);
    return (nvb_tokens){d->copies, d->copy, d->literals};
}

uint64_t nvb_decoder_block(const nvb_decoder *d) {
    return d->has_stopped ? d->offset + d->at : NVB_NO_BLOCK;
}

nvb_unpack_result nvb_decoder_result(const nvb_decoder *d) {
    if (d->result == NVB_UNPACK_GOES_ON || !d->error) return d->result;
    errno = d->error;
    return NVB_UNPACK_UNREADABLE;
}
