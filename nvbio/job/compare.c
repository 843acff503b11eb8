/* The run of a job that compares two files of alignments. */
#include <errno.h>

#include "nvbio/base/memory.h"
#include "nvbio/compare/buckets.h"
#include "nvbio/job/report.h"

enum { DEFAULT_MEMORY = 1 << 30, PROGRESS_STEP = 1 << 16 };
enum { PAGE, DIFFERENCES, OUTPUTS };

typedef struct {
    nvb_job *job;
    nvb_destinations destinations;
    nvb_pending_file *outputs[OUTPUTS];
    nvb_alignment_file files[2];
    nvb_buckets buckets;
    nvb_comparison comparison;
    uint64_t entries, compared, names;
} run;

static nvb_status open_files(run *r, nvb_error *err) {
    const nvb_settings *s = &r->job->settings;
    const char *const paths[] = {
        [PAGE] = s->reports[NVB_REPORT_PAGE], [DIFFERENCES] = s->differences};
    char *const *inputs = s->unpaired.items;
    if (s->unpaired.count != 2)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "expected two files of alignments, but got %zu; see --help",
                        s->unpaired.count);
    if (strcmp(inputs[0], "-") == 0 && strcmp(inputs[1], "-") == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "standard input can be read only once");
    for (int o = 0; o < OUTPUTS; o++)
        if (paths[o]) NVB_TRY(nvb_destinations_add(&r->destinations, paths[o], err));
    for (int f = 0; f < 2; f++) {
        NVB_TRY(nvb_destinations_spare(&r->destinations, inputs[f], err));
        NVB_TRY(nvb_alignment_file_open(&r->files[f], inputs[f], s->threads, err));
    }
    NVB_TRY(nvb_match_contigs(&r->files[0], &r->files[1], err));
    for (int o = 0; o < OUTPUTS; o++)
        if (paths[o]) NVB_TRY(nvb_pending_open(paths[o], &r->outputs[o], err));
    return NVB_OK;
}

static nvb_status read_file(run *r, nvb_alignment_file *file, nvb_error *err) {
    for (const nvb_compared *entry = NULL;; r->entries++) {
        if (r->entries % PROGRESS_STEP == 0)
            NVB_TRY(nvb_tell_progress(&r->job->listener, "reading", r->entries, 0, err));
        NVB_TRY(nvb_next_entry(file, &entry, err));
        if (!entry) return NVB_OK;
        NVB_TRY(nvb_buckets_add(&r->buckets, entry, err));
    }
}

static nvb_status check_list(const run *r, bool flushes, nvb_error *err) {
    FILE *list = r->comparison.differences;
    if (!list || !((flushes && fflush(list) != 0) || ferror(list))) return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "%s: %s", nvb_pending_name(r->outputs[DIFFERENCES]),
                    strerror(errno));
}

static nvb_status compare_name(void *context, const nvb_compared *const *entries, size_t count,
                               nvb_error *err) {
    run *r = context;
    if (r->names++ % PROGRESS_STEP == 0)
        NVB_TRY(nvb_tell_progress(&r->job->listener, "comparing", r->compared, r->entries, err));
    r->compared += count;
    NVB_TRY(nvb_compare_name(&r->comparison, entries, count, err));
    return check_list(r, false, err);
}

static nvb_status compare(run *r, nvb_error *err) {
    const nvb_settings *s = &r->job->settings;
    NVB_TRY(open_files(r, err));
    r->buckets.memory =
        NVB_MIN(s->device.memory ? s->device.memory : DEFAULT_MEMORY, nvb_available_memory());
    r->buckets.memory = NVB_MAX(r->buckets.memory, 4096);
    r->buckets.folder = nvb_temporary_folder(s->output.temporary_folder);
    r->comparison = (nvb_comparison){r->files, .allows_missing = s->allows_missing};
    if (s->differences) {
        r->comparison.differences =
            nvb_waiting_stream(nvb_pending_descriptor(r->outputs[DIFFERENCES]));
        if (!r->comparison.differences) return nvb_out_of_memory(err);
        fputs(NVB_DIFFERENCES_HEADER, r->comparison.differences);
    }
    for (int f = 0; f < 2; f++) NVB_TRY(read_file(r, &r->files[f], err));
    NVB_TRY(nvb_buckets_visit(&r->buckets, compare_name, r, err));
    if (r->files[0].records && r->files[1].records && !r->comparison.shared)
        return nvb_fail(err, NVB_ERR_FORMAT, "the reads differ: no name in %s is also in %s",
                        r->files[0].path, r->files[1].path);
    NVB_TRY(check_list(r, true, err));
    NVB_TRY(nvb_report_comparison(r->job, &r->comparison, r->outputs[PAGE], err));
    return nvb_pending_publish(r->outputs, OUTPUTS, err);
}

nvb_status nvb_run_compare(nvb_job *job, nvb_error *err) {
    run r = {.job = job};
    const nvb_status status = compare(&r, err);
    if (r.comparison.differences) fclose(r.comparison.differences);
    for (int f = 0; f < 2; f++) nvb_alignment_file_close(&r.files[f]);
    for (int o = 0; o < OUTPUTS; o++) nvb_pending_free(r.outputs[o]);
    nvb_buckets_free(&r.buckets);
    nvb_destinations_free(&r.destinations);
    return status;
}
