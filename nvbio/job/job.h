/* A job's options, the settings that they make, and what its run found. */
#pragma once
#include <stdio.h>

#include "nvbio/correct/correction.h"
#include "nvbio/index/build.h"
#include "nvbio/job.h"
#include "nvbio/job/destinations.h"
#include "nvbio/job/pipeline.h"
#include "nvbio/output/regions.h"

/* Owns its strings, and its array, which ends in NULL. Start from all zeros. */
typedef struct {
    char **items;
    size_t count;
} nvb_text_list;

/* These append a copy of up to `length` bytes, and the one or more pieces between separators. */
NVB_NODISCARD nvb_status nvb_add_text(nvb_text_list *list, const char *text, size_t length,
                                      nvb_error *err);
NVB_NODISCARD nvb_status nvb_add_split(nvb_text_list *list, const char *text, const char *separator,
                                       nvb_error *err);

void nvb_free_texts(nvb_text_list *list);

static inline char *nvb_last_text(const nvb_text_list *list) {
    return list->items[list->count - 1];
}

enum { NVB_STATS_FILE, NVB_REPORT_PAGE, NVB_TRIM_METRICS, NVB_DUPLICATE_METRICS, NVB_REPORT_KINDS };

/* What the options of any kind of job say. nvb_job_load takes those before `output`, and those from
 * `map` to `reports_all`. */
typedef struct {
    const char *index;
    nvb_device_request device;
    uint32_t threads;
    nvb_output_options output;
    bool quiet, wants_help, wants_version, wants_list; /* These are for the program to heed. */

    nvb_text_list mates[2], unpaired, interleaved, tab5, tab6, bam;
    nvb_read_format format; /* Of the first three. */
    kstring_t input_order;  /* For each input as it was given, the offset of its list here. */
    nvb_read_options reading;
    nvb_map_options map;
    bool ignore_qualities, reports_all, timed, no_header, no_contig_lines;
    nvb_record_style style;
    nvb_text_list unknown_tags; /* That --sam-opt-config named. */
    char *read_group_id;
    nvb_text_list read_group_fields, read_group_lines;
    bool repeats_group_id, marks_duplicates;
    uint32_t optical_distance;
    nvb_filters filters; /* But for their regions. */
    nvb_text_list excluded;
    nvb_side_request side_files[NVB_SIDE_KINDS];
    const char *reports[NVB_REPORT_KINDS]; /* Paths, or NULL. */

    nvb_text_list references;
    nvb_fasta_options fasta;
    nvb_build_options build;
    bool verifies;

    enum { NVB_SHOW_FASTA, NVB_SHOW_NAMES, NVB_SHOW_SUMMARY } inspection;
    uint32_t across;
    const char *server_name;

    const char *differences;
    bool allows_missing;
    enum { NVB_FORWARD_STRAND, NVB_REVERSE_STRAND, NVB_BOTH_STRANDS } strands;
    nvb_correction_options correction;
    const char *output_folder;
} nvb_settings;

static inline bool nvb_wants_histograms(const nvb_settings *s) {
    return s->reports[NVB_STATS_FILE] || s->reports[NVB_REPORT_PAGE];
}

/* The one description of an option, from which the command line, --config, --help and nvb_job_set
 * all follow. */
typedef struct nvb_option nvb_option;

/* A failure's message need not name the option. */
typedef nvb_status nvb_option_fn(const nvb_option *option, const char *text, nvb_settings *s,
                                 nvb_error *err);

struct nvb_option {
    const char *names; /* Between spaces, and without dashes. Help shows a letter and one word. */
    const char *argument; /* NULL if it takes none. */
    const char *help;     /* NULL hides it. In a row with no names, a heading. */
    nvb_option_fn *apply; /* NULL for --config. */
    size_t field;         /* The offset in nvb_settings that it sets. */
    int64_t value, max;   /* What it sets, or the least and the most that it accepts. */
    enum { NVB_KEEPS_MODE, NVB_END_TO_END, NVB_LOCAL, NVB_VARIANT_CALLING } mode;
    bool is_key; /* It is not for the command line. */
};

static inline bool nvb_needs_index(nvb_job_kind kind) { return kind <= NVB_JOB_SERVE; }

/* By kind of job. Each ends in a row of zeros. */
extern const nvb_option *const NVB_OPTIONS[];

/* Which release brought a long option: 0 for the first. */
int nvb_release_of(const char *name);

nvb_option_fn nvb_set_flag, nvb_set_choice, nvb_set_text, nvb_set_paths, nvb_set_integer,
    nvb_set_count, nvb_set_size, nvb_set_bases, nvb_set_function;
nvb_option_fn nvb_set_ceiling, nvb_set_spacing, nvb_set_two_costs, nvb_set_seed, nvb_set_any_seed,
    nvb_set_device;
nvb_option_fn nvb_set_kmers, nvb_set_fasta, nvb_set_longest, nvb_set_side_file,
    nvb_set_output_format, nvb_set_number, nvb_set_mode;
nvb_option_fn nvb_add_inputs, nvb_add_line, nvb_set_adapter, nvb_set_trimming, nvb_set_scale;
nvb_option_fn nvb_set_group_id, nvb_add_group_fields, nvb_add_tags, nvb_configure_tags;
nvb_option_fn nvb_set_stats_key, nvb_accept_option, nvb_refuse_format, nvb_accept_default,
    nvb_refuse_option;

/* One of an option's names. */
typedef struct {
    const nvb_option *option;
    const char *text;
    int length;
} nvb_option_name;

/* Steps through every name in a table. Start from its first row, and no text. */
bool nvb_next_option_name(nvb_option_name *name);

typedef struct {
    const nvb_option *option;
    const char *value;  /* NULL if it takes none. */
    const char *origin; /* For messages: the option's name, or the file, line and key. */
    bool is_off;        /* A switch that was set to 0. */
} nvb_given_option;

/* Sentences on what looks wrong with a run. Each ends in "Give OPTION." */
enum { NVB_MAX_FINDINGS = 4 };
typedef struct {
    size_t count;
    nvb_error items[NVB_MAX_FINDINGS];
} nvb_findings;

struct nvb_job {
    nvb_job_kind kind;
    nvb_given_option *given; /* Those from files come first, so that the others override them. */
    size_t given_count, from_files;
    nvb_text_list command, config_files;
    bool is_parsed;
    nvb_text_list texts; /* What the rest borrows. */
    nvb_settings settings;
    nvb_listener listener;

    char devices[1024], index[NVB_BT2_PATH_BYTES];
    struct {
        char name[40];
        double value;
    } statistics[96];
    size_t statistic_count;
    nvb_findings findings;
    struct nvb_loaded_devices *loaded; /* By nvb_job_load. */
    kstring_t inserts;                 /* A line on what was learned of each input's pairs. */
    kstring_t summary;
};

/* Copies the option's value and origin. */
NVB_NODISCARD nvb_status nvb_job_add(nvb_job *job, nvb_given_option given, bool is_from_file,
                                     nvb_error *err);

/* Adds an option by a name of `length` bytes, and refuses a name that is not known. `origin` is
 * NULL, or names a line of a file. */
NVB_NODISCARD nvb_status nvb_job_add_key(nvb_job *job, const char *key, int length,
                                         const char *value, const char *origin, nvb_error *err);
NVB_NODISCARD nvb_status nvb_job_add_config(nvb_job *job, const char *path, nvb_error *err);

/* Makes the settings anew from the options. */
NVB_NODISCARD nvb_status nvb_job_settle(nvb_job *job, nvb_error *err);

/* Names a statistic `group.name`, or `name` if the group is NULL. */
void nvb_job_note(nvb_job *job, const char *group, const char *name, double value);

/* Finds the valid name that is nearest to a mistyped one. `wants_keys` includes those that are not
 * for the command line. Its distance is 0 only if it is the same. */
nvb_option_name nvb_nearest_option(const nvb_option *table, const char *typed, int length,
                                   bool wants_keys, int *distance);

NVB_NODISCARD nvb_status nvb_refuse_word(const nvb_option *table, const char *word, nvb_error *err);

/* Opens the devices of the settings, and notes their names. Close the set either way. */
NVB_NODISCARD nvb_status nvb_job_open_devices(nvb_job *job, nvb_preparation preparation,
                                              nvb_device_set *set, nvb_error *err);
void nvb_describe_devices(const nvb_device_request *request, FILE *to);
void nvb_describe_options(nvb_job_kind kind, FILE *to);

/* An aligning job's devices, each with the index, a server's or its own, and a mapper. Start from
 * all zeros, and free it whatever fails. */
typedef struct nvb_loaded_devices {
    nvb_device_set set;
    nvb_stream *streams[NVB_MAX_DEVICES];
    nvb_index *indexes[NVB_MAX_DEVICES];
    nvb_mappers mappers;
} nvb_loaded_devices;

NVB_NODISCARD nvb_status nvb_load_devices(nvb_job *job, uint64_t expected_reads,
                                          nvb_loaded_devices *out, nvb_error *err);
void nvb_loaded_devices_free(nvb_loaded_devices *loaded);

/* An aligning job's files. Start from all zeros, and free it whatever fails. */
typedef struct {
    nvb_read_source *sources; /* Pairs first, as in Bowtie 2. */
    size_t source_count;
    nvb_read_groups groups; /* The user's, or those of BAM files whose tags are kept. */
    nvb_regions excluded;
    nvb_destinations outputs;
} nvb_job_files;

/* Fails if a file cannot be read, or if an output would overwrite it or another output. */
NVB_NODISCARD nvb_status nvb_list_files(const nvb_job *job, nvb_job_files *files, nvb_error *err);
void nvb_job_files_free(nvb_job_files *files);

/* Whether an output goes to the terminal of standard error, or to the controlling one. */
bool nvb_writes_to_terminal(const nvb_job_files *files);

/* A rough count from the files' sizes, or 0 if one is a pipe. */
uint64_t nvb_estimate_reads(const nvb_job_files *files);

/* The runs of each kind. */
NVB_NODISCARD nvb_status nvb_run_align(nvb_job *job, nvb_error *err);
NVB_NODISCARD nvb_status nvb_run_index(nvb_job *job, nvb_error *err);
NVB_NODISCARD nvb_status nvb_run_inspect(nvb_job *job, nvb_error *err);
NVB_NODISCARD nvb_status nvb_run_compare(nvb_job *job, nvb_error *err);
NVB_NODISCARD nvb_status nvb_run_set_bwt(nvb_job *job, nvb_error *err);
NVB_NODISCARD nvb_status nvb_run_correct(nvb_job *job, nvb_error *err);

/* Sets the job's `index` to the prefix that its option names. */
NVB_NODISCARD nvb_status nvb_job_find_index(nvb_job *job, bool *large, nvb_error *err);
