/* The devices of a run, each with the index, a server's or its own, and a mapper. */
#pragma once
#include "nvBowtie/settings.h"
#include "nvbio/job/pipeline.h"

/* Start from all zeros, and free it whatever fails. */
typedef struct {
    nvb_device_set set;
    nvb_stream *streams[NVB_MAX_DEVICES];
    nvb_index *indexes[NVB_MAX_DEVICES];
    nvb_mappers mappers;
    char names[1024];   /* Of all the devices. */
    _Atomic int server; /* The process whose index a device shares, or 0. */
} fleet;

NVB_NODISCARD nvb_status fleet_open(fleet *f, const settings *s, uint64_t expected_reads,
                                    void (*warn)(const char *message), nvb_error *err);
NVB_NODISCARD nvb_status fleet_create_mappers(fleet *f, const nvb_map_options *options,
                                              nvb_error *err);
void fleet_free(fleet *f);
