/* The parts of the CUDA back end that have files of their own. backend.h says what each does. */
#pragma once
#include "nvbio/device/backend.h"
#include "nvbio/device/cuda.cuh"

nvb_status nvb_cuda_count(int *count, bool *is_present, nvb_error *err);
nvb_status nvb_cuda_identify(nvb_device *device, nvb_error *err);
nvb_status nvb_cuda_start(nvb_device *device, nvb_error *err);
nvb_status nvb_cuda_measure(const nvb_device *device, uint64_t *bytes, nvb_error *err);

int nvb_cuda_create_shared(const nvb_device *device, size_t bytes);
void *nvb_cuda_map(const nvb_device *device, int descriptor, size_t bytes, bool is_writable);
void nvb_cuda_unmap(const nvb_device *device, void *memory, size_t bytes);

void nvb_cuda_wait(nvb_stream *stream);
void nvb_cuda_fetch(nvb_stream *stream, void *to, const void *from, size_t bytes);

/* Pinned memory through which a kernel tells the host a few bytes. The host watches `posted`, which
 * costs it no call to the driver, and so no turn at the lock that all streams share. */
struct nvb_mailbox {
    char bytes[256];          /* They hold whatever the mapper's stages wait for. */
    volatile uint64_t posted; /* 0 until then. */
};

nvb_mailbox *nvb_cuda_empty_mailbox(nvb_stream *stream); /* NULL if the stream has none. */
bool nvb_cuda_await_post(nvb_stream *stream); /* Returns false if the stream fails first. */

enum { NVB_SCAN_TILES = 512 };

/* On the device. It is all zeros between scans. */
struct nvb_scan_state {
    uint64_t sums[NVB_SCAN_TILES]; /* Each plus one. */
    uint32_t started, looked;
};

uint64_t nvb_cuda_scan(nvb_stream *stream, const uint32_t *sizes, uint64_t n, uint64_t *offsets,
                       uint32_t *owners, uint64_t room);

/* Uploads a large block of pageable memory, and waits. Returns false for any other copy. */
bool nvb_cuda_upload_on_threads(nvb_stream *stream, void *to, const void *from, size_t bytes);
