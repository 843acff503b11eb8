/* How the nvbio processes on one GPU keep out of each other's memory. A newcomer waits at the
 * GPU's *gate*, which admits one at a time, and takes only what the others have not been
 * *promised*. All of it is record locks, so a process that dies leaves nothing behind. */
#pragma once
#include "nvbio/base.h"

typedef struct {
    int descriptor; /* 0 for none: the process then neither waits nor sees others. */
    int64_t gpu, slot;
} nvb_gpu_lock;

typedef struct {
    unsigned waiting, running; /* Those with no promise yet, and the rest. */
    uint64_t promised;
} nvb_peers;

nvb_gpu_lock nvb_gpu_lock_begin(uint64_t gpu_key);
void nvb_gpu_lock_end(nvb_gpu_lock *gpu_lock);

bool nvb_gpu_lock_try_gate(const nvb_gpu_lock *gpu_lock);

/* A GPU that is left full stays so until this job ends, or fewer are running than now. */
void nvb_gpu_lock_leave_gate(const nvb_gpu_lock *gpu_lock, bool is_full);
bool nvb_gpu_lock_is_full(const nvb_gpu_lock *gpu_lock);

/* Says how much more memory this process may yet take. */
void nvb_gpu_lock_promise(const nvb_gpu_lock *gpu_lock, uint64_t bytes);

nvb_peers nvb_gpu_lock_peers(const nvb_gpu_lock *gpu_lock);
