#include "nvbio/codec/bgzf.h"

#include "nvbio/codec/bgzf_kernels.h"
#include "nvbio/parallel/groups.h"

nvb_bgzf_blocks nvb_bgzf_compress(nvb_stream *stream, const char *d_bytes, uint64_t size) {
    const uint64_t blocks = nvb_divide_up(size, NVB_BGZF_BLOCK_BYTES);
    const uint64_t segments = nvb_divide_up(size, NVB_BGZF_SEGMENT_BYTES);
    nvb_bgzf_args args = {.bytes = (const uint8_t *)d_bytes,
                          .size = size,
                          .tokens = NVB_SCRATCH(stream, uint16_t, size),
                          .segments = NVB_SCRATCH(stream, nvb_bgzf_segment, segments),
                          .plans = NVB_SCRATCH(stream, nvb_bgzf_plan, blocks),
                          .sizes = NVB_SCRATCH(stream, uint32_t, blocks)};
    nvb_bgzf_hint_each(stream, &args, blocks);
    nvb_bgzf_parse_each(stream, &args, segments);
    nvb_bgzf_plan_block_each(stream, &args, blocks);
    const nvb_groups layout = nvb_scan(stream, args.sizes, blocks);

    const uint64_t words = nvb_divide_up(layout.total, sizeof *args.out);
    args.offsets = layout.offsets;
    args.out = NVB_ZEROED(stream, uint64_t, words);
    nvb_bgzf_write_each(stream, &args, segments);
    nvb_bgzf_frame_each(stream, &args, blocks);
    nvb_stream_wait(stream);
    if (!nvb_stream_ok(stream)) return (nvb_bgzf_blocks){0};
    return (nvb_bgzf_blocks){(const char *)args.out, layout.offsets, blocks, layout.total};
}

bool nvb_bgzf_lacks_end_marker(const uint8_t *tail, size_t size) {
    enum { SUBFIELD = 12, BLOCK_SIZE = 16, EMPTY_BLOCK = 28, LENGTH_BYTES = 4 };
    for (const uint8_t *at = tail, *end = tail + size; end - at >= EMPTY_BLOCK; at++)
        if (memcmp(at, "\x1f\x8b\x08\x04", 4) == 0 && memcmp(at + SUBFIELD, "BC\x02", 4) == 0 &&
            nvb_load_bytes(at + BLOCK_SIZE, 2) + 1 == (uint64_t)(end - at))
            return nvb_load_bytes(end - LENGTH_BYTES, LENGTH_BYTES) != 0;
    return false;
}
