/* What the host and CUDA each supply. Private to this module and to kernel launchers. */
#pragma once
#include "nvbio/base.h"
#include "nvbio/device/stream.h"
NVB_BEGIN_DECLS

/* Operations on a stream report failure through nvb_stream_fail, and are not called after one. */
typedef struct {
    /* Counts GPUs. After a failure, *is_present (optional) says if one is plugged in. */
    nvb_status (*count)(int *count, bool *is_present, nvb_error *err);
    nvb_status (*identify)(nvb_device *device, nvb_error *err); /* Takes none of its memory. */
    /* May be called again. Sets `ran_short` if it fails for what others have of the GPU. */
    nvb_status (*start)(nvb_device *gpu, nvb_error *err);
    nvb_status (*measure)(const nvb_device *device, uint64_t *free_bytes, nvb_error *err);

    void *(*alloc)(const nvb_device *device, size_t bytes, bool staging);
    void (*release)(const nvb_device *device, void *memory, bool staging);
    int (*create_shared)(const nvb_device *device, size_t bytes); /* A descriptor, or -1. */
    void *(*map)(const nvb_device *device, int descriptor, size_t bytes, bool is_writable);
    void (*unmap)(const nvb_device *device, void *memory, size_t bytes);

    void (*stream_open)(nvb_stream *stream);
    void (*stream_close)(nvb_stream *stream);
    void (*copy)(nvb_stream *stream, void *to, const void *from, size_t bytes);
    /* Waits, even if it fails. */
    void (*fetch)(nvb_stream *stream, void *to, const void *d_from, size_t bytes);
    void (*fill)(nvb_stream *stream, void *to, uint8_t value, size_t bytes);
    void (*wait)(nvb_stream *stream);
    /* Writes n + 1 offsets, and each item's owner if there is room for all. Returns the total once
     * the earlier work is done; its own may go on. */
    uint64_t (*scan)(nvb_stream *stream, const uint32_t *sizes, uint64_t n, uint64_t *offsets,
                     uint32_t *owners, uint64_t room);
    void (*sort_groups)(nvb_stream *stream, uint64_t *keys, const uint64_t *offsets,
                        uint64_t groups);
    void (*name_range)(const char *name); /* These two may be NULL. */
    void (*hurry)(nvb_stream *stream, bool is_urgent);
} nvb_backend;

struct nvb_device {
    const nvb_backend *backend;
    int which;
    char name[256], details[128];
    uint64_t key; /* Of a GPU, the same in every process; 0 for the CPU. */
    unsigned multiprocessors;
    uint64_t budget, spent; /* `spent` changes atomically. */
    uint64_t limit;         /* The budget as a user would state it: with a GPU's allowance. */
    int lock_descriptor, lock_slot; /* These and the next belong to sharing/gpu_lock.c. */
    void (*on_budget_change)(const nvb_device *device);
    bool shares;
    bool ran_short; /* Tells a lack of its memory from a lack of the host's. Set atomically. */
};

typedef struct nvb_scratch_block nvb_scratch_block;

struct nvb_stream {
    nvb_device *device;
    unsigned threads;
    nvb_stream_kind kind;
    void *cuda; /* A cudaStream_t. */
    void *mailbox, *scan_state;
    nvb_status status;
    nvb_error error;
    nvb_scratch_block *blocks, *spare_blocks;
    uint64_t scratch_bytes, scratch_limit; /* The blocks of both lists count. */
    bool was_nearly_full, guarded;
};

extern const nvb_backend nvb_host_backend;
const nvb_backend *nvb_cuda_backend(void);

/* A device that has a name, but no budget yet. */
NVB_NODISCARD nvb_status nvb_device_identify(const nvb_backend *backend, int which,
                                             nvb_device **out, nvb_error *err);

/* `limit`, unless 0, bounds the budget and the allowance together. */
void nvb_device_set_budget(nvb_device *device, uint64_t budget, uint64_t limit);
uint64_t nvb_device_allowance(const nvb_device *device);

/* Gives all of a stream's scratch memory back to the device. */
void nvb_scratch_free(nvb_stream *stream);

/* Whether Linux sees an NVIDIA GPU, with or without a driver. */
bool nvb_gpu_is_plugged_in(void);

NVB_END_DECLS
