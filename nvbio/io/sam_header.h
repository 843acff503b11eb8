#pragma once
#include "nvbio/io/index_load.h"

typedef struct {
    const char *read_group_id; /* NULL for no @RG line. */
    const char *const *read_group_fields;
    size_t read_group_field_count;
    bool is_sorted;
    const char *program, *version;
    const char *const *arguments; /* The command line, ending in NULL. */
} nvb_header_options;

/* The header's text, which the caller frees. Refuses a read group that SAM cannot hold. */
NVB_NODISCARD nvb_status nvb_sam_header(const nvb_index *index, const nvb_header_options *options,
                                        char **text, nvb_error *err);
