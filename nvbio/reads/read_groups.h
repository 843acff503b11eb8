/* A header's @RG lines: each ID once, and in a line each field once. */
#pragma once
#include "nvbio/base.h"

/* Start from all zeros. */
typedef struct {
    char *text; /* The lines, each ending in a newline; NULL if there is none. */
    size_t size;
    void *ids; /* A tsearch tree. */
} nvb_read_groups;

/* Adds a line from its ID and its other fields, of which the last of each name counts. Refuses what
 * SAM cannot hold, and an ID that another line has, unless the two are the same. */
NVB_NODISCARD nvb_status nvb_read_groups_add(nvb_read_groups *groups, const char *id,
                                             const char *const *fields, size_t count,
                                             nvb_error *err);

/* Adds the @RG lines of a header's text. */
NVB_NODISCARD nvb_status nvb_read_groups_copy(nvb_read_groups *groups, const char *header,
                                              nvb_error *err);

bool nvb_read_groups_have(const nvb_read_groups *groups, const char *id);
void nvb_read_groups_free(nvb_read_groups *groups);
