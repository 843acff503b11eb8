#include "nvbio-test/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "nvbio/base/error.h"

typedef struct {
    const test_case *test; /* The child is a fork, so it has the same addresses. */
    bool on_gpu;
} order;

typedef struct {
    nvb_status status;
    greeting hello; /* After a failure, `gpu` explains it. */
} opening;

static bool tell(int socket, const void *message, size_t bytes) {
    return send(socket, message, bytes, MSG_NOSIGNAL) == (ssize_t)bytes;
}

static nvb_status open_devices(int which, nvb_device *devices[2], greeting *hello) {
    NVB_TRY(nvb_device_open(NVB_DEVICE_CPU, 0, &devices[0], &hello->gpu));
    int gpus = 0;
    if (which == NVB_DEVICE_CPU) return nvb_fail(&hello->gpu, NVB_OK, "--device cpu");
    if (which == NVB_DEVICE_AUTO && nvb_device_count_cards(&gpus, &hello->gpu) != NVB_OK)
        return NVB_OK;
    NVB_TRY(nvb_device_open(which, 0, &devices[1], &hello->gpu));
    hello->has_gpu = true;
    return nvb_fail(&hello->gpu, NVB_OK, "%s, %s", nvb_device_name(devices[1]),
                    nvb_device_details(devices[1]));
}

static _Noreturn void serve(const worker *w, int socket) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    nvb_device *devices[2] = {0};
    opening opened = {0};
    opened.status = open_devices(w->which, devices, &opened.hello);
    tell(socket, &opened, sizeof opened);
    for (order next; recv(socket, &next, sizeof next, 0) == sizeof next;) {
        test_result result;
        test_execute(next.test, devices[next.on_gpu], w->folder, &result);
        tell(socket, &result, sizeof result);
    }
    nvb_device_close(devices[0]);
    nvb_device_close(devices[1]);
    exit(EXIT_SUCCESS);
}

nvb_status worker_stop(worker *w, nvb_error *err) {
    if (!w->child) return NVB_OK;
    int ending = 0;
    shutdown(w->socket, SHUT_RDWR);
    close(w->socket);
    waitpid(w->child, &ending, 0);
    w->child = 0;
    if (WIFSIGNALED(ending))
        return nvb_fail(err, NVB_ERR_DEVICE, "the tests' process crashed: %s",
                        strsignal(WTERMSIG(ending)));
    if (WEXITSTATUS(ending) == 0) return NVB_OK;
    return nvb_fail(err, NVB_ERR_DEVICE, "the tests' process ended with status %d",
                    WEXITSTATUS(ending));
}

/* On failure the child is gone. */
static nvb_status hear(worker *w, void *message, size_t bytes, nvb_error *err) {
    struct pollfd event = {w->socket, POLLIN, 0};
    const bool is_late = poll(&event, 1, 1000 * w->time_limit) == 0;
    if (!is_late && recv(w->socket, message, bytes, 0) == (ssize_t)bytes) return NVB_OK;
    if (is_late) kill(w->child, SIGKILL);
    if (worker_stop(w, err) == NVB_OK) nvb_explain(err, "the tests' process ended early");
    if (is_late) nvb_explain(err, "it was still running after the limit of %d s", w->time_limit);
    return NVB_ERR_DEVICE;
}

nvb_status worker_start(worker *w, greeting *hello, nvb_error *err) {
    int sockets[2];
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0 ||
        (w->child = fork()) < 0) {
        w->child = 0;
        return nvb_fail(err, NVB_ERR_IO, "cannot start a process: %s", strerror(errno));
    }
    close(sockets[w->child != 0]);
    if (w->child == 0) serve(w, sockets[1]);
    w->socket = sockets[0];
    opening opened;
    NVB_TRY(hear(w, &opened, sizeof opened, err));
    *hello = opened.hello;
    if (opened.status == NVB_OK) return NVB_OK;
    (void)!worker_stop(w, NULL);
    return nvb_fail(err, opened.status, "%s", hello->gpu.message);
}

void worker_run(worker *w, const test_case *test, bool on_gpu, test_result *result) {
    *result = (test_result){0};
    greeting hello = {.has_gpu = true};
    if (!w->child && worker_start(w, &hello, &result->why) != NVB_OK) return;
    if (on_gpu && !hello.has_gpu) {
        result->why = hello.gpu;
    } else {
        tell(w->socket, &(order){test, on_gpu}, sizeof(order));
        if (hear(w, result, sizeof *result, &result->why) != NVB_OK) return;
    }
    /* A fault in a kernel spoils all later use of the GPU in that process. */
    if (*result->why.message) (void)!worker_stop(w, NULL);
}
