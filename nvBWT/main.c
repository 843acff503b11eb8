/* nvBWT: builds, inspects and verifies Bowtie 2 indexes. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvBWT/jobs.h"
#include "nvbio/base/error.h"

#include "nvbio/io/index_verify.h"
#include "programs/program.h"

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

    nvb_device *device = NULL;
    nvb_stream *stream = NULL;
    nvb_status status = nvb_device_open_requested(o->device, &device, err);
    if (status == NVB_OK) status = nvb_stream_create(device, o->build.threads, &stream, err);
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
    case SHOW_VERSION:
        print_version("nvBWT", is_bowtie2_inspect() ? "bowtie2-inspect-s" : "bowtie2-build-s");
        return NVB_OK;
    case INSPECT: return inspect_index(o, err);
    case VERIFY: return verify_index(o, err);
    default: return build_index(o, err);
    }
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* Passing `ulimit -f` is then a failed write like any other. */
    options o;
    nvb_error err;
    nvb_status status = parse_options(argc, argv, &o, &err);
    if (status == NVB_OK) status = run(&o, &err);
    return conclude("nvBWT", status, &err);
}
