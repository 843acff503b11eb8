/* How the nvbio processes on one GPU keep out of each other's memory. A newcomer waits at the
 * GPU's *gate*, which admits one at a time, and takes only what the others have not been
 * *promised*. All of it is record locks, so a process that dies leaves nothing behind. */
#pragma once
#include "nvbio/device/backend.h"

typedef struct {
    unsigned waiting, running; /* Those with no promise yet, and the rest. */
    uint64_t promised;
} nvb_peers;

/* If no lock can be had, the process neither waits nor sees others. */
void nvb_gpu_lock_begin(nvb_device *gpu);
void nvb_gpu_lock_end(nvb_device *gpu);

bool nvb_gpu_lock_try_gate(const nvb_device *gpu);

/* A GPU that is left full stays so until this job ends, or fewer are running than now. */
void nvb_gpu_lock_leave_gate(const nvb_device *gpu, bool is_full);
bool nvb_gpu_lock_is_full(const nvb_device *gpu);

/* Tells the others what is left of the budget. Each change to it does so too. */
void nvb_gpu_lock_promise(const nvb_device *gpu);

nvb_peers nvb_gpu_lock_peers(const nvb_device *gpu);
