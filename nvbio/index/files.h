/* The files of an index that is being built. They bear other names until all are complete, so a
 * build that fails or is killed leaves the old index as it was. */
#pragma once
#include "nvbio/file/pending_file.h"
#include "nvbio/index/bt2.h"

typedef struct {
    int descriptors[NVB_BT2_FILES]; /* -1 for a file that is not being built. */
    char paths[NVB_BT2_FILES][NVB_BT2_PATH_BYTES];
    nvb_pending_file *on_disk[NVB_BT2_FILES];
} nvb_index_files;

/* `wanted` has bit f set for each nvb_bt2_file f. With a NULL prefix the files are in memory.
 * Call nvb_index_files_close afterwards, even on failure. */
NVB_NODISCARD nvb_status nvb_index_files_create(const char *prefix, bool large, unsigned wanted,
                                                nvb_index_files *files, nvb_error *err);

/* Gives files on disk their names, all or none. */
NVB_NODISCARD nvb_status nvb_index_files_publish(nvb_index_files *files, nvb_error *err);

/* Removes the files unless they were published. */
void nvb_index_files_close(nvb_index_files *files);
