/* Where a run's outputs go, so that none overwrites another or an input, under any name. */
#pragma once
#include <linux/limits.h>
#include <sys/stat.h>

#include "nvbio/base.h"

/* A file, or if that is not there yet, a name in a folder. */
typedef struct {
    struct stat info;
    char name[NAME_MAX + 1];
} nvb_destination;

/* Start from all zeros. */
typedef struct {
    nvb_destination *items;
    size_t count;
} nvb_destinations;

/* These three add outputs, with the names that they have while they are written. "-" is standard
 * output. Only an index may be named like one. */
NVB_NODISCARD nvb_status nvb_destinations_add(nvb_destinations *outputs, const char *path,
                                              nvb_error *err);
NVB_NODISCARD nvb_status nvb_destinations_add_index(nvb_destinations *outputs, const char *prefix,
                                                    nvb_error *err);
/* The indexes that a BAM or CRAM file gets or replaces. */
NVB_NODISCARD nvb_status nvb_destinations_add_beside(nvb_destinations *outputs, const char *path,
                                                     nvb_error *err);

/* These two fail if an input is among the outputs. "-" is standard input, and a file that does not
 * exist is at no risk. They open nothing: that would disturb a named pipe. */
NVB_NODISCARD nvb_status nvb_destinations_spare(const nvb_destinations *outputs, const char *path,
                                                nvb_error *err);
NVB_NODISCARD nvb_status nvb_destinations_spare_index(const nvb_destinations *outputs,
                                                      const char *name, nvb_error *err);

bool nvb_destinations_have(const nvb_destinations *outputs, const struct stat *file);
void nvb_destinations_free(nvb_destinations *outputs);

static inline bool nvb_is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
