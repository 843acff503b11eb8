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

/* Moves one column on. `steps` gives its lowest bits as those above the rows, and takes those below
 * as its highest. */
NVB_HD void nvb_advance_column(nvb_column_steps *down, uint64_t equal, nvb_row_steps *steps) {
    const uint64_t rose = steps->rises & 1, fell = steps->falls & 1;
    const uint64_t vertical = equal | down->falls;
    equal |= fell;
    const uint64_t horizontal = (((equal & down->rises) + down->rises) ^ down->rises) | equal;
    uint64_t rises = down->falls | ~(horizontal | down->rises), falls = down->rises & horizontal;
    steps->rises = steps->rises >> 1 | (uint32_t)(rises >> 63) << 31;
    steps->falls = steps->falls >> 1 | (uint32_t)(falls >> 63) << 31;
    rises = rises << 1 | rose;
    falls = falls << 1 | fell;
    down->rises = falls | ~(vertical | rises);
    down->falls = rises & vertical;
}

/* Carries `steps` down the `count` rows before `past`. No symbol has more than `bits` bits. A first
 * block of under 64 rows takes the top of the word, and the bits below copy the edge: they equal
 * every symbol if it is `level`, else none. */
NVB_HD void nvb_sweep_rows(nvb_text pattern, uint32_t past, uint32_t count, nvb_text text,
                           uint32_t bits, bool level, nvb_row_steps *steps) {
    uint64_t planes[8] = {0}; /* Plane b has bit b of each row's symbol. */
    for (uint32_t i = past - count; i < past; i++) {
        const uint64_t symbol = nvb_text_at(pattern, i);
        NVB_UNROLL
        for (uint32_t b = 0; b < bits; b++) planes[b] = planes[b] >> 1 | symbol >> b << 63;
    }
    const uint64_t rows = ~nvb_low_mask(64 - count), wild = level ? ~rows : 0;
    const uint32_t text_bits = nvb_symbol_bits(text.alphabet), mask = (1U << text_bits) - 1;
    nvb_column_steps down = {rows, 0};
    for (uint32_t before = 0; before < text.length; before += 32) {
        nvb_row_steps along = steps[before / 32];
        for (uint32_t j = before; j < before + 32; j += 64 / text_bits) {
            uint64_t window = j < text.length ? nvb_text_window(text, j) : 0;
            for (uint32_t used = 0; used < 64; used += text_bits, window >>= text_bits) {
                const uint64_t symbol = window & mask;
                uint64_t equal = rows;
                NVB_UNROLL
                for (uint32_t b = 0; b < bits; b++) equal &= planes[b] ^ ((symbol >> b & 1) - 1);
                nvb_advance_column(&down, equal | wild, &along);
            }
        }
        steps[before / 32] = along;
    }
}

NVB_HD void nvb_align_by_bits(const nvb_pair_batch *batch, uint64_t p, void *workspace) {
    const nvb_frame frame = batch->frames[p];
    if (frame.rows == 0 || frame.columns == 0) return;
    const nvb_text pattern = nvb_pattern_of(batch, p), text = nvb_text_of(batch, p);
    const uint32_t symbols = NVB_MAX(batch->pattern_symbols, batch->text_symbols);
    nvb_row_steps *steps = (nvb_row_steps *)workspace;
    const nvb_row_steps edge = {batch->mode == NVB_ALIGN_GLOBAL ? UINT32_MAX : 0, 0};
    for (uint32_t j = 0; j < frame.columns; j += 32) steps[j / 32] = edge;
    for (uint32_t past = (frame.rows - 1) % 64 + 1; past <= frame.rows; past += 64) {
        const uint32_t count = NVB_MIN(past, 64);
        if (symbols <= 4) /* Constants, which keep the planes in registers. */
            nvb_sweep_rows(pattern, past, count, text, 2, !edge.rises, steps);
        else if (symbols <= 16)
            nvb_sweep_rows(pattern, past, count, text, 4, !edge.rises, steps);
        else
            nvb_sweep_rows(pattern, past, count, text, 8, !edge.rises, steps);
    }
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
