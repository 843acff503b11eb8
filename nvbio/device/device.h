/* The rest of a device. Code above this module is written once and serves both back ends. All of a
 * device's memory comes from its one budget. */
#pragma once
#include "nvbio/device.h"
NVB_BEGIN_DECLS

/* What CUDA's runtime and our kernels' code are allowed on a GPU, and how much of that may be
 * taken after it has started. */
enum { NVB_GPU_ALLOWANCE = 640 << 20, NVB_GPU_RESERVE = 384 << 20 };

const char *nvb_device_details(const nvb_device *device); /* A GPU's make and its driver. */
uint64_t nvb_device_unspent(const nvb_device *device);    /* Bytes left in the budget. */

/* Fails unless the budget has `bytes` left, naming the size that a request would need. */
NVB_NODISCARD nvb_status nvb_device_check_room(nvb_device *device, uint64_t bytes, nvb_error *err);

/* Grows a staging buffer to at least `bytes`, keeping its first `keep` bytes. Staging is host
 * memory that the device copies at full speed; pinning it is slow, so reuse it. */
NVB_NODISCARD nvb_status nvb_buffer_stage(nvb_device *device, size_t bytes, size_t keep,
                                          nvb_buffer *buffer, nvb_error *err);

/* From now on each buffer has a `descriptor`, by which another process can borrow it. */
NVB_NODISCARD nvb_status nvb_device_share(nvb_device *device, nvb_error *err);

/* Maps another process's buffer for reading. It lasts as long as any process has it, and counts
 * against no budget here. The descriptor stays the caller's. */
NVB_NODISCARD nvb_status nvb_buffer_borrow(nvb_device *device, int descriptor, size_t bytes,
                                           nvb_buffer *out, nvb_error *err);

NVB_END_DECLS
