#include "nvBowtie/device_list.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"

static void show_gpu(int which) {
    nvb_device *gpu = NULL;
    nvb_error cause;
    if (nvb_device_open(which, 0, &gpu, &cause) == NVB_OK)
        printf("%-4d %s: %s; %" PRIu64 "M free\n", which, nvb_device_name(gpu),
               nvb_device_details(gpu), nvb_device_unspent(gpu) >> 20);
    else
        printf("%-4d %s\n", which, cause.message);
    nvb_device_close(gpu);
}

void list_devices(const nvb_device_request *request) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    printf("This build has code for %s%s.\n", NVB_CUDA ? "GPU architectures " : "",
           NVB_ARCHITECTURES);
    if (visible) printf("CUDA_VISIBLE_DEVICES is '%s'.\n", visible);
    printf("cpu  %u cores; %" PRIu64 "M free\n", nvb_usable_cores(), nvb_available_memory() >> 20);
    if (request->count > 0 && request->which[0] != NVB_DEVICE_ALL) {
        for (unsigned i = 0; i < request->count; i++)
            if (request->which[i] != NVB_DEVICE_CPU) show_gpu(request->which[i]);
        return;
    }
    int count = 0;
    nvb_error cause;
    if (nvb_device_count_cards(&count, &cause) != NVB_OK) printf("-    %s\n", cause.message);
    for (int which = 0; which < count; which++) show_gpu(which);
}
