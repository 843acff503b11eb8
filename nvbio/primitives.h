/* Sort, scan and compaction of whole arrays on a device. */
#pragma once
#include "nvbio/device.h"
NVB_BEGIN_DECLS

/* Sorts keys in place, smallest first. `d_values` may be NULL; else each goes with its key, and
 * equal keys keep their order. On failure both arrays are in no known state. */
NVB_API NVB_NODISCARD nvb_status nvb_sort(nvb_stream *stream, uint64_t *d_keys, uint64_t *d_values,
                                          uint64_t count, nvb_error *err);

/* Writes count + 1 sums: the sum at i is of the sizes before i, so the last is the total. */
NVB_API NVB_NODISCARD nvb_status nvb_exclusive_scan(nvb_stream *stream, const uint32_t *d_sizes,
                                                    uint64_t count, uint64_t *d_sums,
                                                    nvb_error *err);

/* Copies the values whose flag is not 0, in order, to another array with room for them, and sets
 * *kept to their number. With `d_values` NULL it writes their positions instead. */
NVB_API NVB_NODISCARD nvb_status nvb_compact(nvb_stream *stream, const uint64_t *d_values,
                                             const uint8_t *d_flags, uint64_t count,
                                             uint64_t *d_out, uint64_t *kept, nvb_error *err);

NVB_END_DECLS
