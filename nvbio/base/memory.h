#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

enum { NVB_HUGE_PAGE = 2 << 20 };

/* Bytes of host memory that can be had without swapping or passing any limit on the process or its
 * group, less some for stacks and I/O buffers. */
uint64_t nvb_available_memory(void);

/* What `ulimit -v` and `ulimit -d` have left, or UINT64_MAX without them. Memory that is only
 * reserved counts against these, such as a thread's stack. */
uint64_t nvb_free_address_space(void);

/* Fails if `needed` is above `limit`, naming both as sizes that a user can type. */
NVB_NODISCARD nvb_status nvb_check_room(const char *kind, uint64_t needed, uint64_t limit,
                                        nvb_error *err);

/* Uninitialised memory, aligned to 256 bytes, or to the pages or huge pages that it fills. Release
 * it with free(). Returns NULL on failure. */
void *nvb_aligned_alloc(size_t bytes);

/* Reads a size as people type it: 800M, 16G or 1.5GiB, in powers of 1024. */
bool nvb_parse_size(const char *text, uint64_t *bytes);

NVB_END_DECLS
