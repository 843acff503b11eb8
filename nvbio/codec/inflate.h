/* Inflates a gzip file on several threads, whether it has one member or many. */
#pragma once
#include "nvbio/base.h"
#include "nvbio/codec/decompress.h"

typedef struct nvb_inflater nvb_inflater;

typedef struct {
    int descriptor;     /* Of a regular file. It must stay open until the stop. */
    uint64_t offset;    /* Of the first member. */
    unsigned threads;   /* That work ahead of the caller. */
    size_t chunk_bytes; /* A thread's share of the file at a time. 0 picks the default. */
} nvb_inflater_options;

/* Returns NULL if threads cannot help: the file is under one chunk, or has no block that can be
 * found in its second, or the system refuses memory or threads. */
nvb_inflater *nvb_inflater_start(nvb_inflater_options options);
void nvb_inflater_stop(nvb_inflater *z); /* Accepts NULL. */

/* Fills `to`, unless the file ends or fails first: then it says so, now and ever after. */
nvb_unpack_result nvb_inflater_read(nvb_inflater *z, uint8_t *to, size_t capacity, size_t *got);
