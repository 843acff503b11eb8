#include "nvbio/job/report.h"

#include <locale.h>
#include <stdlib.h>

#include "nvbio/output/histograms.h"

static void note_times(nvb_job *job, const char *group, const nvb_times times) {
    static const char *const names[] = {"unaligned", "once", "repeatedly"};
    for (int i = 0; i < 3; i++) nvb_job_note(job, group, names[i], (double)times[i]);
}

void nvb_note_figures(nvb_job *job, const nvb_run_facts *run) {
    const nvb_map_stats *s = run->stats;
    const struct {
        const char *group, *name;
        uint64_t count;
    } counts[] = {{NULL, "reads", nvb_reads_in(s)},
                  {NULL, "aligned_reads", nvb_aligned_reads_in(s)},
                  {"pairs", "concordant_once", s->concordant[1]},
                  {"pairs", "concordant_repeatedly", s->concordant[2]},
                  {"pairs", "discordant", s->discordant},
                  {"pairs", "neither", s->concordant[0] - s->discordant},
                  {NULL, "batches", s->batches},
                  {NULL, "passes", s->passes},
                  {"work", "seeds", s->seeds},
                  {"work", "hits", s->hits},
                  {"work", "candidates", s->candidates},
                  {"work", "bands", s->bands},
                  {"work", "scored-cells", s->scored_cells},
                  {"work", "traces", s->traces},
                  {"work", "traced-cells", s->traced_cells},
                  {"work", "anchors", s->anchors},
                  {"work", "tiles", s->tiles},
                  {"work", "second-rounds", s->second_rounds}};
    for (size_t i = 0; i < NVB_COUNT_OF(counts); i++)
        nvb_job_note(job, counts[i].group, counts[i].name, (double)counts[i].count);
    note_times(job, "single_reads", s->unpaired);
    note_times(job, "other_mates", s->mates);
    nvb_job_note(job, "seconds", "loading", run->times.loading);
    nvb_job_note(job, "seconds", "aligning", run->times.aligning);
    nvb_job_note(job, "seconds", "finishing", run->times.finishing);
    for (int stage = 0; stage < NVB_STAGES; stage++)
        nvb_job_note(job, "stage_seconds", NVB_STAGE_NAMES[stage], s->seconds[stage]);
}

static nvb_counts histogram_in(const uint64_t *histograms, uint32_t which) {
    nvb_counts h = {histograms + nvb_bin_index(which, 0), NVB_HISTOGRAM_BINS};
    while (h.length > 0 && h.counts[h.length - 1] == 0) h.length--;
    return h;
}

/* The bases of each cycle take the place of the stretches that start there. */
static nvb_cycle_counts count_cycles(uint64_t *histograms, uint32_t mate) {
    uint64_t *starts = histograms + nvb_bin_index(NVB_STARTS_BY_CYCLE + mate, 0), open = 0;
    const uint64_t *ends = histograms + nvb_bin_index(NVB_ENDS_BY_CYCLE + mate, 0);
    for (uint32_t cycle = 0; cycle < NVB_HISTOGRAM_BINS; cycle++)
        starts[cycle] = open += starts[cycle] - ends[cycle];
    const nvb_counts bases = histogram_in(histograms, NVB_STARTS_BY_CYCLE + mate);
    return (nvb_cycle_counts){
        bases, {histograms + nvb_bin_index(NVB_MISMATCHES_BY_CYCLE + mate, 0), bases.length}};
}

static void list_contig(nvb_figures *f, nvb_contig_count entry) {
    uint32_t at = f->listed_contigs;
    while (at > 0 && f->contigs[at - 1].reads < entry.reads) at--;
    if (at == NVB_MAX_LISTED_CONTIGS) return;
    f->listed_contigs += f->listed_contigs < NVB_MAX_LISTED_CONTIGS;
    memmove(f->contigs + at + 1, f->contigs + at, (f->listed_contigs - 1 - at) * sizeof entry);
    f->contigs[at] = entry;
}

static void list_contigs(nvb_figures *f, const nvb_index *index, const uint64_t *reads) {
    for (uint64_t c = 0; c < nvb_index_contig_count(index); c++) {
        if (reads[c]) list_contig(f, (nvb_contig_count){nvb_index_contig(index, c), reads[c]});
        f->other_contigs_reads += reads[c];
    }
    f->other_contigs = nvb_index_contig_count(index) - f->listed_contigs;
    for (uint32_t i = 0; i < f->listed_contigs; i++) f->other_contigs_reads -= f->contigs[i].reads;
}

static nvb_figures make_figures(const nvb_run_facts *run, const nvb_index *index,
                                uint64_t *histograms) {
    nvb_figures f = {.run = *run,
                     .mapq = histogram_in(histograms, NVB_BY_MAPQ),
                     .edit_distance = histogram_in(histograms, NVB_BY_EDIT_DISTANCE),
                     .fragment_length = histogram_in(histograms, NVB_BY_FRAGMENT)};
    for (uint32_t mate = 0; mate < 2; mate++) f.cycles[mate] = count_cycles(histograms, mate);
    list_contigs(&f, index, histograms + nvb_bin_index(NVB_BY_CONTIG, 0));
    return f;
}

static nvb_status fill(const nvb_pending_file *file, void (*write)(FILE *, const nvb_figures *),
                       const nvb_figures *f, nvb_error *err) {
    if (!file) return NVB_OK;
    char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    if (!to) return nvb_out_of_memory(err);
    const locale_t utf8 = newlocale(LC_ALL_MASK, "C.UTF-8", 0), callers = uselocale(utf8);
    write(to, f);
    uselocale(callers);
    if (utf8) freelocale(utf8);
    const bool failed = ferror(to);
    const nvb_status status = fclose(to) != 0 || failed || !text
                                  ? nvb_out_of_memory(err)
                                  : nvb_pending_write(file, text, size, err);
    free(text);
    return status;
}

nvb_status nvb_publish_reports(nvb_pending_file *const *files, const nvb_run_facts *run,
                               const nvb_index *index, uint64_t *histograms, nvb_error *err) {
    const nvb_figures f = make_figures(run, index, histograms);
    NVB_TRY(fill(files[NVB_STATS_FILE], nvb_write_json, &f, err));
    NVB_TRY(fill(files[NVB_REPORT_PAGE], nvb_write_page, &f, err));
    return nvb_pending_publish(files, NVB_REPORT_KINDS, err);
}
