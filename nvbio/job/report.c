#include "nvbio/job/report.h"

#include <locale.h>
#include <stdlib.h>
#include <strings.h>

#include "nvbio/output/histograms.h"

static void note_times(nvb_job *job, const char *group, const nvb_times times) {
    static const char *const names[] = {"unaligned", "once", "repeatedly"};
    for (int i = 0; i < 3; i++) nvb_job_note(job, group, names[i], (double)times[i]);
}

uint64_t nvb_list_fates(const nvb_run_facts *run, nvb_fate_count fates[NVB_FATE_COUNTS]) {
    const nvb_map_stats *s = run->stats;
    const uint64_t removed =
        run->job->settings.output.removes_duplicates ? run->duplicates->reads : 0;
    const nvb_fate_count all[NVB_FATE_COUNTS] = {
        {"written", "Written", s->fates[NVB_KEPT] - removed},
        {"too_short", "Too short after trimming", s->fates[NVB_DROPPED]},
        {"unaligned", "Unaligned, and left out", s->omitted},
        {"excluded", "In an excluded region", s->fates[NVB_EXCLUDED]},
        {"not_proper", "Not in a proper pair", s->fates[NVB_NOT_PROPER]},
        {"low_mapq", "Low MAPQ", s->fates[NVB_LOW_MAPQ]},
        {"duplicate", "Duplicates, removed", removed}};
    memcpy(fates, all, sizeof all);
    return nvb_reads_in(s) + s->fates[NVB_DROPPED];
}

nvb_adapter_names nvb_name_adapters(const nvb_run_facts *run, size_t source) {
    const nvb_trimming t =
        nvb_settle_trimming(run->job->settings.map.trimming, run->learned[source].kit);
    nvb_adapter_names names = {.kit = t.has_kit ? NVB_KIT_INFO[t.kit].name : "custom"};
    for (int mate = 0; mate < 2; mate++)
        for (uint32_t i = 0; i < t.adapters[mate].length; i++)
            names.bases[mate][i] = nvb_letter_of((t.adapters[mate].low >> i & 1) +
                                                 2 * (t.adapters[mate].high >> i & 1));
    return names;
}

typedef struct {
    const char *group, *name;
    uint64_t count;
} statistic;

static void note_all(nvb_job *job, const statistic *all, size_t count) {
    for (size_t i = 0; i < count; i++)
        nvb_job_note(job, all[i].group, all[i].name, (double)all[i].count);
}

static void note_trimming(nvb_job *job, const uint64_t *c) {
    const uint64_t *before = c + NVB_BEFORE_TRIMMING, *after = c + NVB_AFTER_TRIMMING;
    const statistic all[] = {
        {"trimming", "reads", before[NVB_COUNT_READS] + before[NVB_COUNT_READS + 1]},
        {"trimming", "reads_with_adapter", c[NVB_ADAPTER_READS]},
        {"trimming", "bases", before[NVB_COUNT_BASES] + before[NVB_COUNT_BASES + 1]},
        {"trimming", "low_quality_bases", c[NVB_POOR_BASES]},
        {"trimming", "adapter_bases", c[NVB_ADAPTER_BASES]},
        {"trimming", "kept_bases", after[NVB_COUNT_BASES] + after[NVB_COUNT_BASES + 1]}};
    note_all(job, all, NVB_COUNT_OF(all));
}

static void note_duplicates(nvb_job *job, const nvb_duplicates *d) {
    const nvb_library_counts c = nvb_all_libraries(d);
    const statistic all[] = {
        {"duplicates", "examined_singles", c.singles},
        {"duplicates", "examined_pairs", c.pairs},
        {"duplicates", "singles", c.duplicate_singles},
        {"duplicates", "pairs", c.duplicate_pairs},
        {"duplicates", "optical_pairs", c.optical_pairs},
        {"duplicates", "marked_reads", job->settings.output.removes_duplicates ? 0 : d->reads}};
    note_all(job, all, NVB_COUNT_OF(all));
}

void nvb_note_figures(nvb_job *job, const nvb_run_facts *run) {
    const nvb_map_stats *s = run->stats;
    const statistic counts[] = {{NULL, "reads", nvb_reads_in(s)},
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
    note_all(job, counts, NVB_COUNT_OF(counts));
    nvb_fate_count fates[NVB_FATE_COUNTS];
    nvb_job_note(job, NULL, "input_reads", (double)nvb_list_fates(run, fates));
    for (int i = 0; i < NVB_FATE_COUNTS; i++)
        nvb_job_note(job, "fates", fates[i].key, (double)fates[i].reads);
    if (job->settings.map.trimming.is_on) note_trimming(job, run->counts->trimming);
    if (run->duplicates) note_duplicates(job, run->duplicates);
    job->findings = nvb_diagnose(run->counts->symptoms, &job->settings.map);
    if (job->settings.map.calls_variants)
        nvb_job_note(job, NULL, "supplementary_records", (double)s->further_records);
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

/* As UCSC, Ensembl, NCBI, FlyBase and WormBase name it. */
static bool is_mitochondrion(const char *name) {
    static const char *const names[] = {
        "M", "MT", "Mito", "MtDNA", "mitochondrion_genome", "NC_012920.1", "NC_005089.1"};
    if (strncasecmp(name, "chr", 3) == 0) name += 3;
    for (size_t i = 0; i < NVB_COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0) return true;
    return false;
}

static void list_contigs(nvb_figures *f, const nvb_index *index, const uint64_t *reads) {
    for (uint64_t c = 0; c < nvb_index_contig_count(index); c++) {
        if (reads[c]) list_contig(f, (nvb_contig_count){nvb_index_contig(index, c), reads[c]});
        f->other_contigs_reads += reads[c];
        if (!is_mitochondrion(nvb_index_contig(index, c).name)) continue;
        f->has_mitochondrion = true;
        f->mitochondrial_reads += reads[c];
    }
    f->other_contigs = nvb_index_contig_count(index) - f->listed_contigs;
    for (uint32_t i = 0; i < f->listed_contigs; i++) f->other_contigs_reads -= f->contigs[i].reads;
}

/* The read groups' sample, or else the output's name less its suffix, or the first input's. */
static void name_sample(nvb_figures *f) {
    const char *output = f->run.job->settings.output.path, *sample = nvb_only_sample(f->run.groups);
    const char *base = strrchr(output, '/') ? strrchr(output, '/') : output;
    const char *path = strchr(base, '.') ? output : f->run.sources[0].paths[0];
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path,
               *dot = strrchr(name, '.');
    snprintf(f->sample, sizeof f->sample, "%.*s",
             !sample && path == output && dot > name ? (int)(dot - name) : NVB_SAMPLE_BYTES - 1,
             sample ? sample : name);
}

static void read_histograms(nvb_figures *f, const nvb_index *index, uint64_t *histograms) {
    f->mapq = histogram_in(histograms, NVB_BY_MAPQ);
    f->edit_distance = histogram_in(histograms, NVB_BY_EDIT_DISTANCE);
    f->fragment_length = histogram_in(histograms, NVB_BY_FRAGMENT);
    uint64_t bases = 0;
    for (uint32_t mate = 0; mate < 2; mate++) {
        f->cycles[mate] = count_cycles(histograms, mate);
        for (uint32_t i = 0; i < f->cycles[mate].bases.length; i++)
            bases += f->cycles[mate].bases.counts[i];
    }
    f->depth = nvb_percent(bases, index->genome.view.text_length) / 100;
    list_contigs(f, index, histograms + nvb_bin_index(NVB_BY_CONTIG, 0));
}

nvb_status nvb_fill_report(const nvb_pending_file *file, nvb_report_fn *write, const void *figures,
                           nvb_error *err) {
    if (!file) return NVB_OK;
    char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    if (!to) return nvb_out_of_memory(err);
    const locale_t utf8 = newlocale(LC_ALL_MASK, "C.UTF-8", 0), callers = uselocale(utf8);
    write(to, figures);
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
                               const nvb_index *index, nvb_error *err) {
    static nvb_report_fn *const writers[NVB_REPORT_KINDS] = {
        [NVB_STATS_FILE] = nvb_write_json,
        [NVB_REPORT_PAGE] = nvb_write_page,
        [NVB_TRIM_METRICS] = nvb_write_fastp_metrics,
        [NVB_DUPLICATE_METRICS] = nvb_write_picard_metrics};
    nvb_figures f = {.run = *run};
    name_sample(&f);
    if (nvb_wants_histograms(&run->job->settings))
        read_histograms(&f, index, run->counts->histograms);
    for (int kind = 0; kind < NVB_REPORT_KINDS; kind++)
        NVB_TRY(nvb_fill_report(files[kind], writers[kind], &f, err));
    return nvb_pending_publish(files, NVB_REPORT_KINDS, err);
}
