/* What the library decides along the way, for a program that wants to show it. */
#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

/* Call it before any other thread runs. `show` gets one line at a time, from any thread. */
void nvb_log_to(void (*show)(const char *line));

NVB_PRINTF(1) void nvb_debug(const char *format, ...);

NVB_END_DECLS
