/* Finds the rows before each join by walking left from the first sample after it. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/fmindex/joins.h"

enum { NVB_ANCHOR_ROW_BITS = 48 };

typedef struct {
    nvb_fm_view fm;
    nvb_genome_view genome;
    uint64_t *anchors; /* Inverted: each run's first sample, as its offset and then its row. */
    nvb_bit_block *near;
    uint16_t *distances; /* NULL while `near` is being marked. */
} nvb_joins_args;

NVB_HD void nvb_record_anchor(const nvb_joins_args *args, uint64_t sample) {
    const uint64_t text = nvb_number_at(args->fm.samples, sample);
    if (text >= args->fm.length) return;
    const nvb_run *run = nvb_find_run(&args->genome, text, true);
    const uint64_t offset = text - run->text, row = sample << args->fm.sample_shift;
    if (offset >> (64 - NVB_ANCHOR_ROW_BITS) == 0)
        nvb_atomic_max(&args->anchors[run - args->genome.runs],
                       ~(offset << NVB_ANCHOR_ROW_BITS | row));
}
NVB_KERNEL(nvb_record_anchor, nvb_joins_args)

NVB_HD void nvb_note_distance(const nvb_joins_args *args, uint64_t row, uint32_t distance) {
    uint32_t reversed = 0;
    for (uint32_t bit = 0; bit < NVB_JOIN_BITS; bit++)
        reversed = reversed << 1 | (distance >> bit & 1);
    if (args->distances)
        args->distances[nvb_ones_before(args->near, row)] = (uint16_t)reversed;
    else
        nvb_bit_set(args->near, row);
}

/* The walk from a run's anchor goes on through all runs that have none. The end of the text is the
 * anchor of a run after the last. */
NVB_HD void nvb_walk_joins(const nvb_joins_args *args, uint64_t r) {
    const nvb_fm_view *fm = &args->fm;
    const nvb_run *runs = args->genome.runs;
    uint64_t row = fm->length, text = fm->length;
    if (r < args->genome.run_count) {
        if (!args->anchors[r]) return;
        row = ~args->anchors[r] & nvb_low_mask(NVB_ANCHOR_ROW_BITS);
        text = runs[r].text + (~args->anchors[r] >> NVB_ANCHOR_ROW_BITS);
    } else if (args->anchors[--r]) {
        return;
    }
    for (; r > 0; r--) {
        const uint64_t join = runs[r].text;
        const uint64_t reach = NVB_MIN(join - runs[r - 1].text, (uint64_t)NVB_JOIN_REACH);
        while (text > join - reach) {
            row = nvb_fm_lf(fm, row, nvb_fm_symbol(fm, row));
            if (--text < join) nvb_note_distance(args, row, (uint32_t)(join - text));
        }
        if (args->anchors[r - 1]) return;
    }
}
NVB_KERNEL(nvb_walk_joins, nvb_joins_args)
