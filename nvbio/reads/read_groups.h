/* A header's @RG lines: each ID once, and in a line each field once. */
#pragma once
#include "nvbio/base.h"

#define NVB_UNKNOWN_LIBRARY "Unknown Library"
enum { NVB_MAX_READ_GROUPS = UINT16_MAX - 1 };

typedef struct {
    uint16_t number;         /* From 1, in the order of the lines. */
    uint16_t library_number; /* That of the first group with its library; 0 for the unknown one. */
    char *library, *sample;  /* LB and SM, or NULL. */
    char *id;
} nvb_read_group;

/* Start from all zeros. */
typedef struct {
    char *text; /* The lines, each ending in a newline; NULL if there is none. */
    size_t size;
    nvb_read_group **items;
    uint16_t count;
    void *by_id; /* A tsearch tree. */
} nvb_read_groups;

/* Adds a line from its ID and its other fields, of which the last of each name counts. Refuses what
 * SAM cannot hold, and an ID that another line has, unless the two are the same. */
NVB_NODISCARD nvb_status nvb_read_groups_add(nvb_read_groups *groups, const char *id,
                                             const char *const *fields, size_t count,
                                             nvb_error *err);

/* The same for a whole line as a user types it, where \t may stand for a tab. */
NVB_NODISCARD nvb_status nvb_read_groups_parse(nvb_read_groups *groups, const char *typed,
                                               uint16_t *number, nvb_error *err);

/* Adds the @RG lines of a header's text. */
NVB_NODISCARD nvb_status nvb_read_groups_copy(nvb_read_groups *groups, const char *header,
                                              nvb_error *err);

uint16_t nvb_find_read_group(const nvb_read_groups *groups, const char *id); /* 0 if none has it. */

/* The SM that all of them have, or NULL. */
const char *nvb_only_sample(const nvb_read_groups *groups);

void nvb_read_groups_free(nvb_read_groups *groups);
