/* nvBowtie: aligns reads to an index, on a GPU or on the CPU. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvBowtie/device_list.h"
#include "nvBowtie/fleet.h"
#include "nvBowtie/help.h"
#include "nvBowtie/output.h"
#include "nvBowtie/sources.h"
#include "nvBowtie/summary.h"
#include "nvbio/base/error.h"
#include "nvbio/base/timer.h"
#include "programs/program.h"

typedef struct {
    nvb_read_source *sources;
    fleet fleet;
    nvb_writer *writer;
} resources;

static void release(resources *r) {
    nvb_writer_abandon(r->writer);
    fleet_free(&r->fleet);
    free(r->sources);
}

static void warn(const char *message) { fprintf(stderr, "Warning: %s\n", message); }

static void warn_about(const settings *s, const nvb_index *index) {
    if (*index->warning.message) warn(index->warning.message);
    if (s->read_group_fields.count && !s->read_group_id) warn("--rg without --rg-id has no effect");
    for (size_t i = 0; i < s->unknown_tags.count; i++)
        fprintf(stderr, "Warning: --sam-opt-config: nvBowtie writes no tag '%s'\n",
                s->unknown_tags.items[i]);
    const nvb_length_function least = s->map.least_score;
    if (s->map.scoring.match == 0 && (nvb_length_function_at(least, 2) > 0 ||
                                      nvb_length_function_at(least, NVB_MOST_READ_BASES) > 0))
        warn("where --score-min is above 0, which no alignment can be, 0 is used");
}

static nvb_status align(const settings *s, char **argv, resources *r, nvb_error *err) {
    const double start = nvb_seconds();
    nvb_pipeline_options pipeline = {.reading = s->reading,
                                     .warn = warn,
                                     .threads = s->threads,
                                     .memory = s->device.memory /
                                               (s->output.sorts ? 2 : 1), /* The sort has half. */
                                     .is_timed = s->timed && !stands_in_for_bowtie2()};
    memcpy(pipeline.side_files, s->side_files, sizeof pipeline.side_files);
    NVB_TRY(list_sources(s, &r->sources, &pipeline.source_count, err));
    pipeline.sources = r->sources;
    NVB_TRY(fleet_open(&r->fleet, s, estimate_reads(r->sources, pipeline.source_count), warn, err));
    const nvb_index *index = r->fleet.indexes[0];

    NVB_TRY(open_output(s, argv, index, r->fleet.set.devices[0], &r->writer, err));
    nvb_map_options mapping = s->map;
    mapping.style.is_bam = nvb_writer_takes_bam(r->writer);
    NVB_TRY(fleet_create_mappers(&r->fleet, &mapping, err));
    warn_about(s, index);

    const double loaded = nvb_seconds();
    nvb_map_stats stats;
    NVB_TRY(nvb_map_files(&r->fleet.mappers, &pipeline, r->writer, &stats, err));
    nvb_writer *finished = r->writer;
    r->writer = NULL;
    NVB_TRY(nvb_writer_close(finished, err));

    const run_times times = {loaded - start, nvb_seconds() - loaded};
    const bool times_as_bowtie2 = s->timed && stands_in_for_bowtie2();
    if (times_as_bowtie2) print_loading_times(times);
    if (!s->quiet) print_summary(&stats, &s->map.pairs);
    if (times_as_bowtie2) print_total_times(times);
    if (pipeline.is_timed) print_stages(&stats, r->fleet.names, times);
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
    const int exit_status = conclude("nvBowtie", status, &err);
    release(&r);
    settings_free(&s);
    return exit_status;
}
