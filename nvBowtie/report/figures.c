#include "nvBowtie/report/figures.h"

#include <string.h>

#include "nvbio/output/histograms.h"

static histogram histogram_in(const uint64_t *histograms, uint32_t which) {
    histogram h = {histograms + nvb_bin_index(which, 0), NVB_HISTOGRAM_BINS};
    while (h.length > 0 && h.counts[h.length - 1] == 0) h.length--;
    return h;
}

/* The bases of each cycle take the place of the stretches that start there. */
static cycle_counts count_cycles(uint64_t *histograms, uint32_t mate) {
    uint64_t *starts = histograms + nvb_bin_index(NVB_STARTS_BY_CYCLE + mate, 0), open = 0;
    const uint64_t *ends = histograms + nvb_bin_index(NVB_ENDS_BY_CYCLE + mate, 0);
    for (uint32_t cycle = 0; cycle < NVB_HISTOGRAM_BINS; cycle++)
        starts[cycle] = open += starts[cycle] - ends[cycle];
    const histogram bases = histogram_in(histograms, NVB_STARTS_BY_CYCLE + mate);
    return (cycle_counts){
        bases, {histograms + nvb_bin_index(NVB_MISMATCHES_BY_CYCLE + mate, 0), bases.length}};
}

static void list_contig(figures *f, contig_count entry) {
    uint32_t at = f->listed_contigs;
    while (at > 0 && f->contigs[at - 1].reads < entry.reads) at--;
    if (at == MAX_LISTED_CONTIGS) return;
    f->listed_contigs += f->listed_contigs < MAX_LISTED_CONTIGS;
    memmove(f->contigs + at + 1, f->contigs + at, (f->listed_contigs - 1 - at) * sizeof entry);
    f->contigs[at] = entry;
}

static void list_contigs(figures *f, const nvb_index *index, const uint64_t *reads) {
    for (uint64_t c = 0; c < nvb_index_contig_count(index); c++) {
        if (reads[c]) list_contig(f, (contig_count){nvb_index_contig(index, c), reads[c]});
        f->other_contigs_reads += reads[c];
    }
    f->other_contigs = nvb_index_contig_count(index) - f->listed_contigs;
    for (uint32_t i = 0; i < f->listed_contigs; i++) f->other_contigs_reads -= f->contigs[i].reads;
}

figures make_figures(const run_facts *run, const nvb_index *index, uint64_t *histograms) {
    figures f = {.run = *run,
                 .mapq = histogram_in(histograms, NVB_BY_MAPQ),
                 .edit_distance = histogram_in(histograms, NVB_BY_EDIT_DISTANCE),
                 .fragment_length = histogram_in(histograms, NVB_BY_FRAGMENT)};
    for (uint32_t mate = 0; mate < 2; mate++) f.cycles[mate] = count_cycles(histograms, mate);
    list_contigs(&f, index, histograms + nvb_bin_index(NVB_BY_CONTIG, 0));
    return f;
}
