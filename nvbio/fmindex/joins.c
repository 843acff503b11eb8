#include "nvbio/fmindex/joins.h"

#include "nvbio/fmindex/joins_kernels.h"

uint64_t nvb_joins_bytes(uint64_t length, uint64_t runs) {
    const uint64_t near = NVB_MIN(length, (runs - 1) * NVB_JOIN_REACH);
    if (near == 0) return 0;
    return (nvb_bit_blocks(length) + NVB_JOIN_BITS * nvb_bit_blocks(near)) * sizeof(nvb_bit_block) +
           2 * near * sizeof(uint16_t) + runs * sizeof(uint64_t);
}

void nvb_joins_init(nvb_joins *joins, nvb_stream *stream, const nvb_fm_view *fm,
                    const nvb_genome_view *genome) {
    if (genome->run_count <= 1) return;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const uint64_t rows = fm->length + 1;
    nvb_joins_args args = {*fm, *genome, NVB_ZEROED(stream, uint64_t, genome->run_count),
                           nvb_bits_alloc(stream, rows, &joins->near), NULL};
    nvb_record_anchor_each(stream, &args, (fm->length >> fm->sample_shift) + 1);
    nvb_walk_joins_each(stream, &args, genome->run_count + 1);
    const uint64_t count = nvb_bits_count(stream, args.near, rows);
    args.distances = NVB_SCRATCH(stream, uint16_t, count);
    nvb_walk_joins_each(stream, &args, genome->run_count + 1);
    joins->view = (nvb_joins_view){args.near, nvb_matrix_build(stream, args.distances, count,
                                                               NVB_JOIN_BITS, &joins->distances)};
    nvb_scratch_release(stream, mark);
    nvb_scratch_trim(stream);
}

void nvb_joins_free(nvb_joins *joins) {
    nvb_buffer_free(&joins->near);
    nvb_buffer_free(&joins->distances);
}
