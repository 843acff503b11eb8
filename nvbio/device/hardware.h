#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

/* Whether Linux sees an NVIDIA card, with or without a driver. */
bool nvb_card_is_plugged_in(void);

NVB_END_DECLS
