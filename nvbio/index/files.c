#include "nvbio/index/files.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nvbio/base/error.h"

nvb_status nvb_index_files_create(const char *prefix, bool large, unsigned wanted,
                                  nvb_index_files *files, nvb_error *err) {
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        files->descriptors[file] = -1;
        files->on_disk[file] = NULL;
    }
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        if (!(wanted >> file & 1)) continue;
        char *path = files->paths[file];
        NVB_TRY(nvb_bt2_path(prefix ? prefix : "(in memory)", file, large, path, err));
        if (prefix) NVB_TRY(nvb_pending_open(path, &files->on_disk[file], err));
        files->descriptors[file] = prefix ? nvb_pending_descriptor(files->on_disk[file])
                                          : memfd_create("nvbio-index", MFD_CLOEXEC);
        if (files->descriptors[file] < 0)
            return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(errno));
    }
    return NVB_OK;
}

/* Readers look for .1, which is the first. */
nvb_status nvb_index_files_publish(nvb_index_files *files, nvb_error *err) {
    return nvb_pending_publish(files->on_disk, NVB_BT2_FILES, err);
}

void nvb_index_files_close(nvb_index_files *files) {
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        if (files->on_disk[file])
            nvb_pending_free(files->on_disk[file]);
        else if (files->descriptors[file] >= 0)
            close(files->descriptors[file]);
    }
}
