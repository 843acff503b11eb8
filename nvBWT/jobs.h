#pragma once
#include "nvBWT/options.h"

NVB_NODISCARD nvb_status build_index(const options *o, nvb_error *err);
NVB_NODISCARD nvb_status inspect_index(const options *o, nvb_error *err);

NVB_NODISCARD nvb_status find_index(const options *o, char prefix[NVB_BT2_PATH_BYTES], bool *large,
                                    nvb_error *err);

/* Opens the device that the options name, within --gpu-memory or --memory. */
NVB_NODISCARD nvb_status open_device(const options *o, nvb_device **out, nvb_error *err);
