/* Carries sorted records from a source to a sink in pieces, on many threads and in order. */
#pragma once
#include "nvbio/parallel/sort.h"

typedef struct {
    const nvb_sort_entry *entries;
    size_t count, bytes;
} nvb_piece;

/* In both of these, `own` is `own_bytes` that belong to the calling thread and start as zeros.
 * Functions that are not needed may be NULL. */
typedef struct {
    void *context;
    size_t own_bytes;
    /* One thread at a time. Returns false at the end. */
    bool (*claim)(void *context, void *own, nvb_piece *piece);
    nvb_status (*load)(void *context, void *own, nvb_piece *piece, nvb_error *err);
    void (*release)(void *own);
} nvb_piece_source;

enum { NVB_ORDERED_STEPS = 2 };

typedef struct {
    void *context;
    size_t own_bytes;
    nvb_status (*prepare)(void *context, void *own, nvb_piece piece, nvb_error *err);
    /* Each is called for one piece at a time, in order. */
    nvb_status (*in_order[NVB_ORDERED_STEPS])(void *context, void *own, nvb_error *err);
    void (*release)(void *own);
} nvb_piece_sink;

NVB_NODISCARD nvb_status nvb_pass_pieces(const nvb_piece_source *source, const nvb_piece_sink *sink,
                                         unsigned threads, nvb_error *err);
