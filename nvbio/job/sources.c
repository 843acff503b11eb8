/* An aligning job's files, checked before any work starts. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/file/input.h"
#include "nvbio/job/job.h"
#include "nvbio/job/look_ahead.h"
#include "nvbio/reads/bam_reads.h"

static bool is_standard_stream(const char *path) { return strcmp(path, "-") == 0; }

static bool can_be_read_again(const char *path, struct stat *info) {
    return !is_standard_stream(path) && stat(path, info) == 0 && S_ISREG(info->st_mode);
}

/* Fails if CRAM's reference is among the outputs. */
static nvb_status list_alignments(const nvb_output_options *options, nvb_destinations *outputs,
                                  nvb_error *err) {
    NVB_TRY(nvb_destinations_add(outputs, options->path, err));
    if (options->format != NVB_OUTPUT_SAM)
        NVB_TRY(nvb_destinations_add_beside(outputs, options->path, err));
    static const char *const suffixes[] = {"", ".fai", ".gzi"};
    for (size_t i = 0; i < NVB_COUNT_OF(suffixes) && options->reference; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", options->reference, suffixes[i]);
        NVB_TRY(nvb_destinations_spare(outputs, path, err));
    }
    return NVB_OK;
}

static nvb_status list_outputs(const nvb_settings *s, nvb_destinations *outputs, nvb_error *err) {
    for (int kind = 0; kind < NVB_REPORT_KINDS; kind++)
        if (s->reports[kind]) NVB_TRY(nvb_destinations_add(outputs, s->reports[kind], err));
    for (int i = 0; i < 2 * NVB_SIDE_KINDS; i++) {
        const nvb_side_kind kind = i / 2;
        if (!s->side_files[kind].path || i % 2 == nvb_side_mates(kind)) continue;
        char *path = nvb_side_path(s->side_files[kind].path, kind, i % 2);
        const nvb_status status =
            path ? nvb_destinations_add(outputs, path, err) : nvb_out_of_memory(err);
        free(path);
        NVB_TRY(status);
    }
    const nvb_track_options *tracks = &s->output.tracks;
    if (tracks->coverage) NVB_TRY(nvb_destinations_add(outputs, tracks->coverage, err));
    if (tracks->fragments) {
        NVB_TRY(nvb_destinations_add(outputs, tracks->fragments, err));
        NVB_TRY(nvb_destinations_add_beside(outputs, tracks->fragments, err));
    }
    return list_alignments(&s->output, outputs, err);
}

/* It does not open the file: that would disturb a named pipe. */
static nvb_status check_input(const char *path, struct stat *info, nvb_error *err) {
    if (!nvb_input_stat(path, info) || (!is_standard_stream(path) && access(path, R_OK) != 0))
        return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(errno));
    if (S_ISDIR(info->st_mode)) return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(EISDIR));
    return NVB_OK;
}

static nvb_status check_source(const nvb_read_source *source, const nvb_destinations *outputs,
                               const nvb_listener *listener, nvb_error *err) {
    const char *const *paths = source->paths;
    struct stat mates[2] = {0};
    for (int mate = 0; mate < 2 && paths[mate]; mate++) {
        NVB_TRY(check_input(paths[mate], &mates[mate], err));
        NVB_TRY(nvb_destinations_spare(outputs, paths[mate], err));
    }
    if (!paths[1] || !nvb_is_same_file(&mates[0], &mates[1]) || S_ISCHR(mates->st_mode))
        return NVB_OK;
    nvb_error line;
    nvb_explain(&line, "-1 %s and -2 %s are the same file", paths[0], paths[1]);
    if (!S_ISREG(mates->st_mode)) /* Each mate would get a part of it. */
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s; for a pipe of pairs, give --interleaved",
                        line.message);
    nvb_warn(listener, "%s", line.message);
    return NVB_OK;
}

static nvb_status check_files(const nvb_job *job, nvb_job_files *files, nvb_error *err) {
    const nvb_settings *s = &job->settings;
    NVB_TRY(list_outputs(s, &files->outputs, err));
    if (s->index) NVB_TRY(nvb_destinations_spare_index(&files->outputs, s->index, err));
    for (size_t i = 0; i < job->config_files.count; i++)
        NVB_TRY(nvb_destinations_spare(&files->outputs, job->config_files.items[i], err));
    for (size_t i = 0; i < s->excluded.count; i++)
        NVB_TRY(nvb_destinations_spare(&files->outputs, s->excluded.items[i], err));
    int standard_inputs = 0;
    for (size_t i = 0; i < files->source_count; i++) {
        const nvb_read_source *source = &files->sources[i];
        if (source->format == NVB_LITERAL) continue;
        standard_inputs += is_standard_stream(source->paths[0]) +
                           (source->paths[1] && is_standard_stream(source->paths[1]));
        if (standard_inputs > 1)
            return nvb_fail(err, NVB_ERR_ARGUMENT, "standard input can be read only once");
        NVB_TRY(check_source(source, &files->outputs, &job->listener, err));
        if (source->format == NVB_BAM && nvb_looks_ahead(&s->map, source, &s->reading) &&
            !can_be_read_again(source->paths[0], &(struct stat){0}))
            return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: %s", source->paths[0],
                            nvb_detects_kit(&s->map.trimming)
                                ? "to trim a pipe of BAM, give --adapter"
                                : "the insert size cannot be learned from a pipe of BAM; give -X");
    }
    return NVB_OK;
}

/* A pipe stays open, since its header cannot be read again. */
static nvb_status copy_groups(nvb_read_source *source, nvb_read_groups *groups, nvb_error *err) {
    const char *path = source->paths[0];
    NVB_TRY(nvb_bam_reads_open(path, &source->opened_bam, err));
    nvb_error cause;
    const nvb_status status =
        nvb_read_groups_copy(groups, nvb_bam_reads_header(source->opened_bam), &cause);
    if (can_be_read_again(path, &(struct stat){0})) {
        nvb_bam_reads_close(source->opened_bam);
        source->opened_bam = NULL;
    }
    return status == NVB_OK ? NVB_OK : nvb_fail(err, status, "%s: %s", path, cause.message);
}

static nvb_status parse_group(const char *line, nvb_read_groups *groups, uint16_t *number,
                              nvb_error *err) {
    nvb_error cause;
    const nvb_status status = nvb_read_groups_parse(groups, line, number, &cause);
    return status == NVB_OK
               ? NVB_OK
               : nvb_fail(err, status, "--read-group '%.*s': %s",
                          (int)NVB_MIN(strcspn(line, "\r\n"), 200), line, cause.message);
}

static nvb_status parse_groups(const nvb_settings *s, const size_t *given_as, nvb_job_files *files,
                               nvb_error *err) {
    const nvb_text_list *lines = &s->read_group_lines;
    if (s->read_group_id || s->read_group_fields.count)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--read-group cannot go with --rg-id or --rg");
    if (lines->count != 1 && lines->count != files->source_count)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "there are %zu of --read-group for %zu input%s; give one, or one for each "
                        "file or pair of files",
                        lines->count, files->source_count, files->source_count == 1 ? "" : "s");
    for (size_t i = 0; i < files->source_count; i++)
        NVB_TRY(parse_group(lines->items[lines->count == 1 ? 0 : i], &files->groups,
                            &files->sources[lines->count == 1 ? i : given_as[i]].group, err));
    return NVB_OK;
}

static nvb_status list_groups(const nvb_settings *s, const size_t *given_as, nvb_job_files *files,
                              nvb_error *err) {
    if (s->read_group_lines.count) return parse_groups(s, given_as, files, err);
    if (s->read_group_id) {
        for (size_t i = 0; i < files->source_count; i++) files->sources[i].group = 1;
        return nvb_read_groups_add(&files->groups, s->read_group_id,
                                   (const char *const *)s->read_group_fields.items,
                                   s->read_group_fields.count, err);
    }
    for (size_t i = 0; i < files->source_count && s->reading.keeps_bam_tags; i++)
        if (files->sources[i].format == NVB_BAM)
            NVB_TRY(copy_groups(&files->sources[i], &files->groups, err));
    return NVB_OK;
}

/* Sets given_as[i] to the source that was given as the i-th input. */
static void order_as_given(const nvb_settings *s, const nvb_text_list *list, size_t first_source,
                           size_t *given_as) {
    const size_t *lists = (const size_t *)s->input_order.s;
    for (size_t i = 0; i < s->input_order.l / sizeof *lists; i++)
        if ((const char *)s + lists[i] == (const char *)list) given_as[i] = first_source++;
}

nvb_status nvb_list_files(const nvb_job *job, nvb_job_files *files, nvb_error *err) {
    const nvb_settings *s = &job->settings;
    const struct {
        const nvb_text_list *first, *second;
        nvb_read_format format;
    } lists[] = {{&s->interleaved, NULL, s->format},
                 {&s->tab5, NULL, NVB_TAB5},
                 {&s->tab6, NULL, NVB_TAB6},
                 {&s->bam, NULL, NVB_BAM},
                 {&s->mates[0], &s->mates[1], s->format},
                 {&s->unpaired, NULL, s->format}};
    if (s->interleaved.count && (s->format == NVB_LITERAL || s->format == NVB_KMERS))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--interleaved cannot go with -c or -F");
    size_t total = 0;
    for (size_t l = 0; l < NVB_COUNT_OF(lists); l++) total += lists[l].first->count;
    if (s->mates[0].count != s->mates[1].count)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "-1 names %zu files but -2 names %zu",
                        s->mates[0].count, s->mates[1].count);
    if (total == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "no reads: %s",
                        job->kind == NVB_JOB_ALIGN ? "give -U, or -1 and -2"
                                                   : "name their files; see --help");
    if (!(files->sources = calloc(total, sizeof *files->sources))) return nvb_out_of_memory(err);
    size_t *given_as = calloc(total, sizeof *given_as);
    if (!given_as) return nvb_out_of_memory(err);
    for (size_t l = 0; l < NVB_COUNT_OF(lists); l++) {
        order_as_given(s, lists[l].first, files->source_count, given_as);
        for (size_t i = 0; i < lists[l].first->count; i++)
            files->sources[files->source_count++] = (nvb_read_source){
                {lists[l].first->items[i], lists[l].second ? lists[l].second->items[i] : NULL},
                lists[l].format,
                .is_interleaved = lists[l].first == &s->interleaved};
    }
    nvb_status status = check_files(job, files, err);
    if (status == NVB_OK) status = list_groups(s, given_as, files, err);
    free(given_as);
    NVB_TRY(status);
    return nvb_regions_read(&files->excluded, (const char *const *)s->excluded.items,
                            s->excluded.count, err);
}

void nvb_job_files_free(nvb_job_files *files) {
    for (size_t i = 0; i < files->source_count; i++)
        nvb_bam_reads_close(files->sources[i].opened_bam);
    free(files->sources);
    nvb_read_groups_free(&files->groups);
    nvb_regions_free(&files->excluded);
    nvb_destinations_free(&files->outputs);
}

bool nvb_writes_to_terminal(const nvb_job_files *files) {
    struct stat info;
    return (isatty(STDERR_FILENO) && fstat(STDERR_FILENO, &info) == 0 &&
            nvb_destinations_have(&files->outputs, &info)) ||
           (stat("/dev/tty", &info) == 0 && nvb_destinations_have(&files->outputs, &info));
}

uint64_t nvb_estimate_reads(const nvb_job_files *files) {
    enum { BYTES_PER_READ = 100 }; /* Between a plain read's size and a gzipped one's. */
    uint64_t reads = 1;
    for (size_t i = 0; i < 2 * files->source_count; i++) {
        const char *path = files->sources[i / 2].paths[i % 2];
        struct stat info;
        if (!path || files->sources[i / 2].format == NVB_LITERAL) continue;
        if (!can_be_read_again(path, &info)) return 0;
        reads += (uint64_t)info.st_size / BYTES_PER_READ;
    }
    return reads;
}
