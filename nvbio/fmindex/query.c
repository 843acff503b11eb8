#include "nvbio/fmindex/query.h"

#include <inttypes.h>

void nvb_check_device(nvb_stream *stream, const nvb_buffer *memory) {
    if (memory->device != nvb_stream_device(stream))
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "the index is not on the stream's device");
}

uint64_t *nvb_new_fault(nvb_stream *stream) {
    uint64_t *d_fault = NVB_SCRATCH(stream, uint64_t, 1);
    nvb_fill(stream, d_fault, 0, sizeof *d_fault);
    return d_fault;
}

void nvb_check_fault(nvb_stream *stream, const uint64_t *d_fault, const char *noun,
                     const char *complaint) {
    uint64_t fault = 0;
    nvb_fetch(stream, &fault, d_fault, sizeof fault);
    if (fault)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "%s %" PRIu64 " %s", noun, ~fault, complaint);
}
