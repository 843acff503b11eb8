/* The code that a GPU runs in halves of registers, run on the host. */
#pragma once
#include "nvbio/align/band_cells.h"

extern const nvb_aligners IMITATED_GPU;
