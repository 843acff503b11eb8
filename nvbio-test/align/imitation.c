#include "nvbio-test/align/imitation.h"

#include "nvbio/align/lanes_halves.h"

#include "nvbio/align/band_halves.h"
#include "nvbio/align/strips_host.h"

static void align_other_bands(nvb_stream *stream, const nvb_band_batch *batch) {
    nvb_aligners_of_8_lanes.bands(stream, batch);
}

static void score_bands(nvb_stream *stream, const nvb_band_batch *batch) {
    const uint64_t width =
        nvb_round_up(batch->width, batch->bands ? NVB_BAND_STEP : NVB_THREAD_DIAGONALS);
    const size_t stride = width / HALVES_PART_CELLS;
    halves_line_part *lines = NVB_SCRATCH(stream, halves_line_part, batch->rows * stride);
    const halves_variety v = {(int)width, !batch->bands, batch->problem.scoring.local};
    for (uint64_t first = 0; lines && first < batch->count; first += 2)
        batch->bands && batch->tracing ? trace_in_halves(batch, first, v, lines, stride)
                                       : score_in_halves(batch, first, v);
}

const nvb_aligners IMITATED_GPU = {align_other_bands, align_in_strips, score_bands};
