#include "nvbio-test/align/imitation.h"

#include "nvbio/align/lanes_halves.h"

#include "nvbio/align/band_halves.h"
#include "nvbio/align/strips_host.h"

static void align_other_bands(nvb_stream *stream, const nvb_band_batch *batch) {
    nvb_aligners_of_8_lanes.bands(stream, batch);
}

static void score_bands(nvb_stream *stream, const nvb_band_batch *batch) {
    (void)stream;
    const uint64_t width =
        nvb_round_up(batch->width, batch->bands ? NVB_BAND_STEP : NVB_THREAD_DIAGONALS);
    for (uint64_t first = 0; first < batch->count; first += 2)
        score_in_halves(batch, first,
                        (halves_variety){(int)width, !batch->bands, batch->problem.scoring.local});
}

const nvb_aligners IMITATED_GPU = {align_other_bands, align_in_strips, score_bands};
