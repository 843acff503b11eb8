#pragma once
#include "nvBWT/options.h"

NVB_NODISCARD nvb_status build_index(const options *o, nvb_error *err);
NVB_NODISCARD nvb_status inspect_index(const options *o, nvb_error *err);

NVB_NODISCARD nvb_status find_index(const options *o, char prefix[NVB_BT2_PATH_BYTES], bool *large,
                                    nvb_error *err);
