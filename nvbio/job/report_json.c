/* A stored format (docs/report.md): keys may be added, and any other change needs a new version. */
#include <inttypes.h>

#include "nvbio/job/report.h"

enum { FORMAT_VERSION = 1 };

static void put_key(FILE *to, const char *key) { fprintf(to, ",\n  \"%s\": ", key); }

static void put_strings(FILE *to, const char *const *strings, size_t count) {
    fputc('[', to);
    for (size_t i = 0; i < count; i++) {
        if (i) fputs(", ", to);
        nvb_put_json_string(to, strings[i]);
    }
    fputc(']', to);
}

static void put_run(FILE *to, const nvb_run_facts *run) {
    put_key(to, "command");
    put_strings(to, (const char *const *)run->job->command.items, run->job->command.count);
    put_key(to, "index");
    nvb_put_json_string(to, run->job->settings.index);
    put_key(to, "inputs");
    fputc('[', to);
    for (size_t i = 0; i < run->source_count; i++) {
        if (i) fputs(", ", to);
        put_strings(to, run->sources[i].paths, run->sources[i].paths[1] ? 2 : 1);
    }
    fputc(']', to);
    put_key(to, "devices");
    put_strings(to, run->devices, run->device_count);
}

static void put_count(FILE *to, const nvb_job *job, const char *name) {
    put_key(to, name);
    fprintf(to, "%.0f", nvb_job_statistic(job, name));
}

/* An object of the statistics that are named GROUP.KEY. */
static void put_group(FILE *to, const nvb_job *job, const char *group, int decimals) {
    const size_t length = strlen(group);
    const char *name = NULL, *before = "{";
    put_key(to, group);
    for (size_t i = 0; (name = nvb_job_statistic_name(job, i)); i++) {
        if (strncmp(name, group, length) != 0 || name[length] != '.') continue;
        fprintf(to, "%s\"%s\": %.*f", before, name + length + 1, decimals,
                nvb_job_statistic(job, name));
        before = ", ";
    }
    fputc('}', to);
}

static void put_occurring(FILE *to, const char *key, nvb_counts h) {
    put_key(to, key);
    fputc('[', to);
    for (uint32_t value = 0; value < h.length; value++)
        if (h.counts[value])
            fprintf(to, "[%u, %" PRIu64 "]%s", value, h.counts[value],
                    value + 1 < h.length ? ", " : "");
    fputc(']', to);
}

static void put_counts(FILE *to, nvb_counts h) {
    fputc('[', to);
    for (uint32_t i = 0; i < h.length; i++) fprintf(to, "%s%" PRIu64, i ? ", " : "", h.counts[i]);
    fputc(']', to);
}

static void put_cycles(FILE *to, const nvb_cycle_counts cycles[2]) {
    put_key(to, "cycles");
    for (int mate = 0; mate < 2; mate++) {
        fprintf(to, "%c\n    {\"bases\": ", mate ? ',' : '[');
        put_counts(to, cycles[mate].bases);
        fputs(",\n     \"mismatches\": ", to);
        put_counts(to, cycles[mate].mismatches);
        fputc('}', to);
    }
    fputc(']', to);
}

static void put_contigs(FILE *to, const nvb_figures *f) {
    put_key(to, "contigs");
    fputc('[', to);
    for (const nvb_contig_count *c = f->contigs; c < f->contigs + f->listed_contigs; c++) {
        fprintf(to, "%s\n    {\"name\": ", c > f->contigs ? "," : "");
        nvb_put_json_string(to, c->contig.name);
        fprintf(to, ", \"length\": %" PRIu64 ", \"reads\": %" PRIu64 "}", c->contig.length,
                c->reads);
    }
    fputc(']', to);
    put_key(to, "other_contigs");
    fprintf(to, "{\"count\": %" PRIu64 ", \"reads\": %" PRIu64 "}", f->other_contigs,
            f->other_contigs_reads);
}

static void put_adapters(FILE *to, const nvb_run_facts *run) {
    put_key(to, "adapters");
    for (size_t i = 0; i < run->source_count; i++) {
        const nvb_adapter_names names = nvb_name_adapters(run, i);
        fprintf(to, "%s{\"kit\": \"%s\", \"bases\": [\"%s\", \"%s\"]}", i ? ", " : "[", names.kit,
                names.bases[0], names.bases[1]);
    }
    fputc(']', to);
}

static void put_inserts(FILE *to, const nvb_run_facts *run) {
    put_key(to, "inserts");
    for (size_t s = 0; s < run->source_count; s++) {
        const nvb_inserts *i = &run->learned[s].inserts;
        fputs(s ? ", " : "[", to);
        if (i->pairs == 0)
            fputs("null", to);
        else
            fprintf(to,
                    "{\"pairs\": %u, \"orientation\": \"%s\", \"shortest\": %u, \"median\": %u, "
                    "\"longest\": %u}",
                    i->samples, NVB_ORIENTATION_NAMES[i->orientation].option, i->shortest,
                    i->median, i->longest);
    }
    fputc(']', to);
}

static void put_sample(FILE *to, const nvb_figures *f) {
    const nvb_job *job = f->run.job;
    put_key(to, "sample");
    nvb_put_json_string(to, f->sample);
    put_key(to, "depth");
    fprintf(to, "%.6g", f->depth);
    put_key(to, "mitochondrial_reads");
    f->has_mitochondrion ? fprintf(to, "%" PRIu64, f->mitochondrial_reads) : fputs("null", to);
    const char *findings[NVB_MAX_FINDINGS];
    for (size_t i = 0; i < job->findings.count; i++) findings[i] = job->findings.items[i].message;
    put_key(to, "findings");
    put_strings(to, findings, job->findings.count);
    put_count(to, job, "input_reads");
    put_group(to, job, "fates", 0);
    if (job->settings.map.trimming.is_on) {
        put_group(to, job, "trimming", 0);
        put_adapters(to, &f->run);
    }
    if (f->run.duplicates) put_group(to, job, "duplicates", 0);
    if (job->settings.map.calls_variants) {
        put_count(to, job, "supplementary_records");
        put_inserts(to, &f->run);
    }
}

void nvb_write_json(FILE *to, const void *figures) {
    const nvb_figures *f = figures;
    fprintf(to, "{\n  \"format\": \"nvBowtie-stats\",\n  \"version\": %d", FORMAT_VERSION);
    put_key(to, "nvbio");
    nvb_put_json_string(to, NVB_VERSION);
    put_run(to, &f->run);
    put_sample(to, f);
    const nvb_job *job = f->run.job;
    put_count(to, job, "reads");
    put_count(to, job, "aligned_reads");
    put_group(to, job, "single_reads", 0);
    put_group(to, job, "pairs", 0);
    put_group(to, job, "other_mates", 0);
    put_occurring(to, "mapq", f->mapq);
    put_occurring(to, "edit_distance", f->edit_distance);
    put_occurring(to, "fragment_length", f->fragment_length);
    put_cycles(to, f->cycles);
    put_contigs(to, f);
    put_group(to, job, "seconds", 3);
    put_group(to, job, "stage_seconds", 3);
    fputs("\n}\n", to);
}
