#pragma once
#include "nvBWT/options.h"

NVB_NODISCARD nvb_status build_index(const options *o, nvb_error *err);

/* Opens the device that the options name; --gpu-memory does not bound the CPU. */
NVB_NODISCARD nvb_status open_device(const options *o, nvb_device **out, nvb_error *err);
