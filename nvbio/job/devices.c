/* Finds a job's devices, and gets the index onto each. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "nvbio/job/job.h"
#include "nvbio/sharing/server.h"

static void show_gpu(int which, FILE *to) {
    nvb_device *gpu = NULL;
    nvb_error cause;
    if (nvb_device_open(which, 0, &gpu, &cause) == NVB_OK)
        fprintf(to, "%-4d %s: %s; %" PRIu64 "M free\n", which, nvb_device_name(gpu),
                nvb_device_details(gpu), nvb_device_unspent(gpu) >> 20);
    else
        fprintf(to, "%-4d %s\n", which, cause.message);
    nvb_device_close(gpu);
}

void nvb_describe_devices(const nvb_device_request *request, FILE *to) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    fprintf(to, "This build has code for %s%s.\n", NVB_CUDA ? "GPU architectures " : "",
            NVB_ARCHITECTURES);
    if (visible) fprintf(to, "CUDA_VISIBLE_DEVICES is '%s'.\n", visible);
    fprintf(to, "cpu  %u cores; %" PRIu64 "M free\n", nvb_usable_cores(),
            nvb_available_memory() >> 20);
    if (request->count > 0 && request->which[0] != NVB_DEVICE_ALL) {
        for (unsigned i = 0; i < request->count; i++)
            if (request->which[i] != NVB_DEVICE_CPU) show_gpu(request->which[i], to);
        return;
    }
    int count = 0;
    nvb_error cause;
    if (nvb_device_count_cards(&count, &cause) != NVB_OK) fprintf(to, "-    %s\n", cause.message);
    for (int which = 0; which < count; which++) show_gpu(which, to);
}

nvb_status nvb_job_open_devices(nvb_job *job, nvb_preparation preparation, nvb_device_set *set,
                                nvb_error *err) {
    const nvb_status status = nvb_devices_open(&job->settings.device, preparation, set, err);
    *job->devices = '\0';
    for (unsigned nth = 0; nth < set->count; nth++) {
        const size_t length = strlen(job->devices);
        snprintf(job->devices + length, sizeof job->devices - length, "%s%s", nth ? ", " : "",
                 nvb_device_name(set->devices[nth]));
    }
    return status;
}

typedef struct {
    nvb_loaded_devices *out;
    _Atomic int server; /* The process whose index a device shares, or 0. */
    const char *index;
    nvb_open_options options;
    nvb_handshake handshake;
    bool has_loaded; /* Atomic. */
    bool was_refused[NVB_MAX_DEVICES];
} loading;

static void do_without_server(const loading *l, const char *cause) {
    nvb_warn(l->options.listener,
             "not sharing nvFM-server's copy of %s: %s. Loading the files instead.", l->index,
             cause);
}

static nvb_status await_handshake(loading *l, const nvb_address *address, nvb_error *err) {
    enum { TRIES_A_SECOND = 20, MAX_SECONDS = 300 };
    nvb_handshake *handshake = &l->handshake;
    for (int tries = 0; tries < MAX_SECONDS * TRIES_A_SECOND; tries++) {
        NVB_TRY(nvb_handshake_fetch(address, handshake, err));
        if (!handshake->terms.is_loading) return NVB_OK;
        if (tries == 0) nvb_debug("waiting for nvFM-server %d to load", handshake->server);
        NVB_TRY(nvb_check_cancelled(l->options.listener, err));
        usleep(1000000 / TRIES_A_SECOND);
    }
    return nvb_fail(err, NVB_ERR_IO, "it is still loading after %d s", MAX_SECONDS);
}

/* Files come before a server's name. */
static nvb_status find_server(loading *l, nvb_error *err) {
    nvb_address address;
    struct stat info;
    const bool is_index = nvb_address_of_index(l->index, &address, NULL) == NVB_OK;
    if (!is_index && stat(l->index, &info) == 0 && !S_ISDIR(info.st_mode)) return NVB_OK;
    if (!is_index) address = nvb_address_of_name(l->index);
    nvb_error cause;
    const nvb_status status = await_handshake(l, &address, &cause);
    NVB_TRY(nvb_check_cancelled(l->options.listener, err));
    if (status != NVB_OK && !is_index)
        return nvb_fail(err, status,
                        "cannot use the nvFM-server called %s: %s; give -x the index's prefix",
                        l->index, cause.message);
    if (status != NVB_OK) do_without_server(l, cause.message);
    if (l->handshake.terms.copy_count == 0) return NVB_OK;
    if (!is_index) l->index = l->handshake.terms.prefix;
    if (nvb_handshake_is_current(&l->handshake, l->index)) return NVB_OK;
    do_without_server(l, "the files have changed since it loaded them, so restart it");
    l->handshake.terms.copy_count = 0;
    nvb_handshake_close(&l->handshake);
    return NVB_OK;
}

static nvb_status open_index(loading *l, unsigned nth, nvb_stream *stream, nvb_error *err) {
    nvb_index **index = &l->out->indexes[nth];
    if (l->handshake.terms.copy_count > 0) {
        if (nvb_handshake_take(&l->handshake, stream, index, err) == NVB_OK) {
            nvb_debug("%s: attached to nvFM-server %d", stream->device->name, l->handshake.server);
            l->server = l->handshake.server;
            return NVB_OK;
        }
        if (!l->was_refused[nth]) do_without_server(l, err->message);
        l->was_refused[nth] = true;
    }
    struct stat info;
    if (__atomic_exchange_n(&l->has_loaded, true, __ATOMIC_RELAXED) && stat(l->index, &info) == 0 &&
        S_ISFIFO(info.st_mode))
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "%s is a pipe, and must be read again for %s: save it as a file", l->index,
                        stream->device->name);
    return nvb_index_open(l->index, &l->options, stream, index, err);
}

static nvb_status prepare(void *context, unsigned nth, nvb_device *device, nvb_error *err) {
    loading *l = context;
    nvb_stream *stream = NULL;
    NVB_TRY(nvb_stream_create(device, l->options.threads, &stream, err));
    const nvb_status status = open_index(l, nth, stream, err);
    if (status == NVB_OK)
        l->out->streams[nth] = stream;
    else
        nvb_stream_free(stream);
    return status;
}

static void read_ahead(void *context) {
    const loading *l = context;
    nvb_bt2_read_ahead(l->index, &l->has_loaded);
}

/* The disk reads the index while a GPU starts, or is waited for. */
static nvb_status open_devices(nvb_job *job, loading *l, nvb_error *err) {
    nvb_task reading = {0};
    if (l->handshake.terms.copy_count == 0) nvb_task_start(&reading, read_ahead, l);
    const nvb_status status =
        nvb_job_open_devices(job, (nvb_preparation){prepare, l}, &l->out->set, err);
    __atomic_store_n(&l->has_loaded, true, __ATOMIC_RELAXED);
    nvb_task_wait(&reading);
    return status;
}

nvb_status nvb_load_devices(nvb_job *job, uint64_t expected_reads, nvb_loaded_devices *out,
                            nvb_error *err) {
    const nvb_settings *s = &job->settings;
    loading l = {
        out, .index = s->index,
        .options = {
            {.expected_reads = expected_reads}, s->threads, s->device.memory, &job->listener}};
    nvb_status status = find_server(&l, err);
    if (status == NVB_OK) status = open_devices(job, &l, err);
    nvb_handshake_close(&l.handshake);
    nvb_job_note(job, NULL, "server", l.server);
    for (unsigned nth = 0; nth < out->set.count && status == NVB_OK; nth++)
        status = nvb_mapper_create(out->indexes[nth], &s->map, out->streams[nth],
                                   &out->mappers.items[out->mappers.count++], err);
    return status;
}

void nvb_loaded_devices_free(nvb_loaded_devices *loaded) {
    for (unsigned nth = 0; nth < NVB_MAX_DEVICES; nth++) {
        nvb_mapper_free(loaded->mappers.items[nth]);
        nvb_index_free(loaded->indexes[nth]);
        nvb_stream_free(loaded->streams[nth]);
    }
    nvb_devices_close(&loaded->set);
}
