/* One band to a thread, with a whole row in registers. */
#include "nvbio/align/aligners.h"
#include "nvbio/align/band_cells.h"
#include "nvbio/align/banded_kernels.h"

namespace {

constexpr int32_t FORBIDDEN = 1 << 24;

/* Byte b of the pair is the row's score against genome base b, Ns and walls included. */
__device__ uint2 row_scores(const nvb_scoring &scoring, uint32_t base, uint32_t quality) {
    const int32_t cost = base == NVB_N ? scoring.unknown : nvb_mismatch_cost(&scoring, quality);
    uint32_t bases = uint8_t(-cost) * 0x01010101U;
    if (base != NVB_N) bases ^= uint32_t{uint8_t(-cost ^ scoring.match)} << (8 * base);
    return {bases, uint8_t(-scoring.unknown) | uint32_t{uint8_t(-NVB_WALL_COST)} << 8};
}

__device__ int32_t plus_signed_byte(int32_t sum, uint32_t bytes, int which) {
#if __CUDA_ARCH__ >= 610
    return __dp4a(int32_t(bytes), 1 << (8 * which), sum);
#else
    return sum + int8_t(bytes >> (8 * which));
#endif
}

/* The genome bases under a row, four bits each, ready to select from row_scores. */
template <int WIDTH> struct band_window {
    uint32_t words[WIDTH / 8];

    __device__ void slide(uint32_t base) {
#pragma unroll
        for (int w = 0; w < WIDTH / 8; w++)
            words[w] = __funnelshift_r(words[w], w + 1 < WIDTH / 8 ? words[w + 1] : base, 4);
    }
};

template <int WIDTH, bool LOCAL, bool TRACE>
__device__ nvb_band_end fill_band(const nvb_align_problem &problem, const nvb_band &band,
                                  uint32_t last_row, nvb_trace trace) {
    const nvb_scoring &scoring = problem.scoring;
    const nvb_string string = nvb_string_at(&problem.strings, band.string);
    nvb_band_reader reader = nvb_read_band(&band);
    band_window<WIDTH> window = {};
    for (int j = 1; j < WIDTH; j++) window.slide(nvb_next_base(&reader, &problem.genome, &band));

    int32_t best[WIDTH], insertions[WIDTH];
    const int first_start = LOCAL ? 0 : nvb_first_start(&band);
#pragma unroll
    for (int j = 0; j < WIDTH; j++) {
        best[j] = j >= first_start ? 0 : -FORBIDDEN;
        insertions[j] = -FORBIDDEN;
    }

    nvb_band_end end = {-FORBIDDEN, 0, 0};
    uint64_t bases = 0, unknown = 0;
    for (uint32_t row = 0; row <= last_row; row++, bases >>= 2, unknown >>= 2) {
        if (row % NVB_BASES_PER_WORD == 0) {
            bases = string.bases[row / NVB_BASES_PER_WORD];
            unknown = string.unknown[row / NVB_BASES_PER_WORD];
        }
        window.slide(nvb_next_base(&reader, &problem.genome, &band));
        const uint2 table = row_scores(scoring, unknown & 1 ? uint32_t{NVB_N} : uint32_t(bases) & 3,
                                       nvb_string_quality(&string, row));
        /* A barred gap is only made dear, which needs no branch. */
        const int32_t deletion_extend =
            nvb_gaps_allowed(&scoring, row, string.length) ? scoring.deletion.extend : FORBIDDEN;
        const int32_t insertion_extend = nvb_gaps_allowed(&scoring, row + 1, string.length)
                                             ? scoring.insertion.extend
                                             : FORBIDDEN;
        const int32_t deletion_first = deletion_extend + scoring.deletion.open;
        const int32_t insertion_first = insertion_extend + scoring.insertion.open;

        int32_t deletion = -FORBIDDEN, highest = 0; /* `highest` is score * WIDTH + column. */
        uint32_t scores = 0, bits[WIDTH / 8] = {};
#pragma unroll
        for (int j = 0; j < WIDTH; j++) {
            if (j % 4 == 0)
                scores = __byte_perm(table.x, table.y, window.words[j / 8] >> (j % 8 * 4));
            const int32_t diagonal = plus_signed_byte(best[j], scores, j % 4);
            const int32_t insertion = j + 1 < WIDTH ? insertions[j + 1] : -FORBIDDEN;
            const int32_t cell = LOCAL ? __vimax3_s32_relu(diagonal, deletion, insertion)
                                       : __vimax3_s32(diagonal, deletion, insertion);
            if (TRACE)
                bits[j / 8] |=
                    (nvb_cell_origin(cell, best[j], diagonal, deletion, insertion, LOCAL) |
                     nvb_open_gaps(&scoring, cell, deletion, insertion))
                    << (j % 8 * 4);
            best[j] = cell;
            deletion = __viaddmax_s32(deletion, -deletion_extend, cell - deletion_first);
            insertions[j] = __viaddmax_s32(insertion, -insertion_extend, cell - insertion_first);
            if (LOCAL && !TRACE) highest = max(highest, cell * WIDTH + j);
        }
        if (LOCAL && !TRACE && highest / WIDTH >= end.score)
            end = {highest / WIDTH, row, uint32_t(highest % WIDTH)};
#pragma unroll
        for (int w = 0; TRACE && w < WIDTH / 8; w += 4)
            *reinterpret_cast<uint4 *>(nvb_trace_unit(trace, row, 8 * w)) = {
                bits[w], bits[w + 1], bits[w + 2], bits[w + 3]};
    }
    if (!LOCAL && !TRACE) {
        const int past_last_end = nvb_past_last_end(&band, string.length);
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
            if (j < past_last_end && best[j] >= end.score) end = {best[j], last_row, uint32_t(j)};
    }
    return nvb_checked_end(end, LOCAL, -FORBIDDEN / 2);
}

template <int WIDTH, bool LOCAL>
__global__ void score_bands_kernel(const NVB_GRID_CONSTANT nvb_band_batch batch) {
    for (uint64_t i = nvb_thread_index(); i < batch.count; i += nvb_thread_count()) {
        const uint32_t b = batch.chosen[i];
        const nvb_band band = batch.bands[b];
        batch.ends[b] = fill_band<WIDTH, LOCAL, false>(batch.problem, band,
                                                       nvb_band_rows(&batch, &band) - 1, {});
    }
}

/* Each thread of the grid has room for one trace, interleaved row by row with the others'. */
template <int WIDTH, bool LOCAL>
__global__ void trace_bands_kernel(const NVB_GRID_CONSTANT nvb_band_batch batch, uint16_t *units) {
    constexpr size_t units_per_row = WIDTH / NVB_CELLS_PER_UNIT;
    const nvb_trace trace = {units + nvb_thread_index() * units_per_row,
                             nvb_thread_count() * units_per_row, 1};
    for (uint64_t i = nvb_thread_index(); i < batch.count; i += nvb_thread_count()) {
        const uint32_t b = batch.chosen[i];
        const nvb_band band = batch.bands[b];
        fill_band<WIDTH, LOCAL, true>(batch.problem, band, batch.ends[b].row, trace);
        nvb_trace_back(&batch, b, trace);
    }
}

template <int WIDTH, bool LOCAL> void launch(nvb_stream *stream, const nvb_band_batch &batch) {
    const cudaStream_t cuda = nvb_cuda_stream(stream);
    unsigned blocks = nvb_grid_for(batch.count);
    if (batch.alignments) {
        constexpr size_t max_trace_bytes = size_t{128} << 20;
        const size_t block_bytes = size_t{NVB_BLOCK_THREADS} * batch.rows * WIDTH / 2;
        blocks = unsigned(NVB_MIN(size_t{blocks}, max_trace_bytes / block_bytes));
        auto *d_units = static_cast<uint16_t *>(nvb_scratch(stream, blocks * block_bytes));
        if (!d_units) return;
        trace_bands_kernel<WIDTH, LOCAL><<<blocks, NVB_BLOCK_THREADS, 0, cuda>>>(batch, d_units);
    } else {
        score_bands_kernel<WIDTH, LOCAL><<<blocks, NVB_BLOCK_THREADS, 0, cuda>>>(batch);
    }
    nvb_cuda_check(stream, cudaGetLastError(), "aligning bands");
}

} // namespace

extern "C" void nvb_align_in_registers(nvb_stream *stream, const nvb_band_batch *batch) {

    const bool local = batch->problem.scoring.local;
    if (batch->width == NVB_BAND_STEP)
        local ? launch<NVB_BAND_STEP, true>(stream, *batch)
              : launch<NVB_BAND_STEP, false>(stream, *batch);
    else
        local ? launch<2 * NVB_BAND_STEP, true>(stream, *batch)
              : launch<2 * NVB_BAND_STEP, false>(stream, *batch);
}
