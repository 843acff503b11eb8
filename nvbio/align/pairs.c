#include <inttypes.h>
#include <stdlib.h>

#include "nvbio/align/pair_kernels.h"
#include "nvbio/base/error.h"
#include "nvbio/parallel/call.h"
#include "nvbio/parallel/sort.h"
#include "nvbio/strings/alphabet.h"

static bool is_cost(int32_t cost) { return cost >= 0 && cost <= NVB_MAX_COST; }

/* NULL if all is well. */
static const char *fault_of(const nvb_align_options *options, const nvb_pair_batch *batch) {
    const nvb_alphabet ours = batch->patterns.alphabet, theirs = batch->texts.alphabet;
    if (ours != theirs && NVB_MAX(ours, theirs) > NVB_DNA_N)
        return "the patterns and the texts have different alphabets";
    if ((unsigned)options->mode > NVB_ALIGN_LOCAL) return "there is no such mode of alignment";
    if (!is_cost(options->match) || !is_cost(options->mismatch) || !is_cost(options->gap_open) ||
        !is_cost(options->gap_extend))
        return "a match and each cost must lie between 0 and 1000";
    if (options->gap_extend == 0) return "extending a gap must cost at least 1";
    if (!options->qualities) return NULL;
    if (options->matrix) return "qualities cannot weight a matrix";
    if (options->mismatch_least < 0 || options->mismatch_least > options->mismatch)
        return "mismatch_least must lie between 0 and mismatch";
    if (options->qualities->alphabet != NVB_ASCII ||
        options->qualities->count != batch->patterns.count)
        return "the qualities must be in ASCII, with a string for each pattern";
    return NULL;
}

static void take_matrix(nvb_stream *stream, const int8_t *matrix, nvb_pair_batch *batch) {
    const size_t columns = batch->text_symbols;
    const size_t bytes = (batch->pattern_symbols + 1) * (columns + 1);
    int8_t *padded = nvb_host_alloc(stream, bytes), *d_matrix = nvb_scratch(stream, bytes);
    nvb_scoring *scoring = &batch->scoring;
    scoring->match = scoring->mismatch_max = 0;
    for (size_t at = 0; padded && at < batch->pattern_symbols * columns; at++) {
        padded[at + at / columns] = matrix[at];
        scoring->match = NVB_MAX(scoring->match, matrix[at]);
        scoring->mismatch_max = NVB_MAX(scoring->mismatch_max, -matrix[at]);
    }
    nvb_copy(stream, d_matrix, padded, bytes);
    nvb_stream_wait(stream);
    free(padded);
    batch->matrix = d_matrix;
}

static void take_scoring(nvb_stream *stream, const nvb_align_options *options,
                         nvb_pair_args *args) {
    nvb_pair_batch *batch = &args->batch;
    const nvb_gap_cost gap = {options->gap_open, options->gap_extend};
    batch->mode = options->mode;
    batch->scoring = (nvb_scoring){.match = options->match,
                                   .mismatch_max = options->mismatch,
                                   .mismatch_min = options->mismatch_least,
                                   .deletion = gap,
                                   .insertion = gap,
                                   .local = options->mode == NVB_ALIGN_LOCAL};
    batch->pattern_symbols = nvb_alphabet_size(batch->patterns.alphabet);
    batch->text_symbols = nvb_alphabet_size(batch->texts.alphabet);
    if (options->qualities) batch->qualities = *options->qualities;
    if (options->matrix) take_matrix(stream, options->matrix, batch);
    args->band = options->band;
    args->by_strips = options->matrix ? batch->texts.alphabet != NVB_ASCII
                                      : options->match + options->mismatch <= NVB_STRIP_SPREAD;
    args->by_bits = !options->matrix && !options->qualities && options->band == NVB_ALIGN_FULL &&
                    !batch->scoring.local && options->match == 0 && options->mismatch == 1 &&
                    gap.open == 0 && gap.extend == 1;
}

static void align_by_bits(nvb_stream *stream, nvb_pair_args *args) {
    nvb_size_bits_each(stream, args, args->batch.totals.count);
    nvb_workspace_plan plan = nvb_plan_workspace(stream, args->sizes, args->batch.totals.count);
    while (nvb_next_workspace_batch(stream, &plan, &args->part))
        nvb_pair_by_bits_each(stream, args, args->part.count);
}

/* Every pair of a kind is within NVB_THREAD_DIAGONALS of the widest, as band_halves.h needs. */
static bool suit_halves(const nvb_pair_batch *pairs) {
    const nvb_frame_totals *max = &pairs->totals;
    const nvb_frame largest = {.rows = (uint32_t)max->rows,
                               (uint32_t)max->columns + 3 * NVB_THREAD_DIAGONALS};
    return max->width <= 3 * NVB_THREAD_DIAGONALS && !pairs->tracing && !pairs->scoring.local &&
           !pairs->matrix && !pairs->qualities.d_bounds && pairs->patterns.alphabet == NVB_DNA &&
           pairs->texts.alphabet == NVB_DNA &&
           nvb_score_range(pairs, &largest) +
                   nvb_cost_of_gap(pairs->scoring.deletion, 3 * NVB_THREAD_DIAGONALS) <=
               NVB_HALVES_RANGE;
}

static void align_in_bands(nvb_stream *stream, const nvb_aligners *aligners,
                           const nvb_pair_batch *pairs, bool fits_fast_path) {
    const nvb_frame_totals *max = &pairs->totals;
    const nvb_band_batch batch = {{.scoring = pairs->scoring},
                                  pairs->chosen,
                                  max->count,
                                  (uint32_t)max->width,
                                  (uint32_t)max->rows,
                                  pairs->tracing,
                                  fits_fast_path && suit_halves(pairs),
                                  .pairs = *pairs};
    nvb_align_bands(stream, aligners, &batch, fits_fast_path);
}

/* Aligns the pairs that have been enlisted. */
static void run_pass(nvb_stream *stream, nvb_pair_args *args, uint64_t pairs,
                     const nvb_aligners *aligners) {
    static const char *const faults[] = {
        [NVB_PAIR_MISSING] = "names a string that its set lacks",
        [NVB_PAIR_QUALITIES] = "has a pattern and qualities of different lengths",
        [NVB_PAIR_LENGTH] = "is too long: its lengths times the largest cost must be under 2^28",
        [NVB_PAIR_TRACE] = "needs a trace of more than 2^32 cells for its CIGAR: set a band"};
    nvb_pair_totals totals;
    nvb_fetch(stream, &totals, args->totals, sizeof totals);
    if (totals.first_fault)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "pair %" PRIu64 " %s",
                        ~totals.first_fault / NVB_PAIR_FAULTS,
                        faults[~totals.first_fault % NVB_PAIR_FAULTS]);
    if (totals.max_key != (uint32_t)~totals.inverted_min_key)
        nvb_sort_keys(stream, args->keys, args->order, pairs, 32);
    args->batch.chosen = args->order;
    for (uint32_t kind = 0; kind < NVB_PAIR_KINDS && nvb_stream_ok(stream); kind++) {
        const uint64_t count = totals.kinds[kind].count;
        if (count == 0) continue;
        const nvb_scratch_level mark = nvb_scratch_mark(stream);
        args->batch.totals = totals.kinds[kind];
        if (args->by_bits)
            align_by_bits(stream, args);
        else if (kind >= NVB_PAIR_BAND)
            align_in_bands(stream, aligners, &args->batch, kind != NVB_PAIR_ANY);
        else
            (aligners ? aligners : nvb_pick_aligners(stream, count))->pairs(stream, &args->batch);
        args->batch.chosen += count;
        nvb_scratch_release(stream, mark);
    }
}

static void find_ends(nvb_stream *stream, nvb_pair_args *args, uint64_t count,
                      const nvb_aligners *aligners) {
    args->batch.frames = NVB_SCRATCH(stream, nvb_frame, count);
    args->sizes = NVB_SCRATCH(stream, uint32_t, count);
    args->keys = NVB_SCRATCH(stream, uint64_t, count);
    args->order = NVB_SCRATCH(stream, uint64_t, count);
    args->totals = NVB_ZEROED(stream, nvb_pair_totals, 1);
    nvb_frame_pair_each(stream, args, count);
    run_pass(stream, args, count, aligners);
}

static void find_cigars(nvb_stream *stream, nvb_pair_args *args, uint64_t count,
                        const nvb_aligners *aligners, nvb_lists *out) {
    nvb_pair_batch *batch = &args->batch;
    batch->tracing = true;
    args->by_bits = false;
    nvb_fill(stream, args->totals, 0, sizeof *args->totals);
    nvb_narrow_frame_each(stream, args, count);
    const nvb_groups room = nvb_scan(stream, args->sizes, count);
    batch->room_offsets = room.offsets;
    batch->cigar = NVB_SCRATCH(stream, uint32_t, room.total);
    batch->cigar_counts = NVB_SCRATCH(stream, uint32_t, count);
    run_pass(stream, args, count, aligners);
    const nvb_groups cigars = nvb_scan(stream, batch->cigar_counts, count);
    args->cigar_offsets = cigars.offsets;
    args->cigars = nvb_make_lists(stream, cigars, count, sizeof *args->cigars, out);
    nvb_copy_cigar_each(stream, args, count);
}

nvb_status nvb_align_with(const nvb_aligners *aligners, nvb_stream *stream,
                          const nvb_strings *patterns, const nvb_strings *texts,
                          const nvb_align_pair *d_pairs, uint64_t count,
                          const nvb_align_options *options, nvb_align_result *d_results,
                          nvb_lists *cigars, nvb_error *err) {
    if (cigars) *cigars = (nvb_lists){0};
    nvb_align_options taken = NVB_ALIGN_DEFAULTS;
    NVB_TRY(nvb_take_options(&taken, options, err));
    nvb_pair_args args = {
        .batch = {.patterns = *patterns, .texts = *texts, .pairs = d_pairs, .results = d_results}};
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_check_strings(stream, patterns);
    nvb_check_strings(stream, texts);
    if (taken.qualities) nvb_check_strings(stream, taken.qualities);
    const char *fault = count > UINT32_MAX    ? "a batch must have fewer than 2^32 pairs"
                        : count && !d_results ? "there is no room for the results"
                                              : fault_of(&taken, &args.batch);
    if (fault) nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "%s", fault);
    if (!nvb_stream_ok(stream)) return nvb_end_call(stream, mark, err);

    take_scoring(stream, &taken, &args);
    find_ends(stream, &args, count, aligners);
    if (!cigars) return nvb_end_call(stream, mark, err);
    find_cigars(stream, &args, count, aligners, cigars);
    return nvb_end_call_with(stream, mark, cigars, err);
}

nvb_status nvb_align(nvb_stream *stream, const nvb_strings *patterns, const nvb_strings *texts,
                     const nvb_align_pair *d_pairs, uint64_t count,
                     const nvb_align_options *options, nvb_align_result *d_results,
                     nvb_lists *cigars, nvb_error *err) {
    return nvb_align_with(NULL, stream, patterns, texts, d_pairs, count, options, d_results, cigars,
                          err);
}
