/* Bowtie 2's mapping quality, in integers. */
#pragma once
#include "nvbio/align/scoring.h"

/* Bowtie 2 rounds each share to single precision, which decides ties. For shares from 1/16 up that
 * is a whole number of 2^-27ths, and the compiler works it out. */
#define NVB_REACHES(value, range, share)                                                           \
    ((int64_t)(value) * (1 << 27) >= (int64_t)(range) * (int64_t)((float)(share) * (1 << 27)))

/* How many of 0.1, 0.2, ... 0.9 of the range the value reaches. */
NVB_HD uint32_t nvb_tenths_reached(int32_t value, int32_t range) {
    return (uint32_t)NVB_REACHES(value, range, 0.1) + NVB_REACHES(value, range, 0.2) +
           NVB_REACHES(value, range, 0.3) + NVB_REACHES(value, range, 0.4) +
           NVB_REACHES(value, range, 0.5) + NVB_REACHES(value, range, 0.6) +
           NVB_REACHES(value, range, 0.7) + NVB_REACHES(value, range, 0.8) +
           NVB_REACHES(value, range, 0.9);
}

/* `second` may be NVB_NO_SCORE. For a pair, every argument is the sum over its mates. */
NVB_HD uint8_t nvb_mapq(int32_t best, int32_t second, int32_t min, int32_t perfect, bool local) {
    /* By the tenths of the range that the best score reaches. */
    static const uint8_t alone[2][10] = {{0, 0, 0, 3, 8, 23, 24, 40, 42, 42},
                                         {22, 22, 22, 24, 28, 36, 41, 42, 44, 44}};
    /* By the lead over the second: none, some, then each tenth of the range. The rows are for a
     * best score that is perfect, high, middling and low. */
    static const uint8_t contested[2][4][11] = {{{1, 6, 30, 31, 32, 34, 35, 36, 37, 38, 39},
                                                 {1, 6, 12, 17, 18, 21, 25, 22, 26, 27, 33},
                                                 {1, 6, 7, 11, 15, 14, 16, 22, 26, 27, 33},
                                                 {0, 2, 0, 0, 3, 4, 5, 22, 26, 27, 33}},
                                                {{1, 11, 31, 32, 33, 34, 35, 37, 38, 39, 40},
                                                 {1, 11, 14, 17, 18, 21, 25, 37, 38, 39, 40},
                                                 {1, 11, 14, 17, 18, 21, 25, 37, 38, 39, 40},
                                                 {0, 2, 9, 12, 16, 19, 20, 37, 38, 39, 40}}};
    const int32_t range = NVB_MAX(perfect - min, 1), over = best - min;
    if (second == NVB_NO_SCORE) return alone[local][nvb_tenths_reached(over, range)];

    const uint32_t tenths = nvb_tenths_reached(best - second, range);
    const bool is_high =
        tenths >= 4 ? NVB_REACHES(over, range, 0.84) : NVB_REACHES(over, range, 0.88);
    const bool is_middling = local         ? NVB_REACHES(over, range, 0.5)
                             : tenths >= 4 ? NVB_REACHES(over, range, 0.68)
                                           : NVB_REACHES(over, range, 0.67);
    const uint32_t row = over == range ? 0 : is_high ? 1 : is_middling ? 2 : 3;
    return contested[local][row][tenths + (best > second)];
}
