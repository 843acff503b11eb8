/* A staged pipeline on the host. Each thread takes an item from the source and carries it through
 * every stage, so reading, computing and writing overlap, and no item is copied between them. */
#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

typedef struct {
    nvb_status (*run)(void *context, void *item, nvb_error *err);
    bool is_ordered; /* It gets one item at a time, in the source's order. Else several at once. */
} nvb_host_stage;

typedef struct {
    size_t size;
    void *context;
    unsigned threads;  /* Also the most items in flight. 0 for every usable core. */
    size_t item_bytes; /* Each thread has one item, which starts as zeros and is used again. */

    /* Fills the item, or sets *has_ended. One thread calls it at a time, and none after the end. */
    nvb_status (*source)(void *context, void *item, bool *has_ended, nvb_error *err);
    const nvb_host_stage *stages;
    size_t stage_count;
    void (*release)(void *context, void *item); /* May be NULL. Frees what an item holds at last. */
} nvb_host_pipeline;
#define NVB_HOST_PIPELINE_DEFAULTS                                                                 \
    { sizeof(nvb_host_pipeline), NULL, 0, 0, NULL, NULL, 0, NULL }

/* Returns when every item is through. If a function fails, the items before its own are finished,
 * later ones enter no further stage, and the earliest item's failure is returned. */
NVB_API NVB_NODISCARD nvb_status nvb_run_stages(const nvb_host_pipeline *pipeline, nvb_error *err);

NVB_END_DECLS
