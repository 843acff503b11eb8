#include "nvbio/align/banded.h"

#include "nvbio/align/banded_kernels.h"
#include "nvbio/device/kernel.h"
#include "nvbio/parallel/groups.h"

/* A few alignments fill narrow vectors better, which also keeps every width in use, and so under
 * test. */
const nvb_aligners *nvb_pick_aligners(const nvb_stream *stream, uint64_t count) {
    static const nvb_aligners on_gpu = {NVB_ON_GPU(nvb_align_in_registers),
                                        NVB_ON_GPU(nvb_align_in_halves),
                                        NVB_ON_GPU(nvb_score_in_halves)};
    if (nvb_stream_on_gpu(stream)) return &on_gpu;
#ifdef __x86_64__
    if (count > 16 && __builtin_cpu_supports("avx512bw")) return &nvb_aligners_of_32_lanes;
    if (count > 8 && __builtin_cpu_supports("avx2")) return &nvb_aligners_of_16_lanes;
#endif
    (void)count;
    return &nvb_aligners_of_8_lanes;
}

static void align_any(nvb_stream *stream, const nvb_band_batch *batch) {
    nvb_banded_args args = {*batch, .sizes = NVB_SCRATCH(stream, uint32_t, batch->count)};
    nvb_size_workspace_each(stream, &args, batch->count);
    nvb_workspace_plan plan = nvb_plan_workspace(stream, args.sizes, batch->count);
    while (nvb_next_workspace_batch(stream, &plan, &args.part))
        nvb_align_any_band_each(stream, &args, args.part.count);
}

void nvb_align_bands(nvb_stream *stream, const nvb_aligners *aligners, const nvb_band_batch *batch,
                     bool fits_fast_path) {
    if (!aligners) aligners = nvb_pick_aligners(stream, batch->count);
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    if (!fits_fast_path || (nvb_stream_on_gpu(stream) && batch->width > 32 * NVB_THREAD_DIAGONALS))
        align_any(stream, batch);
    else if (nvb_stream_ok(stream))
        (batch->suits_halves && aligners->halves ? aligners->halves : aligners->bands)(stream,
                                                                                       batch);
    nvb_scratch_release(stream, mark);
}

static uint32_t width_of(uint32_t kind) { return (kind % NVB_HOST_WIDTHS + 1) * NVB_BAND_STEP; }

static void align_all(nvb_stream *stream, const nvb_aligners *aligners, nvb_banded_args *args,
                      uint64_t count) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_scoring *scoring = &args->batch.problem.scoring;
    /* A few bands take as long as one, so a second launch would cost more than it saves. */
    enum { MIN_FOR_HALVES = 1 << 13 };
    const bool has_halves =
        aligners ? aligners->halves != NULL : nvb_stream_on_gpu(stream) && count >= MIN_FOR_HALVES;
    for (uint32_t kind = 0; kind < (nvb_stream_on_gpu(stream) ? NVB_GPU_WIDTHS : NVB_HOST_WIDTHS);
         kind++)
        args->max_rows[kind] = nvb_vector_rows(scoring, width_of(kind));
    for (uint32_t kind = NVB_BAND_HALVES; kind < NVB_BAND_ANY && has_halves; kind++)
        args->max_rows[kind] = nvb_rows_in_halves(scoring, width_of(kind));
    for (uint32_t kind = 0; kind < NVB_BAND_KINDS; kind++)
        if (args->max_rows[kind] || kind == NVB_BAND_ANY)
            args->lists[kind] = NVB_SCRATCH(stream, uint64_t, count);
    nvb_band_totals totals;
    args->totals = NVB_ZEROED(stream, nvb_band_totals, 1);
    nvb_sort_band_each(stream, args, count);
    nvb_fetch(stream, &totals, args->totals, sizeof totals);

    nvb_band_batch *batch = &args->batch;
    for (; totals.row_classes; totals.row_classes >>= 1) batch->rows += NVB_ROW_CLASS;
    for (uint32_t kind = 0; kind < NVB_BAND_KINDS; kind++) {
        batch->chosen = args->lists[kind];
        batch->count = totals.counts[kind];
        batch->width = width_of(kind);
        batch->suits_halves = kind >= NVB_BAND_HALVES;
        if (batch->count) nvb_align_bands(stream, aligners, batch, kind != NVB_BAND_ANY);
    }
    nvb_scratch_release(stream, mark);
}

void nvb_banded_score(const nvb_aligners *aligners, nvb_stream *stream,
                      const nvb_align_problem *problem, const nvb_band *d_bands, uint64_t count,
                      nvb_band_end *d_ends) {
    nvb_banded_args args = {.batch = {.problem = *problem, .bands = d_bands, .ends = d_ends}};
    if (count) align_all(stream, aligners, &args, count);
}

void nvb_banded_trace(const nvb_aligners *aligners, nvb_stream *stream,
                      const nvb_align_problem *problem, const nvb_band *d_bands,
                      const nvb_band_end *d_ends, uint64_t count, nvb_alignment *d_alignments) {
    if (count == 0) return;
    nvb_banded_args args = {.batch = {.problem = *problem,
                                      .bands = d_bands,
                                      .ends = (nvb_band_end *)d_ends, /* Only read when tracing. */
                                      .alignments = d_alignments,
                                      .tracing = true},
                            .sizes = NVB_SCRATCH(stream, uint32_t, count)};
    nvb_size_cigar_each(stream, &args, count);
    const nvb_groups cigar = nvb_scan(stream, args.sizes, count);
    args.batch.cigar = NVB_SCRATCH(stream, uint32_t, cigar.total);
    args.batch.room_offsets = cigar.offsets;
    align_all(stream, aligners, &args, count);
}
