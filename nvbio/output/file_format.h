#pragma once
#include "nvbio/output/writer.h"

/* Replaces NVB_OUTPUT_BY_NAME with a format, and refuses options that do not go together. */
NVB_NODISCARD nvb_status nvb_settle_format(nvb_output_options *options, nvb_error *err);
