#include "nvbio/sharing/exchange.h"

#include <errno.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/log.h"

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
