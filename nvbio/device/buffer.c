#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/device/backend.h"

enum { PRIVATE, STAGING, SHARED, BORROWED };

static void acquire(nvb_buffer *buffer) {
    const nvb_device *device = buffer->device;
    const nvb_backend *backend = device->backend;
    if (buffer->kind == PRIVATE) {
        buffer->data = backend->alloc(device, buffer->bytes, false);
    } else if ((buffer->descriptor = backend->create_shared(device, buffer->bytes)) >= 0) {
        buffer->data = backend->map(device, buffer->descriptor, buffer->bytes, true);
        if (!buffer->data) close(buffer->descriptor);
    }
}

static nvb_status explain_shortage(nvb_device *device, uint64_t spent, nvb_error *err) {
    __atomic_store_n(&device->ran_short, true, __ATOMIC_RELAXED);
    const uint64_t needed = nvb_divide_up(nvb_device_allowance(device) + spent, 1 << 20);
    if (spent <= device->budget)
        return nvb_fail(err, NVB_ERR_MEMORY,
                        "out of memory on %s: %" PRIu64 "M could not be had, though it was free at "
                        "the start; stop other programs, or set a lower limit",
                        device->name, needed);
    return nvb_fail(err, NVB_ERR_MEMORY,
                    "out of memory on %s: at least %" PRIu64 "M is needed, and %" PRIu64
                    "M may be used",
                    device->name, needed, device->limit >> 20);
}

nvb_status nvb_buffer_alloc(nvb_device *device, size_t bytes, nvb_buffer *out, nvb_error *err) {
    *out =
        (nvb_buffer){.bytes = bytes, .device = device, .kind = device->shares ? SHARED : PRIVATE};
    const uint64_t spent = __atomic_add_fetch(&device->spent, bytes, __ATOMIC_RELAXED);
    if (spent <= device->budget) acquire(out);
    if (!out->data) __atomic_sub_fetch(&device->spent, bytes, __ATOMIC_RELAXED);
    if (device->on_budget_change) device->on_budget_change(device);
    if (out->data) return NVB_OK;
    *out = (nvb_buffer){0};
    return explain_shortage(device, spent, err);
}

nvb_status nvb_buffer_stage(nvb_device *device, size_t bytes, size_t keep, nvb_buffer *buffer,
                            nvb_error *err) {
    if (buffer->data && bytes <= buffer->bytes) return NVB_OK;
    /* The next batch may be a little larger, and to pin anew stalls a GPU. */
    bytes = NVB_MAX(bytes + bytes / 32, buffer->bytes + buffer->bytes / 2);
    void *data = device->backend->alloc(device, bytes, true);
    if (!data) return nvb_out_of_memory(err);
    if (buffer->data) memcpy(data, buffer->data, keep);
    nvb_buffer_free(buffer);
    *buffer = (nvb_buffer){.data = data, .bytes = bytes, .device = device, .kind = STAGING};
    return NVB_OK;
}

nvb_status nvb_device_share(nvb_device *device, nvb_error *err) {
    nvb_buffer trial = {.bytes = 1, .device = device, .kind = SHARED};
    acquire(&trial);
    if (!trial.data && !nvb_device_is_card(device)) return nvb_out_of_memory(err);
    if (!trial.data)
        return nvb_fail(err, NVB_ERR_DEVICE,
                        "%s will not share its memory between processes; pick another GPU",
                        device->name);
    device->spent += trial.bytes;
    nvb_buffer_free(&trial);
    device->shares = true;
    return NVB_OK;
}

nvb_status nvb_buffer_borrow(nvb_device *device, int descriptor, size_t bytes, nvb_buffer *out,
                             nvb_error *err) {
    *out = (nvb_buffer){0};
    void *data = device->backend->map(device, descriptor, bytes, false);
    if (!data) return nvb_fail(err, NVB_ERR_DEVICE, "%s refuses to map its memory", device->name);
    *out = (nvb_buffer){.data = data, .bytes = bytes, .device = device, .kind = BORROWED};
    return NVB_OK;
}

void nvb_buffer_free(nvb_buffer *buffer) {
    if (!buffer->data) return;
    nvb_device *device = buffer->device;
    if (buffer->kind == PRIVATE || buffer->kind == SHARED) {
        __atomic_sub_fetch(&device->spent, buffer->bytes, __ATOMIC_RELAXED);
        if (device->on_budget_change) device->on_budget_change(device);
    }
    if (buffer->kind == PRIVATE || buffer->kind == STAGING)
        device->backend->release(device, buffer->data, buffer->kind == STAGING);
    else
        device->backend->unmap(device, buffer->data, buffer->bytes);
    if (buffer->kind == SHARED) close(buffer->descriptor);
    *buffer = (nvb_buffer){0};
}
