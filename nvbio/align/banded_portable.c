enum { LANES = 8 };
#include "nvbio/align/banded_lanes.h"

void nvb_align_in_8_lanes(nvb_stream *stream, const nvb_band_batch *batch) {
    align_in_lanes(stream, batch);
}
