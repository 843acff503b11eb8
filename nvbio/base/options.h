#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

/* Copies a caller's struct of options, which may be NULL or from an earlier release, over ours.
 * Both start with their size, and `ours` holds the defaults. */
NVB_NODISCARD nvb_status nvb_take_options(void *ours, const void *given, nvb_error *err);

NVB_END_DECLS
