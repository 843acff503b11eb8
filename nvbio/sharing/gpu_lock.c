/* The locks are on /dev/null, which every user can open. A GPU has a range of slots there. The
 * first slot's byte 0 is the gate, and its byte N says that N running jobs fill the GPU. A process
 * locks one byte of its own slot, and one more for each MiB. */
#include "nvbio/sharing/gpu_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include "nvbio/base/bits.h"

enum { SLOT_BITS = 24, SLOTS = 256, KEY_BITS = 30, GATE = 0, MIB = 1 << 20 };

static struct flock range(const nvb_device *gpu, short type, int64_t slot, int64_t from,
                          int64_t to) {
    const int64_t key = (int64_t)(gpu->key & nvb_low_mask(KEY_BITS));
    return (struct flock){
        .l_type = type, .l_start = ((key * SLOTS + slot) << SLOT_BITS) + from, .l_len = to - from};
}

static bool set_lock(const nvb_device *gpu, short type, int64_t slot, int64_t from, int64_t to) {
    struct flock lock = range(gpu, type, slot, from, to);
    return !gpu->lock_descriptor || fcntl(gpu->lock_descriptor, F_OFD_SETLK, &lock) == 0;
}

void nvb_gpu_lock_begin(nvb_device *gpu) {
    gpu->lock_descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    gpu->on_budget_change = nvb_gpu_lock_promise;
    for (gpu->lock_slot = GATE + 1; gpu->lock_slot < SLOTS; gpu->lock_slot++)
        if (set_lock(gpu, F_WRLCK, gpu->lock_slot, 0, 1)) return;
    nvb_gpu_lock_end(gpu);
}

void nvb_gpu_lock_end(nvb_device *gpu) {
    if (gpu->lock_descriptor > 0) close(gpu->lock_descriptor);
    gpu->lock_descriptor = 0;
}

bool nvb_gpu_lock_try_gate(const nvb_device *gpu) { return set_lock(gpu, F_WRLCK, GATE, 0, 1); }

void nvb_gpu_lock_leave_gate(const nvb_device *gpu, bool is_full) {
    const int64_t running = is_full ? 1 + nvb_gpu_lock_peers(gpu).running : 0;
    if (is_full) set_lock(gpu, F_RDLCK, GATE, running, running + 1);
    set_lock(gpu, F_UNLCK, GATE, 0, 1);
}

bool nvb_gpu_lock_is_full(const nvb_device *gpu) {
    const unsigned running = nvb_gpu_lock_peers(gpu).running;
    struct flock mark = range(gpu, F_WRLCK, GATE, 1, 1 + running);
    return running && fcntl(gpu->lock_descriptor, F_OFD_GETLK, &mark) == 0 &&
           mark.l_type != F_UNLCK;
}

void nvb_gpu_lock_promise(const nvb_device *gpu) {
    const uint64_t bytes = nvb_device_unspent(gpu) + NVB_GPU_RESERVE;
    const int64_t end = 2 + (int64_t)NVB_MIN(bytes / MIB, 1U << (SLOT_BITS - 1));
    set_lock(gpu, F_WRLCK, gpu->lock_slot, 0, end);
    set_lock(gpu, F_UNLCK, gpu->lock_slot, end, 1 << SLOT_BITS);
}

nvb_peers nvb_gpu_lock_peers(const nvb_device *gpu) {
    nvb_peers peers = {0};
    for (int64_t slot = GATE + 1; slot < SLOTS && gpu->lock_descriptor; slot++) {
        struct flock held = range(gpu, F_WRLCK, slot, 0, 1);
        if (fcntl(gpu->lock_descriptor, F_OFD_GETLK, &held) != 0 || held.l_type == F_UNLCK)
            continue;
        peers.waiting += held.l_len == 1;
        peers.running += held.l_len > 1;
        if (held.l_len > 1) peers.promised += (uint64_t)(held.l_len - 1) * MIB;
    }
    return peers;
}
