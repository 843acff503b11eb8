enum { LANES = 32 };
#include "nvbio/align/lanes_vector.h"

#include "nvbio/align/band_cells.h"
#include "nvbio/align/banded_lanes.h"
#include "nvbio/align/strips_host.h"

const nvb_aligners nvb_aligners_of_32_lanes = {align_in_lanes, align_in_strips, NULL};
