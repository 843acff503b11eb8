/* The GPU's banded kernel, which keeps a band's row in registers. A read's band has one thread. A
 * pair's has as many neighbours as it needs, each one row behind the thread on its left. */
#include <type_traits>

#include "nvbio/align/banded_kernels.h"
#include "nvbio/align/losses_kernels.h"

namespace {

constexpr int32_t FORBIDDEN = 1 << 24;

__device__ int32_t plus_signed_byte(int32_t sum, uint32_t bytes, int which) {
#if __CUDA_ARCH__ >= 610
    return __dp4a(int32_t(bytes), 1 << (8 * which), sum);
#else
    return sum + int8_t(bytes >> (8 * which));
#endif
}

/* The symbols under a row, BITS each. */
template <int WIDTH, int BITS> struct band_window {
    static constexpr int WORDS = WIDTH * BITS / 32;
    uint32_t words[WORDS] = {};

    __device__ void slide(uint32_t symbol) {
#pragma unroll
        for (int w = 0; w < WORDS; w++)
            words[w] = __funnelshift_r(words[w], w + 1 < WORDS ? words[w + 1] : symbol, BITS);
    }
    __device__ uint32_t from(int k) const { return words[k * BITS / 32] >> (k * BITS % 32); }
};

/* Scores a row against symbols of up to 7, four cells to an instruction. */
template <int WIDTH> struct byte_scorer {
    band_window<WIDTH, 4> window;
    uint2 table; /* Byte s is the row's score against symbol s. */
    uint32_t four;

    __device__ int32_t add_score(int32_t sum, int k) {
        if (k % 4 == 0) four = __byte_perm(table.x, table.y, window.from(k));
        return plus_signed_byte(sum, four, k % 4);
    }
};

/* A source yields a band's symbols in order, a row and a column at a time. */
template <int DIAGONALS> struct read_source : byte_scorer<DIAGONALS> {
    static constexpr int WIDTH = DIAGONALS;
    static constexpr bool IS_PAIR = false;
    nvb_band band;
    nvb_string read;
    uint64_t position, bases = 0, unknown = 0, read_bases = 0, read_unknown = 0;

    __device__ read_source(const nvb_band_batch &batch, uint64_t b, int32_t)
        : band(batch.bands[b]), read(nvb_string_at(&batch.problem.strings, band.string)),
          position(band.diagonal) {}

    __device__ void next_column(const nvb_band_batch &batch) {
        if (uint32_t(position - band.diagonal) % NVB_BASES_PER_WORD == 0) {
            bases = nvb_dna_window(batch.problem.genome.bases, position);
            unknown = nvb_genome_unknown(&batch.problem.genome, position);
        }
        const uint32_t base = unknown & 1 ? uint32_t{NVB_N} : uint32_t(bases) & 3;
        this->window.slide(position++ - band.low < band.high - band.low ? base
                                                                        : uint32_t{NVB_WALL});
        bases >>= 2, unknown >>= 2;
    }

    __device__ void next_row(const nvb_band_batch &batch, uint32_t row) {
        const nvb_scoring &scoring = batch.problem.scoring;
        if (row % NVB_BASES_PER_WORD == 0) {
            read_bases = read.bases[row / NVB_BASES_PER_WORD];
            read_unknown = read.unknown[row / NVB_BASES_PER_WORD];
        }
        const int32_t cost = read_unknown & 1
                                 ? scoring.unknown
                                 : nvb_mismatch_cost(&scoring, nvb_string_quality(&read, row));
        const int32_t bonus = nvb_end_bonus(&scoring, row, read.length);
        uint32_t scores = uint8_t(bonus - cost) * 0x01010101U;
        if (!(read_unknown & 1))
            scores ^= uint32_t{uint8_t((bonus - cost) ^ (bonus + scoring.match))}
                      << (8 * (read_bases & 3));
        this->table = {scores, uint8_t(-scoring.unknown) | uint32_t{uint8_t(-NVB_WALL_COST)} << 8};
        read_bases >>= 2, read_unknown >>= 2;
    }
};

/* Yields a string's symbols from `at` on, and `wall` outside it. */
struct symbol_reader {
    nvb_text text;
    uint32_t at, held = 0;
    uint64_t word = 0;

    __device__ uint32_t next(uint32_t wall) {
        const uint32_t bits = nvb_symbol_bits(text.alphabet);
        if (at++ >= uint32_t(text.length)) return wall;
        if (held == 0) word = nvb_text_window(text, at - 1), held = 64;
        const uint32_t symbol = uint32_t(word) & ((1U << bits) - 1);
        word >>= bits, held -= bits;
        return symbol;
    }
};

struct pair_source {
    static constexpr int WIDTH = NVB_THREAD_DIAGONALS;
    static constexpr bool IS_PAIR = true;
    uint32_t pair;
    symbol_reader pattern, text;

    __device__ pair_source(const nvb_band_batch &batch, uint64_t p, int32_t diagonal)
        : pair(uint32_t(p)) {
        pattern = {nvb_pattern_of(&batch.pairs, p), 0};
        text = {nvb_text_of(&batch.pairs, p), uint32_t(diagonal)};
    }
};

/* For texts of DNA, with or without N. */
struct dna_source : pair_source, byte_scorer<NVB_THREAD_DIAGONALS> {
    using pair_source::pair_source;

    __device__ void next_column(const nvb_band_batch &) { window.slide(text.next(NVB_WALL)); }

    __device__ void next_row(const nvb_band_batch &batch, uint32_t row) {
        const nvb_pair_batch &pairs = batch.pairs;
        const uint32_t symbol = pattern.next(0);
        uint64_t scores = 0;
        if (pairs.matrix) {
            for (uint32_t s = 0; s < pairs.text_symbols; s++)
                scores |= uint64_t{uint8_t(pairs.matrix[nvb_matrix_row(&pairs, symbol) + s])}
                          << 8 * s;
        } else {
            const int32_t cost = nvb_pair_mismatch(&pairs, pair, row);
            const uint32_t costs = uint8_t(-cost) * 0x01010101U;
            scores = (uint64_t{costs} << 32 | costs) ^
                     uint64_t { uint8_t(-cost ^ pairs.scoring.match) } << 8 * (symbol & 7);
        }
        table = {uint32_t(scores), uint32_t(scores >> 32)};
    }
};

struct any_source : pair_source {
    using pair_source::pair_source;
    band_window<WIDTH, 16> window;
    const int8_t *scores; /* The matrix's row, or NULL. */
    uint32_t symbol;
    int32_t match, mismatch;

    __device__ void next_column(const nvb_band_batch &batch) {
        const uint32_t other = text.next(NVB_NO_COLUMN);
        window.slide(batch.pairs.matrix ? nvb_matrix_column(&batch.pairs, other) : other);
    }

    __device__ void next_row(const nvb_band_batch &batch, uint32_t row) {
        symbol = pattern.next(0);
        scores = batch.pairs.matrix ? batch.pairs.matrix + nvb_matrix_row(&batch.pairs, symbol)
                                    : nullptr;
        match = batch.pairs.scoring.match;
        mismatch = -nvb_pair_mismatch(&batch.pairs, pair, row);
    }

    __device__ int32_t add_score(int32_t sum, int k) const {
        const uint32_t other = window.from(k) & 0xffff;
        return sum + (scores ? scores[other] : other == symbol ? match : mismatch);
    }
};

/* Fills the diagonals of the nth of a band's threads, for `rows` rows. A pair's whole warp calls it
 * together. */
template <typename Source, bool LOCAL, bool TRACE>
__device__ nvb_band_end fill_band(const nvb_band_batch &batch, uint64_t b, uint32_t rows,
                                  uint32_t nth, uint32_t threads, nvb_trace trace) {
    constexpr int WIDTH = Source::WIDTH;
    constexpr bool IS_PAIR = Source::IS_PAIR;
    const nvb_scoring &scoring = batch.problem.scoring;
    const nvb_frame frame = nvb_band_frame(&batch, b, IS_PAIR);
    const int32_t first = int32_t(nth) * WIDTH, low = frame.low + first;
    Source source(batch, b, low);
#pragma unroll 1
    for (int k = 1; k < WIDTH; k++) source.next_column(batch);

    int32_t best[WIDTH], insertions[WIDTH], caps[WIDTH]; /* Caps keep a pair to its diagonals. */
#pragma unroll
    for (int k = 0; k < WIDTH; k++) {
        caps[k] = low + k <= frame.high ? FORBIDDEN : -FORBIDDEN;
        const bool starts = (LOCAL || low + k >= 0) && (!IS_PAIR || caps[k] > 0);
        best[k] = !starts ? -FORBIDDEN : IS_PAIR ? nvb_band_edge(&batch, low + k, true) : 0;
        insertions[k] = IS_PAIR ? best[k] - nvb_cost_of_gap(scoring.insertion, 1) : -FORBIDDEN;
        if (IS_PAIR)
            asm volatile("" : "+r"(caps[k])); /* Or each would be made anew for each cell. */
    }

    nvb_band_end end = {-FORBIDDEN, 0, 0};
    int32_t deletion = -FORBIDDEN;
    const uint32_t steps = IS_PAIR ? nvb_warp_max(rows) + threads - 1 : rows;
    for (uint32_t step = 0; step < steps; step++) {
        const uint32_t row = step - nth;
        const bool has_row = !IS_PAIR || row < rows;
        if (IS_PAIR) deletion = __shfl_up_sync(~0U, deletion, 1);
        if (nth == 0) deletion = -FORBIDDEN;
        /* A barred gap is only made dear, which needs no branch. */
        const int32_t deletion_extend = IS_PAIR || nvb_gaps_allowed(&scoring, row, frame.rows)
                                            ? scoring.deletion.extend
                                            : FORBIDDEN;
        const int32_t insertion_extend = IS_PAIR || nvb_gaps_allowed(&scoring, row + 1, frame.rows)
                                             ? scoring.insertion.extend
                                             : FORBIDDEN;
        const int32_t deletion_first = deletion_extend + scoring.deletion.open;
        const int32_t insertion_first = insertion_extend + scoring.insertion.open;
        int32_t highest = 0; /* The score times 64, and a number by which the right column wins. */
        uint32_t bits[WIDTH / 8] = {};
        const auto fill_cell = [&](int k, int32_t insertion) {
            const int32_t diagonal = source.add_score(best[k], k);
            int32_t cell = LOCAL ? __vimax3_s32_relu(diagonal, deletion, insertion)
                                 : __vimax3_s32(diagonal, deletion, insertion);
            if (IS_PAIR) cell = min(cell, caps[k]);
            if (TRACE)
                bits[k / 8] |=
                    (nvb_cell_origin(cell, best[k], diagonal, deletion, insertion, LOCAL) |
                     nvb_open_gaps(&scoring, cell, deletion, insertion))
                    << (k % 8 * 4);
            best[k] = cell;
            deletion = __viaddmax_s32(deletion, -deletion_extend, cell - deletion_first);
            insertions[k] = __viaddmax_s32(insertion, -insertion_extend, cell - insertion_first);
            if (LOCAL && !TRACE) highest = max(highest, cell * 64 + (IS_PAIR ? 63 - k : k));
        };
        if (has_row) {
            source.next_column(batch);
            source.next_row(batch, row);
            fill_cell(0, insertions[1]);
        }
        /* The thread on the right has just begun the row above this one. */
        const int32_t from_right = IS_PAIR ? __shfl_down_sync(~0U, insertions[0], 1) : 0;
        if (!has_row) continue;
#pragma unroll
        for (int k = 1; k < WIDTH; k++)
            fill_cell(k, k + 1 < WIDTH       ? insertions[(k + 1) % WIDTH]
                         : nth + 1 < threads ? from_right
                                             : -FORBIDDEN);
        if (LOCAL && !TRACE && nvb_replaces_end(highest / 64, end.score, IS_PAIR))
            end = {highest / 64, row,
                   uint32_t(first + (IS_PAIR ? 63 - highest % 64 : highest % 64))};
        using store = std::conditional_t<WIDTH % 32 == 0, uint4, uint32_t>;
#pragma unroll
        for (int w = 0; TRACE && w < WIDTH / 8; w += sizeof(store) / 4) {
            store words;
            memcpy(&words, bits + w, sizeof words);
            *reinterpret_cast<store *>(nvb_trace_unit(trace, row, first + 8 * w)) = words;
        }
    }
    if (!LOCAL && !TRACE) {
        const int from = nvb_first_band_end(&batch, &frame, IS_PAIR) - first,
                  past = nvb_past_last_end(&frame) - first;
#pragma unroll
        for (int k = 0; k < WIDTH; k++)
            if (k >= from && k < past && nvb_replaces_end(best[k], end.score, IS_PAIR))
                end = {best[k], rows - 1, uint32_t(first + k)};
    }
    return end;
}

/* Gives a pair's first thread the first of the best ends. */
__device__ nvb_band_end join_ends(nvb_band_end end, uint32_t threads) {
    const nvb_band_end own = end;
    for (uint32_t t = 1; t < threads; t++) {
        const nvb_band_end other = {__shfl_down_sync(~0U, own.score, t),
                                    __shfl_down_sync(~0U, own.row, t),
                                    __shfl_down_sync(~0U, own.column, t)};
        if (other.score > end.score || (other.score == end.score && other.row < end.row))
            end = other;
    }
    return end;
}

/* Each thread of the grid has room for its part of one trace, interleaved row by row. */
template <typename Source, bool LOCAL, bool TRACE>
__global__ void bands_kernel(const NVB_GRID_CONSTANT nvb_band_batch batch, uint32_t sharers,
                             uint16_t *units) {
    constexpr bool IS_PAIR = Source::IS_PAIR;
    constexpr size_t thread_units = Source::WIDTH / NVB_CELLS_PER_UNIT;
    const uint32_t threads = IS_PAIR ? sharers : 1, per_warp = 32 / threads;
    const uint32_t slot = threadIdx.x % 32 / threads, nth = threadIdx.x % 32 % threads;
    const nvb_trace trace = {units + (nvb_thread_index() - nth) * thread_units,
                             nvb_thread_count() * thread_units, 1, NVB_BY_DIAGONAL, 0};
    for (uint64_t first = nvb_thread_index() / 32 * per_warp; first < batch.count;
         first += nvb_thread_count() / 32 * per_warp) {
        const bool has_band = slot < per_warp && first + slot < batch.count;
        if (!IS_PAIR && !has_band) return;
        const uint64_t b = batch.chosen[has_band ? first + slot : first];
        const uint32_t rows = !has_band           ? 0
                              : TRACE && !IS_PAIR ? batch.ends[b].row + 1
                                                  : nvb_band_frame(&batch, b, IS_PAIR).rows;
        nvb_band_end end = fill_band<Source, LOCAL, TRACE>(batch, b, rows, nth, threads, trace);
        if (IS_PAIR && !TRACE) end = join_ends(end, threads);
        if (IS_PAIR) __syncwarp();
        if (has_band && nth == 0)
            TRACE ? nvb_trace_back(&batch, b, trace, IS_PAIR)
                  : nvb_keep_end(&batch, b, end, -FORBIDDEN / 2, IS_PAIR);
        if (IS_PAIR) __syncwarp();
    }
}

template <typename Source> void launch(nvb_stream *stream, const nvb_band_batch &batch) {
    const bool local = batch.problem.scoring.local;
    const auto kernel =
        batch.tracing
            ? (local ? bands_kernel<Source, true, true> : bands_kernel<Source, false, true>)
            : (local ? bands_kernel<Source, true, false> : bands_kernel<Source, false, false>);
    const auto threads = uint32_t(nvb_divide_up(batch.width, Source::WIDTH));
    size_t blocks = nvb_grid_for(32 * nvb_divide_up(batch.count, 32 / threads));
    const size_t block_bytes =
        batch.tracing ? size_t{NVB_BLOCK_THREADS} * batch.rows * Source::WIDTH / 2 : 0;
    if (batch.tracing && Source::IS_PAIR)
        blocks = NVB_MIN(blocks, nvb_affordable_workers(stream, NVB_MAX(block_bytes, 1)));
    else if (batch.tracing)
        blocks = NVB_MIN(blocks, (size_t{128} << 20) / block_bytes);
    auto *d_units = static_cast<uint16_t *>(nvb_scratch(stream, blocks * block_bytes));
    if (!nvb_stream_ok(stream)) return;
    kernel<<<unsigned(blocks), NVB_BLOCK_THREADS, 0, nvb_cuda_stream(stream)>>>(batch, threads,
                                                                                d_units);
    nvb_cuda_check(stream, cudaGetLastError(), "aligning bands");
}

} // namespace

extern "C" void nvb_align_in_registers(nvb_stream *stream, const nvb_band_batch *batch) {
    if (!batch->bands)
        (batch->pairs.texts.alphabet <= NVB_DNA_N ? launch<dna_source>
                                                  : launch<any_source>)(stream, *batch);
    else
        (batch->width == NVB_BAND_STEP ? launch<read_source<NVB_BAND_STEP>>
                                       : launch<read_source<2 * NVB_BAND_STEP>>)(stream, *batch);
}
