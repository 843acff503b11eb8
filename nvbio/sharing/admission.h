/* Gets a process its share of a GPU, waiting while other nvbio jobs have too much of it. */
#pragma once
#include "nvbio/sharing/gpu_lock.h"
#include "nvbio/sharing/request.h"

/* Set the first group, and leave the rest zero. */
typedef struct {
    const nvb_device_request *request;
    nvb_device *gpu;
    double patience; /* Seconds. */

    double waited;
    uint64_t room; /* What the process has of the GPU, and could have. */
} nvb_admission;

/* Waits for the GPU's gate, and for room. Take several GPUs in the order of their keys. */
NVB_NODISCARD nvb_status nvb_admission_queue(nvb_admission *admission, nvb_error *err);

/* Starts the GPU and runs the preparation, which `later` more will follow there. */
NVB_NODISCARD nvb_status nvb_admission_prepare(nvb_admission *admission,
                                               nvb_preparation preparation, unsigned nth,
                                               unsigned later, nvb_error *err);

/* Cuts the budget to what batches can use and what the job is to hold, and passes the gate on. */
void nvb_admission_settle(const nvb_admission *admission, uint64_t to_hold);
