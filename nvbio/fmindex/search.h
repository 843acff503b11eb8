/* What the library adds to nvbio/search.h: writing an index's tables, and prefetching from them. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/search.h"
#include "nvbio/strings/dna.h"

NVB_HD size_t nvb_number_bytes(bool wide) { return wide ? 8 : 4; }

NVB_HD void nvb_number_set(nvb_numbers numbers, uint64_t i, uint64_t value) {
    if (numbers.wide)
        ((uint64_t *)numbers.data)[i] = value;
    else
        ((uint32_t *)numbers.data)[i] = (uint32_t)value;
}

NVB_HD void nvb_number_prefetch(nvb_numbers numbers, uint64_t i) {
    nvb_prefetch((const char *)numbers.data + i * nvb_number_bytes(numbers.wide));
}

NVB_HD void nvb_prefetch_row(const nvb_fm_view *fm, uint64_t row) {
    if (nvb_fm_is_sampled(fm, row))
        nvb_number_prefetch(fm->samples, row >> fm->sample_shift);
    else
        nvb_prefetch(nvb_block_of(fm, row));
}

/* Replaces each of up to NVB_PREFETCH_BATCH rows with what nvb_fm_locate gives. */
NVB_HD void nvb_fm_locate_batch(const nvb_fm_view *fm, uint64_t *rows, uint32_t count) {
#ifdef __CUDA_ARCH__
    rows[0] = nvb_fm_locate(fm, rows[0]);
#else
    if (fm->sample_shift == 0) {
        const nvb_numbers samples = fm->samples;
        for (uint32_t k = 0; k < count; k++) nvb_number_prefetch(samples, rows[k]);
        for (uint32_t k = 0; k < count; k++) rows[k] = nvb_number_at(samples, rows[k]);
        return;
    }
    uint8_t active[NVB_PREFETCH_BATCH];
    for (uint32_t k = 0; k < count; k++) {
        active[k] = (uint8_t)k;
        nvb_prefetch_row(fm, rows[k]);
    }
    for (uint64_t steps = 0; count > 0; steps++) {
        uint32_t kept = 0;
        for (uint32_t a = 0; a < count; a++) {
            uint64_t *row = &rows[active[a]];
            if (nvb_fm_is_sampled(fm, *row)) {
                *row = nvb_number_at(fm->samples, *row >> fm->sample_shift) + steps;
            } else if (*row == fm->marker_row || steps > fm->length) {
                *row = steps;
            } else {
                *row = nvb_fm_lf(fm, *row, nvb_fm_symbol(fm, *row));
                nvb_prefetch_row(fm, *row);
                active[kept++] = active[a];
            }
        }
        count = kept;
    }
#endif
}
