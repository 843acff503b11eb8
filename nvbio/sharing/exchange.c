#include "nvbio/sharing/server.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/index/bt2.h"

static nvb_address address_of(const char *kind, const char *word) {
    nvb_address address = {.socket.sun_family = AF_UNIX};
    char *text = address.socket.sun_path + 1;
    snprintf(text, sizeof address.socket.sun_path - 1, "nvFM-server/%u/%s/%s", geteuid(), kind,
             word);
    address.length = (socklen_t)(text + strlen(text) - (char *)&address.socket);
    return address;
}

nvb_address nvb_address_of_name(const char *name) { return address_of("name", name); }

nvb_status nvb_address_of_index(const char *prefix, nvb_address *out, nvb_error *err) {
    char found[NVB_BT2_PATH_BYTES], path[NVB_BT2_PATH_BYTES], real[PATH_MAX], word[32];
    bool large = false;
    NVB_TRY(nvb_bt2_find(prefix, found, &large, err));
    NVB_TRY(nvb_bt2_path(found, NVB_BT2_1, large, path, err));
    if (!realpath(path, real)) return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(errno));
    uint64_t hash = 0;
    for (const char *at = real; *at; at++) hash = nvb_mix(hash + (uint8_t)*at);
    snprintf(word, sizeof word, "%016" PRIx64, hash);
    *out = address_of("index", word);
    return NVB_OK;
}

nvb_status nvb_list_addresses(void (*visit)(const nvb_address *address, FILE *to), FILE *to,
                              nvb_error *err) {
    static const char table_path[] = "/proc/net/unix", listening[] = " 00010000 ";
    const nvb_address any = address_of("index", "");
    const char *stem = any.socket.sun_path + 1;
    FILE *table = fopen(table_path, "r");
    if (!table) return nvb_fail(err, NVB_ERR_IO, "%s: %s", table_path, strerror(errno));
    for (char line[512]; fgets(line, sizeof line, table);) {
        char *name = strchr(line, '@');
        if (!name || strncmp(++name, stem, strlen(stem)) != 0 || !strstr(line, listening)) continue;
        name[strcspn(name, "\n")] = '\0';
        const nvb_address address = address_of("index", name + strlen(stem));
        visit(&address, to);
    }
    fclose(table);
    return NVB_OK;
}

bool nvb_peer_is_this_user(int connection, int *process) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
    if (process) *process = peer.pid;
    return peer.uid == geteuid();
}

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int) * NVB_MAX_COPIES * NVB_INDEX_PARTS)];
} enclosure;

void nvb_handshake_send(const nvb_handshake *handshake, int listener) {
    const int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0) return;
    const size_t size = handshake->descriptor_count * sizeof(int);
    enclosure rights = {0};
    rights.header = (struct cmsghdr){CMSG_LEN(size), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(&rights.header), handshake->descriptors, size);
    struct iovec terms = {(void *)&handshake->terms, sizeof handshake->terms};
    const struct msghdr message = {.msg_iov = &terms,
                                   .msg_iovlen = 1,
                                   .msg_control = &rights,
                                   .msg_controllen = CMSG_SPACE(size)};
    int process = 0;
    if (!nvb_peer_is_this_user(client, &process))
        nvb_debug("refused process %d, which is another user's", process);
    else if (sendmsg(client, &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
        nvb_debug("could not serve process %d: %s", process, strerror(errno));
    else
        nvb_debug("served process %d", process);
    close(client);
}

static nvb_status explain(nvb_error *err) {
    return nvb_fail(err, NVB_ERR_IO, "%s",
                    errno == EAGAIN ? "it does not answer" : strerror(errno));
}

static nvb_status receive(int server, nvb_handshake *handshake, nvb_error *err) {
    enclosure rights = {0};
    struct iovec terms = {&handshake->terms, sizeof handshake->terms};
    struct msghdr message = {.msg_iov = &terms,
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    const ssize_t size = recvmsg(server, &message, MSG_CMSG_CLOEXEC);
    if (size < 0) return explain(err);
    if (CMSG_FIRSTHDR(&message)) {
        handshake->descriptor_count =
            (unsigned)((rights.header.cmsg_len - CMSG_LEN(0)) / sizeof(int));
        memcpy(handshake->descriptors, CMSG_DATA(&rights.header),
               handshake->descriptor_count * sizeof(int));
    }
    if (size == 0) return nvb_fail(err, NVB_ERR_IO, "it hung up");
    if (strncmp(handshake->terms.release, NVB_HANDSHAKE_RELEASE, sizeof handshake->terms.release) !=
            0 ||
        size != sizeof handshake->terms)
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "it is release %.64s, and this is " NVB_HANDSHAKE_RELEASE,
                        handshake->terms.release);
    if (handshake->descriptor_count != handshake->terms.copy_count * NVB_INDEX_PARTS)
        return nvb_fail(err, NVB_ERR_IO, "this process may not open enough files");
    return NVB_OK;
}

static nvb_status ask(int server, const nvb_address *address, nvb_handshake *handshake,
                      nvb_error *err) {
    const struct timeval patience = {.tv_sec = 2};
    setsockopt(server, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(server, (const struct sockaddr *)&address->socket, address->length) != 0)
        return errno == EAGAIN ? explain(err) : NVB_OK;
    if (!nvb_peer_is_this_user(server, &handshake->server))
        return nvb_fail(err, NVB_ERR_IO, "it is another user's");
    return receive(server, handshake, err);
}

nvb_status nvb_handshake_fetch(const nvb_address *address, nvb_handshake *handshake,
                               nvb_error *err) {
    *handshake = (nvb_handshake){0};
    const int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (server < 0) return NVB_OK;
    const nvb_status status = ask(server, address, handshake, err);
    close(server);
    if (status != NVB_OK) handshake->terms = (nvb_handshake_terms){0};
    return status;
}
