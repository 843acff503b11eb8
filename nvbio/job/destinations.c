#include "nvbio/job/destinations.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/file/input.h"
#include "nvbio/index/bt2.h"
#include "nvbio/output/bam_index.h"

static bool locate(const char *path, nvb_destination *d) {
    if (strcmp(path, "-") == 0) return fstat(STDOUT_FILENO, &d->info) == 0;
    if (stat(path, &d->info) == 0) return true;
    if (errno != ENOENT) return false;
    const char *slash = strrchr(path, '/');
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    snprintf(d->name, sizeof d->name, "%.*s", NAME_MAX, slash ? slash + 1 : path);
    return stat(folder, &d->info) == 0;
}

/* It may not be one of the first `rivals` outputs, unless it is a device such as /dev/null. */
static nvb_status add_name(nvb_destinations *outputs, const char *path, size_t rivals,
                           nvb_error *err) {
    const char *name = strcmp(path, "-") == 0 ? "standard output" : path;
    nvb_destination d = {0}, *items = reallocarray(outputs->items, outputs->count + 1, sizeof d);
    if (!items) return nvb_out_of_memory(err);
    outputs->items = items;
    if (!locate(path, &d)) return nvb_fail(err, NVB_ERR_IO, "%s: %s", name, strerror(errno));
    for (size_t i = 0; i < rivals && !S_ISCHR(d.info.st_mode); i++)
        if (nvb_is_same_file(&d.info, &items[i].info) && strcmp(d.name, items[i].name) == 0)
            return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: two outputs would go to this file", name);
    items[outputs->count++] = d;
    return NVB_OK;
}

static nvb_status add_file(nvb_destinations *outputs, const char *path, size_t rivals,
                           nvb_error *err) {
    static const char *const suffixes[] = {NVB_PARTIAL_SUFFIX, NVB_REPLACED_SUFFIX};
    NVB_TRY(add_name(outputs, path, rivals, err));
    const nvb_destination *d = &outputs->items[outputs->count - 1];
    char target[PATH_MAX], working[PATH_MAX + sizeof NVB_REPLACED_SUFFIX];
    snprintf(target, sizeof target, "%s", path);
    if (strcmp(path, "-") == 0 || !(*d->name || S_ISREG(d->info.st_mode)) ||
        nvb_follow_links(target) >= 0)
        return NVB_OK;
    for (size_t i = 0; i < NVB_COUNT_OF(suffixes); i++) {
        snprintf(working, sizeof working, "%s%s", target, suffixes[i]);
        NVB_TRY(add_name(outputs, working, rivals, err));
    }
    return NVB_OK;
}

nvb_status nvb_destinations_add(nvb_destinations *outputs, const char *path, nvb_error *err) {
    char target[PATH_MAX];
    snprintf(target, sizeof target, "%s", path);
    nvb_follow_links(target);
    if (nvb_bt2_prefix_length(path) || nvb_bt2_prefix_length(target))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: the output %s the name of an index file", path,
                        nvb_bt2_prefix_length(path) ? "has" : "is a link to");
    return add_file(outputs, path, outputs->count, err);
}

nvb_status nvb_destinations_add_index(nvb_destinations *outputs, const char *prefix,
                                      nvb_error *err) {
    for (int i = 0; i < 2 * NVB_BT2_FILES; i++) {
        char path[NVB_BT2_PATH_BYTES];
        NVB_TRY(nvb_bt2_path(prefix, i % NVB_BT2_FILES, i >= NVB_BT2_FILES, path, err));
        NVB_TRY(add_file(outputs, path, 0, err));
    }
    return NVB_OK;
}

/* These may well be links to one another. */
nvb_status nvb_destinations_add_beside(nvb_destinations *outputs, const char *path,
                                       nvb_error *err) {
    const size_t rivals = outputs->count;
    char name[NVB_INDEX_NAME_BYTES];
    for (int kind = 0; kind < NVB_INDEX_NAMES && strcmp(path, "-") != 0; kind++)
        if (nvb_name_index(path, kind, name)) NVB_TRY(add_file(outputs, name, rivals, err));
    return NVB_OK;
}

bool nvb_destinations_have(const nvb_destinations *outputs, const struct stat *file) {
    for (size_t i = 0; i < outputs->count; i++)
        if (nvb_is_same_file(file, &outputs->items[i].info)) return true;
    return false;
}

nvb_status nvb_destinations_spare(const nvb_destinations *outputs, const char *path,
                                  nvb_error *err) {
    struct stat in;
    if (nvb_input_stat(path, &in) && (S_ISREG(in.st_mode) || S_ISFIFO(in.st_mode)) &&
        nvb_destinations_have(outputs, &in))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: the output would overwrite this input", path);
    return NVB_OK;
}

nvb_status nvb_destinations_spare_index(const nvb_destinations *outputs, const char *name,
                                        nvb_error *err) {
    char prefix[NVB_BT2_PATH_BYTES], path[NVB_BT2_PATH_BYTES];
    bool large = false;
    if (nvb_bt2_find(name, prefix, &large, NULL) != NVB_OK)
        return nvb_destinations_spare(outputs, name, err); /* It may be FASTA. */
    for (int i = 0; i < 2 * NVB_BT2_FILES; i++)
        if (nvb_bt2_path(prefix, i % NVB_BT2_FILES, i >= NVB_BT2_FILES, path, NULL) == NVB_OK)
            NVB_TRY(nvb_destinations_spare(outputs, path, err));
    return NVB_OK;
}

void nvb_destinations_free(nvb_destinations *outputs) { free(outputs->items); }
