/* The run of an aligning job. */
#include <stdlib.h>

#include "nvbio/base/threads.h"
#include "nvbio/job/budget.h"
#include "nvbio/job/report.h"
#include "nvbio/output/histograms.h"

enum { MAX_THREADS = 1024 };

typedef struct {
    const char *program;
    char own_tags[sizeof NVB_TAG_NAMES];
    nvb_job_files files;
    nvb_loaded_devices devices;
    nvb_pipeline_options pipeline;
    nvb_writer *writer;
    nvb_duplicates duplicates;
    nvb_pending_file *reports[NVB_REPORT_KINDS];
} run;

static void release(run *r) {
    nvb_writer_abandon(r->writer);
    for (int kind = 0; kind < NVB_REPORT_KINDS; kind++) nvb_pending_free(r->reports[kind]);
    free(r->pipeline.counts);
    free(r->pipeline.learned);
    nvb_duplicates_free(&r->duplicates);
    nvb_loaded_devices_free(&r->devices);
    nvb_job_files_free(&r->files);
}

static nvb_status plan(nvb_job *job, run *r, nvb_error *err) {
    nvb_settings *s = &job->settings;
    if (s->threads > MAX_THREADS)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "-p: the limit is %d threads", MAX_THREADS);
    NVB_TRY(nvb_settle_format(&s->output, err));
    NVB_TRY(nvb_map_options_check(&s->map, err));
    if (s->marks_duplicates && !s->output.sorts)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "duplicates can be marked or removed only with --sort");
    NVB_TRY(nvb_list_files(job, &r->files, err));
    nvb_job_note(job, NULL, "writes_to_terminal", nvb_writes_to_terminal(&r->files));
    nvb_pipeline_options *p = &r->pipeline;
    *p = (nvb_pipeline_options){r->files.sources,
                                r->files.source_count,
                                s->reading,
                                .learned = calloc(r->files.source_count, sizeof *p->learned),
                                s->output.temporary_folder,
                                .listener = &job->listener,
                                .threads = s->threads,
                                .is_timed = s->timed};
    if (!p->learned) return nvb_out_of_memory(err);
    memcpy(p->side_files, s->side_files, sizeof p->side_files);
    p->reading.max_bases = nvb_longest_untrimmed(&s->map.trimming);
    p->reading.dropped_tags = r->own_tags;
    for (size_t tag = 0; tag < NVB_TAGS; tag++)
        if (tag < NVB_TAG_ms || s->style.tags >> tag & 1)
            memcpy(strchr(r->own_tags, 0), &NVB_TAG_NAMES[2 * tag], 2);
    if (r->files.groups.text && !r->files.sources->group) p->reading.bam_groups = &r->files.groups;
    if (s->bam.count && s->reading.keeps_bam_tags) { /* They come as the comment. */
        s->style.appends_comments = true;
        s->style.keeps_full_names = false;
    }
    return NVB_OK;
}

static nvb_status open_output(const nvb_job *job, run *r, nvb_error *err) {
    const nvb_settings *s = &job->settings;
    const nvb_mapper *mapper = r->devices.mappers.items[0];
    const nvb_header_options about = {r->files.groups.text, s->output.sorts, r->program,
                                      NVB_VERSION, (const char *const *)job->command.items};
    nvb_regions *excluded = &r->files.excluded;
    NVB_TRY(nvb_regions_place(excluded, mapper->index, &job->listener, err));
    NVB_TRY(nvb_duplicates_init(&r->duplicates, &r->files.groups, s->optical_distance, err));
    char *header = NULL;
    NVB_TRY(nvb_sam_header(mapper->index, &about, &header, err));
    nvb_writer_setup setup = {.header = header,
                              .hides_header = s->no_header,
                              .hides_contigs = s->no_contig_lines,
                              .style = s->style,
                              .marks_mismatches = mapper->options.marks_mismatches,
                              .groups = &r->files.groups,
                              .tags_groups = r->files.sources->group != 0,
                              .filters = {s->filters.min_mapq, s->filters.wants_proper_pairs,
                                          excluded->items, excluded->count},
                              .duplicates = s->marks_duplicates ? &r->duplicates : NULL,
                              .index = mapper->index,
                              .device = mapper->device,
                              .deflates_on_device = nvb_device_is_card(mapper->device),
                              .threads = s->threads,
                              .listener = &job->listener};
    nvb_divide_memory(s, mapper->device, &r->pipeline, &setup);
    const nvb_status status = nvb_writer_open(&s->output, &setup, &r->writer, err);
    free(header);
    return status;
}

static nvb_status open_reports(const nvb_settings *s, run *r, nvb_error *err) {
    for (int kind = 0; kind < NVB_REPORT_KINDS; kind++)
        if (s->reports[kind]) NVB_TRY(nvb_pending_open(s->reports[kind], &r->reports[kind], err));
    nvb_pipeline_options *p = &r->pipeline;
    p->count_bytes = sizeof *p->counts;
    if (nvb_wants_histograms(s)) {
        p->is_timed = true;
        p->count_bytes += nvb_bin_count(r->devices.indexes[0]->contig_count) * sizeof(uint64_t);
    }
    return (p->counts = calloc(1, p->count_bytes)) ? NVB_OK : nvb_out_of_memory(err);
}

static void warn_about(const nvb_job *job, const nvb_index *index) {
    const nvb_settings *s = &job->settings;
    const nvb_listener *to = &job->listener;
    nvb_warn(to, "%s", index->warning.message);
    if (s->read_group_fields.count && !s->read_group_id)
        nvb_warn(to, "--rg without --rg-id has no effect");
    if (s->repeats_group_id)
        nvb_warn(to,
                 "only the last --rg-id counts, and all reads get '%s'; for a read group for "
                 "each input, give --read-group",
                 s->read_group_id);
    for (size_t i = 0; i < s->unknown_tags.count; i++)
        nvb_warn(to, "--sam-opt-config: nvBowtie writes no tag '%s'", s->unknown_tags.items[i]);
    const nvb_length_function min = s->map.min_score;
    if (s->map.scoring.match == 0 &&
        (nvb_length_function_at(min, 2) > 0 || nvb_length_function_at(min, NVB_MAX_READ_BASES) > 0))
        nvb_warn(to, "where --score-min is above 0, which no alignment can be, 0 is used");
}

static nvb_status align(nvb_job *job, run *r, double start, nvb_error *err) {
    const nvb_mappers *mappers = &r->devices.mappers;
    NVB_TRY(open_output(job, r, err));
    NVB_TRY(open_reports(&job->settings, r, err));
    warn_about(job, mappers->items[0]->index);

    const double loaded = nvb_seconds();
    nvb_map_stats stats;
    NVB_TRY(nvb_map_files(mappers, &r->pipeline, r->writer, &stats, err));

    const double aligned = nvb_seconds();
    nvb_writer *finished = r->writer;
    r->writer = NULL;
    NVB_TRY(nvb_writer_close(finished, err));

    nvb_run_facts facts = {job,
                           r->files.sources,
                           r->files.source_count,
                           .stats = &stats,
                           .times = {loaded - start, aligned - loaded, nvb_seconds() - aligned},
                           &r->files.groups,
                           r->pipeline.learned,
                           job->settings.marks_duplicates ? &r->duplicates : NULL,
                           r->pipeline.counts};
    for (; facts.device_count < mappers->count; facts.device_count++)
        facts.devices[facts.device_count] =
            nvb_device_name(mappers->items[facts.device_count]->device);
    nvb_note_figures(job, &facts);
    NVB_TRY(nvb_note_inserts(job, &facts, err));
    return nvb_publish_reports(r->reports, &facts, mappers->items[0]->index, err);
}

nvb_status nvb_run_align(nvb_job *job, nvb_error *err) {
    const double start = nvb_seconds();
    run r = {.program = "nvBowtie"};
    nvb_status status = plan(job, &r, err);
    if (status == NVB_OK) status = nvb_tell_progress(&job->listener, "loading", 0, 0, err);
    const uint64_t reads = status == NVB_OK ? nvb_estimate_reads(&r.files) : 0;
    r.pipeline.expected_reads = reads;
    job->settings.device.to_hold = nvb_gpu_memory_to_hold(&job->settings, reads);
    if (status == NVB_OK) status = nvb_load_devices(job, reads, &r.devices, err);
    if (status == NVB_OK) status = align(job, &r, start, err);
    release(&r);
    return status;
}

/* A path here is no list, so it may hold commas. */
static nvb_status name_files(nvb_job *job, const char *first, const char *second,
                             const char *output, nvb_error *err) {
    nvb_settings *s = &job->settings;
    NVB_TRY(nvb_job_settle(job, err));
    s->output.path = output;
    NVB_TRY(nvb_add_text(&job->command, "nvb_map_fastq", SIZE_MAX, err));
    NVB_TRY(nvb_add_text(second ? &s->mates[0] : &s->unpaired, first, SIZE_MAX, err));
    return second ? nvb_add_text(&s->mates[1], second, SIZE_MAX, err) : NVB_OK;
}

nvb_status nvb_map_fastq(nvb_stream *stream, const nvb_index *index,
                         const nvb_mapper_options *options, const char *first_path,
                         const char *second_path, const char *output_path, nvb_error *err) {
    nvb_job *job = NULL;
    NVB_TRY(nvb_job_create(NVB_JOB_ALIGN, &job, err));
    run r = {.program = "nvbio", .devices.mappers.count = 1};
    nvb_status status = name_files(job, first_path, second_path, output_path, err);
    job->settings.threads = NVB_MIN(stream->threads, MAX_THREADS);
    if (status == NVB_OK) status = plan(job, &r, err);
    if (status == NVB_OK)
        status = nvb_mapper_open(stream, index, options, r.devices.mappers.items, err);
    if (status == NVB_OK) status = align(job, &r, 0, err);
    release(&r);
    nvb_job_free(job);
    return status;
}
