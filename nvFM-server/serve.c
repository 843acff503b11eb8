#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "nvFM-server/jobs.h"
#include "nvbio/base/error.h"
#include "nvbio/sharing/exchange.h"

typedef struct {
    nvb_device_set devices;
    nvb_index *indexes[NVB_MAX_DEVICES];
    const char *prefix;
} holding;

typedef struct {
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

static nvb_status identify(server *s, const service *wanted, nvb_error *err) {
    nvb_handshake_terms *terms = &s->handshake.terms;
    char found[NVB_BT2_PATH_BYTES];
    bool large = false;
    NVB_TRY(nvb_bt2_find(wanted->prefix, found, &large, err));
    if (!make_absolute(found, terms->prefix))
        return nvb_fail(err, NVB_ERR_IO, "%s: give the index's full path", wanted->prefix);
    snprintf(terms->release, sizeof terms->release, NVB_HANDSHAKE_RELEASE);
    terms->stamp = nvb_stamp_index(terms->prefix);

    nvb_address address;
    NVB_TRY(nvb_address_of_index(terms->prefix, &address, err));
    NVB_TRY(claim(s, &address, wanted->prefix, err));
    if (!wanted->name) return NVB_OK;
    snprintf(terms->name, sizeof terms->name, "%s", wanted->name);
    address = nvb_address_of_name(wanted->name);
    return claim(s, &address, wanted->name, err);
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
        nvb_gpu_lock_end(
            &h->devices.devices[nth]->gpu_lock); /* No job should wait for it to end. */
    }
    return NVB_OK;
}

static void let_go(holding *h) {
    for (unsigned nth = 0; nth < NVB_MAX_DEVICES; nth++) nvb_index_free(h->indexes[nth]);
    nvb_devices_close(&h->devices);
}

static nvb_status load(server *s, const service *wanted, nvb_error *err) {
    const nvb_device_request host = {
        .count = 1, .which = {NVB_DEVICE_CPU}, .memory = wanted->devices.memory};
    NVB_TRY(hold(&s->asked, &wanted->devices, &s->handshake, err));
    if (nvb_device_is_card(s->asked.devices.devices[0]))
        NVB_TRY(hold(&s->host, &host, &s->handshake, err));
    if (nvb_handshake_is_current(&s->handshake, s->handshake.terms.prefix)) return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "%s changed while it was being loaded", wanted->prefix);
}

/* Nothing needs clearing up: clients hold what they use, and Linux frees the rest. */
static void stop(int signal_number) {
    (void)signal_number;
    _exit(EXIT_SUCCESS);
}

static void *answer(void *context) {
    server *s = context;
    while (!s->is_closing) {
        if (poll(s->listeners, s->listener_count, -1) <= 0) continue;
        for (nfds_t i = 0; i < s->listener_count; i++)
            if (s->listeners[i].revents)
                nvb_handshake_send(s->is_ready ? &s->handshake : &s->notice, s->listeners[i].fd);
    }
    return NULL;
}

static void announce(server *s) {
    const nvb_handshake_terms *terms = &s->handshake.terms;
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    s->is_ready = true;
    printf("Serving %s%s%s\n", terms->prefix, *terms->name ? " as " : "", terms->name);
    fflush(stdout);
}

/* A thread answers from the start, so that a client can tell loading from silence. */
static nvb_status open_doors(server *s, const service *wanted, nvb_error *err) {
    s->notice = s->handshake;
    s->notice.terms.is_loading = true;
    pthread_t thread;
    const int cause = pthread_create(&thread, NULL, answer, s);
    if (cause) return nvb_fail(err, NVB_ERR_MEMORY, "cannot start a thread: %s", strerror(cause));
    const nvb_status status = load(s, wanted, err);
    if (status == NVB_OK) {
        announce(s);
    } else {
        s->is_closing = true;
        shutdown(s->listeners[0].fd, SHUT_RDWR);
    }
    pthread_join(thread, NULL);
    return status;
}

static nvb_status mention_file_limit(nvb_error *err) {
    struct rlimit size;
    const nvb_error cause = *err;
    if (getrlimit(RLIMIT_FSIZE, &size) != 0 || size.rlim_cur == RLIM_INFINITY)
        return NVB_ERR_MEMORY;
    return nvb_fail(err, NVB_ERR_MEMORY, "%s; `ulimit -f` bounds shared memory too", cause.message);
}

nvb_status serve(const service *wanted, nvb_error *err) {
    server s = {0};
    nvb_status status = identify(&s, wanted, err);
    if (status == NVB_OK) status = open_doors(&s, wanted, err);
    while (s.listener_count > 0) close(s.listeners[--s.listener_count].fd);
    let_go(&s.host);
    let_go(&s.asked);
    return status == NVB_ERR_MEMORY ? mention_file_limit(err) : status;
}
