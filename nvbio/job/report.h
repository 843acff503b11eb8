/* What a run's statistics, --stats and --report say (docs/report.md). */
#pragma once
#include "nvbio/file/pending_file.h"
#include "nvbio/job/job.h"

typedef struct {
    double loading, aligning, finishing; /* Seconds. Finishing includes the sort. */
} nvb_run_times;

/* All of it is borrowed. */
typedef struct {
    const nvb_job *job;
    const nvb_read_source *sources;
    size_t source_count;
    const char *devices[NVB_MAX_DEVICES];
    size_t device_count;
    const nvb_map_stats *stats;
    nvb_run_times times;
} nvb_run_facts;

/* Of the values from 0 up to the highest that occurs. */
typedef struct {
    const uint64_t *counts;
    uint32_t length;
} nvb_counts;

/* By cycle, from the first. The two have one length. */
typedef struct {
    nvb_counts bases, mismatches;
} nvb_cycle_counts;

typedef struct {
    nvb_contig_info contig;
    uint64_t reads;
} nvb_contig_count;

enum { NVB_MAX_LISTED_CONTIGS = 100 };

typedef struct {
    nvb_run_facts run;
    nvb_counts mapq, edit_distance, fragment_length;
    nvb_cycle_counts cycles[2];
    nvb_contig_count contigs[NVB_MAX_LISTED_CONTIGS]; /* Most reads first; ties in order. */
    uint32_t listed_contigs;
    uint64_t other_contigs, other_contigs_reads;
} nvb_figures;

void nvb_note_figures(nvb_job *job, const nvb_run_facts *run);

/* Both files appear, or neither; either may be NULL. Changes the histograms. */
NVB_NODISCARD nvb_status nvb_publish_reports(nvb_pending_file *const *files,
                                             const nvb_run_facts *run, const nvb_index *index,
                                             uint64_t *histograms, nvb_error *err);
void nvb_write_json(FILE *to, const nvb_figures *f);
void nvb_write_page(FILE *to, const nvb_figures *f);

static inline double nvb_percent(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

typedef struct {
    char text[32];
} nvb_number_text;

/* Such as 1,234,567, whatever the locale. */
nvb_number_text nvb_grouped(uint64_t number);

/* These two take any bytes, and write U+FFFD for each that is not valid UTF-8. */
void nvb_put_json_string(FILE *to, const char *text); /* With its quotes. */

/* Control bytes become Unicode's pictures of them. */
void nvb_put_html_text(FILE *to, const char *text);

/* A bar chart in SVG. A bar is a share: of `wholes` at the same values, or if those are NULL, of
 * `whole`. */
typedef struct {
    const char *quantity; /* What the values are, such as "Cycle". */
    const char *unit;     /* What is counted, such as "reads". */
    nvb_counts parts;     /* As far as it is drawn. */
    const uint64_t *wholes;
    uint64_t whole;
    uint32_t first_value;
    double min_height; /* In percent, for plots that share a scale. */
} nvb_plot;

double nvb_tallest_bar(const nvb_plot *p); /* In percent. */
void nvb_write_plot(FILE *to, const nvb_plot *p);
