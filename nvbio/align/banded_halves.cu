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

/* Each thread of the grid has room for two traces, interleaved row by row. */
template <int WIDTH, bool LOCAL>
__global__ void __launch_bounds__(NVB_BLOCK_THREADS, WIDTH <= 32 ? 3 : 2)
    trace_halves_kernel(const NVB_GRID_CONSTANT nvb_band_batch batch, halves_line_part *lines) {
    constexpr int PARTS = WIDTH / HALVES_PART_CELLS;
    for (uint64_t first = 2 * nvb_thread_index(); first < batch.count;
         first += 2 * nvb_thread_count())
        trace_in_halves(&batch, first, {WIDTH, false, LOCAL}, lines + nvb_thread_index() * PARTS,
                        nvb_thread_count() * PARTS);
}

template <int WIDTH> auto for_traces(bool local) {
    return local ? trace_halves_kernel<WIDTH, true> : trace_halves_kernel<WIDTH, false>;
}

void trace(nvb_stream *stream, const nvb_band_batch &batch) {
    const size_t block_bytes = size_t{NVB_BLOCK_THREADS} * batch.rows * batch.width;
    const size_t room = NVB_MIN(stream->scratch_limit / 8, uint64_t{256} << 20);
    const size_t blocks =
        NVB_MIN(nvb_grid_for(nvb_divide_up(batch.count, 2)), nvb_divide_up(room, block_bytes));
    auto *d_lines = static_cast<halves_line_part *>(nvb_scratch(stream, blocks * block_bytes));
    if (!d_lines) return;
    const bool local = batch.problem.scoring.local;
    const auto kernel = batch.width == NVB_BAND_STEP ? for_traces<NVB_BAND_STEP>(local)
                                                     : for_traces<2 * NVB_BAND_STEP>(local);
    kernel<<<unsigned(blocks), NVB_BLOCK_THREADS, 0, nvb_cuda_stream(stream)>>>(batch, d_lines);
    nvb_cuda_check(stream, cudaGetLastError(), "tracing bands");
}

template <int WIDTH> auto for_reads(bool local) {
    return local ? halves_kernel<WIDTH, false, true> : halves_kernel<WIDTH, false, false>;
}

} // namespace

extern "C" void nvb_score_in_halves(nvb_stream *stream, const nvb_band_batch *batch) {
    if (batch->tracing) return trace(stream, *batch);
    constexpr int STEP = NVB_THREAD_DIAGONALS;
    const bool local = batch->problem.scoring.local;
    const auto kernel = batch->bands
                            ? (batch->width == NVB_BAND_STEP ? for_reads<NVB_BAND_STEP>(local)
                                                             : for_reads<2 * NVB_BAND_STEP>(local))
                        : batch->width <= STEP     ? halves_kernel<STEP, true, false>
                        : batch->width <= 2 * STEP ? halves_kernel<2 * STEP, true, false>
                                                   : halves_kernel<3 * STEP, true, false>;
    kernel<<<nvb_grid_on(stream, nvb_divide_up(batch->count, 2)), NVB_BLOCK_THREADS, 0,
             nvb_cuda_stream(stream)>>>(*batch);
    nvb_cuda_check(stream, cudaGetLastError(), "aligning bands");
}
