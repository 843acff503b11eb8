#include "nvbio/device/device.h"

#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/device/backend.h"

nvb_status nvb_device_count_cards(int *count, nvb_error *err) {
    return nvb_cuda_backend()->count(count, NULL, err);
}

nvb_status nvb_device_identify(const nvb_backend *backend, int which, nvb_device **out,
                               nvb_error *err) {
    int gpus = 0;
    if (backend->count) NVB_TRY(backend->count(&gpus, NULL, err));
    if (backend->count && (which < 0 || which >= gpus))
        return nvb_fail(err, NVB_ERR_DEVICE, "there is no GPU %d: name one from 0 to %d", which,
                        gpus - 1);
    nvb_device found = {.backend = backend, .which = which};
    NVB_TRY(backend->identify(&found, err));
    if (!(*out = malloc(sizeof found))) return nvb_out_of_memory(err);
    **out = found;
    return NVB_OK;
}

uint64_t nvb_device_allowance(const nvb_device *device) {
    return nvb_device_is_card(device) ? NVB_GPU_ALLOWANCE : 0;
}

void nvb_device_set_budget(nvb_device *device, uint64_t budget, uint64_t limit) {
    const uint64_t allowance = nvb_device_allowance(device);
    device->limit = limit ? NVB_MIN(budget + allowance, limit) : budget + allowance;
    device->budget = device->limit - NVB_MIN(device->limit, allowance);
}

nvb_status nvb_device_open(int which, uint64_t budget, nvb_device **out, nvb_error *err) {
    *out = NULL;
    int gpus = 0;
    if (which == NVB_DEVICE_AUTO)
        which = nvb_device_count_cards(&gpus, NULL) == NVB_OK ? 0 : NVB_DEVICE_CPU;
    const nvb_backend *backend = which == NVB_DEVICE_CPU ? &nvb_host_backend : nvb_cuda_backend();
    nvb_device *device = NULL;
    uint64_t unused = 0;
    NVB_TRY(nvb_device_identify(backend, which, &device, err));
    nvb_status status = backend->start ? backend->start(device, err) : NVB_OK;
    if (status == NVB_OK) status = backend->measure(device, &unused, err);
    nvb_device_set_budget(device, budget ? NVB_MIN(budget, unused) : unused, 0);
    return NVB_HAND_OVER(status, device, out, nvb_device_close);
}

void nvb_device_close(nvb_device *device) { free(device); }

bool nvb_device_is_card(const nvb_device *device) { return device->which != NVB_DEVICE_CPU; }

const char *nvb_device_name(const nvb_device *device) { return device->name; }

const char *nvb_device_details(const nvb_device *device) { return device->details; }

uint64_t nvb_device_unspent(const nvb_device *device) {
    const uint64_t spent = __atomic_load_n(&device->spent, __ATOMIC_RELAXED);
    return spent < device->budget ? device->budget - spent : 0;
}

nvb_status nvb_device_check_room(nvb_device *device, uint64_t bytes, nvb_error *err) {
    const uint64_t spent = __atomic_load_n(&device->spent, __ATOMIC_RELAXED);
    const nvb_status status =
        nvb_check_room(nvb_device_is_card(device) ? "GPU memory" : "memory",
                       nvb_device_allowance(device) + spent + bytes, device->limit, err);
    if (status != NVB_OK) __atomic_store_n(&device->ran_short, true, __ATOMIC_RELAXED);
    return status;
}
