/* Figures in other tools' formats, which MultiQC reads. */
#include <inttypes.h>

#include "nvbio/job/report.h"

typedef struct {
    char text[NVB_SAMPLE_BYTES];
} word;

/* MultiQC takes a sample's name from a command line, up to a blank. */
static word sample_word(const nvb_figures *f) {
    word w;
    snprintf(w.text, sizeof w.text, "%s", f->sample);
    for (char *c = w.text; *c; c++)
        if ((unsigned char)*c <= ' ') *c = '_';
    return w;
}

void nvb_write_picard_metrics(FILE *to, const void *figures) {
    const nvb_figures *f = figures;
    nvb_write_duplicate_metrics(to, f->run.duplicates, sample_word(f).text);
}

static uint64_t both_mates(const uint64_t *counts, int kind) {
    return counts[kind] + counts[kind + 1];
}

static void put_reads(FILE *to, const char *key, const uint64_t *counts) {
    const uint64_t bases = both_mates(counts, NVB_COUNT_BASES);
    fprintf(to,
            "    \"%s\": {\"total_reads\": %" PRIu64 ", \"total_bases\": %" PRIu64
            ", \"q20_bases\": %" PRIu64 ", \"q30_bases\": %" PRIu64
            ",\n      \"q20_rate\": %.6f, \"q30_rate\": %.6f, \"gc_content\": %.6f",
            key, both_mates(counts, NVB_COUNT_READS), bases, counts[NVB_COUNT_Q20],
            counts[NVB_COUNT_Q30], nvb_percent(counts[NVB_COUNT_Q20], bases) / 100,
            nvb_percent(counts[NVB_COUNT_Q30], bases) / 100,
            nvb_percent(counts[NVB_COUNT_GC], bases) / 100);
    for (int mate = 0; mate == 0 || (mate == 1 && counts[NVB_COUNT_READS + 1]); mate++)
        fprintf(to, ", \"read%d_mean_length\": %" PRIu64, mate + 1,
                counts[NVB_COUNT_BASES + mate] / NVB_MAX(counts[NVB_COUNT_READS + mate], 1));
    fputc('}', to);
}

void nvb_write_fastp_metrics(FILE *to, const void *figures) {
    const nvb_figures *f = figures;
    const uint64_t *counts = f->run.counts->trimming;
    char command[NVB_SAMPLE_BYTES + 32];
    snprintf(command, sizeof command, "nvBowtie -i %s ", sample_word(f).text);
    fputs("{\n  \"summary\": {\n", to);
    put_reads(to, "before_filtering", counts + NVB_BEFORE_TRIMMING);
    fputs(",\n", to);
    put_reads(to, "after_filtering", counts + NVB_AFTER_TRIMMING);
    fprintf(
        to,
        "\n  },\n  \"filtering_result\": {\"passed_filter_reads\": %" PRIu64
        ", \"low_quality_reads\": 0, \"too_many_N_reads\": 0,\n    \"too_short_reads\": %" PRIu64
        ", \"too_long_reads\": 0},\n"
        "  \"adapter_cutting\": {\"adapter_trimmed_reads\": %" PRIu64
        ", \"adapter_trimmed_bases\": %" PRIu64 "},\n  \"command\": ",
        nvb_reads_in(f->run.stats), f->run.stats->fates[NVB_DROPPED], counts[NVB_ADAPTER_READS],
        counts[NVB_ADAPTER_BASES]);
    nvb_put_json_string(to, command);
    fputs("\n}\n", to);
}
