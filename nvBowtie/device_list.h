#pragma once
#include "nvbio/sharing/request.h"

/* Describes the CPU and tries each GPU, or each that the request names. */
void list_devices(const nvb_device_request *request);
