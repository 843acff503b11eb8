#include "nvbio/device/device.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/device/backend.h"

nvb_status nvb_device_parse(const char *text, int *which, nvb_error *err) {
    char *end = NULL;
    const long card = strtol(text, &end, 10);
    if (strcmp(text, "auto") == 0)
        *which = NVB_DEVICE_AUTO;
    else if (strcmp(text, "cpu") == 0)
        *which = NVB_DEVICE_CPU;
    else if (isdigit((unsigned char)text[0]) && *end == '\0' && card <= INT_MAX)
        *which = (int)card;
    else
        return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not auto, cpu or a card's number", text);
    return NVB_OK;
}

nvb_status nvb_device_count_cards(int *count, nvb_error *err) {
    *count = 0;
#if NVB_CUDA
    return nvb_cuda_count_cards(count, err);
#else
    return nvb_fail(err, NVB_ERR_DEVICE, "no GPU: this program was built without CUDA");
#endif
}

static uint64_t allowance(const nvb_device *device) {
    return nvb_device_is_card(device) ? NVB_CARD_ALLOWANCE : 0;
}

nvb_status nvb_device_open(int which, uint64_t budget, nvb_device **out, nvb_error *err) {
    *out = NULL;
    int cards = 0;
    if (which == NVB_DEVICE_AUTO)
        which = nvb_device_count_cards(&cards, NULL) == NVB_OK ? 0 : NVB_DEVICE_CPU;
    nvb_device opened = {.backend = &nvb_host_backend, .which = which};
    if (which != NVB_DEVICE_CPU) {
        NVB_TRY(nvb_device_count_cards(&cards, err));
        if (which < 0 || which >= cards)
            return nvb_fail(err, NVB_ERR_DEVICE, "there is no GPU %d: the highest number is %d",
                            which, cards - 1);
#if NVB_CUDA
        opened.backend = nvb_cuda_backend();
#endif
    }
    NVB_TRY(opened.backend->open(&opened, err));
    if (budget != 0 && budget < opened.budget) opened.budget = budget;
    opened.limit = opened.budget + allowance(&opened);
    if (!(*out = malloc(sizeof opened))) return nvb_out_of_memory(err);
    **out = opened;
    return NVB_OK;
}

nvb_status nvb_device_open_requested(nvb_device_request request, nvb_device **out, nvb_error *err) {
    NVB_TRY(nvb_device_open(request.which, 0, out, err));
    nvb_device *device = *out;
    const uint64_t limit = nvb_device_is_card(device) ? request.gpu_memory : request.memory;
    if (limit == 0 || limit >= device->limit) return NVB_OK;
    device->limit = limit;
    device->budget = limit - NVB_MIN(limit, allowance(device));
    return NVB_OK;
}

void nvb_device_close(nvb_device *device) { free(device); }

bool nvb_device_is_card(const nvb_device *device) { return device->which != NVB_DEVICE_CPU; }

int nvb_device_number(const nvb_device *device) { return device->which; }

const char *nvb_device_name(const nvb_device *device) { return device->name; }

const char *nvb_device_details(const nvb_device *device) { return device->details; }

uint64_t nvb_device_unspent(const nvb_device *device) {
    const uint64_t spent = __atomic_load_n(&device->spent, __ATOMIC_RELAXED);
    return spent < device->budget ? device->budget - spent : 0;
}

static const char *memory_kind(const nvb_device *device) {
    return nvb_device_is_card(device) ? "GPU memory" : "memory";
}

nvb_status nvb_device_check_room(const nvb_device *device, uint64_t bytes, nvb_error *err) {
    const uint64_t spent = __atomic_load_n(&device->spent, __ATOMIC_RELAXED);
    return nvb_check_room(memory_kind(device), allowance(device) + spent + bytes, device->limit,
                          err);
}

nvb_status nvb_buffer_alloc(nvb_device *device, size_t bytes, nvb_buffer *out, nvb_error *err) {
    *out = (nvb_buffer){0};
    const uint64_t spent = __atomic_add_fetch(&device->spent, bytes, __ATOMIC_RELAXED);
    void *data = spent <= device->budget ? device->backend->alloc(device, bytes, false) : NULL;
    if (!data) {
        __atomic_sub_fetch(&device->spent, bytes, __ATOMIC_RELAXED);
        return nvb_fail(
            err, NVB_ERR_MEMORY,
            "out of memory on %s: at least %" PRIu64 "M is needed, and %" PRIu64 "M may be used",
            device->name, nvb_divide_up(allowance(device) + spent, 1 << 20), device->limit >> 20);
    }
    *out = (nvb_buffer){.data = data, .bytes = bytes, .device = device};
    return NVB_OK;
}

nvb_status nvb_buffer_stage(nvb_device *device, size_t bytes, size_t keep, nvb_buffer *buffer,
                            nvb_error *err) {
    if (buffer->data && bytes <= buffer->bytes) return NVB_OK;
    bytes = NVB_MAX(bytes, buffer->bytes + buffer->bytes / 2);
    void *data = device->backend->alloc(device, bytes, true);
    if (!data) return nvb_out_of_memory(err);
    if (buffer->data) memcpy(data, buffer->data, keep);
    nvb_buffer_free(buffer);
    *buffer = (nvb_buffer){.data = data, .bytes = bytes, .device = device, .staging = true};
    return NVB_OK;
}

void nvb_buffer_free(nvb_buffer *buffer) {
    if (!buffer->data) return;
    nvb_device *device = buffer->device;
    device->backend->release(device, buffer->data, buffer->staging);
    if (!buffer->staging) __atomic_sub_fetch(&device->spent, buffer->bytes, __ATOMIC_RELAXED);
    *buffer = (nvb_buffer){0};
}
