/* A batch is of single reads or of pairs. Where a file mixes them, each kind is mapped by itself,
 * and their records are interleaved back into the file's order. */
#pragma once
#include "nvbio/mapper/report.h"

/* The mapped templates of one kind, and how far they have been taken. */
typedef struct {
    nvb_mapped mapped;
    uint64_t taken;
    size_t taken_bytes;
} nvb_cursor;

/* Takes templates in the order of *is_pair, and moves that on, until the one at `end` or one that
 * has not been mapped. The two cursors are of single reads and of pairs. The records go to
 * `staging`.
 */
NVB_NODISCARD nvb_status nvb_interleave(nvb_cursor *cursors, const bool **is_pair, const bool *end,
                                        nvb_device *device, nvb_buffer *staging,
                                        nvb_records *interleaved, nvb_error *err);
