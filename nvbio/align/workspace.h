/* Long strings have large traces, so they take turns in a bounded workspace. */
#pragma once
#include "nvbio/parallel/groups.h"
NVB_BEGIN_DECLS

enum { NVB_WORKSPACE_UNIT = 16 };

/* The items that have the workspace. One that is larger than the bound has it alone. */
typedef struct {
    uint64_t first, count;
    const uint64_t *offsets;
    char *workspace;
} nvb_workspace_batch;

NVB_HD void *nvb_workspace_of(const nvb_workspace_batch *part, uint64_t item) {
    return part->workspace +
           (part->offsets[item] - part->offsets[part->first]) * NVB_WORKSPACE_UNIT;
}

typedef struct {
    nvb_groups sizes;
    uint64_t count, done, units_done;
    nvb_scratch_level mark;
} nvb_workspace_plan;

/* `d_sizes` are in units. */
nvb_workspace_plan nvb_plan_workspace(nvb_stream *stream, const uint32_t *d_sizes, uint64_t count);

/* Releases the last turn's workspace, and returns whether there is another turn. */
bool nvb_next_workspace_batch(nvb_stream *stream, nvb_workspace_plan *plan,
                              nvb_workspace_batch *part);

NVB_END_DECLS
