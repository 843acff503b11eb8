/* Turns the tokens of a chain of spans into text, and checks each member that ends in it. */
#pragma once
#include "nvbio/codec/inflate_decode.h"
#include "nvbio/parallel/call.h"
#include "nvbio/parallel/sort.h"

/* A *symbol* is a byte, or this flag and a place in the window before its span. */
enum { NVB_IN_WINDOW = 0x8000, NVB_WINDOW_WORDS = NVB_WINDOW_BYTES / 4 };
#define NVB_ANY_IN_WINDOW UINT64_C(0x8000800080008000)

typedef struct {
    uint32_t first_piece, pieces, first_member;
} nvb_chained_span;

typedef struct {
    uint64_t fault; /* As nvb_note_fault leaves it: the end of the first member that is wrong. */
    uint64_t crc, bytes; /* Of the member that is still open. */
} nvb_text_check;

typedef struct {
    const uint32_t *pool;
    const nvb_chained_span *spans;
    const uint64_t *begins; /* Of each span's text, and then the size of it all. */
    uint64_t span_count, size;
    uint16_t *symbols;
    uint16_t *windows; /* Before each span, and after the last. */
    uint8_t *text;
    uint64_t first_window, window_step;

    uint64_t *member_ends, *trailers, *crcs; /* The open member is the last. */
    uint64_t members, earlier_bytes;         /* The second and the next are the first member's. */
    uint32_t earlier_crc;
    nvb_text_check *check;
} nvb_text_args;

/* A lane writes each symbol. Where it copies another lane's, it asks until that one is known. */
NVB_HD void nvb_apply_tokens(uint32_t token, uint16_t *symbols, uint32_t *size) {
    enum { KNOWN = 1 << 16 };
    const uint32_t lane = nvb_warp_lane();
    uint32_t first = *size, earlier = 0; /* Tokens that begin before `first`. */
    const uint32_t begin = nvb_warp_sum_before(token >> 16, size);
    if (NVB_WARP_SIZE == 1 && !(token & NVB_LITERAL_TOKEN) && (uint16_t)token < begin)
        for (; first < *size; first++) symbols[first] = symbols[first - (uint16_t)token - 1];
    for (; first < *size; first += NVB_WARP_SIZE) {
        const uint32_t starts =
            nvb_warp_or(token && begin - first < NVB_WARP_SIZE ? 1U << (begin - first) : 0);
        const uint32_t own =
            nvb_warp_read(token, earlier + nvb_popcount32(starts << (31 - lane)) - 1);
        const int32_t from_lane = (int32_t)lane - (int32_t)(uint16_t)own - 1,
                      from = (int32_t)first + from_lane;
        const bool writes = first + lane < *size;
        uint32_t symbol = !writes || own & NVB_LITERAL_TOKEN ? KNOWN | (uint8_t)own
                          : from_lane >= 0                   ? (uint32_t)from_lane
                          : from < 0 ? KNOWN | NVB_IN_WINDOW | (uint32_t)(from + NVB_WINDOW_BYTES)
                                     : KNOWN | (uint32_t)symbols[from];
        while (nvb_warp_ballot(symbol < KNOWN)) {
            const uint32_t other = nvb_warp_read(symbol, symbol);
            if (symbol < KNOWN) symbol = other;
        }
        if (writes) symbols[first + lane] = (uint16_t)symbol;
        earlier += nvb_popcount32(starts);
        nvb_warp_sync();
    }
}

NVB_HD void nvb_expand_span(const nvb_text_args *args, uint64_t number) {
    nvb_chained_span span = args->spans[number];
    uint16_t *symbols = args->symbols + args->begins[number];
    uint32_t size = 0;
    for (const uint32_t *piece = args->pool + span.first_piece; span.pieces > 0;
         span.pieces--, piece = args->pool + piece[0]) {
        const uint32_t count = piece[1], *words = piece + NVB_PIECE_HEAD;
        if (count != NVB_MEMBER_ENDS) {
            uint32_t next = nvb_warp_lane() < count ? words[nvb_warp_lane()] : 0;
            NVB_WARP_ROUNDS(i, count) {
                const uint32_t token = next;
                next = i + NVB_WARP_SIZE < count ? words[i + NVB_WARP_SIZE] : 0;
                nvb_apply_tokens(token, symbols, &size);
            }
        } else if (nvb_warp_lane() == 0) {
            args->member_ends[span.first_member] = args->begins[number] + size;
            args->trailers[span.first_member++] = words[0] | (uint64_t)words[1] << 32;
        }
    }
}
NVB_WARP_KERNEL(nvb_expand_span, nvb_text_args)

/* Four symbols of the window after a span, in terms of the window before it. */
NVB_HD void nvb_copy_window(const nvb_text_args *args, uint64_t item) {
    const uint64_t span = item / NVB_WINDOW_WORDS, begin = args->begins[span];
    const uint64_t first = args->begins[span + 1] - begin + item % NVB_WINDOW_WORDS * 4;
    uint64_t word = 0;
    NVB_UNROLL
    for (uint64_t at = first; at < first + 4; at++)
        word |= (at < NVB_WINDOW_BYTES ? NVB_IN_WINDOW | at
                                       : args->symbols[begin + at - NVB_WINDOW_BYTES])
                << 16 * (at - first);
    ((uint64_t *)(void *)args->windows)[NVB_WINDOW_WORDS + item] = word;
}
NVB_KERNEL(nvb_copy_window, nvb_text_args)

/* A step of a scan: puts every other `window_step`-th window in the terms of an earlier one. */
NVB_HD void nvb_resolve_window(const nvb_text_args *args, uint64_t item) {
    const uint64_t number = args->first_window + item / NVB_WINDOW_WORDS * 2 * args->window_step;
    const uint16_t *earlier = args->windows + (number - args->window_step) * NVB_WINDOW_BYTES;
    uint64_t *own =
        (uint64_t *)(void *)args->windows + number * NVB_WINDOW_WORDS + item % NVB_WINDOW_WORDS;
    const uint64_t before = *own;
    if (!(before & NVB_ANY_IN_WINDOW)) return;
    uint64_t word = 0;
    NVB_UNROLL
    for (uint32_t shift = 0; shift < 64; shift += 16) {
        const uint16_t symbol = (uint16_t)(before >> shift);
        word |= (uint64_t)(symbol & NVB_IN_WINDOW ? earlier[symbol - NVB_IN_WINDOW] : symbol)
                << shift;
    }
    *own = word;
}
NVB_KERNEL(nvb_resolve_window, nvb_text_args)

enum { NVB_NARROWED_BYTES = 4 << 10 };

NVB_HD uint8_t nvb_byte_of_symbol(const uint16_t *window, uint16_t symbol) {
    const uint16_t earlier = window[symbol % NVB_IN_WINDOW]; /* Even if unwanted: no branch. */
    return (uint8_t)(symbol + ((earlier - symbol) & -(symbol / NVB_IN_WINDOW)));
}

NVB_HD void nvb_narrow_symbols(const nvb_text_args *args, uint64_t slice) {
    const uint64_t first = slice * NVB_NARROWED_BYTES;
    const uint64_t last = NVB_MIN(first + NVB_NARROWED_BYTES, args->size);
    uint64_t span = nvb_first_above(args->begins, 0, args->span_count, first) - 1;
    for (uint64_t begin = first, end; begin < last; begin = end, span++) {
        const uint16_t *window = args->windows + span * NVB_WINDOW_BYTES;
        end = NVB_MIN(args->begins[span + 1], last);
        const uint32_t head = (uint32_t)NVB_MIN(-begin % 8, end - begin);
        const uint32_t words = (uint32_t)(end - begin - head) / 8;
        const uint64_t *from = (const uint64_t *)(const void *)(args->symbols + begin + head);
        uint64_t *to = (uint64_t *)(void *)(args->text + begin + head);
        NVB_WARP_FOR(w, words) {
            const uint64_t halves[] = {from[2 * w], from[2 * w + 1]};
            uint64_t word = 0;
            NVB_UNROLL
            for (uint32_t i = 0; i < 8; i++)
                word |=
                    (uint64_t)nvb_byte_of_symbol(window, (uint16_t)(halves[i / 4] >> 16 * (i % 4)))
                    << 8 * i;
            to[w] = word;
        }
        NVB_WARP_FOR(i, end - begin - 8 * words) {
            const uint64_t at = begin + i + (i < head ? 0 : 8 * words);
            args->text[at] = nvb_byte_of_symbol(window, args->symbols[at]);
        }
    }
}
NVB_WARP_KERNEL(nvb_narrow_symbols, nvb_text_args)

enum { NVB_CHECKED_BYTES = 64 << 10 };

/* Adds a slice's part to the CRC of each member in it. */
NVB_HD void nvb_sum_slice(const nvb_text_args *args, uint64_t slice) {
    uint64_t at = slice * NVB_CHECKED_BYTES;
    const uint64_t end = NVB_MIN(at + NVB_CHECKED_BYTES, args->size);
    for (uint64_t m = nvb_first_above(args->member_ends, 0, args->members, at); at < end; m++) {
        const uint64_t member_end = m < args->members ? args->member_ends[m] : args->size;
        const uint32_t size = (uint32_t)(NVB_MIN(member_end, end) - at);
        if (size == 0) continue;
        const uint32_t crc = nvb_warp_crc(args->text + at, size);
        at += size;
        if (nvb_warp_lane() == 0)
            nvb_atomic_xor(&args->crcs[m], nvb_crc_skip(crc, (uint32_t)(member_end - at)));
    }
}
NVB_WARP_KERNEL(nvb_sum_slice, nvb_text_args)

NVB_HD void nvb_check_member(const nvb_text_args *args, uint64_t m) {
    const uint64_t end = m < args->members ? args->member_ends[m] : args->size;
    const uint64_t size = m ? end - args->member_ends[m - 1] : end + args->earlier_bytes;
    const uint64_t crc = args->crcs[m] ^ (m ? 0 : nvb_crc_skip(args->earlier_crc, (uint32_t)end));
    if (m == args->members) {
        args->check->crc = crc;
        args->check->bytes = size;
    } else if (args->trailers[m] != (crc | size << 32)) {
        nvb_note_fault(&args->check->fault, end);
    }
}
NVB_KERNEL(nvb_check_member, nvb_text_args)
