#include "nvBowtie/fleet.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/index/load.h"
#include "nvbio/sharing/exchange.h"

typedef struct {
    fleet *fleet;
    const char *index;
    nvb_open_options options;
    void (*warn)(const char *message);
    nvb_handshake handshake;
    atomic_bool has_loaded;
    bool was_refused[NVB_MAX_DEVICES];
} loading;

static void do_without_server(const loading *l, const char *cause) {
    nvb_error line;
    nvb_explain(&line, "not sharing nvFM-server's copy of %s: %s. Loading the files instead.",
                l->index, cause);
    l->warn(line.message);
}

static nvb_status await_handshake(const nvb_address *address, nvb_handshake *handshake,
                                  nvb_error *err) {
    enum { TRIES_A_SECOND = 20, MAX_SECONDS = 300 };
    for (int tries = 0; tries < MAX_SECONDS * TRIES_A_SECOND; tries++) {
        NVB_TRY(nvb_handshake_fetch(address, handshake, err));
        if (!handshake->terms.is_loading) return NVB_OK;
        if (tries == 0) nvb_debug("waiting for nvFM-server %d to load", handshake->server);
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
    const nvb_status status = await_handshake(&address, &l->handshake, &cause);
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
    nvb_index **index = &l->fleet->indexes[nth];
    if (l->handshake.terms.copy_count > 0) {
        if (nvb_handshake_take(&l->handshake, stream, index, err) == NVB_OK) {
            nvb_debug("%s: attached to nvFM-server %d", stream->device->name, l->handshake.server);
            l->fleet->server = l->handshake.server;
            return NVB_OK;
        }
        if (!l->was_refused[nth]) do_without_server(l, err->message);
        l->was_refused[nth] = true;
    }
    struct stat info;
    if (atomic_exchange(&l->has_loaded, true) && stat(l->index, &info) == 0 &&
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
        l->fleet->streams[nth] = stream;
    else
        nvb_stream_free(stream);
    return status;
}

nvb_status fleet_open(fleet *f, const settings *s, uint64_t expected_reads,
                      void (*warn)(const char *message), nvb_error *err) {
    loading l = {f, s->index, {expected_reads, s->threads, s->device.memory}, .warn = warn};
    nvb_device_request request = s->device;
    request.warn = warn;
    nvb_status status = find_server(&l, err);
    if (status == NVB_OK)
        status = nvb_devices_open(&request, (nvb_preparation){prepare, &l}, &f->set, err);
    nvb_handshake_close(&l.handshake);
    for (unsigned nth = 0; nth < f->set.count; nth++) {
        const size_t length = strlen(f->names);
        snprintf(f->names + length, sizeof f->names - length, "%s%s", nth ? ", " : "",
                 nvb_device_name(f->set.devices[nth]));
    }
    return status;
}

nvb_status fleet_create_mappers(fleet *f, const nvb_map_options *options, nvb_error *err) {
    for (unsigned nth = 0; nth < f->set.count; nth++, f->mappers.count++)
        NVB_TRY(nvb_mapper_create(f->indexes[nth], options, f->streams[nth], &f->mappers.items[nth],
                                  err));
    return NVB_OK;
}

void fleet_free(fleet *f) {
    for (unsigned nth = 0; nth < NVB_MAX_DEVICES; nth++) {
        nvb_mapper_free(f->mappers.items[nth]);
        nvb_index_free(f->indexes[nth]);
        nvb_stream_free(f->streams[nth]);
    }
    nvb_devices_close(&f->set);
}
