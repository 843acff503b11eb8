#include "nvbio/device/backend.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"

/* The alias starts with the vendor, and base class 3 is a display or 3D controller. */
static bool is_gpu(const char *alias_path) {
    static const char nvidia[] = "pci:v000010DE";
    char alias[128] = "";
    FILE *file = fopen(alias_path, "r");
    if (!file) return false;
    const bool is_read = fgets(alias, sizeof alias, file);
    fclose(file);
    return is_read && strncmp(alias, nvidia, strlen(nvidia)) == 0 && strstr(alias, "bc03");
}

bool nvb_gpu_is_plugged_in(void) {
    glob_t aliases = {0};
    bool is_found = false;
    glob("/sys/bus/pci/devices/*/modalias", GLOB_NOSORT, NULL, &aliases);
    for (size_t i = 0; i < aliases.gl_pathc && !is_found; i++)
        is_found = is_gpu(aliases.gl_pathv[i]);
    globfree(&aliases);
    return is_found;
}

#if !NVB_CUDA
static nvb_status count_gpus(int *count, bool *is_present, nvb_error *err) {
    *count = 0;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (is_present) *is_present = (!visible || *visible) && nvb_gpu_is_plugged_in();
    return nvb_fail(err, NVB_ERR_DEVICE,
                    "no GPU: this program was built without CUDA; build it with -DNVBIO_CUDA=ON");
}

const nvb_backend *nvb_cuda_backend(void) {
    static const nvb_backend backend = {.count = count_gpus};
    return &backend;
}
#endif
