/* What a run's statistics, --stats and --report say (docs/report.md). */
#pragma once
#include "nvbio/compare/comparison.h"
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
    const nvb_read_groups *groups;
    const nvb_learned *learned;       /* Of each source. */
    const nvb_duplicates *duplicates; /* NULL unless they were marked. */
    nvb_run_counts *counts;
} nvb_run_facts;

typedef struct {
    const char *key, *words;
    uint64_t reads;
} nvb_fate_count;

/* Accounts for every read of the input, and returns their number. Those written come first. */
enum { NVB_FATE_COUNTS = 7 };
uint64_t nvb_list_fates(const nvb_run_facts *run, nvb_fate_count fates[NVB_FATE_COUNTS]);

typedef struct {
    const char *kit; /* "custom" for bases that were given. */
    char bases[2][NVB_MAX_ADAPTER_BASES + 1];
} nvb_adapter_names;

nvb_adapter_names nvb_name_adapters(const nvb_run_facts *run, size_t source);

nvb_findings nvb_diagnose(const uint64_t *symptoms, const nvb_map_options *options);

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

enum { NVB_MAX_LISTED_CONTIGS = 100, NVB_SAMPLE_BYTES = 256 };

typedef struct {
    nvb_run_facts run;
    char sample[NVB_SAMPLE_BYTES];
    double depth; /* Aligned bases for each known base of the reference. */
    bool has_mitochondrion;
    uint64_t mitochondrial_reads;
    nvb_counts mapq, edit_distance, fragment_length;
    nvb_cycle_counts cycles[2];
    nvb_contig_count contigs[NVB_MAX_LISTED_CONTIGS]; /* Most reads first; ties in order. */
    uint32_t listed_contigs;
    uint64_t other_contigs, other_contigs_reads;
} nvb_figures;

void nvb_note_figures(nvb_job *job, const nvb_run_facts *run);

nvb_error nvb_describe_inserts(const nvb_run_facts *run, size_t source);

/* Says what was learned of each input's pairs, and warns where they were too few. */
NVB_NODISCARD nvb_status nvb_note_inserts(nvb_job *job, const nvb_run_facts *run, nvb_error *err);

typedef struct {
    const char *option, *words; /* As in "fr" and "face each other". */
} nvb_orientation_name;
extern const nvb_orientation_name NVB_ORIENTATION_NAMES[3];

/* All the files appear, or none; any may be NULL. Changes the histograms. */
NVB_NODISCARD nvb_status nvb_publish_reports(nvb_pending_file *const *files,
                                             const nvb_run_facts *run, const nvb_index *index,
                                             nvb_error *err);

/* Notes the statistics and the summary, and fills the page unless that is NULL. */
NVB_NODISCARD nvb_status nvb_report_comparison(nvb_job *job, const nvb_comparison *c,
                                               const nvb_pending_file *page, nvb_error *err);

typedef void nvb_report_fn(FILE *to, const void *figures);

/* Writes in UTF-8, whatever the caller's locale. The file may be NULL. */
NVB_NODISCARD nvb_status nvb_fill_report(const nvb_pending_file *file, nvb_report_fn *write,
                                         const void *figures, nvb_error *err);

/* These take nvb_figures. */
nvb_report_fn nvb_write_json, nvb_write_page, nvb_write_fastp_metrics, nvb_write_picard_metrics;

/* Parts of the page. */
void nvb_put_tiles(FILE *to, const nvb_figures *f);
void nvb_put_findings(FILE *to, const nvb_findings *findings);
void nvb_put_accounts(FILE *to, const nvb_run_facts *run);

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

void nvb_put_code(FILE *to, const char *text);

extern const char NVB_PAGE_HEAD[]; /* Up to the title. */
void nvb_open_section(FILE *to, const char *title);
void nvb_put_tile(FILE *to, const char *figure, const char *meaning);
void nvb_put_share_tile(FILE *to, uint64_t part, uint64_t whole, const char *meaning);

/* Rows of a table: a whole, and a part of it. */
void nvb_put_heading(FILE *to, const char *name, uint64_t whole);
void nvb_put_row(FILE *to, const char *name, uint64_t count, uint64_t whole, bool is_poor);

/* Ends a table's row with a share, and a bar that is `length` percent of its room. */
void nvb_put_meter(FILE *to, double share, double length, bool is_poor);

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
