#include "nvbio/index/fasta.h"

#include "nvbio/base/bytes.h"

/* Packs 16 letters as if all were bases, and returns how many at their start really are. */
static inline uint32_t pack_letters(const char *from, uint64_t *packed) {
    typedef uint64_t lanes __attribute__((vector_size(16)));
    const uint64_t each = NVB_EACH_BYTE;
    lanes letters;
    memcpy(&letters, from, sizeof letters);
    /* Bits 1 and 2 tell A, C, G and T apart, and so predict the rest of each letter. */
    const lanes is_t = letters >> 2 & ~(letters >> 1) & each;
    const lanes predicted = (('A' * each) | (letters & 6 * each)) ^ (is_t << 4 | is_t);
    const lanes others = (letters & ~(0x20 * each)) ^ predicted;
    lanes bases = (letters >> 1 & 3 * each) ^ (letters >> 2 & each);
    bases = (bases | bases >> 6) & UINT64_C(0x000f000f000f000f);
    bases = (bases | bases >> 12) & UINT64_C(0x000000ff000000ff);
    bases = (bases | bases >> 24) & 0xffff;
    *packed = bases[0] | bases[1] << 16;
    if (others[0]) return nvb_lowest_bit(others[0]) / 8;
    return others[1] ? 8 + nvb_lowest_bit(others[1]) / 8 : 16;
}

nvb_packed_lines nvb_pack_lines(const char *text, size_t size, uint64_t *words) {
    enum { HALF = NVB_BASES_PER_WORD / 2 };
    nvb_packed_lines done = {0};
    uint64_t partial = 0;
    while (size - done.bytes > NVB_BASES_PER_WORD) {
        uint64_t first = 0, second = 0;
        uint32_t count = pack_letters(text + done.bytes, &first);
        if (count == HALF) count += pack_letters(text + done.bytes + HALF, &second);
        const uint64_t packed = (first | second << 32) & nvb_low_mask(2 * count);
        const uint32_t used = done.bases % NVB_BASES_PER_WORD;
        words[done.bases / NVB_BASES_PER_WORD] = partial |= packed << (2 * used);
        if (used + count >= NVB_BASES_PER_WORD) partial = packed >> 1 >> (63 - 2 * used);
        done.bases += count;
        done.bytes += count;
        if (count == NVB_BASES_PER_WORD) continue;
        const size_t returns = text[done.bytes] == '\r';
        if (text[done.bytes + returns] != '\n') break;
        done.bytes += returns + 1;
        done.line_ends++;
    }
    words[done.bases / NVB_BASES_PER_WORD] = partial;
    return done;
}
