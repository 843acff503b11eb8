#include "nvbio/job/job.h"

#include <math.h>
#include <stdlib.h>

#include "nvbio/base/threads.h"
#include "nvbio/sharing/server.h"

nvb_status nvb_add_text(nvb_text_list *list, const char *text, size_t length, nvb_error *err) {
    char **items = realloc((void *)list->items, (list->count + 2) * sizeof *items);
    if (!items) return nvb_out_of_memory(err);
    list->items = items;
    if (!(items[list->count] = strndup(text, length))) return nvb_out_of_memory(err);
    items[++list->count] = NULL;
    return NVB_OK;
}

nvb_status nvb_add_split(nvb_text_list *list, const char *text, const char *separator,
                         nvb_error *err) {
    const size_t before = list->count;
    for (text += strspn(text, separator); *text; text += strspn(text, separator)) {
        const size_t length = strcspn(text, separator);
        NVB_TRY(nvb_add_text(list, text, length, err));
        text += length;
    }
    return list->count > before ? NVB_OK : nvb_fail(err, NVB_ERR_ARGUMENT, "the value is empty");
}

void nvb_free_texts(nvb_text_list *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free((void *)list->items);
}

static void free_settings(nvb_settings *s) {
    nvb_text_list *const lists[] = {&s->mates[0],
                                    &s->mates[1],
                                    &s->unpaired,
                                    &s->interleaved,
                                    &s->tab5,
                                    &s->tab6,
                                    &s->bam,
                                    &s->read_group_fields,
                                    &s->unknown_tags,
                                    &s->references,
                                    &s->read_group_lines,
                                    &s->excluded};
    for (size_t i = 0; i < NVB_COUNT_OF(lists); i++) nvb_free_texts(lists[i]);
    free(s->read_group_id);
    ks_free(&s->input_order);
}

nvb_status nvb_job_create(nvb_job_kind kind, nvb_job **out, nvb_error *err) {
    *out = NULL;
    if ((unsigned)kind > NVB_JOB_CORRECT)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "there is no such kind of job");
    if (!(*out = calloc(1, sizeof **out))) return nvb_out_of_memory(err);
    (*out)->kind = kind;
    return NVB_OK;
}

static void unload(nvb_job *job) {
    if (job->loaded) nvb_loaded_devices_free(job->loaded);
    free(job->loaded);
    job->loaded = NULL;
}

void nvb_job_free(nvb_job *job) {
    if (!job) return;
    unload(job);
    free_settings(&job->settings);
    nvb_free_texts(&job->command);
    nvb_free_texts(&job->config_files);
    nvb_free_texts(&job->texts);
    ks_free(&job->inserts);
    ks_free(&job->summary);
    free(job->given);
    free(job);
}

static nvb_status keep(nvb_job *job, const char **text, nvb_error *err) {
    if (!*text) return NVB_OK;
    NVB_TRY(nvb_add_text(&job->texts, *text, strlen(*text), err));
    *text = nvb_last_text(&job->texts);
    return NVB_OK;
}

nvb_status nvb_job_add(nvb_job *job, nvb_given_option given, bool is_from_file, nvb_error *err) {
    if (!given.option->apply) return nvb_job_add_config(job, given.value, err);
    NVB_TRY(keep(job, &given.value, err));
    NVB_TRY(keep(job, &given.origin, err));
    nvb_given_option *all = reallocarray(job->given, job->given_count + 1, sizeof *all);
    if (!all) return nvb_out_of_memory(err);
    const size_t at = is_from_file ? job->from_files++ : job->given_count;
    memmove(all + at + 1, all + at, (job->given_count++ - at) * sizeof *all);
    (job->given = all)[at] = given;
    return NVB_OK;
}

nvb_status nvb_job_settle(nvb_job *job, nvb_error *err) {
    const nvb_given_option *end = job->given_count ? job->given + job->given_count : job->given;
    const nvb_given_option *mode = NULL; /* The defaults depend on it, and it may come last. */
    bool calls_variants = false;
    for (const nvb_given_option *given = job->given; given < end; given++) {
        if (given->option->mode == NVB_VARIANT_CALLING)
            calls_variants = !given->is_off;
        else if (given->option->mode != NVB_KEEPS_MODE && !given->is_off)
            mode = given;
    }
    const bool local = mode && mode->option->mode == NVB_LOCAL;
    if (calls_variants && mode && !local)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--variant-calling cannot go with --end-to-end");
    nvb_settings *s = &job->settings;
    free_settings(s);
    *s = (nvb_settings){.device.listener = &job->listener,
                        .output = {.path = "-", .compression = -1},
                        .map = calls_variants ? nvb_variant_calling_defaults()
                                              : nvb_map_defaults(local),
                        .style.tags = calls_variants ? NVB_CALLERS_TAGS : NVB_USUAL_TAGS,
                        .optical_distance = 100,
                        .build = nvb_build_defaults(),
                        .across = 60,
                        .correction = {.k = 23, .max_corrections = 4}};
    for (const nvb_given_option *given = job->given; given < end; given++) {
        nvb_option option = *given->option;
        if (given->is_off && option.apply != nvb_set_flag) continue;
        if (given->is_off) option.value = !option.value;
        nvb_error cause;
        const nvb_status status = option.apply(&option, given->value, s, &cause);
        if (status != NVB_OK) return nvb_fail(err, status, "%s: %s", given->origin, cause.message);
    }
    if (s->ignore_qualities) s->map.scoring.mismatch_min = s->map.scoring.mismatch_max;
    s->map.trimming.is_on |= s->reports[NVB_TRIM_METRICS] != NULL;
    s->marks_duplicates |= s->output.removes_duplicates || s->reports[NVB_DUPLICATE_METRICS];
    if (s->reports_all) s->map.max_reported = NVB_REPORT_ALL;
    return NVB_OK;
}

/* For the @PG line and the reports, when there is no command line to show. */
static nvb_status add_to_command(nvb_job *job, const char *name, const char *value,
                                 nvb_error *err) {
    char *word = NULL;
    if (job->is_parsed) return NVB_OK;
    if (!job->command.count) NVB_TRY(nvb_add_text(&job->command, "nvbio", SIZE_MAX, err));
    if (asprintf(&word, "-%s%s%s%s", name[1] ? "-" : "", name, value ? " " : "",
                 value ? value : "") < 0)
        return nvb_out_of_memory(err);
    const nvb_status status = nvb_add_text(&job->command, word, strlen(word), err);
    free(word);
    return status;
}

nvb_status nvb_job_set(nvb_job *job, const char *name, const char *value, nvb_error *err) {
    const size_t from_files = job->from_files, others = job->given_count - from_files;
    name += strspn(name, "-");
    nvb_status status = nvb_job_add_key(job, name, (int)strlen(name), value, NULL, err);
    if (status == NVB_OK) status = nvb_job_settle(job, err);
    if (status == NVB_OK) status = add_to_command(job, name, value, err);
    if (status == NVB_OK) return NVB_OK;
    if (others)
        memmove(job->given + from_files, job->given + job->from_files, others * sizeof *job->given);
    job->from_files = from_files;
    job->given_count = from_files + others;
    return status;
}

const char *nvb_job_get(const nvb_job *job, const char *name) {
    name += strspn(name, "-");
    const size_t length = strlen(name);
    for (size_t i = job->given_count; i-- > 0;) {
        const nvb_given_option *given = &job->given[i];
        for (nvb_option_name n = {.option = given->option};
             nvb_next_option_name(&n) && n.option == given->option;)
            if ((size_t)n.length == length && memcmp(n.text, name, length) == 0)
                return given->is_off ? NULL : given->value ? given->value : "";
    }
    return NULL;
}

void nvb_job_listen(nvb_job *job, nvb_warning_fn *warn, nvb_progress_fn *progress, void *context) {
    job->listener.warn = warn;
    job->listener.progress = progress;
    job->listener.context = context;
}

void nvb_job_cancel(nvb_job *job) {
    __atomic_store_n(&job->listener.is_cancelled, true, __ATOMIC_RELAXED);
}

static nvb_status begin(nvb_job *job, nvb_error *err) {
    nvb_settings *s = &job->settings;
    job->statistic_count = job->findings.count = job->inserts.l = job->summary.l = 0;
    NVB_TRY(nvb_check_cancelled(&job->listener, err));
    NVB_TRY(nvb_job_settle(job, err));
    if (!s->index && nvb_needs_index(job->kind))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "no index: give %s PREFIX; see --help",
                        job->kind == NVB_JOB_ALIGN ? "-x" : "its");
    s->threads = s->threads ? nvb_affordable_threads(s->threads) : nvb_usable_cores();
    snprintf(job->index, sizeof job->index, "%s", s->index ? s->index : "");
    return NVB_OK;
}

nvb_status nvb_job_run(nvb_job *job, nvb_error *err) {
    nvb_error unwanted;
    if (!err) err = &unwanted; /* Some failures are explained further. */
    const nvb_settings *s = &job->settings;
    NVB_TRY(begin(job, err));
    switch (job->kind) {
    case NVB_JOB_ALIGN: return nvb_run_align(job, err);
    case NVB_JOB_INDEX: return nvb_run_index(job, err);
    case NVB_JOB_INSPECT: return nvb_run_inspect(job, err);
    case NVB_JOB_COMPARE: return nvb_run_compare(job, err);
    case NVB_JOB_SET_BWT: return nvb_run_set_bwt(job, err);
    case NVB_JOB_CORRECT: return nvb_run_correct(job, err);
    default: return nvb_serve(s->index, s->server_name, &s->device, job->index, err);
    }
}

static nvb_status check_for_memory(const nvb_map_options *options, nvb_error *err) {
    if (nvb_detects_kit(&options->trimming))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "to trim reads in memory, name their adapter");
    return nvb_map_options_check(options, err);
}

nvb_status nvb_job_open_mapper(nvb_job *job, nvb_stream *stream, const nvb_index *index,
                               nvb_mapper **out, nvb_error *err) {
    *out = NULL;
    NVB_TRY(nvb_job_settle(job, err));
    NVB_TRY(check_for_memory(&job->settings.map, err));
    return nvb_mapper_create(index, &job->settings.map, stream, out, err);
}

/* A loaded job reads no reads and writes no records, so options for those would be ignored. */
static nvb_status refuse_file_options(const nvb_job *job, nvb_error *err) {
    const nvb_settings *s = &job->settings;
    for (const nvb_given_option *given = job->given; given < job->given + job->given_count;
         given++) {
        const void *field = (const char *)s + given->option->field;
        const bool applies =
            field < (const void *)&s->output || field == &s->quiet ||
            (field >= (const void *)&s->map && field <= (const void *)&s->reports_all);
        if (!applies && !given->is_off)
            return nvb_fail(err, NVB_ERR_ARGUMENT,
                            "%s applies only to a job with files, not to reads in memory",
                            given->origin);
    }
    return NVB_OK;
}

/* The mapper has no use for the joins, but counting and locating need them. */
static nvb_status load(nvb_job *job, uint64_t expected_reads, nvb_error *err) {
    nvb_loaded_devices *loaded = job->loaded;
    nvb_device_request *request = &job->settings.device;
    const bool wants_all = request->count && request->which[0] == NVB_DEVICE_ALL;
    request->needs_gpu |= wants_all;
    request->count = request->count && !wants_all;
    NVB_TRY(nvb_load_devices(job, expected_reads, loaded, err));
    nvb_index *index = loaded->indexes[0];
    nvb_warn(&job->listener, "%s", index->warning.message);
    nvb_joins_init(&index->joins, loaded->streams[0], &index->fm.view, &index->genome.view);
    return nvb_stream_finish(loaded->streams[0], err);
}

nvb_status nvb_job_load(nvb_job *job, uint64_t expected_reads, nvb_device **device,
                        const nvb_index **index, const nvb_mapper **mapper, nvb_error *err) {
    nvb_error unwanted;
    if (!err) err = &unwanted;
    if (job->kind != NVB_JOB_ALIGN || job->loaded)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "only an aligning job can be loaded, and only once");
    NVB_TRY(begin(job, err));
    NVB_TRY(refuse_file_options(job, err));
    NVB_TRY(check_for_memory(&job->settings.map, err));
    if (!(job->loaded = calloc(1, sizeof *job->loaded))) return nvb_out_of_memory(err);
    const nvb_status status = load(job, expected_reads, err);
    if (status != NVB_OK) return unload(job), status;
    *mapper = job->loaded->mappers.items[0];
    *index = (*mapper)->index;
    *device = (*mapper)->device;
    return NVB_OK;
}

void nvb_job_note(nvb_job *job, const char *group, const char *name, double value) {
    if (job->statistic_count == NVB_COUNT_OF(job->statistics)) return;
    snprintf(job->statistics[job->statistic_count].name, sizeof job->statistics->name, "%s%s%s",
             group ? group : "", group ? "." : "", name);
    job->statistics[job->statistic_count++].value = value;
}

double nvb_job_statistic(const nvb_job *job, const char *name) {
    for (size_t i = 0; i < job->statistic_count; i++)
        if (strcmp(job->statistics[i].name, name) == 0) return job->statistics[i].value;
    return NAN;
}

const char *nvb_job_statistic_name(const nvb_job *job, size_t nth) {
    return nth < job->statistic_count ? job->statistics[nth].name : NULL;
}

static nvb_status describe(nvb_job *job, const char *topic, FILE *to, nvb_error *err) {
    if (strcmp(topic, "servers") == 0) return nvb_describe_servers(to, err);
    NVB_TRY(nvb_job_settle(job, err));
    if (strcmp(topic, "findings") == 0)
        for (size_t i = 0; i < job->findings.count; i++)
            fprintf(to, "%s\n", job->findings.items[i].message);
    else if (strcmp(topic, "help") == 0)
        nvb_describe_options(job->kind, to);
    else if (strcmp(topic, "available-devices") == 0)
        nvb_describe_devices(&job->settings.device, to);
    else
        return nvb_fail(err, NVB_ERR_ARGUMENT, "a job has no text on '%s'", topic);
    return NVB_OK;
}

const char *nvb_job_text(nvb_job *job, const char *topic, nvb_error *err) {
    if (strcmp(topic, "devices") == 0) return job->devices;
    if (strcmp(topic, "index") == 0) return job->index;
    if (strcmp(topic, "inserts") == 0) return job->inserts.l ? job->inserts.s : "";
    if (strcmp(topic, "summary") == 0) return job->summary.l ? job->summary.s : "";
    char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    nvb_status status = to ? describe(job, topic, to, err) : nvb_out_of_memory(err);
    if (to && (ferror(to) | fclose(to) || !text)) status = nvb_out_of_memory(err);
    if (status == NVB_OK) status = nvb_add_text(&job->texts, text, size, err);
    free(text);
    return status == NVB_OK ? nvb_last_text(&job->texts) : NULL;
}
