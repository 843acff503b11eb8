/* Stage: aligns each read's best candidates with gaps, and traces the alignments that come out
 * valid and differ from the ungapped one. */
#pragma once
#include "nvbio/align/edit_bound.h"
#include "nvbio/mapper/choose_bands.h"

/* What a stage's candidates come to. */
typedef struct {
    const uint64_t *offsets; /* By slot, of the alignments that bands have found. */
    const nvb_read_alignment *traced;
    /* A slot's candidates that are valid as they stand, by their numbers. They start where its
     * candidates do. */
    const uint32_t *ungapped, *ungapped_counts;
} nvb_scored;

typedef struct {
    nvb_pass pass;
    nvb_candidates candidates;
    nvb_groups banded; /* The candidates that get a band. */
    nvb_band *bands;
    nvb_band_end *ends;
    uint32_t *gets_trace;
    nvb_groups traced; /* The bands that do. */
    nvb_band *traced_bands;
    nvb_band_end *traced_ends;
    nvb_alignment *paths;
    nvb_read_alignment *alignments;
    uint64_t *alignment_offsets;
} nvb_score_args;

NVB_HD nvb_band nvb_band_of(const nvb_score_args *args, uint64_t b) {
    const uint32_t i = args->banded.owners[b];
    const nvb_candidate *c = &args->candidates.all[i];
    const nvb_contig *contig = &args->pass.batch.problem.genome.contigs[c->contig];
    const nvb_band band = {
        c->diagonal - c->band_before, contig->begin, contig->end,
        2 * nvb_slot_read_index(&args->pass, args->candidates.slots[i]) + c->strand, c->band_width};
    return band;
}

/* Bands that work in step share one width for their bound. The choice changes only the time. */
NVB_HD void nvb_lay_bands(const nvb_score_args *args, uint64_t item) {
    const nvb_batch *batch = &args->pass.batch;
    const uint64_t first = item * NVB_BOUND_LANES, last = args->banded.total - 1;
    nvb_band bands[NVB_BOUND_LANES];
    int32_t min_scores[NVB_BOUND_LANES];
    uint32_t wide = 0;
    for (uint32_t l = 0; l < NVB_BOUND_LANES; l++) {
        bands[l] = nvb_band_of(args, NVB_MIN(first + l, last));
        nvb_prefetch(batch->problem.genome.bases + bands[l].diagonal / NVB_BASES_PER_WORD);
        nvb_prefetch(batch->problem.genome.bases + bands[l].diagonal / NVB_BASES_PER_WORD + 7);
        min_scores[l] = batch->reads[bands[l].string / 2].min_useful;
        wide += bands[l].width == 2 * NVB_BAND_STEP;
    }
    const bool is_wide = NVB_BOUND_LANES > 1 ? wide > 0 : nvb_count_in_step(wide) >= 4;
    if (batch->problem.losses && !batch->problem.scoring.local)
        nvb_rule_out_bands(&batch->problem, bands, min_scores, is_wide);
    for (uint32_t l = 0; l < NVB_BOUND_LANES && first + l <= last; l++)
        args->bands[first + l] = bands[l];
}
NVB_KERNEL(nvb_lay_bands, nvb_score_args)

NVB_HD void nvb_flag_trace(const nvb_score_args *args, uint64_t b) {
    const nvb_band_end end = args->ends[b];
    args->gets_trace[b] = 0;
    if (end.score < args->pass.batch.reads[args->bands[b].string / 2].min_useful) return;
    const nvb_candidate *c = &args->candidates.all[args->banded.owners[b]];
    /* The same end and score can hide a gap in place of a clip, which matters only if printed. */
    const bool may_hide_gap =
        c->is_leading && c->begin >= args->pass.batch.problem.scoring.gap_barrier;
    const bool is_ungapped = end.score == c->score && end.column == c->band_before &&
                             end.row + 1 == c->end && !may_hide_gap;
    args->gets_trace[b] = !is_ungapped;
}
NVB_KERNEL(nvb_flag_trace, nvb_score_args)

NVB_HD void nvb_pick_trace(const nvb_score_args *args, uint64_t t) {
    args->traced_bands[t] = args->bands[args->traced.owners[t]];
    args->traced_ends[t] = args->ends[args->traced.owners[t]];
}
NVB_KERNEL(nvb_pick_trace, nvb_score_args)

NVB_HD void nvb_keep_trace(const nvb_score_args *args, uint64_t t) {
    const nvb_batch *batch = &args->pass.batch;
    const nvb_candidate *c = &args->candidates.all[args->banded.owners[args->traced.owners[t]]];
    const uint32_t string_index = args->traced_bands[t].string;
    const nvb_string string = nvb_string_at(&batch->problem.strings, string_index);
    const nvb_alignment_counts counts =
        nvb_count_alignment(&batch->problem.genome, &string, &args->paths[t]);
    const nvb_read_alignment alignment = {args->paths[t],
                                          counts.low_diagonal,
                                          (uint32_t)(counts.high_diagonal - counts.low_diagonal),
                                          c->contig,
                                          (uint8_t)c->strand,
                                          true,
                                          counts.unknown_columns <=
                                              batch->reads[string_index / 2].max_unknown,
                                          false};
    args->alignments[t] = alignment;
}
NVB_KERNEL(nvb_keep_trace, nvb_score_args)

NVB_HD void nvb_bound_traces(const nvb_score_args *args, uint64_t slot) {
    args->alignment_offsets[slot] =
        args->traced.offsets[args->banded.offsets[args->candidates.offsets[slot]]];
}
NVB_KERNEL(nvb_bound_traces, nvb_score_args)

typedef struct {
    const nvb_read *reads;
    const nvb_band *bands;
    uint32_t *cells;
} nvb_cell_args;

NVB_HD void nvb_count_cells(const nvb_cell_args *args, uint64_t b) {
    args->cells[b] = args->bands[b].width * args->reads[args->bands[b].string / 2].length;
}
NVB_KERNEL(nvb_count_cells, nvb_cell_args)

#ifndef __CUDACC__
static inline void score_bands(nvb_stream *stream, nvb_score_args *args,
                               const uint32_t *d_gets_band) {
    args->banded = nvb_expand(stream, d_gets_band, args->candidates.total);
    const uint64_t count = args->banded.total;
    args->bands = NVB_SCRATCH(stream, nvb_band, count);
    args->ends = NVB_SCRATCH(stream, nvb_band_end, count);
    nvb_lay_bands_each(stream, args, nvb_bound_items(stream, count));
    nvb_banded_score(NULL, stream, &args->pass.batch.problem, args->bands, count, args->ends);
}

static inline void trace_bands(nvb_stream *stream, nvb_score_args *args) {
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
    nvb_banded_trace(NULL, stream, &args->pass.batch.problem, args->traced_bands, args->traced_ends,
                     count, args->paths);
    nvb_keep_trace_each(stream, args, count);
    nvb_bound_traces_each(stream, args, args->pass.slot_count + 1);
}

static inline uint64_t cells_in(const nvb_worker *worker, const nvb_pass *pass,
                                const nvb_band *d_bands, uint64_t count) {
    if (!worker->is_timed) return 0;
    const nvb_cell_args args = {pass->batch.reads, d_bands,
                                NVB_SCRATCH(worker->stream, uint32_t, count)};
    nvb_count_cells_each(worker->stream, &args, count);
    return nvb_scan(worker->stream, args.cells, count).total;
}

static inline nvb_scored nvb_score_candidates(nvb_worker *worker, const nvb_pass *pass,
                                              const nvb_candidates *candidates) {
    nvb_score_args args = {.pass = *pass, .candidates = *candidates};
    nvb_start_lap(worker, NVB_STAGE_SCORE);
    const nvb_spend_args choice = nvb_spend_bands(worker->stream, pass, candidates);
    score_bands(worker->stream, &args, choice.gets_band);
    worker->stats->bands += args.banded.total;
    worker->stats->scored_cells += cells_in(worker, pass, args.bands, args.banded.total);
    nvb_start_lap(worker, NVB_STAGE_TRACE);
    trace_bands(worker->stream, &args);
    worker->stats->traces += args.traced.total;
    worker->stats->traced_cells += cells_in(worker, pass, args.traced_bands, args.traced.total);
    return (nvb_scored){args.alignment_offsets, args.alignments, choice.ungapped,
                        choice.ungapped_counts};
}
#endif
