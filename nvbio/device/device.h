/* The rest of a device. Code above this module is written once and serves both back ends. All of a
 * device's memory comes from its one budget. */
#pragma once
#include "nvbio/device.h"
NVB_BEGIN_DECLS

/* Reads "auto", "cpu" or a card's number. */
NVB_NODISCARD nvb_status nvb_device_parse(const char *text, int *which, nvb_error *err);

/* What CUDA's runtime and our kernels' code are allowed on a card. */
enum { NVB_CARD_ALLOWANCE = 640 << 20 };

/* What a user asks for. A size of 0 stands for what is free. */
typedef struct {
    int which;
    uint64_t memory;     /* The budget if the device is the CPU. */
    uint64_t gpu_memory; /* All that the process may take of a card, the allowance included. */
} nvb_device_request;

NVB_NODISCARD nvb_status nvb_device_open_requested(nvb_device_request request, nvb_device **out,
                                                   nvb_error *err);

int nvb_device_number(const nvb_device *device); /* NVB_DEVICE_CPU, or the card's. */

const char *nvb_device_details(const nvb_device *device); /* A card's make and its driver. */
uint64_t nvb_device_unspent(const nvb_device *device);    /* Bytes left in the budget. */

/* Fails unless the budget has `bytes` left, naming the size that a request would need. */
NVB_NODISCARD nvb_status nvb_device_check_room(const nvb_device *device, uint64_t bytes,
                                               nvb_error *err);

/* Grows a staging buffer to at least `bytes`, keeping its first `keep` bytes. Staging is host
 * memory that the device copies at full speed; pinning it is slow, so reuse it. */
NVB_NODISCARD nvb_status nvb_buffer_stage(nvb_device *device, size_t bytes, size_t keep,
                                          nvb_buffer *buffer, nvb_error *err);

NVB_END_DECLS
