#pragma once
#include "nvbio/io/pending_file.h"

/* Removes what readers would take for the index of a BAM or CRAM file that is about to be replaced,
 * but for the one with the suffix `replaced`, which may be NULL. */
NVB_NODISCARD nvb_status nvb_remove_old_indexes(const nvb_pending_file *file, const char *replaced,
                                                nvb_error *err);
