/* Items with weights that change, for drawing them in proportion. Weights are integers, so every
 * back end gives the same answers. Each operation takes logarithmic time for each of its batch. */
#pragma once
#include "nvbio/device.h"
NVB_BEGIN_DECLS

/* For streams of the device that built it. Threads may share it while none updates it. */
typedef struct nvb_sum_tree nvb_sum_tree;

/* Copies the weights of up to 2^32 items. On failure *out is NULL. */
NVB_API NVB_NODISCARD nvb_status nvb_sum_tree_build(nvb_stream *stream, const uint32_t *d_weights,
                                                    uint64_t count, nvb_sum_tree **out,
                                                    nvb_error *err);
NVB_API void nvb_sum_tree_free(nvb_sum_tree *tree); /* Accepts NULL. */

NVB_API uint64_t nvb_sum_tree_total(const nvb_sum_tree *tree);

/* Gives items new weights; an item that is named twice gets the later. If there is no such item, or
 * memory runs out, nothing changes. */
NVB_API NVB_NODISCARD nvb_status nvb_sum_tree_update(nvb_stream *stream, nvb_sum_tree *tree,
                                                     const uint64_t *d_items,
                                                     const uint32_t *d_weights, uint64_t count,
                                                     nvb_error *err);

/* The weight of all the items before each one given. Past the last item, that is the total. */
NVB_API NVB_NODISCARD nvb_status nvb_sum_tree_prefix_sums(nvb_stream *stream,
                                                          const nvb_sum_tree *tree,
                                                          const uint64_t *d_items, uint64_t count,
                                                          uint64_t *d_sums, nvb_error *err);

/* With the weights laid end to end, the item at each draw modulo the total, which may not be 0.
 * Uniform draws thus pick items in proportion to their weights. */
NVB_API NVB_NODISCARD nvb_status nvb_sum_tree_sample(nvb_stream *stream, const nvb_sum_tree *tree,
                                                     const uint64_t *d_draws, uint64_t count,
                                                     uint64_t *d_items, nvb_error *err);

NVB_END_DECLS
