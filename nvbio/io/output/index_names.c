#include "nvbio/io/output/index_names.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "nvbio/base/error.h"

/* Each suffix takes the place of that ending of the file's name. */
static const struct {
    const char *ending, *suffix;
} NAMES[] = {{"", ".bai"}, {"", ".csi"}, {"", ".crai"}, {".bam", ".bai"}, {".cram", ".crai"}};

static nvb_status remove_beside(const char *path, const char *spared, nvb_error *err) {
    for (size_t i = 0; i < NVB_COUNT_OF(NAMES); i++) {
        const int stem = (int)strlen(path) - (int)strlen(NAMES[i].ending);
        if (stem < 0 || strcmp(path + stem, NAMES[i].ending) != 0) continue;
        if (spared && !*NAMES[i].ending && strcmp(NAMES[i].suffix, spared) == 0) continue;
        char name[PATH_MAX + sizeof ".crai"];
        snprintf(name, sizeof name, "%.*s%s", stem, path, NAMES[i].suffix);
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
