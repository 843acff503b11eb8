/* A device is where work runs: one card, or the host's cores. Code above this module is written
 * once and serves both. All of a device's memory comes from its one budget. */
#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

/* Threads may share a device. It must outlive its buffers and streams. */
typedef struct nvb_device nvb_device;

enum { NVB_DEVICE_AUTO = -2, NVB_DEVICE_CPU = -1 }; /* Cards are numbered from 0, as in CUDA. */

/* Reads "auto", "cpu" or a card's number. */
NVB_NODISCARD nvb_status nvb_device_parse(const char *text, int *which, nvb_error *err);

/* Counts the cards. Fails with NVB_ERR_DEVICE, and the reason, when there is none. */
NVB_NODISCARD nvb_status nvb_device_count_cards(int *count, nvb_error *err);

/* NVB_DEVICE_AUTO opens card 0 if there is one, else the CPU. `budget` bounds the device's memory
 * in bytes; 0 stands for what is free now. */
NVB_NODISCARD nvb_status nvb_device_open(int which, uint64_t budget, nvb_device **out,
                                         nvb_error *err);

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
void nvb_device_close(nvb_device *device); /* Accepts NULL. */

bool nvb_device_is_card(const nvb_device *device);
int nvb_device_number(const nvb_device *device); /* NVB_DEVICE_CPU, or the card's. */
const char *nvb_device_name(const nvb_device *device);
uint64_t nvb_device_unspent(const nvb_device *device); /* Bytes left in the budget. */

/* Fails unless the budget has `bytes` left, naming the size that a request would need. */
NVB_NODISCARD nvb_status nvb_device_check_room(const nvb_device *device, uint64_t bytes,
                                               nvb_error *err);

/* Memory that lasts until it is freed. Start from all zeros. */
typedef struct {
    void *data;
    size_t bytes;
    nvb_device *device;
    bool staging;
} nvb_buffer;

/* Uninitialised memory on the device, aligned to 256 bytes. */
NVB_NODISCARD nvb_status nvb_buffer_alloc(nvb_device *device, size_t bytes, nvb_buffer *out,
                                          nvb_error *err);

/* Grows a staging buffer to at least `bytes`, keeping its first `keep` bytes. Staging is host
 * memory that the device copies at full speed; pinning it is slow, so reuse it. */
NVB_NODISCARD nvb_status nvb_buffer_stage(nvb_device *device, size_t bytes, size_t keep,
                                          nvb_buffer *buffer, nvb_error *err);

void nvb_buffer_free(nvb_buffer *buffer); /* Leaves it all zeros. */

NVB_END_DECLS
