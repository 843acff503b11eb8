/* What the fuzz targets share. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvbio/device/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

/* Writes a file in the current folder, which `run` makes for the purpose. */
static inline const char *fuzz_file(const void *bytes, size_t size) {
    static const char name[] = "input";
    unlink(name); /* Truncating it would make some file systems flush it. */
    FILE *file = fopen(name, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return name;
}

/* On the CPU, with a small budget. */
static inline nvb_stream *fuzz_stream(void) {
    static nvb_device *device;
    static nvb_stream *stream;
    if (!stream)
        REQUIRE(nvb_device_open(NVB_DEVICE_CPU, 8 << 20, &device, NULL) == NVB_OK &&
                nvb_stream_create(device, 1, &stream, NULL) == NVB_OK);
    return stream;
}

/* A refusal must say why. */
static inline nvb_status fuzz_explained(nvb_status status, const nvb_error *err) {
    REQUIRE(status == NVB_OK || *err->message);
    return status;
}
