/* Finds a 3' adapter in a read, by cutadapt's rules (docs/after-alignment.md). Myers' bit vectors
 * give the errors of every possible match. Only a valid match that has errors is then aligned. */
#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/strings/strands.h"

enum { NVB_MAX_ADAPTER_BASES = 64, NVB_BASES_PER_ADAPTER_ERROR = 10 };

/* Bit i of each plane is one of base i's two bits. */
typedef struct {
    uint64_t low, high;
    uint32_t length;
} nvb_adapter;

/* A bit for each base of the adapter that equals the letter. */
NVB_HD uint64_t nvb_adapter_equals(const nvb_adapter *adapter, char letter) {
    const uint64_t base = nvb_base_of(letter);
    return base == NVB_N ? 0 : ~((adapter->low ^ -(base & 1)) | (adapter->high ^ -(base >> 1)));
}

typedef struct {
    int32_t errors, score, start;
} nvb_adapter_match;

NVB_HD nvb_adapter_match nvb_with_error(nvb_adapter_match match, int32_t penalty) {
    match.errors++;
    match.score -= penalty;
    return match;
}

/* Aligns the adapter's first `used` bases so that they end at `end`. With so few errors, the
 * alignment stays within as many diagonals of its last. */
NVB_HD_SHARED nvb_adapter_match nvb_align_adapter(const nvb_adapter *adapter, const char *read,
                                                  int32_t used, int32_t end, int32_t errors) {
    const nvb_adapter_match none = {INT16_MAX, 0, 0};
    nvb_adapter_match band[2 * (NVB_MAX_ADAPTER_BASES / NVB_BASES_PER_ADAPTER_ERROR) + 2];
    const int32_t width = 2 * errors + 1, first = end - used - errors;
    for (int32_t d = 0; d <= width; d++) {
        const nvb_adapter_match empty = {0, 0, first + d};
        band[d] = d < width && first + d >= 0 ? empty : none;
    }
    for (int32_t row = 1; row <= used; row++) {
        nvb_adapter_match left = none;
        for (int32_t d = 0, column = first + row; d < width && column <= end; d++, column++) {
            nvb_adapter_match cell = band[d];
            if (column > 0 && nvb_adapter_equals(adapter, read[column - 1]) >> (row - 1) & 1)
                cell.score++;
            else if (cell.errors <= band[d + 1].errors && cell.errors <= left.errors)
                cell = nvb_with_error(cell, 1);
            else
                cell = nvb_with_error(band[d + 1].errors <= left.errors ? band[d + 1] : left, 2);
            band[d] = left = cell;
        }
    }
    return band[errors];
}

NVB_HD void nvb_consider_match(const nvb_adapter *adapter, const char *read, int32_t used,
                               int32_t end, int32_t errors, nvb_adapter_match *held) {
    nvb_adapter_match match = {0, used, end - used};
    if (errors > 0) match = nvb_align_adapter(adapter, read, used, end, errors);
    if (held->errors < 0 ||
        (match.score > held->score && match.start <= held->start + (int32_t)adapter->length / 2))
        *held = match;
}

/* Returns where the adapter starts, or else the read's length. */
NVB_HD uint32_t nvb_find_adapter(const nvb_adapter *adapter, uint32_t min_overlap, const char *read,
                                 uint32_t length) {
    const int32_t whole = (int32_t)adapter->length;
    nvb_adapter_match held = {-1, 0, (int32_t)length};
    if (whole == 0) return length;
    uint64_t rises = UINT64_MAX, falls = 0, letters = 0; /* From each row's errors to the next's. */
    int32_t errors = whole;
    for (uint32_t at = 0; at < length; at++, letters >>= 8) {
        if (at % 8 == 0) letters = nvb_load_bytes(read + at, NVB_MIN(length - at, 8));
        const uint64_t equal = nvb_adapter_equals(adapter, (char)letters);
        const uint64_t same = (((equal & rises) + rises) ^ rises) | equal | falls;
        const uint64_t gains = falls | ~(same | rises), losses = rises & same;
        errors += (int32_t)(gains >> (whole - 1) & 1) - (int32_t)(losses >> (whole - 1) & 1);
        rises = losses << 1 | ~(same | gains << 1);
        falls = gains << 1 & same;
        if (errors > whole / NVB_BASES_PER_ADAPTER_ERROR) continue;
        nvb_consider_match(adapter, read, whole, (int32_t)at + 1, errors, &held);
        if (held.errors == 0) return (uint32_t)held.start;
    }
    for (int32_t used = whole; used >= (int32_t)NVB_MIN(min_overlap, adapter->length); used--) {
        if (errors <= used / NVB_BASES_PER_ADAPTER_ERROR)
            nvb_consider_match(adapter, read, used, (int32_t)length, errors, &held);
        errors -= (int32_t)(rises >> (used - 1) & 1) - (int32_t)(falls >> (used - 1) & 1);
    }
    return (uint32_t)held.start;
}
