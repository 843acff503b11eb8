/* Edit distance by Myers's bit vectors: 64 rows at a time, over the whole text. */
#pragma once
#include "nvbio/align/pairs.h"

/* Where the distance rises and falls by one: down 64 rows, or along 32 columns. */
typedef struct {
    uint64_t rises, falls;
} nvb_column_steps;

typedef struct {
    uint32_t rises, falls;
} nvb_row_steps;

NVB_HD uint64_t nvb_bytes_for_bits(const nvb_frame *frame) {
    return nvb_divide_up(frame->columns, 32) * sizeof(nvb_row_steps);
}

/* Moves one column on. `step` gives the rise and the fall above the rows, and takes those below. */
NVB_HD void nvb_advance_column(nvb_column_steps *down, uint64_t equal, nvb_column_steps *step) {
    const uint64_t rose = step->rises, fell = step->falls;
    const uint64_t vertical = equal | down->falls;
    equal |= fell;
    const uint64_t horizontal = (((equal & down->rises) + down->rises) ^ down->rises) | equal;
    uint64_t rises = down->falls | ~(horizontal | down->rises), falls = down->rises & horizontal;
    step->rises = rises >> 63;
    step->falls = falls >> 63;
    rises = rises << 1 | rose;
    falls = falls << 1 | fell;
    down->rises = falls | ~(vertical | rises);
    down->falls = rises & vertical;
}

/* Which of 64 rows equal a symbol. A core looks that up, and a GPU has no table to spare. */
typedef struct {
#ifdef __CUDA_ARCH__
    uint64_t planes[8], rows, wild; /* Plane b has bit b of each row's symbol. */
#else
    uint64_t by_symbol[256];
#endif
} nvb_row_matcher;

/* Takes the `count` rows before `past`. No symbol has more than `bits` bits. Fewer than 64 rows
 * take the top of the word, and the bits below copy the edge: they equal every symbol if it is
 * `level`, else none. */
NVB_HD void nvb_load_rows(nvb_row_matcher *m, nvb_text pattern, uint32_t past, uint32_t count,
                          uint32_t bits, bool level) {
    const uint64_t wild = level ? nvb_low_mask(64 - count) : 0;
#ifdef __CUDA_ARCH__
    *m = {{}, ~nvb_low_mask(64 - count), wild};
    for (uint32_t i = past - count; i < past; i++) {
        const uint64_t symbol = nvb_text_at(pattern, i);
        NVB_UNROLL
        for (uint32_t b = 0; b < bits; b++) m->planes[b] = m->planes[b] >> 1 | symbol >> b << 63;
    }
#else
    for (uint32_t symbol = 0; symbol < 1U << bits; symbol++) m->by_symbol[symbol] = wild;
    for (uint32_t i = past - count; i < past; i++)
        m->by_symbol[nvb_text_at(pattern, i)] |= UINT64_C(1) << (64 + i - past);
#endif
}

NVB_HD uint64_t nvb_rows_equal_to(const nvb_row_matcher *m, uint64_t symbol, uint32_t bits) {
#ifdef __CUDA_ARCH__
    uint64_t equal = m->rows;
    NVB_UNROLL
    for (uint32_t b = 0; b < bits; b++) equal &= m->planes[b] ^ ((symbol >> b & 1) - 1);
    return equal | m->wild;
#else
    return m->by_symbol[symbol & nvb_low_mask(bits)];
#endif
}

/* A core takes this many blocks of 64 rows at once, so that their chains of steps overlap. */
#ifdef __CUDA_ARCH__
#define NVB_BLOCKS_A_SWEEP 1U
#else
#define NVB_BLOCKS_A_SWEEP 3U
#endif

/* Carries `steps` down `blocks` blocks, of which the first ends before `past`. */
NVB_HD void nvb_sweep_rows(nvb_text pattern, uint32_t past, uint32_t blocks, nvb_text text,
                           uint32_t bits, bool level, nvb_row_steps *steps) {
    nvb_row_matcher matchers[NVB_BLOCKS_A_SWEEP];
    nvb_column_steps down[NVB_BLOCKS_A_SWEEP];
    for (uint32_t b = 0; b < blocks; b++) {
        const uint32_t count = NVB_MIN(past + 64 * b, 64);
        nvb_load_rows(&matchers[b], pattern, past + 64 * b, count, bits, level);
        down[b].rises = ~nvb_low_mask(64 - count), down[b].falls = 0;
    }
    const uint32_t text_bits = nvb_symbol_bits(text.alphabet), mask = (1U << text_bits) - 1;
    for (uint32_t before = 0; before < text.length; before += 32) {
        nvb_row_steps along = steps[before / 32];
        for (uint32_t j = before; j < before + 32; j += 64 / text_bits) {
            uint64_t window = j < text.length ? nvb_text_window(text, j) : 0;
            for (uint32_t used = 0; used < 64; used += text_bits, window >>= text_bits) {
                nvb_column_steps step = {along.rises & 1, along.falls & 1};
                for (uint32_t b = 0; b < blocks; b++)
                    nvb_advance_column(&down[b],
                                       nvb_rows_equal_to(&matchers[b], window & mask, bits), &step);
                along.rises = along.rises >> 1 | (uint32_t)step.rises << 31;
                along.falls = along.falls >> 1 | (uint32_t)step.falls << 31;
            }
        }
        steps[before / 32] = along;
    }
}

/* Each call has constants, which keep the blocks and the planes in registers. */
NVB_HD void nvb_sweep_pattern(nvb_text pattern, nvb_text text, uint32_t bits, bool level,
                              nvb_row_steps *steps) {
    uint32_t past = (uint32_t)(pattern.length - 1) % 64 + 1;
    for (; past + 64 * (NVB_BLOCKS_A_SWEEP - 1) <= pattern.length; past += 64 * NVB_BLOCKS_A_SWEEP)
        nvb_sweep_rows(pattern, past, NVB_BLOCKS_A_SWEEP, text, bits, level, steps);
    for (; NVB_BLOCKS_A_SWEEP > 1 && past <= pattern.length; past += 64)
        nvb_sweep_rows(pattern, past, 1, text, bits, level, steps);
}

NVB_HD void nvb_align_by_bits(const nvb_pair_batch *batch, uint64_t p, void *workspace) {
    const nvb_frame frame = batch->frames[p];
    if (frame.rows == 0 || frame.columns == 0) return;
    const nvb_text pattern = nvb_pattern_of(batch, p), text = nvb_text_of(batch, p);
    const uint32_t symbols = NVB_MAX(batch->pattern_symbols, batch->text_symbols);
    nvb_row_steps *steps = (nvb_row_steps *)workspace;
    const nvb_row_steps edge = {batch->mode == NVB_ALIGN_GLOBAL ? UINT32_MAX : 0, 0};
    for (uint32_t j = 0; j < frame.columns; j += 32) steps[j / 32] = edge;
    if (symbols <= 4)
        nvb_sweep_pattern(pattern, text, 2, !edge.rises, steps);
    else if (symbols <= 16)
        nvb_sweep_pattern(pattern, text, 4, !edge.rises, steps);
    else
        nvb_sweep_pattern(pattern, text, 8, !edge.rises, steps);
    nvb_align_result end = batch->results[p];
    const uint32_t first_end = nvb_first_end(batch, &frame);
    int32_t score = -(int32_t)frame.rows;
    for (uint32_t j = 0; j < frame.columns; j++) {
        const nvb_row_steps along = steps[j / 32];
        score += (int32_t)(along.falls >> j % 32 & 1) - (int32_t)(along.rises >> j % 32 & 1);
        if (j + 1 >= first_end) nvb_consider_end(&end, score, frame.rows, j + 1);
    }
    batch->results[p] = end;
}
