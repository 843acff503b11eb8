/* Learns about an input from a fixed number of its first templates, so that what is learned does
 * not depend on batches, threads or memory. The input is then read again from its start. */
#pragma once
#include "nvbio/job/reader.h"

/* For a reader that is about to open its next source, which it then has open. It borrows the input
 * batch. A pipe's start waits in a temporary file in `folder`. */
NVB_NODISCARD nvb_status nvb_look_ahead(nvb_reader *reader, nvb_input_batch *input,
                                        const char *folder, nvb_kit *kit, nvb_error *err);
