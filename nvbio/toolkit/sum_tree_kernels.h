/* Node 1 is the root, and node n has children 2n and 2n + 1. Item i is node leaves + i. */
#pragma once
#include "nvbio/device/kernel.h"

typedef struct {
    uint64_t *nodes;
    uint64_t leaves, items; /* `leaves` is a power of two. */
} nvb_sum_nodes;

typedef struct {
    nvb_sum_nodes tree;
    const uint32_t *weights;
    uint64_t *items, *order; /* Of an update: sorted by item, and where each was in the batch. */
    uint64_t count;
    uint32_t height; /* Of the nodes to set. */
} nvb_sum_edit_args;

NVB_HD void nvb_sum_children(uint64_t *nodes, uint64_t node) {
    nodes[node] = nodes[2 * node] + nodes[2 * node + 1];
}

NVB_HD void nvb_build_sum(const nvb_sum_edit_args *args, uint64_t i) {
    const uint64_t node = (args->tree.leaves >> args->height) + i;
    if (args->height)
        nvb_sum_children(args->tree.nodes, node);
    else
        args->tree.nodes[node] = i < args->tree.items ? args->weights[i] : 0;
}
NVB_KERNEL(nvb_build_sum, nvb_sum_edit_args)

NVB_HD void nvb_number_update(const nvb_sum_edit_args *args, uint64_t i) { args->order[i] = i; }
NVB_KERNEL(nvb_number_update, nvb_sum_edit_args)

/* Of the updates under a node, the last sets it. */
NVB_HD void nvb_update_sum(const nvb_sum_edit_args *args, uint64_t i) {
    if (i + 1 < args->count && (args->items[i] ^ args->items[i + 1]) >> args->height == 0) return;
    const uint64_t node = (args->tree.leaves + args->items[i]) >> args->height;
    if (args->height)
        nvb_sum_children(args->tree.nodes, node);
    else
        args->tree.nodes[node] = args->weights[args->order[i]];
}
NVB_KERNEL(nvb_update_sum, nvb_sum_edit_args)

typedef struct {
    nvb_sum_nodes tree;
    const uint64_t *questions;
    uint64_t *answers;
} nvb_sum_query_args;

NVB_HD void nvb_sum_before(const nvb_sum_query_args *args, uint64_t i) {
    const nvb_sum_nodes tree = args->tree;
    const uint64_t item = args->questions[i];
    uint64_t sum = item < tree.items ? 0 : tree.nodes[1];
    for (uint64_t node = item < tree.items ? tree.leaves + item : 1; node > 1; node /= 2)
        sum += node % 2 * tree.nodes[node & ~UINT64_C(1)];
    args->answers[i] = sum;
}
NVB_KERNEL(nvb_sum_before, nvb_sum_query_args)

NVB_HD void nvb_draw_item(const nvb_sum_query_args *args, uint64_t i) {
    const nvb_sum_nodes tree = args->tree;
    uint64_t node = 1;
    for (uint64_t point = args->questions[i] % tree.nodes[1]; node < tree.leaves;) {
        const uint64_t left = tree.nodes[2 * node], goes_right = point >= left;
        point -= goes_right * left;
        node = 2 * node + goes_right;
    }
    args->answers[i] = node - tree.leaves;
}
NVB_KERNEL(nvb_draw_item, nvb_sum_query_args)
