#pragma once
#include "nvbio/index/load.h"

typedef struct {
    const char *read_groups; /* @RG lines, or NULL. */
    bool is_sorted;
    const char *program, *version;
    const char *const *arguments; /* The command line, ending in NULL. */
} nvb_header_options;

/* The header's text, which the caller frees. Refuses a contig that SAM cannot name. */
NVB_NODISCARD nvb_status nvb_sam_header(const nvb_index *index, const nvb_header_options *options,
                                        char **text, nvb_error *err);
