#include "nvbio/align/banded.h"

#include <stdlib.h>

#include "nvbio/align/banded_kernels.h"
#include "nvbio/align/banded_vector.h"
#include "nvbio/device/groups.h"

typedef void vector_aligner(nvb_stream *stream, const nvb_band_batch *batch);

/* A few bands fill narrow vectors better, which also keeps every width in use, and so under test.
 */
static vector_aligner *pick_aligner(const nvb_stream *stream, uint64_t bands) {
    if (nvb_stream_on_card(stream)) return NVB_ON_CARD(nvb_align_in_registers);
#ifdef __x86_64__
    if (bands > 16 && __builtin_cpu_supports("avx512bw")) return nvb_align_in_32_lanes;
    if (bands > 8 && __builtin_cpu_supports("avx2")) return nvb_align_in_16_lanes;
#endif
    (void)bands;
    return nvb_align_in_8_lanes;
}

static void align_vectorised(nvb_stream *stream, const nvb_band_batch *batch) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    vector_aligner *aligner = pick_aligner(stream, batch->count);
    if (aligner && nvb_stream_ok(stream)) aligner(stream, batch);
    nvb_scratch_release(stream, mark);
}

/* Long strings have large traces, so they take turns in a bounded workspace. */
static void align_any(nvb_stream *stream, nvb_banded_args *args) {
    const uint64_t count = args->batch.count;
    const uint64_t room = (nvb_stream_on_card(stream) ? 256U << 20 : 2U << 20) / NVB_WORKSPACE_UNIT;
    uint64_t *offsets = malloc((count + 1) * sizeof *offsets);
    if (!offsets) {
        nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
        return;
    }
    args->sizes = NVB_SCRATCH(stream, uint32_t, count);
    nvb_size_workspace_each(stream, args, count);
    args->offsets = nvb_scan(stream, args->sizes, count).offsets;
    nvb_fetch(stream, offsets, args->offsets, (count + 1) * sizeof *offsets);
    for (uint64_t end = 0; end < count;) {
        args->first = end++;
        while (end < count && offsets[end + 1] - offsets[args->first] <= room) end++;
        const nvb_scratch_level mark = nvb_scratch_mark(stream);
        args->workspace =
            nvb_scratch(stream, (offsets[end] - offsets[args->first]) * NVB_WORKSPACE_UNIT);
        nvb_align_any_band_each(stream, args, end - args->first);
        nvb_scratch_release(stream, mark);
    }
    free(offsets);
}

static void align_all(nvb_stream *stream, nvb_banded_args *args, uint64_t count) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    args->most_rows = nvb_vector_rows(&args->batch.problem.scoring);
    for (int kind = 0; kind < NVB_BAND_KINDS; kind++)
        args->lists[kind] = NVB_SCRATCH(stream, uint32_t, count);
    nvb_band_census census;
    args->census = NVB_SCRATCH(stream, nvb_band_census, 1);
    nvb_fill(stream, args->census, 0, sizeof census);
    nvb_sort_band_each(stream, args, count);
    nvb_fetch(stream, &census, args->census, sizeof census);

    nvb_band_batch *batch = &args->batch;
    for (; census.row_classes; census.row_classes >>= 1) batch->rows += NVB_ROW_CLASS;
    for (uint32_t kind = 0; kind < NVB_BAND_KINDS; kind++) {
        batch->chosen = args->lists[kind];
        batch->count = census.counts[kind];
        batch->width = (kind + 1) * NVB_BAND_STEP;
        if (batch->count == 0) continue;
        kind == NVB_BAND_ANY ? align_any(stream, args) : align_vectorised(stream, batch);
    }
    nvb_scratch_release(stream, mark);
}

void nvb_banded_score(nvb_stream *stream, const nvb_align_problem *problem, const nvb_band *d_bands,
                      uint64_t count, nvb_band_end *d_ends) {
    nvb_banded_args args = {.batch = {.problem = *problem, .bands = d_bands, .ends = d_ends}};
    if (count) align_all(stream, &args, count);
}

void nvb_banded_trace(nvb_stream *stream, const nvb_align_problem *problem, const nvb_band *d_bands,
                      const nvb_band_end *d_ends, uint64_t count, nvb_alignment *d_alignments) {
    if (count == 0) return;
    nvb_banded_args args = {.batch = {.problem = *problem,
                                      .bands = d_bands,
                                      .ends = (nvb_band_end *)d_ends, /* Only read when tracing. */
                                      .alignments = d_alignments},
                            .sizes = NVB_SCRATCH(stream, uint32_t, count)};
    nvb_size_edits_each(stream, &args, count);
    const nvb_groups edits = nvb_scan(stream, args.sizes, count);
    args.batch.edits = NVB_SCRATCH(stream, uint32_t, edits.total);
    args.batch.edit_offsets = edits.offsets;
    align_all(stream, &args, count);
}
