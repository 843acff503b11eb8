#include "nvbio/codec/inflate_round.h"

#include <stdlib.h>

#include "nvbio/codec/inflate_text.h"
#include "nvbio/device/backend.h"

/* A span's text should be many times its window. A GPU needs a thousand spans, a core a few. */
enum { GPU_TEXT = 256 << 20, GPU_SPAN_TEXT = 256 << 10 };
enum { CORE_TEXT = 4 << 20, CORE_SPAN_TEXT = 1 << 20 };
enum { MIN_SPAN = 32 << 10, TEST_SPANS = 24, MIN_INPUT = 4 * NVB_BLOCK_HEADER_BYTES };

/* What FASTQ needs. Rounds of other data take less input, and so make less text. */
enum { TEXT_PER_INPUT = 3, TEXT_PER_WORD = 3, TEXT_PER_MEMBER = 1024 };

enum {
    INPUT,
    POOL,
    SYMBOLS,
    WINDOWS,
    LENGTHS,
    SPANS,
    CHAIN,
    BEGINS,
    STARTS,
    MEMBERS,
    COUNTS,
    PARTS
};

struct nvb_inflate_rounds {
    nvb_stream *stream;
    nvb_round_size size;
    nvb_buffer parts[PARTS], staging;
    size_t wanted;

    nvb_inflate_place place;
    uint64_t member_bytes; /* These two are of the open member. */
    uint32_t member_crc;
};

static uint64_t size_parts(nvb_round_size size, size_t bytes[PARTS]) {
    bytes[INPUT] = size.input + NVB_BLOCK_HEADER_BYTES;
    bytes[POOL] = size.text / TEXT_PER_WORD * sizeof(uint32_t);
    bytes[SYMBOLS] = size.text * sizeof(uint16_t);
    bytes[WINDOWS] = (size.spans + 1) * NVB_WINDOW_BYTES * sizeof(uint16_t);
    bytes[LENGTHS] = (size.spans + 1) * sizeof(nvb_code_lengths);
    bytes[SPANS] = size.spans * sizeof(nvb_decoded_span);
    bytes[CHAIN] = size.spans * sizeof(nvb_chained_span);
    bytes[BEGINS] = (size.spans + 1) * sizeof(uint64_t);
    bytes[STARTS] = size.spans * sizeof(uint32_t);
    bytes[MEMBERS] = 3 * (size.text / TEXT_PER_MEMBER + 1) * sizeof(uint64_t);
    bytes[COUNTS] = sizeof(nvb_text_check);
    uint64_t sum = 0;
    for (int part = 0; part < PARTS; part++) sum += bytes[part];
    return sum;
}

nvb_round_size nvb_size_rounds(const nvb_stream *stream, uint64_t memory, unsigned texts,
                               size_t min_span) {
    const bool on_gpu = nvb_stream_on_gpu(stream);
    size_t text = on_gpu ? GPU_TEXT : NVB_MIN((size_t)CORE_TEXT * stream->threads, GPU_TEXT);
    for (size_t bytes[PARTS]; text >= NVB_MIN_TEXT_ROOM; text = text / 8 * 7 / 8 * 8) {
        const size_t spans = text / (on_gpu ? GPU_SPAN_TEXT : CORE_SPAN_TEXT);
        const nvb_round_size size = {text, text / TEXT_PER_INPUT,
                                     min_span ? TEST_SPANS : NVB_MAX(spans, 1),
                                     min_span ? min_span : MIN_SPAN};
        if (size_parts(size, bytes) + texts * text <= memory) return size;
    }
    return (nvb_round_size){0};
}

nvb_inflate_rounds *nvb_rounds_create(nvb_stream *stream, nvb_round_size size) {
    nvb_inflate_rounds *r = nvb_host_alloc(stream, sizeof *r);
    if (!r) return NULL;
    /* A small first round lets the reader start soon. */
    *r = (nvb_inflate_rounds){stream, size, .wanted = size.input / 4};
    size_t bytes[PARTS];
    size_parts(size, bytes);
    for (int part = 0; part < PARTS; part++) nvb_stream_alloc(stream, bytes[part], &r->parts[part]);
    nvb_stream_stage(stream, bytes[SPANS] + bytes[CHAIN] + bytes[BEGINS], &r->staging);
    nvb_fill(stream, r->parts[WINDOWS].data, 0, NVB_WINDOW_BYTES * sizeof(uint16_t));
    return r;
}

void nvb_rounds_free(nvb_inflate_rounds *r) {
    if (!r) return;
    for (int part = 0; part < PARTS; part++) nvb_buffer_free(&r->parts[part]);
    nvb_buffer_free(&r->staging);
    free(r);
}

size_t nvb_round_wants(const nvb_inflate_rounds *r) { return r->wanted; }

/* On the host. */
typedef struct {
    uint64_t *begins;
    nvb_decoded_span *decoded;
    nvb_chained_span *spans;
    uint64_t count, words, members;
    uint32_t last; /* Its number among those that were decoded. */
} chain;

static nvb_decode_args decode(const nvb_inflate_rounds *r, const uint8_t *input, size_t size,
                              nvb_decoded_span *spans) {
    nvb_stream *stream = r->stream;
    const nvb_buffer *parts = r->parts;
    nvb_copy(stream, parts[INPUT].data, input, size);
    nvb_fill(stream, (char *)parts[INPUT].data + size, 0, NVB_BLOCK_HEADER_BYTES);
    nvb_fill(stream, parts[COUNTS].data, 0, sizeof(uint64_t));

    const uint32_t words = (uint32_t)nvb_divide_up(size, 4);
    const uint32_t span_words =
        (uint32_t)NVB_MAX(nvb_divide_up(words, r->size.spans), r->size.min_span / 4);
    const uint64_t count = NVB_MAX(nvb_divide_up(words, span_words), 1);
    const nvb_block_search_args search = {parts[INPUT].data, words, span_words, parts[STARTS].data};
    nvb_search_span_each(stream, &search, count);
    const nvb_decode_args args = {.words = search.words,
                                  .starts = search.starts,
                                  .bits = (uint32_t)(8 * size),
                                  .span_bits = 32 * span_words,
                                  .place = r->place,
                                  .first_lengths = parts[LENGTHS].data,
                                  .pool = parts[POOL].data,
                                  .pool_words = (uint32_t)(parts[POOL].bytes / sizeof(uint32_t)),
                                  .max_bytes = (uint32_t)r->size.text,
                                  .max_members = (uint32_t)(r->size.text / TEXT_PER_MEMBER),
                                  .pool_used = parts[COUNTS].data,
                                  .spans = parts[SPANS].data,
                                  .last_lengths = (nvb_code_lengths *)parts[LENGTHS].data + 1};
    nvb_decode_span_each(stream, &args, count);
    nvb_fetch(stream, spans, args.spans, count * sizeof *spans);
    return args;
}

/* A span that does not fit, or that copies from before its member, is left to be the next round's
 * first. That one knows its history, and so stops at the very fault. */
static void follow_chain(nvb_inflate_rounds *r, const nvb_decode_args *args, chain *c) {
    c->begins[0] = 0;
    for (uint32_t next = 0;; next = r->place.at / args->span_bits) {
        const nvb_decoded_span *span = &c->decoded[next];
        const uint32_t history = r->place.history;
        if (span->reach > history || c->begins[c->count] + span->bytes > args->max_bytes ||
            c->members + span->members > args->max_members)
            return;
        c->spans[c->count] =
            (nvb_chained_span){span->first_piece, span->pieces, (uint32_t)c->members};
        c->begins[c->count + 1] = c->begins[c->count] + span->bytes;
        c->count++;
        c->words += span->words;
        c->members += span->members;
        c->last = next;
        r->place = span->place;
        if (!span->members) r->place.history = NVB_MIN(history + span->bytes, NVB_WINDOW_BYTES);
        if (span->stop != NVB_SPAN_JOINS_NEXT) return;
    }
}

static void resolve_every_other(nvb_stream *stream, nvb_text_args *args, uint64_t first,
                                uint64_t step) {
    if (first > args->span_count) return;
    args->first_window = first;
    args->window_step = step;
    nvb_resolve_window_each(stream, args,
                            ((args->span_count - first) / (2 * step) + 1) * NVB_WINDOW_WORDS);
}

/* Brent and Kung's scan, which visits each window about twice. */
static void resolve_windows(nvb_stream *stream, nvb_text_args *args) {
    nvb_copy_window_each(stream, args, args->span_count * NVB_WINDOW_WORDS);
    uint64_t step = 1;
    for (; step <= args->span_count; step *= 2)
        resolve_every_other(stream, args, 2 * step - 1, step);
    while (step /= 2) resolve_every_other(stream, args, 3 * step - 1, step);
}

/* Returns where the first wrong member ends, or UINT64_MAX. */
static uint64_t make_text(nvb_inflate_rounds *r, const chain *c, uint8_t *d_text) {
    nvb_stream *stream = r->stream;
    const nvb_buffer *parts = r->parts;
    uint64_t *d_members = parts[MEMBERS].data;
    nvb_text_args args = {.pool = parts[POOL].data,
                          .spans = parts[CHAIN].data,
                          .begins = parts[BEGINS].data,
                          .span_count = c->count,
                          .size = c->begins[c->count],
                          .symbols = parts[SYMBOLS].data,
                          .windows = parts[WINDOWS].data,
                          .text = d_text,
                          .member_ends = d_members,
                          .trailers = d_members + c->members,
                          .crcs = d_members + 2 * c->members,
                          .members = c->members,
                          .earlier_bytes = r->member_bytes,
                          .earlier_crc = r->member_crc,
                          .check = parts[COUNTS].data};
    nvb_copy(stream, parts[CHAIN].data, c->spans, c->count * sizeof *c->spans);
    nvb_copy(stream, parts[BEGINS].data, c->begins, (c->count + 1) * sizeof *c->begins);
    nvb_fill(stream, d_text + args.size, 0, -args.size % 8); /* Kernels load whole words. */
    nvb_fill(stream, args.crcs, 0, (c->members + 1) * sizeof *args.crcs);
    nvb_fill(stream, args.check, 0, sizeof *args.check);

    nvb_expand_span_each(stream, &args, c->count);
    resolve_windows(stream, &args);
    nvb_narrow_symbols_each(stream, &args, nvb_divide_up(args.size, NVB_NARROWED_BYTES));
    nvb_sum_slice_each(stream, &args, nvb_divide_up(args.size, NVB_CHECKED_BYTES));
    nvb_check_member_each(stream, &args, c->members + 1);
    nvb_copy(stream, args.windows, args.windows + c->count * NVB_WINDOW_BYTES,
             NVB_WINDOW_BYTES * sizeof *args.windows);

    nvb_text_check check;
    nvb_fetch(stream, &check, args.check, sizeof check);
    r->member_crc = (uint32_t)check.crc;
    r->member_bytes = check.bytes;
    return ~check.fault;
}

/* By whichever of the round's limits this one came nearest to. */
static void plan_next_round(nvb_inflate_rounds *r, const nvb_decode_args *args, const chain *c) {
    const double aim = 0.9, growth = 4;
    const double load = NVB_MAX(NVB_MAX((double)c->begins[c->count] / args->max_bytes,
                                        (double)c->members / args->max_members),
                                (double)c->words / (args->pool_words - NVB_FIRST_SPAN_WORDS));
    double wanted = growth * (double)r->wanted;
    if (load > 0) wanted = NVB_MIN(wanted, aim * r->place.at / 8 / load);
    if (c->decoded[c->last].stop == NVB_SPAN_FILLS_POOL)
        wanted = NVB_MIN(wanted, args->bits / 16.0);
    r->wanted = NVB_MAX(NVB_MIN((size_t)wanted, r->size.input), MIN_INPUT);
}

static nvb_unpack_result result_of(uint32_t stop, bool is_between_members) {
    if (stop == NVB_SPAN_NEEDS_INPUT)
        return is_between_members ? NVB_UNPACK_ENDED : NVB_UNPACK_CUT_SHORT;
    return stop == NVB_SPAN_DAMAGED       ? NVB_UNPACK_DAMAGED
           : stop == NVB_SPAN_OTHER_BYTES ? NVB_UNPACK_OTHER_BYTES
                                          : NVB_UNPACK_GOES_ON;
}

nvb_round_result nvb_inflate_round(nvb_inflate_rounds *r, const uint8_t *input, size_t size,
                                   uint8_t *d_text) {
    chain c = {.begins = r->staging.data};
    c.decoded = (nvb_decoded_span *)(c.begins + r->size.spans + 1);
    c.spans = (nvb_chained_span *)(c.decoded + r->size.spans);
    const nvb_decode_args args = decode(r, input, size, c.decoded);
    if (!nvb_stream_ok(r->stream)) return (nvb_round_result){0};
    follow_chain(r, &args, &c);
    if (r->place.phase == NVB_IN_CODED)
        nvb_copy(r->stream, r->parts[LENGTHS].data, args.last_lengths + c.last,
                 sizeof *args.last_lengths);
    const uint64_t fault = make_text(r, &c, d_text);
    if (fault != UINT64_MAX)
        return (nvb_round_result){.made = fault, .result = NVB_UNPACK_WRONG_CHECKSUM};
    plan_next_round(r, &args, &c);
    const uint32_t stop = c.decoded[c.last].stop, taken = r->place.at / 8;
    r->place.at %= 8;
    return (nvb_round_result){taken, c.begins[c.count], stop == NVB_SPAN_NEEDS_INPUT,
                              result_of(stop, r->place.phase == NVB_AT_MEMBER && taken == size)};
}

bool nvb_has_spans(const uint8_t *bytes, size_t size) {
    const uint32_t words = (uint32_t)((size - NVB_MIN(size, NVB_BLOCK_HEADER_BYTES)) / 4);
    return nvb_find_block((const uint32_t *)(const void *)bytes, words / 4, words) != NVB_NO_BLOCK;
}
