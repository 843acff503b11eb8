#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/device/backend.h"
#include "nvbio/device/hardware.h"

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
