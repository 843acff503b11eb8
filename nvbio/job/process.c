/* Settings of the whole process, which only a program may ask for. */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/file/pending_file.h"
#include "nvbio/job.h"

/* stdio drops what a non-blocking descriptor has no room for. */
static void wait_when_full(int descriptor, FILE **stream, int buffering) {
    FILE *waiting = fcntl(descriptor, F_GETFL) & O_NONBLOCK ? nvb_waiting_stream(descriptor) : NULL;
    if (waiting && setvbuf(waiting, NULL, buffering, 0) == 0) *stream = waiting;
}

/* By default each thread reserves 64M for a heap of its own, and 8M or more for its stack. */
static void spare_address_space(void) {
    enum { STACK_BYTES = 2 << 20 };
    pthread_attr_t attributes;
    if (nvb_free_address_space() == UINT64_MAX || pthread_attr_init(&attributes) != 0) return;
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

void nvb_prepare_process(void (*debug)(const char *line)) {
    /* A file would otherwise take a closed stream's number, and get its warnings. Each is opened
     * the wrong way round, so that using it still fails. */
    for (int stream = 0; stream < 3; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream ? O_RDONLY : O_WRONLY);
    wait_when_full(STDOUT_FILENO, &stdout, _IOFBF);
    wait_when_full(STDERR_FILENO, &stderr, _IONBF);
    spare_address_space();
    /* Left to itself, malloc comes to keep freed blocks of up to 32M, beyond any budget. */
    mallopt(M_MMAP_THRESHOLD, NVB_HUGE_PAGE);
    signal(SIGXFSZ, SIG_IGN); /* Passing `ulimit -f` is then a failed write like any other. */
    nvb_pending_remove_on_signals();
    nvb_log_to(debug);
}
