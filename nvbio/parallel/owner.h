#pragma once
#include "nvbio/base/error.h"
#include "nvbio/device.h"

/* Refuses a stream that is not on the device where a caller's object, `what`, has its memory. */
static inline nvb_status nvb_check_owner(const nvb_stream *stream, const nvb_buffer *memory,
                                         const char *what, nvb_error *err) {
    if (nvb_stream_device(stream) == memory->device) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "the %s was built on another device than the stream's",
                    what);
}
