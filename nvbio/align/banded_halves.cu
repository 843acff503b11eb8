/* Runs band_halves.h on a GPU: two bands to a thread. */
#include "nvbio/align/lanes_halves.h"

#include "nvbio/align/band_halves.h"
#include "nvbio/device/kernel.h"

namespace {

template <int WIDTH, bool IS_PAIR, bool LOCAL>
__global__ void __launch_bounds__(NVB_BLOCK_THREADS, WIDTH <= 32 ? 3 : 2)
    halves_kernel(const NVB_GRID_CONSTANT nvb_band_batch batch) {
    for (uint64_t first = 2 * nvb_thread_index(); first < batch.count;
         first += 2 * nvb_thread_count())
        score_in_halves(&batch, first, {WIDTH, IS_PAIR, LOCAL});
}

template <int WIDTH> auto for_reads(bool local) {
    return local ? halves_kernel<WIDTH, false, true> : halves_kernel<WIDTH, false, false>;
}

} // namespace

extern "C" void nvb_score_in_halves(nvb_stream *stream, const nvb_band_batch *batch) {
    constexpr int STEP = NVB_THREAD_DIAGONALS;
    const bool local = batch->problem.scoring.local;
    const auto kernel = batch->bands
                            ? (batch->width == NVB_BAND_STEP ? for_reads<NVB_BAND_STEP>(local)
                                                             : for_reads<2 * NVB_BAND_STEP>(local))
                        : batch->width <= STEP     ? halves_kernel<STEP, true, false>
                        : batch->width <= 2 * STEP ? halves_kernel<2 * STEP, true, false>
                                                   : halves_kernel<3 * STEP, true, false>;
    kernel<<<nvb_grid_for(nvb_divide_up(batch->count, 2)), NVB_BLOCK_THREADS, 0,
             nvb_cuda_stream(stream)>>>(*batch);
    nvb_cuda_check(stream, cudaGetLastError(), "aligning bands");
}
