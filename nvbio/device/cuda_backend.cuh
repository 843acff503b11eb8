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

/* Uploads a large block of pageable memory, and waits. Returns false for any other copy. */
bool nvb_cuda_upload_on_threads(nvb_stream *stream, void *to, const void *from, size_t bytes);
