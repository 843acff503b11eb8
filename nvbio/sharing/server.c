/* Keeps an index loaded, and answers those who ask for it. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "nvbio/base/threads.h"
#include "nvbio/sharing/gpu_lock.h"
#include "nvbio/sharing/server.h"

typedef struct {
    nvb_device_set devices;
    nvb_index *indexes[NVB_MAX_DEVICES];
    const char *prefix;
} holding;

typedef struct {
    const char *prefix, *name;
    const nvb_device_request *request;
    struct pollfd listeners[2];
    nfds_t listener_count;
    holding asked, host;             /* The second, if the first is on GPUs. */
    nvb_handshake notice, handshake; /* Clients get the first until it is ready. */
    atomic_bool is_ready, is_closing;
} server;

static nvb_status claim(server *s, const nvb_address *address, const char *what, nvb_error *err) {
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0) s->listeners[s->listener_count++] = (struct pollfd){listener, POLLIN, 0};
    if (listener >= 0 &&
        bind(listener, (const struct sockaddr *)&address->socket, address->length) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "cannot serve %s: %s", what,
                    errno == EADDRINUSE ? "another server has it; see --list" : strerror(errno));
}

/* Keeps links, so that a changed one is noticed, but not a working folder that it leads out of. */
static bool make_absolute(const char *path, char out[NVB_BT2_PATH_BYTES]) {
    char here[NVB_BT2_PATH_BYTES] = "";
    if (*path != '/' && !getcwd(here, sizeof here)) return false;
    for (; strncmp(path, "./", 2) == 0 || strncmp(path, "../", 3) == 0; path += strspn(path, "/")) {
        char *last = strrchr(here, '/');
        if (path[1] == '.' && last) *last = '\0';
        path += strspn(path, ".");
    }
    const char *slash = *path == '/' || strcmp(here, "/") == 0 ? "" : "/";
    return snprintf(out, NVB_BT2_PATH_BYTES, "%s%s%s", here, slash, path) < NVB_BT2_PATH_BYTES;
}

static nvb_status identify(server *s, nvb_error *err) {
    nvb_handshake_terms *terms = &s->handshake.terms;
    char found[NVB_BT2_PATH_BYTES];
    bool large = false;
    NVB_TRY(nvb_bt2_find(s->prefix, found, &large, err));
    if (!make_absolute(found, terms->prefix))
        return nvb_fail(err, NVB_ERR_IO, "%s: give the index's full path", s->prefix);
    snprintf(terms->release, sizeof terms->release, NVB_HANDSHAKE_RELEASE);
    terms->stamp = nvb_stamp_index(terms->prefix);

    nvb_address address;
    NVB_TRY(nvb_address_of_index(terms->prefix, &address, err));
    NVB_TRY(claim(s, &address, s->prefix, err));
    if (!s->name) return NVB_OK;
    snprintf(terms->name, sizeof terms->name, "%s", s->name);
    address = nvb_address_of_name(s->name);
    return claim(s, &address, s->name, err);
}

static nvb_status load_copy(void *context, unsigned nth, nvb_device *device, nvb_error *err) {
    holding *h = context;
    if (device->shares && device->spent > 0) return NVB_OK; /* The GPU was named twice. */
    nvb_stream *stream = NULL;
    nvb_status status = nvb_device_share(device, err);
    if (status == NVB_OK) status = nvb_stream_create(device, 0, &stream, err);
    if (status == NVB_OK) status = nvb_index_load(h->prefix, stream, NULL, &h->indexes[nth], err);
    nvb_stream_free(stream);
    return status;
}

static nvb_status hold(holding *h, const nvb_device_request *request, nvb_handshake *handshake,
                       nvb_error *err) {
    h->prefix = handshake->terms.prefix;
    NVB_TRY(nvb_devices_open(request, (nvb_preparation){load_copy, h}, &h->devices, err));
    for (unsigned nth = 0; nth < h->devices.count; nth++) {
        if (h->indexes[nth]) nvb_handshake_add(handshake, h->indexes[nth]);
        nvb_gpu_lock_end(h->devices.devices[nth]); /* No job should wait for it to end. */
    }
    return NVB_OK;
}

static void release(holding *h) {
    for (unsigned nth = 0; nth < NVB_MAX_DEVICES; nth++) nvb_index_free(h->indexes[nth]);
    nvb_devices_close(&h->devices);
}

static nvb_status load(server *s, nvb_error *err) {
    const nvb_device_request host = {
        .count = 1, .which = {NVB_DEVICE_CPU}, .memory = s->request->memory};
    NVB_TRY(hold(&s->asked, s->request, &s->handshake, err));
    if (nvb_device_is_card(s->asked.devices.devices[0]))
        NVB_TRY(hold(&s->host, &host, &s->handshake, err));
    if (nvb_handshake_is_current(&s->handshake, s->handshake.terms.prefix)) return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "%s changed while it was being loaded", s->prefix);
}

static void answer(void *context) {
    server *s = context;
    enum { MILLISECONDS = 200 };
    while (!s->is_closing && nvb_check_cancelled(s->request->listener, NULL) == NVB_OK) {
        if (poll(s->listeners, s->listener_count, MILLISECONDS) <= 0) continue;
        for (nfds_t i = 0; i < s->listener_count; i++)
            if (s->listeners[i].revents)
                nvb_handshake_send(s->is_ready ? &s->handshake : &s->notice, s->listeners[i].fd);
    }
}

/* A thread answers from the start, so that a client can tell loading from silence. */
static nvb_status load_and_answer(server *s, nvb_error *err) {
    s->notice = s->handshake;
    s->notice.terms.is_loading = true;
    nvb_task task;
    const int cause = nvb_task_start(&task, answer, s);
    if (cause) return nvb_fail(err, NVB_ERR_MEMORY, "cannot start a thread: %s", strerror(cause));
    nvb_status status = load(s, err);
    s->is_ready = status == NVB_OK;
    if (status == NVB_OK) status = nvb_tell_progress(s->request->listener, "serving", 0, 0, err);
    s->is_closing = status != NVB_OK;
    if (status != NVB_OK) shutdown(s->listeners[0].fd, SHUT_RDWR);
    nvb_task_wait(&task);
    return status != NVB_OK ? status : nvb_check_cancelled(s->request->listener, err);
}

static nvb_status mention_file_limit(nvb_error *err) {
    struct rlimit size;
    const nvb_error cause = *err;
    if (getrlimit(RLIMIT_FSIZE, &size) != 0 || size.rlim_cur == RLIM_INFINITY)
        return NVB_ERR_MEMORY;
    return nvb_fail(err, NVB_ERR_MEMORY, "%s; `ulimit -f` bounds shared memory too", cause.message);
}

static nvb_status check_name(const char *name, nvb_error *err) {
    bool is_plain = *name && strlen(name) <= NVB_LONGEST_SERVED_NAME;
    for (const char *at = name; *at; at++) is_plain &= (uint8_t)*at >= ' ';
    if (is_plain) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "a NAME has 1 to %d bytes, and no control characters",
                    NVB_LONGEST_SERVED_NAME);
}

nvb_status nvb_serve(const char *prefix, const char *name, const nvb_device_request *request,
                     char full_prefix[NVB_BT2_PATH_BYTES], nvb_error *err) {
    if (name) NVB_TRY(check_name(name, err));
    server s = {prefix, name, .request = request};
    nvb_status status = identify(&s, err);
    memcpy(full_prefix, s.handshake.terms.prefix, NVB_BT2_PATH_BYTES);
    if (status == NVB_OK) status = load_and_answer(&s, err);
    while (s.listener_count > 0) close(s.listeners[--s.listener_count].fd);
    release(&s.host);
    release(&s.asked);
    return status == NVB_ERR_MEMORY ? mention_file_limit(err) : status;
}

static void show_handshake(const nvb_handshake *handshake, FILE *to) {
    const nvb_handshake_terms *terms = &handshake->terms;
    fprintf(to, "%d\t%s\t%s\t%s\t", handshake->server, *terms->name ? terms->name : "-",
            terms->prefix,
            terms->is_loading                                    ? "loading"
            : nvb_handshake_is_current(handshake, terms->prefix) ? "current"
                                                                 : "changed since loading");
    for (unsigned i = 0; i < terms->copy_count; i++) {
        uint64_t bytes = 0;
        for (int part = 0; part < NVB_INDEX_PARTS; part++) bytes += terms->copies[i].bytes[part];
        fprintf(to, "%s%" PRIu64 "M on %s", i ? ", " : "", nvb_divide_up(bytes, 1 << 20),
                terms->copies[i].device);
    }
    fputs(terms->copy_count ? "\n" : "-\n", to);
}

static void show_server(const nvb_address *address, FILE *to) {
    nvb_handshake handshake;
    nvb_error cause;
    if (nvb_handshake_fetch(address, &handshake, &cause) != NVB_OK)
        fprintf(to, "%d\t-\t-\t%s\t-\n", handshake.server, cause.message);
    else if (*handshake.terms.prefix)
        show_handshake(&handshake, to);
    nvb_handshake_close(&handshake);
}

nvb_status nvb_describe_servers(FILE *to, nvb_error *err) {
    fputs("Process\tName\tIndex\tState\tCopies\n", to);
    return nvb_list_addresses(show_server, to, err);
}
