/* nvBWT: builds, inspects and verifies Bowtie 2 indexes. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvBWT/jobs.h"

nvb_status open_device(const options *o, nvb_device **out, nvb_error *err) {
    int cards = 0;
    const bool on_card = o->device == NVB_DEVICE_AUTO
                             ? nvb_device_count_cards(&cards, NULL) == NVB_OK
                             : o->device != NVB_DEVICE_CPU;
    return nvb_device_open(o->device, on_card ? o->gpu_memory : 0, out, err);
}

static nvb_status run(const options *o, nvb_error *err) {
    switch (o->job) {
    case SHOW_HELP: fputs(USAGE, stdout); return NVB_OK;
    case SHOW_VERSION: puts("nvBWT version " NVB_VERSION); return NVB_OK;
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
