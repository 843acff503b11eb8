/* Runs strips.h on a GPU: two pairs to a thread. */
#include "nvbio/align/lanes_halves.h"

#include "nvbio/align/band_cells.h"
#include "nvbio/align/pair_kernels.h"
#include "nvbio/align/strips.h"

namespace {

template <score_lookup LOOKUP, bool LOCAL, bool TRACING>
__global__ void __launch_bounds__(NVB_BLOCK_THREADS, TRACING ? 2 : 3)
    strips_kernel(const NVB_GRID_CONSTANT nvb_pair_batch batch,
                  const NVB_GRID_CONSTANT strip_layout layout, lanes *room, uint64_t workers,
                  uint64_t *claimed) {
    const uint64_t worker = nvb_thread_index();
    if (worker >= workers) return;
    for (uint64_t first; (first = LANES * nvb_atomic_add(claimed, 1)) < batch.totals.count;)
        align_group(&batch, &layout, room, worker, first, {LOOKUP, LOCAL, TRACING});
}

template <score_lookup LOOKUP, bool LOCAL> auto kernel_in_mode(const nvb_pair_batch &batch) {
    return batch.tracing ? strips_kernel<LOOKUP, LOCAL, true> : strips_kernel<LOOKUP, LOCAL, false>;
}

template <score_lookup LOOKUP> auto kernel_by(const nvb_pair_batch &batch) {
    return batch.scoring.local ? kernel_in_mode<LOOKUP, true>(batch)
                               : kernel_in_mode<LOOKUP, false>(batch);
}

} // namespace

/* Every thread needs memory of its own, so there are no more than the GPU can run at once. */
extern "C" void nvb_align_in_halves(nvb_stream *stream, const nvb_pair_batch *batch) {
    const score_lookup lookup = lookup_for(batch);
    const auto kernel = lookup == BY_PERMUTING ? kernel_by<BY_PERMUTING>(*batch)
                        : lookup == BY_MATRIX  ? kernel_by<BY_MATRIX>(*batch)
                                               : kernel_by<BY_COMPARING>(*batch);
    const cudaStream_t cuda = nvb_cuda_stream(stream);
    int processors = 0, blocks = 0;
    cudaError_t result =
        cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, stream->device->which);
    if (result == cudaSuccess)
        result =
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, NVB_BLOCK_THREADS, 0);
    if (!nvb_cuda_check(stream, result, "aligning pairs")) return;

    const strip_layout layout = lay_out_strips(batch);
    uint64_t workers = uint64_t{NVB_BLOCK_THREADS} * processors * blocks;
    uint64_t *d_claimed = NVB_ZEROED(stream, uint64_t, 1);
    lanes *d_room = room_for_strips(stream, batch, &layout, &workers);
    if (!d_room) return;
    kernel<<<nvb_grid_for(workers), NVB_BLOCK_THREADS, 0, cuda>>>(*batch, layout, d_room, workers,
                                                                  d_claimed);
    nvb_cuda_check(stream, cudaGetLastError(), "aligning pairs");
}
