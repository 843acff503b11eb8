/* Where work runs: a GPU, or the host's cores. Every function of the library serves both.
 *
 * A name that starts with d_ points to the device's memory: a buffer's, or on a GPU anything that
 * CUDA allocated there. On the CPU that is ordinary memory. A function that takes a stream has
 * finished its work when it returns. */
#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

/* Threads may share a device. It must outlive all that is made on it. */
typedef struct nvb_device nvb_device;

enum { NVB_DEVICE_AUTO = -2, NVB_DEVICE_CPU = -1 }; /* GPUs are numbered from 0, as in CUDA. */

/* Counts the GPUs. Fails with NVB_ERR_DEVICE, and the reason, when there is none. */
NVB_API NVB_NODISCARD nvb_status nvb_device_count_cards(int *count, nvb_error *err);

/* NVB_DEVICE_AUTO opens GPU 0 if there is one, else the CPU. `budget` bounds the device's memory
 * in bytes; 0 stands for what is free now. */
NVB_API NVB_NODISCARD nvb_status nvb_device_open(int which, uint64_t budget, nvb_device **out,
                                                 nvb_error *err);
NVB_API void nvb_device_close(nvb_device *device); /* Accepts NULL. */

NVB_API bool nvb_device_is_card(const nvb_device *device);
NVB_API const char *nvb_device_name(const nvb_device *device);

/* Runs work in order on a device, and keeps scratch memory for it. One thread uses it at a time. */
typedef struct nvb_stream nvb_stream;

/* On the CPU, work is spread over `threads` threads; 0 stands for every usable core. */
NVB_API NVB_NODISCARD nvb_status nvb_stream_create(nvb_device *device, unsigned threads,
                                                   nvb_stream **out, nvb_error *err);
NVB_API void nvb_stream_free(nvb_stream *stream); /* Accepts NULL. */

NVB_API nvb_device *nvb_stream_device(const nvb_stream *stream);

/* Copies within or between the host's memory and the device's. */
NVB_API NVB_NODISCARD nvb_status nvb_stream_copy(nvb_stream *stream, void *to, const void *from,
                                                 size_t bytes, nvb_error *err);

/* Memory on a device, aligned to 256 bytes. All zeros is an empty buffer. */
typedef struct {
    void *data;
    size_t bytes;
    nvb_device *device; /* These three are the library's. */
    int kind, descriptor;
} nvb_buffer;

/* The memory is uninitialised. On failure *out is empty, here and wherever a buffer is returned. */
NVB_API NVB_NODISCARD nvb_status nvb_buffer_alloc(nvb_device *device, size_t bytes, nvb_buffer *out,
                                                  nvb_error *err);

/* A new buffer with a copy of host bytes. */
NVB_API NVB_NODISCARD nvb_status nvb_buffer_upload(nvb_stream *stream, const void *from,
                                                   size_t bytes, nvb_buffer *out, nvb_error *err);

NVB_API void nvb_buffer_free(nvb_buffer *buffer); /* Leaves it empty. */

/* A result of any length for each input: list i is items offsets[i] up to offsets[i + 1]. The
 * function that returns it says what an item is. */
typedef struct {
    uint64_t count, total; /* Of lists, and of items. */
    nvb_buffer offsets;    /* count + 1 of uint64_t. */
    nvb_buffer items;
} nvb_lists;

NVB_API void nvb_lists_free(nvb_lists *lists); /* Leaves it all zeros. */

NVB_END_DECLS
