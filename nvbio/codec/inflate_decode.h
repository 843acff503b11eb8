/* A warp decodes a span of gzip into tokens, which needs none of the text before it. It goes on
 * through any blocks and members until it arrives at the very start of a later span. It trusts
 * nothing in its input, since its own start may be a wrong guess. */
#pragma once
#include "nvbio/codec/crc.h"
#include "nvbio/codec/inflate_search.h"

enum { NVB_WINDOW_BYTES = 32 << 10 };

/* A token has its length in the upper half. The lower has this flag and a byte, or else a distance
 * less one. */
enum { NVB_LITERAL_TOKEN = 0x8000 };

/* A span's tokens are a linked list of pieces in one pool. A piece has the place of the next, and a
 * count of the tokens that follow. In place of that, this mark is followed by a member's trailer.
 */
enum { NVB_PIECE_HEAD = 2, NVB_TRAILER_WORDS = 2, NVB_MEMBER_ENDS = 1 << 30 };

/* Each lane decodes this many bits at a time, which make at most 258 bytes for every two. */
enum { NVB_LANE_BITS = 2048, NVB_MIN_TEXT_ROOM = 512 << 10 };

/* The first span has these to itself, so that a full pool cannot keep it from advancing. */
enum { NVB_FIRST_SPAN_WORDS = NVB_PIECE_HEAD + 32 * NVB_LANE_BITS };

enum { NVB_AT_MEMBER, NVB_IN_HEADER, NVB_AT_BLOCK, NVB_IN_STORED, NVB_IN_CODED, NVB_AT_TRAILER };

/* With the code lengths of a coded block, this is all that it takes to go on. */
typedef struct {
    uint32_t at, phase;
    uint32_t left;          /* Bytes of a stored block or of a header's field. */
    uint32_t flags, crc;    /* A header's fields that are yet to come, and its CRC so far. */
    uint32_t history;       /* Of the member's text, as far as a match can reach. */
    uint32_t is_last_block; /* A whole word, since padding would reach the host unset. */
} nvb_inflate_place;

enum {
    NVB_SPAN_GOES_ON,
    NVB_SPAN_END_OF_BLOCK, /* Only a lane stops there. */
    NVB_SPAN_JOINS_NEXT,
    NVB_SPAN_NEEDS_INPUT,
    NVB_SPAN_FILLS_TEXT,
    NVB_SPAN_FILLS_POOL,
    NVB_SPAN_DAMAGED,
    NVB_SPAN_OTHER_BYTES,
};

typedef struct {
    nvb_inflate_place place; /* Where it stopped. */
    uint32_t stop;
    uint32_t first_piece, pieces, words, bytes, members;
    uint32_t reach; /* How far before its own text it copies from. */
} nvb_decoded_span;

typedef struct {
    const uint32_t *words, *starts;
    uint32_t bits, span_bits;
    nvb_inflate_place place; /* These two are for the first span. */
    const nvb_code_lengths *first_lengths;

    uint32_t *pool, pool_words, max_bytes, max_members;
    uint64_t *pool_used; /* Past the first span's own words. */
    nvb_decoded_span *spans;
    nvb_code_lengths *last_lengths;
} nvb_decode_args;

/* Every lane holds the same. */
typedef struct {
    nvb_decoded_span span;
    uint32_t last_piece, free_word, free_end;
} nvb_span_decoder;

/* Returns the place for a piece's words, or NULL. A core takes many at once, as its pieces are
 * small. */
NVB_HD uint32_t *nvb_reserve_piece(const nvb_decode_args *args, nvb_span_decoder *d,
                                   uint32_t words) {
    words += NVB_PIECE_HEAD;
    if (d->free_end - d->free_word < words) {
        words = NVB_MAX(words, 8 * NVB_LANE_BITS / NVB_WARP_SIZE);
        const uint64_t used = nvb_warp_lane() ? 0 : nvb_atomic_add(args->pool_used, words);
        d->free_word = nvb_warp_read((uint32_t)used, 0) + NVB_FIRST_SPAN_WORDS;
        d->free_end = d->free_word + words;
        d->span.words += words;
    }
    if (d->free_end <= args->pool_words) return args->pool + d->free_word + NVB_PIECE_HEAD;
    d->span.stop = NVB_SPAN_FILLS_POOL;
    return NULL;
}

NVB_HD void nvb_link_piece(const nvb_decode_args *args, nvb_span_decoder *d, uint32_t count,
                           uint32_t bytes) {
    if (d->span.pieces == 0) d->span.first_piece = d->last_piece = d->free_word;
    if (nvb_warp_lane() == 0) {
        args->pool[d->last_piece] = args->pool[d->free_word] = d->free_word;
        args->pool[d->free_word + 1] = count;
    }
    d->last_piece = d->free_word;
    d->free_word += NVB_PIECE_HEAD + (count == NVB_MEMBER_ENDS ? NVB_TRAILER_WORDS : count);
    d->span.pieces++;
    d->span.bytes += bytes;
    d->span.place.history = NVB_MIN(d->span.place.history + bytes, NVB_WINDOW_BYTES);
}

/* The next whole bytes, or NULL if the input lacks them. */
NVB_HD const uint8_t *nvb_next_bytes(const nvb_decode_args *args, nvb_span_decoder *d,
                                     uint32_t count) {
    const uint32_t first = (d->span.place.at + 7) / 8;
    if (first + count <= args->bits / 8) return (const uint8_t *)args->words + first;
    d->span.stop = NVB_SPAN_NEEDS_INPUT;
    return NULL;
}

enum { NVB_GZIP_CRC = 2, NVB_GZIP_EXTRA = 4, NVB_GZIP_TEXTS = 8 | 16 };

/* Zeros between members are tape padding. */
NVB_HD void nvb_start_member(const nvb_decode_args *args, nvb_span_decoder *d) {
    enum { FIXED_BYTES = 10, DEFLATE = 8 };
    nvb_inflate_place *p = &d->span.place;
    const uint8_t *bytes = nvb_next_bytes(args, d, 1);
    if (!bytes) return;
    if (bytes[0] == 0) {
        p->at += 8;
    } else if (bytes[0] != 0x1f || (nvb_next_bytes(args, d, 2) && bytes[1] != 0x8b)) {
        d->span.stop = NVB_SPAN_OTHER_BYTES;
    } else if (nvb_next_bytes(args, d, FIXED_BYTES)) {
        if (bytes[2] != DEFLATE) d->span.stop = NVB_SPAN_DAMAGED;
        p->phase = NVB_IN_HEADER;
        p->left = FIXED_BYTES;
        p->flags = bytes[3] & (NVB_GZIP_CRC | NVB_GZIP_EXTRA | NVB_GZIP_TEXTS);
        p->crc = UINT32_MAX;
    }
}

NVB_HD void nvb_pass_header_byte(nvb_inflate_place *p, uint32_t byte) {
    p->at += 8;
    p->crc ^= byte;
    for (int bit = 0; bit < 8 && p->flags & NVB_GZIP_CRC; bit++) p->crc = nvb_crc_times_x(p->crc);
}

/* A byte or two at a time, since a name may be longer than the input. */
NVB_HD void nvb_read_member_header(const nvb_decode_args *args, nvb_span_decoder *d) {
    nvb_inflate_place *p = &d->span.place;
    const uint32_t texts = p->flags & NVB_GZIP_TEXTS;
    const bool is_at_number = !p->left && (p->flags & NVB_GZIP_EXTRA || !texts);
    const uint8_t *bytes = nvb_next_bytes(args, d, 1 + is_at_number);
    if (!bytes) return;
    const uint32_t crc = ~p->crc & UINT16_MAX;
    nvb_pass_header_byte(p, bytes[0]);
    if (is_at_number) nvb_pass_header_byte(p, bytes[1]);
    if (p->left) {
        p->left--;
    } else if (p->flags & NVB_GZIP_EXTRA) {
        p->left = bytes[0] | bytes[1] << 8;
        p->flags ^= NVB_GZIP_EXTRA;
    } else if (texts) {
        if (bytes[0] == 0) p->flags ^= texts & -texts;
    } else {
        if ((uint32_t)(bytes[0] | bytes[1] << 8) != crc) d->span.stop = NVB_SPAN_DAMAGED;
        p->flags = 0;
    }
    if (!p->left && !p->flags) p->phase = NVB_AT_BLOCK;
}

NVB_HD void nvb_end_block(nvb_inflate_place *p) {
    p->phase = p->is_last_block ? NVB_AT_TRAILER : NVB_AT_BLOCK;
}

NVB_HD void nvb_start_block(const nvb_decode_args *args, nvb_span_decoder *d,
                            nvb_block_codes *codes) {
    nvb_inflate_place next = d->span.place;
    nvb_bit_reader r = nvb_bit_reader_at(args->words, next.at);
    next.is_last_block = nvb_take_bits(&r, 1);
    const uint32_t type = nvb_take_bits(&r, 2);
    bool is_valid = type == NVB_FIXED_BLOCK;
    next.phase = NVB_IN_CODED;
    nvb_warp_sync();
    NVB_WARP_FOR(i, sizeof codes->lengths)
        codes->lengths.of[i] = is_valid ? nvb_fixed_code_length(i) : 0;
    nvb_warp_sync();
    if (type == NVB_DYNAMIC_BLOCK) {
        is_valid = nvb_read_code_lengths(&r, nvb_warp_lane() ? NULL : &codes->lengths);
    } else if (type == NVB_STORED_BLOCK) {
        nvb_take_bits(&r, -r.at % 8);
        next.left = nvb_take_bits(&r, 16);
        is_valid = next.left + nvb_take_bits(&r, 16) == UINT16_MAX;
        next.phase = NVB_IN_STORED;
    } else if (is_valid && nvb_peek_bits(&r) % 128 == 0) { /* pigz pads with empty blocks. */
        nvb_skip_bits(&r, 7);
        nvb_end_block(&next);
    }
    next.at = r.at;
    if (r.at > args->bits || !is_valid) {
        d->span.stop = r.at > args->bits ? NVB_SPAN_NEEDS_INPUT : NVB_SPAN_DAMAGED;
        return;
    }
    d->span.place = next;
    if (next.phase == NVB_IN_CODED) nvb_tabulate_codes(codes);
}

NVB_HD void nvb_read_stored(const nvb_decode_args *args, nvb_span_decoder *d) {
    nvb_inflate_place *p = &d->span.place;
    if (p->left == 0) {
        nvb_end_block(p);
        return;
    }
    const uint8_t *bytes = nvb_next_bytes(args, d, 1);
    const uint32_t count = NVB_MIN(NVB_MIN(p->left, (args->bits - p->at) / 8), NVB_LANE_BITS);
    if (count > args->max_bytes - d->span.bytes) d->span.stop = NVB_SPAN_FILLS_TEXT;
    uint32_t *tokens = d->span.stop ? NULL : nvb_reserve_piece(args, d, count);
    if (!tokens) return;
    NVB_WARP_FOR(i, count) tokens[i] = 1 << 16 | NVB_LITERAL_TOKEN | bytes[i];
    nvb_link_piece(args, d, count, count);
    p->left -= count;
    p->at += 8 * count;
}

NVB_HD void nvb_read_trailer(const nvb_decode_args *args, nvb_span_decoder *d) {
    const uint8_t *bytes = nvb_next_bytes(args, d, 4 * NVB_TRAILER_WORDS);
    if (d->span.members == args->max_members) d->span.stop = NVB_SPAN_FILLS_TEXT;
    uint32_t *words = d->span.stop ? NULL : nvb_reserve_piece(args, d, NVB_TRAILER_WORDS);
    if (!words) return;
    NVB_WARP_FOR(i, NVB_TRAILER_WORDS) words[i] = (uint32_t)nvb_load_bytes(bytes + 4 * i, 4);
    nvb_link_piece(args, d, NVB_MEMBER_ENDS, 0);
    d->span.members++;
    d->span.place.at = (uint32_t)nvb_round_up(d->span.place.at, 8) + 32 * NVB_TRAILER_WORDS;
    d->span.place.history = 0;
    d->span.place.phase = NVB_AT_MEMBER;
}

/* What a lane finds in its share of a coded block. */
typedef struct {
    uint32_t end, stop, tokens, bytes;
    int32_t reach;
} nvb_lane_share;

/* Takes the tokens that start in [from, to). With `tokens` NULL it only counts. */
NVB_HD nvb_lane_share nvb_decode_share(const nvb_decode_args *args, const nvb_block_codes *codes,
                                       uint32_t from, uint32_t to, uint32_t history,
                                       uint32_t *tokens) {
    nvb_lane_share share = {from, NVB_SPAN_GOES_ON, 0, 0, 0};
    const uint32_t bits = args->bits;
    for (nvb_bit_reader r = nvb_bit_reader_at(args->words, from); r.at < to; share.end = r.at) {
        uint32_t flags = nvb_take_symbol(&r, codes, false);
        uint32_t token = 1 << 16 | NVB_LITERAL_TOKEN | flags >> 16;
        int32_t reach = 0;
        if (!(flags & (NVB_CODE_LITERAL | NVB_CODE_END | NVB_CODE_INVALID))) {
            token = flags & 0xffff0000;
            flags = nvb_take_symbol(&r, codes, true);
            token += (flags >> 16) - 1;
            reach = (int32_t)((flags >> 16) - share.bytes);
        }
        if (r.at > bits || flags & (NVB_CODE_END | NVB_CODE_INVALID) || reach > (int32_t)history) {
            share.stop = r.at > bits            ? NVB_SPAN_NEEDS_INPUT
                         : flags & NVB_CODE_END ? NVB_SPAN_END_OF_BLOCK
                                                : NVB_SPAN_DAMAGED;
            if (share.stop == NVB_SPAN_END_OF_BLOCK) share.end = r.at;
            break;
        }
        if (tokens) tokens[share.tokens] = token;
        share.tokens++;
        share.bytes += token >> 16;
        share.reach = NVB_MAX(share.reach, reach);
    }
    return share;
}

/* The lanes before the first that says yes. */
NVB_HD uint32_t nvb_lanes_before(bool yes) {
    return nvb_lowest_bit(nvb_warp_ballot(yes) | UINT64_C(1) << NVB_WARP_SIZE);
}

/* Each lane guesses that a token starts where its share does. A wrong guess soon falls into step
 * with the true tokens, so it mostly ends in the right place, from which the next lane tries again.
 * Once all agree they write. A lane that is alone can write at once. */
NVB_HD void nvb_read_coded(const nvb_decode_args *args, nvb_span_decoder *d,
                           const nvb_block_codes *codes) {
    nvb_inflate_place *p = &d->span.place;
    const uint32_t lane = nvb_warp_lane(), to = p->at + (lane + 1) * NVB_LANE_BITS;
    const uint32_t history = lane ? (uint32_t)NVB_WINDOW_BYTES : p->history;
    uint32_t *tokens = NVB_WARP_SIZE == 1 ? nvb_reserve_piece(args, d, NVB_LANE_BITS) : NULL;
    if (d->span.stop) return;
    uint32_t from = NVB_MIN(to - NVB_LANE_BITS, args->bits), lanes = NVB_WARP_SIZE;
    nvb_lane_share share = {0, 0, 0, 0, 0};
    for (bool moves = true; nvb_lanes_before(moves) < lanes;) {
        if (moves) share = nvb_decode_share(args, codes, from, to, history, tokens);
        lanes = NVB_MIN(nvb_lanes_before(share.stop) + 1, NVB_WARP_SIZE);
        const uint32_t before = nvb_warp_read(share.stop ? NVB_NO_BLOCK : share.end, lane - 1);
        moves = lane > 0 && before != from && before != NVB_NO_BLOCK;
        if (moves) from = before;
    }

    /* A lane that reaches back too far will be the first next time, and then stop at the fault. */
    uint32_t bytes = 0, count = 0;
    const uint32_t bytes_before = nvb_warp_sum_before(share.bytes, &bytes);
    const int32_t reach = share.reach - (int32_t)bytes_before;
    lanes = NVB_MIN(lanes,
                    nvb_lanes_before(reach > (int32_t)p->history ||
                                     bytes_before + share.bytes > args->max_bytes - d->span.bytes));
    if (lanes == 0) {
        d->span.stop = NVB_SPAN_FILLS_TEXT;
        return;
    }
    const uint32_t tokens_before = nvb_warp_sum_before(lane < lanes ? share.tokens : 0, &count);
    (void)tokens_before; /* A lone lane has written its tokens already. */
    if (NVB_WARP_SIZE > 1) {
        if (!(tokens = nvb_reserve_piece(args, d, count))) return;
        if (lane < lanes) nvb_decode_share(args, codes, from, to, history, tokens + tokens_before);
    }
    const int32_t beyond = nvb_warp_max_signed(lane < lanes ? reach : 0) - (int32_t)d->span.bytes;
    if (d->span.members == 0) d->span.reach = (uint32_t)NVB_MAX(beyond, (int32_t)d->span.reach);
    nvb_link_piece(args, d, count, nvb_warp_read(bytes_before + share.bytes, lanes - 1));
    p->at = nvb_warp_read(share.end, lanes - 1);
    d->span.stop = nvb_warp_read(share.stop, lanes - 1);
    if (d->span.stop != NVB_SPAN_END_OF_BLOCK) return;
    d->span.stop = NVB_SPAN_GOES_ON;
    nvb_end_block(p);
}

NVB_HD void nvb_decode_span(const nvb_decode_args *args, uint64_t number) {
    NVB_WARP_LOCAL(nvb_block_codes, codes);
    const nvb_inflate_place guess = {
        args->starts[number], NVB_AT_BLOCK, 0, 0, 0, NVB_WINDOW_BYTES, 0};
    nvb_span_decoder d = {{number ? guess : args->place, NVB_SPAN_GOES_ON, 0, 0, 0, 0, 0, 0},
                          0,
                          0,
                          number ? 0U : NVB_FIRST_SPAN_WORDS};
    const nvb_inflate_place *p = &d.span.place;
    if (p->at == NVB_NO_BLOCK) d.span.stop = NVB_SPAN_DAMAGED;
    if (p->phase == NVB_IN_CODED) {
        NVB_WARP_FOR(i, sizeof codes->lengths) codes->lengths.of[i] = args->first_lengths->of[i];
        nvb_tabulate_codes(codes);
    }
    while (!d.span.stop) {
        const uint32_t reached = p->at / args->span_bits;
        if (p->phase == NVB_IN_CODED)
            nvb_read_coded(args, &d, codes);
        else if (p->phase == NVB_IN_STORED)
            nvb_read_stored(args, &d);
        else if (p->phase == NVB_AT_TRAILER)
            nvb_read_trailer(args, &d);
        else if (p->phase == NVB_AT_MEMBER)
            nvb_start_member(args, &d);
        else if (p->phase == NVB_IN_HEADER)
            nvb_read_member_header(args, &d);
        else if (reached > number && p->at < args->bits && args->starts[reached] == p->at)
            d.span.stop = NVB_SPAN_JOINS_NEXT;
        else
            nvb_start_block(args, &d, codes);
    }
    if (p->phase == NVB_IN_CODED)
        NVB_WARP_FOR(i, sizeof codes->lengths)
            args->last_lengths[number].of[i] = codes->lengths.of[i];
    if (nvb_warp_lane() == 0) args->spans[number] = d.span;
    nvb_warp_sync();
}
NVB_WARP_KERNEL(nvb_decode_span, nvb_decode_args)
