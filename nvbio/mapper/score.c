#include "nvbio/mapper/score.h"

static void choose_many_bands(nvb_stream *stream, nvb_score_args *args) {
    args->costs = NVB_SCRATCH(stream, uint64_t, args->candidates.total);
    nvb_key_band_each(stream, args, args->candidates.total);
    nvb_sort_groups(stream, args->costs, args->candidates.offsets, args->pass.slot_count);
    nvb_grant_band_each(stream, args, args->candidates.total);
}

static void score_bands(nvb_stream *stream, nvb_score_args *args) {
    args->gets_band = NVB_SCRATCH(stream, uint32_t, args->candidates.total);
    if (args->pass.batch.plan.max_reported > 1)
        choose_many_bands(stream, args);
    else
        nvb_choose_bands_each(stream, args, args->pass.slot_count);
    args->banded = nvb_expand(stream, args->gets_band, args->candidates.total);
    const uint64_t count = args->banded.total;
    args->bands = NVB_SCRATCH(stream, nvb_band, count);
    args->ends = NVB_SCRATCH(stream, nvb_band_end, count);
    nvb_lay_band_each(stream, args, count);
    nvb_banded_score(stream, &args->pass.batch.problem, args->bands, count, args->ends);
}

static void trace_bands(nvb_stream *stream, nvb_score_args *args) {
    args->gets_trace = NVB_SCRATCH(stream, uint32_t, args->banded.total);
    nvb_flag_trace_each(stream, args, args->banded.total);
    args->traced = nvb_expand(stream, args->gets_trace, args->banded.total);
    const uint64_t count = args->traced.total;
    args->traced_bands = NVB_SCRATCH(stream, nvb_band, count);
    args->traced_ends = NVB_SCRATCH(stream, nvb_band_end, count);
    args->paths = NVB_SCRATCH(stream, nvb_alignment, count);
    args->alignments = NVB_SCRATCH(stream, nvb_read_alignment, count);
    args->alignment_offsets = NVB_SCRATCH(stream, uint64_t, args->pass.slot_count + 1);
    nvb_pick_trace_each(stream, args, count);
    nvb_banded_trace(stream, &args->pass.batch.problem, args->traced_bands, args->traced_ends,
                     count, args->paths);
    nvb_keep_trace_each(stream, args, count);
    nvb_bound_traces_each(stream, args, args->pass.slot_count + 1);
}

static uint64_t cells_in(const nvb_worker *worker, const nvb_pass *pass, const nvb_band *d_bands,
                         uint64_t count) {
    if (!worker->is_timed) return 0;
    const nvb_cell_args args = {pass->batch.reads, d_bands,
                                NVB_SCRATCH(worker->stream, uint32_t, count)};
    nvb_count_cells_each(worker->stream, &args, count);
    return nvb_scan(worker->stream, args.cells, count).total;
}

nvb_traced nvb_score_candidates(nvb_worker *worker, const nvb_pass *pass,
                                const nvb_candidates *candidates) {
    nvb_score_args args = {.pass = *pass, .candidates = *candidates};
    score_bands(worker->stream, &args);
    worker->stats->bands += args.banded.total;
    worker->stats->scored_cells += cells_in(worker, pass, args.bands, args.banded.total);
    nvb_end_lap(worker, NVB_STAGE_SCORE);
    trace_bands(worker->stream, &args);
    worker->stats->traces += args.traced.total;
    worker->stats->traced_cells += cells_in(worker, pass, args.traced_bands, args.traced.total);
    nvb_end_lap(worker, NVB_STAGE_TRACE);
    return (nvb_traced){args.alignment_offsets, args.alignments};
}
