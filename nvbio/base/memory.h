#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

/* Bytes of host memory that can be had without swapping or passing the container's limit. */
uint64_t nvb_available_memory(void);

/* Uninitialised memory, aligned to 256 bytes and on huge pages when it is large. Release it with
 * free(). Returns NULL on failure. */
void *nvb_aligned_alloc(size_t bytes);

NVB_END_DECLS
