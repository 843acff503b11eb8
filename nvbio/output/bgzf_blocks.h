/* Turns bytes into BGZF blocks on the host. */
#pragma once
#include "nvbio/device/stream.h"

/* Start from all zeros, and reuse it. */
typedef struct {
    nvb_buffer bytes;
    uint64_t *offsets; /* Where each block starts, and then `size`. */
    uint64_t count, size;
} nvb_blocks;

enum { NVB_DEVICE_LEVEL = -1 }; /* Our kernel, on the stream. Levels 0 to 9 are htslib's. */

/* `threads` serve htslib, which needs the bytes on the host. */
NVB_NODISCARD nvb_status nvb_blocks_make(nvb_stream *stream, int level, unsigned threads,
                                         const char *bytes, size_t size, bool is_on_device,
                                         nvb_blocks *blocks, nvb_error *err);
void nvb_blocks_free(nvb_blocks *blocks);
