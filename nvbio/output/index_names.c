#include "nvbio/output/index_names.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "nvbio/base/error.h"

/* Each suffix takes the place of that ending of the file's name. */
static const struct {
    const char *ending, *suffix;
} NAMES[NVB_INDEX_NAMES] = {
    {"", ".bai"}, {"", ".csi"}, {"", ".crai"}, {".bam", ".bai"}, {".cram", ".crai"}};

bool nvb_name_index(const char *path, int kind, char name[NVB_INDEX_NAME_BYTES]) {
    const int stem = (int)strlen(path) - (int)strlen(NAMES[kind].ending);
    if (stem < 0 || strcmp(path + stem, NAMES[kind].ending) != 0) return false;
    snprintf(name, NVB_INDEX_NAME_BYTES, "%.*s%s", stem, path, NAMES[kind].suffix);
    return true;
}

static nvb_status remove_beside(const char *path, const char *spared, nvb_error *err) {
    for (int i = 0; i < NVB_INDEX_NAMES; i++) {
        char name[NVB_INDEX_NAME_BYTES];
        if (!nvb_name_index(path, i, name)) continue;
        if (spared && !*NAMES[i].ending && strcmp(NAMES[i].suffix, spared) == 0) continue;
        if (unlink(name) != 0 && errno != ENOENT && errno != EISDIR)
            return nvb_fail(err, NVB_ERR_IO, "%s: cannot remove this old index: %s", name,
                            strerror(errno));
    }
    return NVB_OK;
}

nvb_status nvb_remove_old_indexes(const nvb_pending_file *file, const char *replaced,
                                  nvb_error *err) {
    const char *name = nvb_pending_name(file), *target = nvb_pending_target(file);
    if (!target) return NVB_OK;
    if (strcmp(name, target) != 0) NVB_TRY(remove_beside(target, NULL, err));
    return remove_beside(name, replaced, err);
}
