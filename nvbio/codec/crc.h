/* gzip's CRC-32 by a warp. It is a remainder of polynomials, whose top bit stands for x^0, so the
 * lanes' slices add up once each is multiplied by x to the number of bits after it. */
#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/device/block.h"

NVB_HD uint32_t nvb_crc_times_x(uint32_t a) { return a >> 1 ^ (a & 1 ? 0xedb88320U : 0); }

NVB_HD uint32_t nvb_crc_product(uint32_t a, uint32_t b) {
    uint32_t product = 0;
    for (; b; b <<= 1, a = nvb_crc_times_x(a)) product ^= b >> 31 ? a : 0;
    return product;
}

NVB_HD uint32_t nvb_crc_skip(uint32_t crc, uint32_t bytes) {
    for (uint32_t power = 1U << (31 - 8); bytes; bytes /= 2, power = nvb_crc_product(power, power))
        if (bytes % 2) crc = nvb_crc_product(crc, power);
    return crc;
}

/* What each byte of a 32-bit word leaves once the whole word has gone by. */
typedef struct {
    uint32_t of[4][256];
} nvb_crc_table;

NVB_HD void nvb_crc_tabulate(nvb_crc_table *table) {
    NVB_WARP_FOR(byte, 256) {
        uint32_t crc = byte;
        for (int position = 3; position >= 0; position--) {
            for (int bit = 0; bit < 8; bit++) crc = nvb_crc_times_x(crc);
            table->of[position][byte] = crc;
        }
    }
    nvb_warp_sync();
}

NVB_HD uint32_t nvb_crc_add_word(const nvb_crc_table *table, uint32_t crc, uint32_t word) {
    word ^= crc;
    return table->of[0][word & 255] ^ table->of[1][word >> 8 & 255] ^
           table->of[2][word >> 16 & 255] ^ table->of[3][word >> 24];
}

NVB_HD uint32_t nvb_warp_crc(const uint8_t *bytes, uint32_t size) {
    enum { WORDS = 8 }; /* Loaded together, to wait for memory once. */
    NVB_WARP_LOCAL(nvb_crc_table, table);
    nvb_crc_tabulate(table);
    const uint32_t share = (uint32_t)nvb_round_up(nvb_divide_up(size, NVB_WARP_SIZE), 8 * WORDS);
    uint32_t at = NVB_MIN(nvb_warp_lane() * share, size);
    const uint32_t end = NVB_MIN(at + share, size);
    uint32_t crc = nvb_warp_lane() == 0 ? UINT32_MAX : 0;
    for (uint64_t words[WORDS]; at + sizeof words <= end; at += sizeof words) {
        for (size_t i = 0; i < WORDS; i++) words[i] = nvb_load_bytes(bytes + at + 8 * i, 8);
        for (size_t i = 0; i < WORDS; i++) {
            crc = nvb_crc_add_word(table, crc, (uint32_t)words[i]);
            crc = nvb_crc_add_word(table, crc, (uint32_t)(words[i] >> 32));
        }
    }
    for (; at < end; at++) crc = crc >> 8 ^ table->of[3][(crc ^ bytes[at]) & 255];
    nvb_warp_sync();
    return ~nvb_warp_xor(nvb_crc_skip(crc, size - end));
}
