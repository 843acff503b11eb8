#include "nvbio/fmindex/matrix.h"

#include "nvbio/fmindex/matrix_kernels.h"
#include "nvbio/parallel/groups.h"

nvb_bit_block *nvb_bits_alloc(nvb_stream *stream, uint64_t length, nvb_buffer *out) {
    const size_t bytes = nvb_bit_blocks(length) * sizeof(nvb_bit_block);
    nvb_fill(stream, nvb_stream_alloc(stream, bytes, out), 0, bytes);
    return out->data;
}

uint64_t nvb_bits_count(nvb_stream *stream, nvb_bit_block *d_bits, uint64_t length) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_ones_args args = {.bits = d_bits, .blocks = nvb_bit_blocks(length)};
    const uint64_t chunks = nvb_divide_up(args.blocks, NVB_BIT_BLOCKS_PER_CHUNK);
    args.counts = NVB_SCRATCH(stream, uint32_t, chunks);
    nvb_count_ones_each(stream, &args, chunks);
    const nvb_groups sums = nvb_scan(stream, args.counts, chunks);
    args.offsets = sums.offsets;
    nvb_store_ones_each(stream, &args, chunks);
    nvb_scratch_release(stream, mark);
    return sums.total;
}

nvb_matrix nvb_matrix_build(nvb_stream *stream, uint16_t *d_values, uint64_t length,
                            uint32_t levels, nvb_buffer *memory) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const uint64_t blocks = nvb_bit_blocks(length);
    nvb_level_args args = {.matrix = {.length = length, .blocks = blocks, .levels = levels},
                           .values = d_values,
                           .sorted = NVB_SCRATCH(stream, uint16_t, length)};
    args.matrix.bits = nvb_stream_alloc(stream, levels * blocks * sizeof(nvb_bit_block), memory);
    for (; args.level < levels && nvb_stream_ok(stream); args.level++) {
        nvb_pack_level_each(stream, &args, 3 * blocks);
        args.matrix.zeros[args.level] =
            length - nvb_bits_count(stream, args.matrix.bits + args.level * blocks, length);
        if (args.level + 1 < levels) nvb_sort_level_each(stream, &args, length);
        uint16_t *spare = args.values;
        args.values = args.sorted;
        args.sorted = spare;
    }
    nvb_scratch_release(stream, mark);
    return args.matrix;
}
