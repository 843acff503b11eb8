#include "nvbio/parallel/call.h"

#include <inttypes.h>

#include "nvbio/device/backend.h"

nvb_status nvb_end_call(nvb_stream *stream, nvb_scratch_level mark, nvb_error *err) {
    const nvb_status status = nvb_stream_finish(stream, err);
    nvb_scratch_release(stream, mark);
    return status;
}

void *nvb_make_lists(nvb_stream *stream, nvb_groups groups, uint64_t count, size_t item_bytes,
                     nvb_lists *out) {
    *out = (nvb_lists){.count = count, .total = groups.total};
    nvb_upload(stream, groups.offsets, (count + 1) * sizeof *groups.offsets, &out->offsets);
    return nvb_stream_alloc(stream, groups.total * item_bytes, &out->items);
}

nvb_status nvb_end_call_with(nvb_stream *stream, nvb_scratch_level mark, nvb_lists *out,
                             nvb_error *err) {
    const nvb_status status = nvb_end_call(stream, mark, err);
    if (status != NVB_OK) nvb_lists_free(out);
    return status;
}

void nvb_lists_free(nvb_lists *lists) {
    nvb_buffer_free(&lists->offsets);
    nvb_buffer_free(&lists->items);
    *lists = (nvb_lists){0};
}

nvb_status nvb_stream_copy(nvb_stream *stream, void *to, const void *from, size_t bytes,
                           nvb_error *err) {
    nvb_copy(stream, to, from, bytes);
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_buffer_upload(nvb_stream *stream, const void *from, size_t bytes, nvb_buffer *out,
                             nvb_error *err) {
    nvb_upload(stream, from, bytes, out);
    const nvb_status status = nvb_stream_finish(stream, err);
    if (status != NVB_OK) nvb_buffer_free(out);
    return status;
}

nvb_status nvb_check_owner(const nvb_stream *stream, const nvb_buffer *memory, const char *what,
                           nvb_error *err) {
    if (nvb_stream_device(stream) == memory->device) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "the %s is on another device than the stream", what);
}

void nvb_check_device(nvb_stream *stream, const nvb_buffer *index_memory) {
    if (nvb_stream_ok(stream))
        stream->status = nvb_check_owner(stream, index_memory, "index", &stream->error);
}

void nvb_check_fault(nvb_stream *stream, const uint64_t *d_fault, const char *noun,
                     const char *complaint) {
    uint64_t fault = 0;
    nvb_fetch(stream, &fault, d_fault, sizeof fault);
    if (fault)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "%s %" PRIu64 " %s", noun, ~fault, complaint);
}
