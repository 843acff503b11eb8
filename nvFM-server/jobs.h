#pragma once
#include "nvbio/sharing/request.h"

typedef struct {
    const char *prefix, *name; /* The name may be NULL. */
    nvb_device_request devices;
} service;

/* Returns only if it fails. */
NVB_NODISCARD nvb_status serve(const service *wanted, nvb_error *err);

NVB_NODISCARD nvb_status list_servers(nvb_error *err);
