/* What the host and CUDA each supply. Private to this module and to kernel launchers. */
#pragma once
#include "nvbio/device/stream.h"
NVB_BEGIN_DECLS

/* Operations on a stream report failure through nvb_stream_fail, and are not called after one. */
typedef struct {
    nvb_status (*open)(nvb_device *device, nvb_error *err); /* Sets `name` and `budget`. */
    void *(*alloc)(const nvb_device *device, size_t bytes, bool staging);
    void (*release)(const nvb_device *device, void *memory, bool staging);
    void (*stream_open)(nvb_stream *stream);
    void (*stream_close)(nvb_stream *stream);
    void (*copy)(nvb_stream *stream, void *to, const void *from, size_t bytes);
    void (*fetch)(nvb_stream *stream, void *to, const void *d_from,
                  size_t bytes); /* A wait follows. */
    void (*fill)(nvb_stream *stream, void *to, uint8_t value, size_t bytes);
    void (*wait)(nvb_stream *stream);
    void (*prefix_sum)(nvb_stream *stream, const uint32_t *counts, uint64_t n, uint64_t *offsets);
    void (*sort_groups)(nvb_stream *stream, uint64_t *keys, const uint64_t *offsets,
                        uint64_t groups);
} nvb_backend;

struct nvb_device {
    const nvb_backend *backend;
    int which;
    char name[256], details[128];
    uint64_t budget, spent; /* `spent` changes atomically. */
    uint64_t limit;         /* The budget as a user would state it: with a card's allowance. */
};

typedef struct nvb_scratch_block nvb_scratch_block;

struct nvb_stream {
    nvb_device *device;
    unsigned threads;
    void *cuda; /* A cudaStream_t. */
    void *mailbox;
    nvb_status status;
    nvb_error error;
    nvb_scratch_block *blocks, *spare_blocks;
    uint64_t scratch_bytes, scratch_limit; /* The blocks of both lists count. */
    bool guarded;
};

extern const nvb_backend nvb_host_backend;
const nvb_backend *nvb_cuda_backend(void);
nvb_status nvb_cuda_count_cards(int *count, nvb_error *err);

/* Gives all of a stream's scratch memory back to the device. */
void nvb_scratch_free(nvb_stream *stream);

NVB_END_DECLS
