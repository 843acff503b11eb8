/* Bits in 32-bit words, lowest first. Eight bytes past a reader's position must be readable. */
#pragma once
#include <string.h>

#include "nvbio/base/bits.h"

typedef struct {
    const uint32_t *words;
    uint64_t held;
    uint32_t at, count; /* The position and the number of the bits that are held. */
} nvb_bit_reader;

NVB_HD nvb_bit_reader nvb_bit_reader_at(const uint32_t *words, uint32_t at) {
    const nvb_bit_reader reader = {words, words[at / 32] >> at % 32, at, 32 - at % 32};
    return reader;
}

/* The next 32 bits. */
NVB_HD uint32_t nvb_peek_bits(nvb_bit_reader *r) {
#ifdef __CUDA_ARCH__
    if (r->count < 32) {
        r->held |= (uint64_t)r->words[(r->at + r->count) / 32] << r->count;
        r->count += 32;
    }
#else /* A load costs a core less than a branch that it cannot predict. */
    memcpy(&r->held, (const char *)r->words + r->at / 8, sizeof r->held);
    r->held >>= r->at % 8;
#endif
    return (uint32_t)r->held;
}

/* No more than were peeked at. */
NVB_HD void nvb_skip_bits(nvb_bit_reader *r, uint32_t count) {
    r->held >>= count;
    r->count -= count;
    r->at += count;
}

/* Up to 32. */
NVB_HD uint32_t nvb_take_bits(nvb_bit_reader *r, uint32_t count) {
    const uint32_t bits = nvb_peek_bits(r) & (uint32_t)((UINT64_C(1) << count) - 1);
    nvb_skip_bits(r, count);
    return bits;
}

/* With no words it only counts. */
typedef struct {
    uint32_t *words;
    uint64_t pending;
    uint32_t at;
} nvb_bit_writer;

/* Up to 32. The rest of `bits` must be zero. */
NVB_HD void nvb_write_bits(nvb_bit_writer *w, uint32_t bits, uint32_t count) {
    const uint32_t held = w->at % 32;
    w->at += count;
    if (!w->words) return;
    w->pending |= (uint64_t)bits << held;
    if (held + count < 32) return;
    w->words[w->at / 32 - 1] = (uint32_t)w->pending;
    w->pending >>= 32;
}

/* Zero takes one bit. Any other number takes six for its width, and its own. */
NVB_HD_SHARED void nvb_write_number(nvb_bit_writer *w, uint64_t number) {
    const uint32_t width = nvb_bit_width(number >> 1), low = NVB_MIN(width, 32);
    nvb_write_bits(w, number ? 2 * width + 1 : 0, number ? 7 : 1);
    nvb_write_bits(w, (uint32_t)(number & nvb_low_mask(low)), low);
    nvb_write_bits(w, (uint32_t)(number >> 32 & nvb_low_mask(width - low)), width - low);
}

NVB_HD_SHARED uint64_t nvb_take_number(nvb_bit_reader *r) {
    if (!nvb_take_bits(r, 1)) return 0;
    const uint32_t width = nvb_take_bits(r, 6), low = NVB_MIN(width, 32);
    const uint64_t number = UINT64_C(1) << width | nvb_take_bits(r, low);
    return number | (uint64_t)nvb_take_bits(r, width - low) << 32;
}

NVB_HD void nvb_write_signed(nvb_bit_writer *w, int64_t number) {
    nvb_write_number(w, number < 0 ? 2 * ~(uint64_t)number + 1 : 2 * (uint64_t)number);
}

NVB_HD int64_t nvb_take_signed(nvb_bit_reader *r) {
    const uint64_t number = nvb_take_number(r);
    return (int64_t)(number % 2 ? ~(number / 2) : number / 2);
}
