/* Collects alignment batches on the host, as columns. */
#pragma once
#include <htslib/kstring.h>

#include "nvbio/output/table_kernels.h"

/* Start from all zeros. */
struct nvb_table {
    kstring_t columns[NVB_COLUMNS], lists[NVB_TABLE_LISTS];
    bool omits_md;
};

/* Makes room in an empty table, if it can. Large columns are then on huge pages, and need not move.
 */
void nvb_table_expect(nvb_table *table, uint64_t rows);

/* Failure is the stream's, and leaves the table's rows as they were. */
void nvb_table_append(nvb_table *table, nvb_stream *stream, const nvb_record_context *context,
                      const nvb_alignment_batch *alignments);

/* Calls `take` for each row, and empties the table. */
void nvb_table_drain(nvb_table *table, nvb_mapping_fn *take, void *context);

/* Moves the rows of `more` to the table's end. Returns false if memory runs out. */
bool nvb_table_take(nvb_table *table, nvb_table *more);
