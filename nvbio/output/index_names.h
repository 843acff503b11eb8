#pragma once
#include "nvbio/file/pending_file.h"

enum { NVB_INDEX_NAMES = 5, NVB_INDEX_NAME_BYTES = PATH_MAX + sizeof ".crai" };

/* One of the names under which readers look for a file's index. Not every kind fits every path. */
bool nvb_name_index(const char *path, int kind, char name[NVB_INDEX_NAME_BYTES]);

/* Removes what readers would take for the index of a BAM or CRAM file that is about to be replaced,
 * but for the one with the suffix `replaced`, which may be NULL. */
NVB_NODISCARD nvb_status nvb_remove_old_indexes(const nvb_pending_file *file, const char *replaced,
                                                nvb_error *err);
