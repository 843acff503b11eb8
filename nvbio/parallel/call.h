/* What a public function does round its work, which keeps to a stream's sticky failure. */
#pragma once
#include "nvbio/parallel/groups.h"
NVB_BEGIN_DECLS

/* Waits, releases the scratch memory taken since `mark`, and reports the stream's failure. */
NVB_NODISCARD nvb_status nvb_end_call(nvb_stream *stream, nvb_scratch_level mark, nvb_error *err);

/* Makes lasting lists of `count` groups, with room for their items. Returns out->items.data. */
void *nvb_make_lists(nvb_stream *stream, nvb_groups groups, uint64_t count, size_t item_bytes,
                     nvb_lists *out);

/* As nvb_end_call, and on failure frees the lists. */
NVB_NODISCARD nvb_status nvb_end_call_with(nvb_stream *stream, nvb_scratch_level mark,
                                           nvb_lists *out, nvb_error *err);

NVB_END_DECLS
