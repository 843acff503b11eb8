/* The locks are on /dev/null, which every user can open. A GPU has a range of slots there. The
 * first slot's byte 0 is the gate, and its byte N says that N running jobs fill the GPU. A process
 * locks one byte of its own slot, and one more for each MiB. */
#include "nvbio/sharing/gpu_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include "nvbio/base/bits.h"

enum { SLOT_BITS = 24, SLOTS = 256, KEY_BITS = 30, GATE = 0, MIB = 1 << 20 };

static struct flock range(const nvb_gpu_lock *t, short type, int64_t slot, int64_t from,
                          int64_t to) {
    return (struct flock){.l_type = type,
                          .l_start = ((t->gpu * SLOTS + slot) << SLOT_BITS) + from,
                          .l_len = to - from};
}

static bool set_lock(const nvb_gpu_lock *t, short type, int64_t slot, int64_t from, int64_t to) {
    struct flock lock = range(t, type, slot, from, to);
    return !t->descriptor || fcntl(t->descriptor, F_OFD_SETLK, &lock) == 0;
}

nvb_gpu_lock nvb_gpu_lock_begin(uint64_t gpu_key) {
    nvb_gpu_lock t = {open("/dev/null", O_RDWR | O_CLOEXEC),
                      (int64_t)(gpu_key & nvb_low_mask(KEY_BITS)), GATE};
    while (++t.slot < SLOTS)
        if (set_lock(&t, F_WRLCK, t.slot, 0, 1)) return t;
    nvb_gpu_lock_end(&t);
    return t;
}

void nvb_gpu_lock_end(nvb_gpu_lock *t) {
    if (t->descriptor > 0) close(t->descriptor);
    t->descriptor = 0;
}

bool nvb_gpu_lock_try_gate(const nvb_gpu_lock *t) { return set_lock(t, F_WRLCK, GATE, 0, 1); }

void nvb_gpu_lock_leave_gate(const nvb_gpu_lock *t, bool is_full) {
    const int64_t running = is_full ? 1 + nvb_gpu_lock_peers(t).running : 0;
    if (is_full) set_lock(t, F_RDLCK, GATE, running, running + 1);
    set_lock(t, F_UNLCK, GATE, 0, 1);
}

bool nvb_gpu_lock_is_full(const nvb_gpu_lock *t) {
    const unsigned running = nvb_gpu_lock_peers(t).running;
    struct flock mark = range(t, F_WRLCK, GATE, 1, 1 + running);
    return running && fcntl(t->descriptor, F_OFD_GETLK, &mark) == 0 && mark.l_type != F_UNLCK;
}

void nvb_gpu_lock_promise(const nvb_gpu_lock *t, uint64_t bytes) {
    const int64_t end = 2 + (int64_t)NVB_MIN(bytes / MIB, 1U << (SLOT_BITS - 1));
    set_lock(t, F_WRLCK, t->slot, 0, end);
    set_lock(t, F_UNLCK, t->slot, end, 1 << SLOT_BITS);
}

nvb_peers nvb_gpu_lock_peers(const nvb_gpu_lock *t) {
    nvb_peers peers = {0};
    for (int64_t slot = GATE + 1; slot < SLOTS && t->descriptor; slot++) {
        struct flock held = range(t, F_WRLCK, slot, 0, 1);
        if (fcntl(t->descriptor, F_OFD_GETLK, &held) != 0 || held.l_type == F_UNLCK) continue;
        peers.waiting += held.l_len == 1;
        peers.running += held.l_len > 1;
        if (held.l_len > 1) peers.promised += (uint64_t)(held.l_len - 1) * MIB;
    }
    return peers;
}
