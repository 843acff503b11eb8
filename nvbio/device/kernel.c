#include "nvbio/device/kernel.h"

#include "nvbio/device/backend.h"

void nvb_dispatch(nvb_stream *stream, nvb_range_fn *on_host, nvb_launch_fn *on_gpu,
                  const void *args, uint64_t count) {
    if (count == 0 || !nvb_stream_ok(stream)) return;
    if (nvb_stream_on_gpu(stream))
        on_gpu(stream, args, count);
    else
        nvb_parallel_for(stream->threads, count, on_host, args);
}
