/* The steps of nvb_bgzf_compress. */
#pragma once
#include "nvbio/codec/bgzf.h"
#include "nvbio/codec/crc.h"
#include "nvbio/codec/deflate_codes.h"
#include "nvbio/codec/deflate_match.h"

/* A match may come from anywhere earlier in its block, but ends with its segment. */
enum { NVB_BGZF_SEGMENTS = 32, NVB_BGZF_SEGMENT_BYTES = NVB_BGZF_BLOCK_BYTES / NVB_BGZF_SEGMENTS };
enum { NVB_BGZF_HEAD_BYTES = 18, NVB_BGZF_TAIL_BYTES = 8, NVB_STORED_HEAD_BYTES = 5 };

typedef struct {
    uint16_t counts[NVB_DEFLATE_SYMBOLS], tokens;
} nvb_bgzf_segment;

typedef struct {
    uint64_t header[NVB_MAX_HEADER_BITS / 64 + 1];
    nvb_huffman_code codes[NVB_DEFLATE_SYMBOLS];
    uint32_t starts[NVB_BGZF_SEGMENTS + 1]; /* In bits of deflate data; last is the end symbol. */
    bool is_stored;
} nvb_bgzf_plan;

typedef struct {
    const uint8_t *bytes;
    uint64_t size;
    uint16_t *tokens; /* A hint for each byte, until each segment's tokens replace them. */
    nvb_bgzf_segment *segments;
    nvb_bgzf_plan *plans;
    uint32_t *sizes;
    const uint64_t *offsets;
    uint64_t *out;
} nvb_bgzf_args;

/* The size of a block or a segment of the input. */
NVB_HD uint32_t nvb_bgzf_piece(const nvb_bgzf_args *args, uint64_t i, uint32_t whole) {
    return (uint32_t)NVB_MIN(args->size - i * whole, whole);
}

NVB_HD void nvb_bgzf_hint(const nvb_bgzf_args *args, uint64_t b) {
    const uint64_t start = b * NVB_BGZF_BLOCK_BYTES;
    nvb_find_hints(args->bytes + start, nvb_bgzf_piece(args, b, NVB_BGZF_BLOCK_BYTES),
                   args->tokens + start);
}
NVB_BLOCK_KERNEL(nvb_bgzf_hint, nvb_bgzf_args)

typedef struct {
    uint32_t of[NVB_DEFLATE_SYMBOLS];
} nvb_symbol_counts;

NVB_HD void nvb_bgzf_parse(const nvb_bgzf_args *args, uint64_t g) {
    NVB_WARP_LOCAL(nvb_symbol_counts, counts);
    NVB_WARP_FOR(s, NVB_DEFLATE_SYMBOLS) counts->of[s] = 0;
    uint16_t *tokens = args->tokens + g * NVB_BGZF_SEGMENT_BYTES;
    const uint32_t made = nvb_follow_hints(args->bytes + g * NVB_BGZF_SEGMENT_BYTES,
                                           nvb_bgzf_piece(args, g, NVB_BGZF_SEGMENT_BYTES), tokens);
    NVB_WARP_FOR(i, made) nvb_local_count(&counts->of[nvb_token_symbol(tokens[i]).symbol]);
    nvb_warp_sync();
    NVB_WARP_FOR(s, NVB_DEFLATE_SYMBOLS) args->segments[g].counts[s] = (uint16_t)counts->of[s];
    if (nvb_warp_lane() == 0) args->segments[g].tokens = (uint16_t)made;
}
NVB_WARP_KERNEL(nvb_bgzf_parse, nvb_bgzf_args)

typedef struct {
    uint32_t counts[NVB_DEFLATE_SYMBOLS];
    nvb_huffman_code codes[NVB_DEFLATE_SYMBOLS];
    nvb_huffman_tree tree;
    nvb_deflate_header header;
} nvb_bgzf_planning;

NVB_HD void nvb_bgzf_build_codes(nvb_bgzf_planning *work, const nvb_bgzf_segment *segments,
                                 uint32_t count) {
    NVB_WARP_FOR(s, NVB_DEFLATE_SYMBOLS) {
        uint32_t sum = s == NVB_DEFLATE_END;
        for (uint32_t g = 0; g < count; g++) sum += segments[g].counts[s];
        work->counts[s] = sum;
    }
    nvb_warp_sync();
    const uint32_t split = NVB_DEFLATE_DISTANCES;
    nvb_build_code(&work->tree, work->counts, split, NVB_DEFLATE_LONGEST_CODE, work->codes);
    nvb_build_code(&work->tree, work->counts + split, NVB_DEFLATE_SYMBOLS - split,
                   NVB_DEFLATE_LONGEST_CODE, work->codes + split);
    nvb_plan_header(&work->header, &work->tree, work->codes);
}

/* Returns the header's size in bits. */
NVB_HD uint32_t nvb_bgzf_keep_header(nvb_bgzf_plan *plan, const nvb_deflate_header *header) {
    nvb_bit_sink sink = nvb_bit_sink_at(plan->header, 0);
    if (nvb_warp_lane() == 0) {
        for (uint32_t i = 0; i < NVB_COUNT_OF(plan->header); i++) plan->header[i] = 0;
        nvb_put_header(&sink, header);
        nvb_bit_sink_finish(&sink);
    }
    return nvb_warp_max((uint32_t)sink.at);
}

NVB_HD void nvb_bgzf_plan_block(const nvb_bgzf_args *args, uint64_t b) {
    NVB_WARP_LOCAL(nvb_bgzf_planning, work);
    const uint32_t size = nvb_bgzf_piece(args, b, NVB_BGZF_BLOCK_BYTES);
    const uint32_t count = (uint32_t)nvb_divide_up(size, NVB_BGZF_SEGMENT_BYTES);
    const nvb_bgzf_segment *segments = args->segments + b * NVB_BGZF_SEGMENTS;
    nvb_bgzf_plan *plan = &args->plans[b];
    nvb_bgzf_build_codes(work, segments, count);
    NVB_WARP_FOR(s, NVB_DEFLATE_SYMBOLS) plan->codes[s] = work->codes[s];

    uint32_t bits = nvb_bgzf_keep_header(plan, &work->header);
    for (uint32_t g = 0; g < count; g++) {
        uint32_t share = 0;
        NVB_WARP_FOR(s, NVB_DEFLATE_SYMBOLS)
            share += segments[g].counts[s] * (work->codes[s].length + nvb_symbol_extra_bits(s));
        const uint32_t start = nvb_warp_sum_before(share, &bits);
        if (nvb_warp_lane() == 0) plan->starts[g] = start;
    }
    if (nvb_warp_lane() == 0) {
        const uint32_t coded = (bits + work->codes[NVB_DEFLATE_END].length + 7) / 8;
        const uint32_t stored = NVB_STORED_HEAD_BYTES + size;
        plan->starts[NVB_BGZF_SEGMENTS] = bits;
        plan->is_stored = stored <= coded;
        args->sizes[b] = NVB_BGZF_HEAD_BYTES + NVB_MIN(stored, coded) + NVB_BGZF_TAIL_BYTES;
    }
    nvb_warp_sync();
}
NVB_WARP_KERNEL(nvb_bgzf_plan_block, nvb_bgzf_args)

/* Each member measures a share of the tokens, and then writes it. */
NVB_HD void nvb_bgzf_put_tokens(uint64_t *out, uint64_t start, const uint16_t *tokens,
                                uint32_t count, const nvb_huffman_code *codes) {
    const uint32_t share = (uint32_t)nvb_divide_up(count, NVB_WARP_SIZE);
    const uint32_t first = nvb_warp_lane() * share, end = NVB_MIN(first + share, count);
    uint32_t bits = 0, total = 0;
    for (uint32_t i = first; i < end; i++) {
        const nvb_deflate_symbol s = nvb_token_symbol(tokens[i]);
        bits += codes[s.symbol].length + s.extra_bits;
    }
    nvb_bit_sink sink = nvb_bit_sink_at(out, start + nvb_warp_sum_before(bits, &total));
    for (uint32_t i = first; i < end; i++) {
        const nvb_deflate_symbol s = nvb_token_symbol(tokens[i]);
        const nvb_huffman_code code = codes[s.symbol];
        nvb_put_bits(&sink, code.bits | s.extra << code.length, code.length + s.extra_bits);
    }
    nvb_bit_sink_finish(&sink);
}

NVB_HD void nvb_bgzf_write(const nvb_bgzf_args *args, uint64_t g) {
    const uint64_t b = g / NVB_BGZF_SEGMENTS, part = g % NVB_BGZF_SEGMENTS;
    const uint64_t from = g * NVB_BGZF_SEGMENT_BYTES, data = args->offsets[b] + NVB_BGZF_HEAD_BYTES;
    const nvb_bgzf_plan *plan = &args->plans[b];
    if (plan->is_stored) {
        uint8_t *to =
            (uint8_t *)args->out + data + NVB_STORED_HEAD_BYTES + part * NVB_BGZF_SEGMENT_BYTES;
        NVB_WARP_FOR(i, nvb_bgzf_piece(args, g, NVB_BGZF_SEGMENT_BYTES))
            to[i] = args->bytes[from + i];
    } else {
        nvb_bgzf_put_tokens(args->out, 8 * data + plan->starts[part], args->tokens + from,
                            args->segments[g].tokens, plan->codes);
    }
}
NVB_WARP_KERNEL(nvb_bgzf_write, nvb_bgzf_args)

NVB_HD void nvb_put_bgzf_head(nvb_bit_sink *sink, uint32_t block_size) {
    nvb_put_bits(sink, 0x04088b1f, 32); /* gzip, deflate, an extra field */
    nvb_put_bits(sink, 0, 32);          /* no time */
    nvb_put_bits(sink, 0x0006ff00, 32); /* any system; the field has 6 bytes */
    nvb_put_bits(sink, 'B' | 'C' << 8 | 2 << 16, 32);
    nvb_put_bits(sink, block_size - 1, 16);
}

NVB_HD void nvb_bit_sink_skip_to(nvb_bit_sink *sink, uint64_t bit) {
    nvb_bit_sink_finish(sink);
    *sink = nvb_bit_sink_at(sink->words, bit);
}

/* All of a block but its segments. */
NVB_HD void nvb_bgzf_frame(const nvb_bgzf_args *args, uint64_t b) {
    const uint32_t size = nvb_bgzf_piece(args, b, NVB_BGZF_BLOCK_BYTES);
    const uint32_t crc = nvb_warp_crc(args->bytes + b * NVB_BGZF_BLOCK_BYTES, size);
    if (nvb_warp_lane() != 0) return;
    const nvb_bgzf_plan *plan = &args->plans[b];
    nvb_bit_sink sink = nvb_bit_sink_at(args->out, 8 * args->offsets[b]);
    nvb_put_bgzf_head(&sink, args->sizes[b]);
    if (plan->is_stored) {
        const uint32_t last_and_stored = 1;
        nvb_put_bits(&sink, last_and_stored, 8);
        nvb_put_bits(&sink, size | ~size << 16, 32);
    } else {
        const uint64_t data = sink.at;
        for (uint32_t at = 0; at < plan->starts[0]; at += 32)
            nvb_put_bits(&sink, (uint32_t)(plan->header[at / 64] >> at % 64), 32);
        nvb_bit_sink_skip_to(&sink, data + plan->starts[NVB_BGZF_SEGMENTS]);
        nvb_put_bits(&sink, plan->codes[NVB_DEFLATE_END].bits, plan->codes[NVB_DEFLATE_END].length);
    }
    nvb_bit_sink_skip_to(&sink, 8 * (args->offsets[b + 1] - NVB_BGZF_TAIL_BYTES));
    nvb_put_bits(&sink, crc, 32);
    nvb_put_bits(&sink, size, 32);
    nvb_bit_sink_finish(&sink);
}
NVB_WARP_KERNEL(nvb_bgzf_frame, nvb_bgzf_args)
