/* nvBWT: builds, inspects and verifies Bowtie 2 indexes. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvBWT/jobs.h"
#include "nvbio/base/error.h"

#include "nvbio/index/load.h"
#include "programs/program.h"

nvb_status find_index(const options *o, char prefix[NVB_BT2_PATH_BYTES], bool *large,
                      nvb_error *err) {
    NVB_TRY(nvb_bt2_find(o->prefix, prefix, large, err));
    *large |= o->build.large;
    return NVB_OK;
}

typedef struct {
    char prefix[NVB_BT2_PATH_BYTES];
    bool large;
    unsigned threads;
} verification;

static nvb_status verify_on(void *context, unsigned nth, nvb_device *device, nvb_error *err) {
    (void)nth;
    const verification *v = context;
    nvb_stream *stream = NULL;
    NVB_TRY(nvb_stream_create(device, v->threads, &stream, err));
    const nvb_status status = nvb_index_verify(v->prefix, v->large, stream, err);
    nvb_stream_free(stream);
    return status;
}

static nvb_status verify_index(const options *o, nvb_error *err) {
    verification v = {.threads = o->build.threads};
    NVB_TRY(find_index(o, v.prefix, &v.large, err));
    nvb_device_set set;
    const nvb_status status =
        nvb_devices_open(&o->device, (nvb_preparation){verify_on, &v}, &set, err);
    nvb_devices_close(&set);
    if (status == NVB_OK && !o->quiet)
        printf("%s.*.bt2%s: whole and consistent\n", v.prefix, v.large ? "l" : "");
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
    begin_program();
    signal(SIGXFSZ, SIG_IGN); /* Passing `ulimit -f` is then a failed write like any other. */
    options o;
    nvb_error err;
    nvb_status status = parse_options(argc, argv, &o, &err);
    if (status == NVB_OK) status = run(&o, &err);
    return conclude("nvBWT", status, &err);
}
