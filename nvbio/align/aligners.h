/* The fast paths of a back end or an instruction set. */
#pragma once
#include "nvbio/align/band_cells.h"
#include "nvbio/align/pairs.h"
NVB_BEGIN_DECLS

/* Each leaves its scratch memory for the caller to release. */
typedef struct {
    void (*bands)(nvb_stream *stream, const nvb_band_batch *batch);
    nvb_pair_aligner *pairs;
} nvb_aligners;

/* The best that can run on the stream, for `count` alignments. */
const nvb_aligners *nvb_pick_aligners(const nvb_stream *stream, uint64_t count);

/* On x86, 16 lanes need AVX2 and 32 need AVX-512. */
extern const nvb_aligners nvb_aligners_of_8_lanes, nvb_aligners_of_16_lanes,
    nvb_aligners_of_32_lanes;
void nvb_align_in_registers(nvb_stream *stream, const nvb_band_batch *batch);
nvb_pair_aligner nvb_align_in_halves;

NVB_END_DECLS
