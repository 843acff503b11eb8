#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nvbio/base/memory.h"
#include "nvbio/device/backend.h"
#include "nvbio/device/kernel.h"

static nvb_status identify(nvb_device *device, nvb_error *err) {
    (void)err;
    snprintf(device->name, sizeof device->name, "the CPU");
    return NVB_OK;
}

static nvb_status measure(const nvb_device *device, uint64_t *bytes, nvb_error *err) {
    (void)device, (void)err;
    *bytes = nvb_available_memory();
    return NVB_OK;
}

static void *allocate(const nvb_device *device, size_t bytes, bool staging) {
    (void)device, (void)staging;
    return nvb_aligned_alloc(bytes);
}

static void release(const nvb_device *device, void *memory, bool staging) {
    (void)device, (void)staging;
    free(memory);
}

/* The pages are taken now, since running short of them later would be a crash. */
static int create_shared(const nvb_device *device, size_t bytes) {
    (void)device;
    const int descriptor = memfd_create("nvbio", MFD_CLOEXEC);
    if (descriptor < 0 || fallocate(descriptor, 0, 0, (off_t)NVB_MAX(bytes, 1)) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

/* Where a mapping could have huge pages. It is a hint: another thread may take the place. */
static void *aligned_gap(size_t bytes) {
    const size_t wider = bytes + NVB_HUGE_PAGE;
    char *gap = mmap(NULL, wider, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (gap == MAP_FAILED) return NULL;
    munmap(gap, wider);
    return gap + -(uintptr_t)gap % NVB_HUGE_PAGE;
}

/* Shared memory gets huge pages only when asked, and only from Linux 6.1. */
static void *map(const nvb_device *device, int descriptor, size_t bytes, bool is_writable) {
    enum { COLLAPSE = 25 }; /* MADV_COLLAPSE, which glibc has only from 2.37. */
    (void)device;
    void *memory = mmap(aligned_gap(bytes), NVB_MAX(bytes, 1),
                        PROT_READ | (is_writable ? PROT_WRITE : 0), MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED) return NULL;
    if (is_writable) madvise(memory, bytes, COLLAPSE);
    return memory;
}

static void unmap(const nvb_device *device, void *memory, size_t bytes) {
    (void)device;
    munmap(memory, NVB_MAX(bytes, 1));
}

/* Host work is done when its call returns, so there is nothing to open, close or wait for. */
static void nothing_to_do(nvb_stream *stream) { (void)stream; }

static void copy(nvb_stream *stream, void *to, const void *from, size_t bytes) {
    (void)stream;
    memcpy(to, from, bytes);
}

static void fill(nvb_stream *stream, void *to, uint8_t value, size_t bytes) {
    (void)stream;
    memset(to, value, bytes);
}

typedef struct {
    const uint64_t *offsets;
    uint32_t *owners;
} owner_list;

NVB_HOST_TUNED static void list_owners(const void *context, uint64_t group, uint64_t past) {
    enum { STEP = 8 }; /* Later groups overwrite the excess, and a core has no size to guess. */
    uint32_t *const owners = ((const owner_list *)context)->owners;
    const uint64_t *const offsets = ((const owner_list *)context)->offsets, last = offsets[past];
    for (; group < past; group++) {
        uint64_t item = offsets[group];
        for (; item + STEP <= last; item += STEP) {
            for (uint32_t k = 0; k < STEP; k++) owners[item + k] = (uint32_t)group;
            if (item + STEP >= offsets[group + 1]) break;
        }
        if (item + STEP <= last) continue;
        for (; item < offsets[group + 1]; item++) owners[item] = (uint32_t)group;
    }
}

static uint64_t scan(nvb_stream *stream, const uint32_t *sizes, uint64_t n, uint64_t *offsets,
                     uint32_t *owners, uint64_t room) {
    uint64_t sum = 0;
    for (uint64_t i = 0; i < n; i++) {
        offsets[i] = sum;
        sum += sizes[i];
    }
    offsets[n] = sum;
    if (sum > 0 && sum <= room)
        nvb_parallel_for(stream->threads, n, list_owners, &(owner_list){offsets, owners});
    return sum;
}

/* Shell sort, since qsort's calls would cost more than the sorting. */
static void sort_keys(uint64_t *keys, uint64_t n) {
    uint64_t gap = 1;
    while (gap < n / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (uint64_t i = gap; i < n; i++) {
            const uint64_t key = keys[i];
            uint64_t at = i;
            for (; at >= gap && keys[at - gap] > key; at -= gap) keys[at] = keys[at - gap];
            keys[at] = key;
        }
    }
}

/* Counting the smaller keys takes more comparisons, but in vectors and with no branch to guess. */
enum { MAX_RANKED = 48 };
NVB_HOST_TUNED static void rank_keys(uint64_t *keys, uint32_t n) {
    enum { STEP = 8 };
    int64_t own[MAX_RANKED + STEP];
    uint16_t equals[MAX_RANKED];
    for (uint32_t i = 0; i < n; i++) own[i] = (int64_t)(keys[i] + INT64_MIN), equals[i] = 0;
    for (uint32_t i = n; i < n + STEP; i++) own[i] = INT64_MAX;
    for (uint32_t i = 0; i < n; i += STEP) {
        int64_t smaller[STEP] = {0};
        for (uint32_t j = 0; j < n; j++)
            for (uint32_t k = 0; k < STEP; k++) smaller[k] += own[j] < own[i + k];
        for (uint32_t k = 0; k < STEP && i + k < n; k++)
            keys[smaller[k] + equals[smaller[k]]++] = (uint64_t)own[i + k] - INT64_MIN;
    }
}

/* Ranking is quadratic, so longer groups are ranked in parts and merged on the stack. */
static void sort_group(uint64_t *keys, uint64_t n) {
    enum { MAX_MERGED = 1024 };
    if (n <= 4 || n > MAX_MERGED) {
        sort_keys(keys, n);
    } else if (n <= MAX_RANKED) {
        rank_keys(keys, (uint32_t)n);
    } else {
        uint64_t first[MAX_MERGED / 2];
        const uint64_t half = n / 16 * 8;
        sort_group(keys, half);
        sort_group(keys + half, n - half);
        memcpy(first, keys, half * sizeof *keys);
        uint64_t a = 0;
        for (uint64_t b = half; a < half && b < n;) {
            const bool is_second = keys[b] < first[a];
            keys[a + b - half] = NVB_MIN(keys[b], first[a]);
            a += !is_second, b += is_second;
        }
        memcpy(keys + n - (half - a), first + a, (half - a) * sizeof *keys);
    }
}

static void sort_groups(nvb_stream *stream, uint64_t *keys, const uint64_t *offsets,
                        uint64_t groups) {
    (void)stream;
    for (uint64_t g = 0; g < groups; g++)
        sort_group(keys + offsets[g], offsets[g + 1] - offsets[g]);
}

const nvb_backend nvb_host_backend = {
    .identify = identify,
    .measure = measure,
    .alloc = allocate,
    .release = release,
    .create_shared = create_shared,
    .map = map,
    .unmap = unmap,
    .stream_open = nothing_to_do,
    .stream_close = nothing_to_do,
    .copy = copy,
    .fetch = copy,
    .fill = fill,
    .wait = nothing_to_do,
    .scan = scan,
    .sort_groups = sort_groups,
};
