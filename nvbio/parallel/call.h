/* What a public function does round its work, which keeps to a stream's sticky failure. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/device.h"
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

/* These two refuse a stream that is not on the device where a caller's object, `what`, has its
 * memory. The second fails the stream. */
NVB_NODISCARD nvb_status nvb_check_owner(const nvb_stream *stream, const nvb_buffer *memory,
                                         const char *what, nvb_error *err);
void nvb_check_device(nvb_stream *stream, const nvb_buffer *index_memory);

/* Keeps the first item of a batch that a kernel could not take. */
static inline uint64_t *nvb_new_fault(nvb_stream *stream) {
    return NVB_ZEROED(stream, uint64_t, 1);
}
NVB_HD void nvb_note_fault(uint64_t *fault, uint64_t item) { nvb_atomic_max(fault, ~item); }

/* If there was one, fails the stream with "`noun` N `complaint`". */
void nvb_check_fault(nvb_stream *stream, const uint64_t *d_fault, const char *noun,
                     const char *complaint);

/* A list's size as a scan takes it. One that is too large is its owner's fault. */
NVB_HD uint32_t nvb_list_size(uint64_t size, uint64_t *fault, uint64_t owner) {
    if (size <= UINT32_MAX) return (uint32_t)size;
    nvb_note_fault(fault, owner);
    return 0;
}
#define NVB_LIST_TOO_LONG "has 2^32 or more matches to list"

NVB_END_DECLS
