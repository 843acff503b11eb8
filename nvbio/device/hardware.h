#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

/* Whether Linux sees an NVIDIA GPU, with or without a driver. */
bool nvb_gpu_is_plugged_in(void);

NVB_END_DECLS
