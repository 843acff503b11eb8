/* nvBWT: builds, inspects and verifies Bowtie 2 indexes. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvBWT/jobs.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/io/index_verify.h"

nvb_status find_index(const options *o, char prefix[NVB_BT2_PATH_BYTES], bool *large,
                      nvb_error *err) {
    NVB_TRY(nvb_bt2_find(o->prefix, prefix, large, err));
    *large |= o->build.large;
    return NVB_OK;
}

static nvb_status verify_index(const options *o, nvb_error *err) {
    char prefix[NVB_BT2_PATH_BYTES];
    bool large = false;
    NVB_TRY(find_index(o, prefix, &large, err));
    const unsigned threads = o->build.threads ? o->build.threads : nvb_usable_cores();
    nvb_device *device = NULL;
    nvb_stream *stream = NULL;
    nvb_status status = nvb_device_open_requested(o->device, &device, err);
    if (status == NVB_OK) status = nvb_stream_create(device, threads, &stream, err);
    if (status == NVB_OK) status = nvb_index_verify(prefix, large, stream, err);
    if (status == NVB_OK && !o->quiet)
        printf("%s.*.bt2%s: whole and consistent\n", prefix, large ? "l" : "");
    nvb_stream_free(stream);
    nvb_device_close(device);
    return status;
}

static nvb_status run(const options *o, nvb_error *err) {
    switch (o->job) {
    case SHOW_HELP: fputs(USAGE, stdout); return NVB_OK;
    case SHOW_VERSION: puts("nvBWT version " NVB_VERSION); return NVB_OK;
    case INSPECT: return inspect_index(o, err);
    case VERIFY: return verify_index(o, err);
    default: return build_index(o, err);
    }
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* Passing `ulimit -f` is then a failed write like any other. */
    options o;
    nvb_error err;
    if (parse_options(argc, argv, &o, &err) == NVB_OK && run(&o, &err) == NVB_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "nvBWT: %s\n", err.message);
    return EXIT_FAILURE;
}
