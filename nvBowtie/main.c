/* nvBowtie: aligns reads to an index, on a GPU or on the CPU. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvBowtie/device_list.h"
#include "nvBowtie/fleet.h"
#include "nvBowtie/help.h"
#include "nvBowtie/output.h"
#include "nvBowtie/progress.h"
#include "nvBowtie/report/report.h"
#include "nvBowtie/sources.h"
#include "nvBowtie/summary.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "programs/program.h"

typedef struct {
    run_files files;
    fleet fleet;
    memory_shares memory;
    nvb_writer *writer;
    report report;
} resources;

static void release(resources *r) {
    nvb_writer_abandon(r->writer);
    report_free(&r->report);
    fleet_free(&r->fleet);
    run_files_free(&r->files);
}

static void warn(const char *message) {
    fprintf(stderr, "%sWarning: %s\n", progress_eraser(), message);
}

static void warn_about(const settings *s, const nvb_index *index) {
    if (*index->warning.message) warn(index->warning.message);
    if (s->read_group_fields.count && !s->read_group_id) warn("--rg without --rg-id has no effect");
    for (size_t i = 0; i < s->unknown_tags.count; i++)
        fprintf(stderr, "%sWarning: --sam-opt-config: nvBowtie writes no tag '%s'\n",
                progress_eraser(), s->unknown_tags.items[i]);
    const nvb_length_function min = s->map.min_score;
    if (s->map.scoring.match == 0 &&
        (nvb_length_function_at(min, 2) > 0 || nvb_length_function_at(min, NVB_MAX_READ_BASES) > 0))
        warn("where --score-min is above 0, which no alignment can be, 0 is used");
}

static nvb_status load(const settings *s, char **argv, resources *r, nvb_error *err) {
    progress_enter("loading");
    NVB_TRY(fleet_open(&r->fleet, s, estimate_reads(&r->files), warn, err));
    const nvb_index *index = r->fleet.indexes[0];
    r->memory = share_memory(s, r->fleet.set.devices[0]);
    NVB_TRY(open_output(s, argv, r->files.groups.text, index, r->fleet.set.devices[0], r->memory,
                        &r->writer, err));
    nvb_map_options mapping = s->map;
    mapping.style.is_bam = nvb_writer_takes_bam(r->writer);
    NVB_TRY(fleet_create_mappers(&r->fleet, &mapping, err));
    if (wants_report(s)) NVB_TRY(report_open(&r->report, s, &r->fleet, err));
    warn_about(s, index);
    return NVB_OK;
}

static bool prints_stages(const settings *s) { return s->timed && !stands_in_for_bowtie2(); }

static void sum_up(const settings *s, const run_facts *run, const fleet *f) {
    const bool times_as_bowtie2 = s->timed && stands_in_for_bowtie2();
    if (times_as_bowtie2) print_loading_times(run->times);
    if (!s->quiet) print_summary(run->stats, &s->map.pairs);
    if (times_as_bowtie2) print_total_times(run->times);
    if (prints_stages(s)) print_stages(run->stats, f->names, f->server, run->times);
}

static nvb_status align(const settings *s, char **argv, resources *r, nvb_error *err) {
    const double start = nvb_seconds();
    NVB_TRY(list_files(s, warn, &r->files, err));
    nvb_pipeline_options pipeline = {.sources = r->files.sources,
                                     .source_count = r->files.source_count,
                                     .reading = s->reading,
                                     .warn = warn,
                                     .threads = s->threads,
                                     .is_timed = prints_stages(s) || wants_report(s)};
    memcpy(pipeline.side_files, s->side_files, sizeof pipeline.side_files);
    if (r->files.groups.text && !s->read_group_id) pipeline.reading.bam_groups = &r->files.groups;
    if (!s->quiet && !getenv("NVBIO_LOG") && has_terminal_to_spare(&r->files)) progress_start();
    pipeline.progress = progress_of_reads();
    NVB_TRY(load(s, argv, r, err));
    pipeline.memory = r->memory.batches;

    const double loaded = nvb_seconds();
    nvb_map_stats stats;
    NVB_TRY(nvb_map_files(&r->fleet.mappers, &pipeline, r->writer, &stats, err));
    if (wants_report(s)) NVB_TRY(report_collect(&r->report, &r->fleet, err));

    const double aligned = nvb_seconds();
    if (s->output.sorts) progress_enter("sorting");
    nvb_writer *finished = r->writer;
    r->writer = NULL;
    NVB_TRY(nvb_writer_close(finished, err));
    progress_stop();

    const run_times times = {loaded - start, aligned - loaded, nvb_seconds() - aligned};
    run_facts run = {
        argv, s->index, pipeline.sources, pipeline.source_count, .stats = &stats, .times = times};
    for (; run.device_count < r->fleet.set.count; run.device_count++)
        run.devices[run.device_count] = nvb_device_name(r->fleet.set.devices[run.device_count]);
    if (wants_report(s)) NVB_TRY(report_publish(&r->report, &run, r->fleet.indexes[0], err));
    sum_up(s, &run, &r->fleet);
    return NVB_OK;
}

int main(int argc, char **argv) {
    begin_program();
    /* A closed pipe or a size limit is then a failed write, with a message like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    settings s;
    resources r = {0};
    nvb_error err;
    nvb_status status = settings_parse(argc, argv, &s, &err);
    if (status == NVB_OK && s.wants_help)
        print_help(program_invocation_short_name);
    else if (status == NVB_OK && s.wants_version)
        print_version("nvBowtie", "bowtie2-align-s");
    else if (status == NVB_OK && s.wants_devices)
        list_devices(&s.device);
    else if (status == NVB_OK)
        status = align(&s, argv, &r, &err);
    progress_stop();
    const int exit_status = conclude("nvBowtie", status, &err);
    release(&r);
    settings_free(&s);
    return exit_status;
}
