#pragma once
#include "nvbio/output/encoder.h"
#include "nvbio/output/sorter.h"

/* Takes everything from the sorter to the encoder. Only writing and indexing are done in turn. */
NVB_NODISCARD nvb_status nvb_write_sorted(nvb_sorter *sorter, nvb_encoder *encoder,
                                          nvb_device *device, nvb_error *err);
