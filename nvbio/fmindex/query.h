/* What the public searches of both indexes share. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/parallel/call.h"
NVB_BEGIN_DECLS

/* Fails the stream unless an index's memory is on its device. */
void nvb_check_device(nvb_stream *stream, const nvb_buffer *memory);

/* Keeps the first item of a batch that a kernel could not take. */
uint64_t *nvb_new_fault(nvb_stream *stream);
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
