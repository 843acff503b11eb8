/* Opens the devices that a program's user asks for, among the other jobs that use them. */
#pragma once
#include "nvbio/base/error.h"
#include "nvbio/device/backend.h"
NVB_BEGIN_DECLS

/* The rest of a GPU is for other jobs. A sort's records are a better use for the difference. */
#define NVB_MAX_FOR_BATCHES (UINT64_C(28) << 30)
#define NVB_MAX_BESIDE_SORT (UINT64_C(16) << 30)

enum { NVB_MAX_DEVICES = 16, NVB_DEVICE_ALL = -3 };

/* All zeros asks for "auto", with what memory is free. */
typedef struct {
    unsigned count;
    int which[NVB_MAX_DEVICES];
    bool needs_gpu;      /* With none named: the first usable one, and never the CPU. */
    uint64_t memory;     /* The budget if the device is the CPU. */
    uint64_t gpu_memory; /* All that the process may take of each GPU, the allowance included. */
    uint64_t to_hold;    /* Of its first GPU, besides batches. UINT64_MAX if it is not known. */
    const nvb_listener *listener;
    const nvb_backend *gpus; /* For tests, in place of CUDA. */
    double patience;         /* For tests: the seconds that "auto" waits for a GPU. */
} nvb_device_request;

/* Reads "auto", "cpu", "gpu", a GPU's number, or if `max` is above 1, "all" or a list. */
NVB_NODISCARD nvb_status nvb_device_parse(const char *text, unsigned max,
                                          nvb_device_request *request, nvb_error *err);

/* A GPU that was named twice is the same device twice. */
typedef struct {
    unsigned count;
    nvb_device *devices[NVB_MAX_DEVICES];
} nvb_device_set;

/* Puts on the nth device what is to stay there, such as an index. GPUs get a thread each. If it
 * fails it must hold nothing, since it may be called again: with more memory, or on the CPU. */
typedef struct {
    nvb_status (*run)(void *context, unsigned nth, nvb_device *device, nvb_error *err);
    void *context;
} nvb_preparation;

/* Close the set either way, after releasing what was prepared. */
NVB_NODISCARD nvb_status nvb_devices_open(const nvb_device_request *request,
                                          nvb_preparation preparation, nvb_device_set *set,
                                          nvb_error *err);
void nvb_devices_close(nvb_device_set *set);

NVB_END_DECLS
