/* Sorts the mapper's bands by kind, and aligns any band that the fast paths cannot take. */
#pragma once
#include "nvbio/align/band_rows.h"
#include "nvbio/align/workspace.h"

enum { NVB_ROW_CLASS = 16 };
/* Each width that a fast path takes is a kind. A GPU's registers hold only the first two widths,
 * and those have a second kind for the bands that suit band_halves.h. */
enum { NVB_GPU_WIDTHS = 2, NVB_HOST_WIDTHS = 9 };
enum {
    NVB_BAND_HALVES = NVB_HOST_WIDTHS,
    NVB_BAND_ANY = NVB_BAND_HALVES + NVB_GPU_WIDTHS,
    NVB_BAND_KINDS
};

typedef struct {
    uint64_t counts[NVB_BAND_KINDS];
    uint64_t row_classes; /* Bit k: a vectorised string has up to (k + 1) * NVB_ROW_CLASS bases. */
} nvb_band_totals;

typedef struct {
    nvb_band_batch batch;
    uint32_t max_rows[NVB_BAND_KINDS]; /* That each kind takes under this scoring. */
    uint64_t *lists[NVB_BAND_KINDS];
    nvb_band_totals *totals;
    uint32_t *sizes;
    nvb_workspace_batch part;
} nvb_banded_args;

NVB_HD void nvb_sort_band(const nvb_banded_args *args, uint64_t b) {
    const nvb_band *band = &args->batch.bands[b];
    if (band->width == 0) {
        const nvb_band_end none = {NVB_NO_SCORE, 0, 0};
        args->batch.ends[b] = none;
        return;
    }
    const uint32_t rows = nvb_band_frame(&args->batch, b, false).rows;
    uint32_t kind = band->width / NVB_BAND_STEP - 1;
    const uint64_t end = band->diagonal + rows + band->width - 1;
    if (kind >= NVB_HOST_WIDTHS || rows > args->max_rows[kind])
        kind = NVB_BAND_ANY;
    else if (kind < NVB_GPU_WIDTHS && rows <= args->max_rows[NVB_BAND_HALVES + kind] &&
             band->low <= band->diagonal && end <= band->high &&
             nvb_genome_is_known(&args->batch.problem.genome, band->diagonal, end))
        kind += NVB_BAND_HALVES;
    NVB_UNROLL
    for (uint32_t k = 0; k < NVB_BAND_KINDS; k++) /* A constant k lets a warp share one atomic. */
        if (k == kind) args->lists[k][nvb_atomic_add(&args->totals->counts[k], 1)] = b;
    if (kind == NVB_BAND_ANY) return;
    const uint64_t row_class = UINT64_C(1) << ((rows - 1) / NVB_ROW_CLASS);
    if (row_class > args->totals->row_classes) nvb_atomic_or(&args->totals->row_classes, row_class);
}
NVB_KERNEL(nvb_sort_band, nvb_banded_args)

NVB_HD void nvb_size_cigar(const nvb_banded_args *args, uint64_t b) {
    const nvb_band_batch *batch = &args->batch;
    args->sizes[b] = nvb_max_cigar_ops(&batch->problem.scoring,
                                       nvb_band_frame(batch, b, false).rows, batch->ends[b].score);
}
NVB_KERNEL(nvb_size_cigar, nvb_banded_args)

NVB_HD void nvb_size_workspace(const nvb_banded_args *args, uint64_t i) {
    const nvb_frame frame = nvb_band_frame(&args->batch, args->batch.chosen[i], !args->batch.bands);
    args->sizes[i] =
        (uint32_t)nvb_divide_up(nvb_bytes_for_rows(&args->batch, &frame), NVB_WORKSPACE_UNIT);
}
NVB_KERNEL(nvb_size_workspace, nvb_banded_args)

NVB_HD void nvb_align_any_band(const nvb_banded_args *args, uint64_t item) {
    const uint64_t i = args->part.first + item;
    nvb_align_by_rows(&args->batch, args->batch.chosen[i], nvb_workspace_of(&args->part, i));
}
NVB_WARP_KERNEL(nvb_align_any_band, nvb_banded_args)
