/* The run of a job that builds or verifies an index. */
#include <unistd.h>

#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "nvbio/job/job.h"

typedef struct {
    nvb_job *job;
    nvb_task reader;
    nvb_reference reference;
    nvb_status read_status;
    nvb_error read_error;
    bool large;
} run;

static nvb_status spare_sources(const nvb_settings *s, nvb_error *err) {
    nvb_destinations outputs = {0};
    nvb_status status = nvb_destinations_add_index(&outputs, s->index, err);
    for (size_t i = 0; i < s->references.count && !s->fasta.literal && status == NVB_OK; i++)
        status = nvb_destinations_spare(&outputs, s->references.items[i], err);
    nvb_destinations_free(&outputs);
    return status;
}

static void read_reference(void *context) {
    run *r = context;
    const nvb_settings *s = &r->job->settings;
    const uint64_t available = nvb_available_memory();
    const nvb_fasta_options options = {s->fasta.literal, s->fasta.n_to_a,
                                       s->device.memory ? NVB_MIN(s->device.memory, available)
                                                        : available,
                                       s->threads, &r->job->listener};
    r->read_status = nvb_fasta_read((const char *const *)s->references.items, s->references.count,
                                    &options, &r->reference, &r->read_error);
}

/* A bad reference is no fault of the device's, so it is reported apart. */
static nvb_status build_on(void *context, unsigned nth, nvb_device *device, nvb_error *err) {
    (void)nth;
    run *r = context;
    const nvb_settings *s = &r->job->settings;
    nvb_task_wait(&r->reader);
    if (r->read_status != NVB_OK) return NVB_OK;
    r->large = nvb_index_is_large(&r->reference, &s->build);
    return nvb_index_build(&r->reference, &s->build, device, s->index, err);
}

/* A GPU takes most of a second to start, and does so while the reference is read. */
static nvb_status build(run *r, nvb_device_set *set, nvb_error *err) {
    nvb_job *job = r->job;
    nvb_settings *s = &job->settings;
    if (!s->references.count)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "there is no reference to index");
    if (s->build.skip_bwt && s->build.skip_text)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "-r and -3 together leave nothing to write");
    NVB_TRY(spare_sources(s, err));
    s->build.threads = s->threads;
    s->build.memory = s->device.memory;
    s->build.listener = &job->listener;
    if (nvb_task_start(&r->reader, read_reference, r) != 0) read_reference(r);
    const nvb_status status = nvb_job_open_devices(job, (nvb_preparation){build_on, r}, set, err);
    nvb_task_wait(&r->reader);
    if (r->read_status != NVB_OK) return nvb_fail(err, r->read_status, "%s", r->read_error.message);
    NVB_TRY(status);
    nvb_warn(&job->listener, "%s", r->reference.warning.message);
    char small[NVB_BT2_PATH_BYTES];
    if (r->large && nvb_bt2_path(s->index, NVB_BT2_1, false, small, NULL) == NVB_OK &&
        access(small, F_OK) == 0)
        nvb_warn(&job->listener, "aligners will take the older %s before the new index", small);
    nvb_job_note(job, NULL, "bases", (double)r->reference.text.length);
    nvb_job_note(job, NULL, "contigs", (double)r->reference.contigs);
    return NVB_OK;
}

nvb_status nvb_job_find_index(nvb_job *job, bool *large, nvb_error *err) {
    NVB_TRY(nvb_bt2_find(job->settings.index, job->index, large, err));
    *large |= job->settings.build.large;
    return NVB_OK;
}

static nvb_status verify_on(void *context, unsigned nth, nvb_device *device, nvb_error *err) {
    (void)nth;
    const run *r = context;
    nvb_stream *stream = NULL;
    NVB_TRY(nvb_stream_create(device, r->job->settings.threads, &stream, err));
    const nvb_status status = nvb_index_verify(r->job->index, r->large, stream, err);
    nvb_stream_free(stream);
    return status;
}

static nvb_status verify(run *r, nvb_device_set *set, nvb_error *err) {
    NVB_TRY(nvb_job_find_index(r->job, &r->large, err));
    return nvb_job_open_devices(r->job, (nvb_preparation){verify_on, r}, set, err);
}

nvb_status nvb_run_index(nvb_job *job, nvb_error *err) {
    run r = {.job = job};
    nvb_device_set set = {0};
    const nvb_status status = (job->settings.verifies ? verify : build)(&r, &set, err);
    nvb_job_note(job, NULL, "is_large", r.large);
    nvb_devices_close(&set);
    nvb_reference_free(&r.reference);
    return status;
}
