#include "nvbio/sum_tree.h"

#include <inttypes.h>
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/parallel/call.h"
#include "nvbio/parallel/sort.h"
#include "nvbio/toolkit/sum_tree_kernels.h"

struct nvb_sum_tree {
    nvb_sum_nodes view;
    nvb_buffer nodes;
    uint64_t total;
};

nvb_status nvb_sum_tree_build(nvb_stream *stream, const uint32_t *d_weights, uint64_t count,
                              nvb_sum_tree **out, nvb_error *err) {
    *out = NULL;
    if (count > UINT64_C(1) << 32)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "a sum tree holds at most 2^32 items");
    nvb_sum_tree *tree = calloc(1, sizeof *tree);
    if (!tree) return nvb_out_of_memory(err);
    const uint64_t leaves = count ? UINT64_C(1) << nvb_bits_for(count - 1) : 1;
    uint64_t *d_nodes = nvb_stream_alloc(stream, 2 * leaves * sizeof *d_nodes, &tree->nodes);
    tree->view = (nvb_sum_nodes){d_nodes, leaves, count};
    nvb_sum_edit_args args = {.tree = tree->view, .weights = d_weights};
    for (; leaves >> args.height; args.height++)
        nvb_build_sum_each(stream, &args, leaves >> args.height);
    if (d_nodes) nvb_fetch(stream, &tree->total, d_nodes + 1, sizeof tree->total);
    const nvb_status status = nvb_stream_finish(stream, err);
    return NVB_HAND_OVER(status, tree, out, nvb_sum_tree_free);
}

void nvb_sum_tree_free(nvb_sum_tree *tree) {
    if (tree) nvb_buffer_free(&tree->nodes);
    free(tree);
}

uint64_t nvb_sum_tree_total(const nvb_sum_tree *tree) { return tree->total; }

nvb_status nvb_sum_tree_update(nvb_stream *stream, nvb_sum_tree *tree, const uint64_t *d_items,
                               const uint32_t *d_weights, uint64_t count, nvb_error *err) {
    NVB_TRY(nvb_check_owner(stream, &tree->nodes, "sum tree", err));
    if (count == 0) return NVB_OK;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_sum_edit_args args = {.tree = tree->view,
                              .weights = d_weights,
                              .items = NVB_SCRATCH(stream, uint64_t, count),
                              .order = NVB_SCRATCH(stream, uint64_t, count),
                              .count = count};
    nvb_copy(stream, args.items, d_items, count * sizeof *d_items);
    nvb_number_update_each(stream, &args, count);
    nvb_sort_keys(stream, args.items, args.order, count, 64);
    uint64_t last = 0;
    if (args.items) nvb_fetch(stream, &last, args.items + count - 1, sizeof last);
    if (last >= tree->view.items)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT,
                        "there is no item %" PRIu64 " in a sum tree of %" PRIu64, last,
                        tree->view.items);
    for (; tree->view.leaves >> args.height; args.height++)
        nvb_update_sum_each(stream, &args, count);
    if (nvb_stream_ok(stream))
        nvb_fetch(stream, &tree->total, tree->view.nodes + 1, sizeof tree->total);
    return nvb_end_call(stream, mark, err);
}

nvb_status nvb_sum_tree_prefix_sums(nvb_stream *stream, const nvb_sum_tree *tree,
                                    const uint64_t *d_items, uint64_t count, uint64_t *d_sums,
                                    nvb_error *err) {
    NVB_TRY(nvb_check_owner(stream, &tree->nodes, "sum tree", err));
    const nvb_sum_query_args args = {tree->view, d_items, d_sums};
    nvb_sum_before_each(stream, &args, count);
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_sum_tree_sample(nvb_stream *stream, const nvb_sum_tree *tree,
                               const uint64_t *d_draws, uint64_t count, uint64_t *d_items,
                               nvb_error *err) {
    NVB_TRY(nvb_check_owner(stream, &tree->nodes, "sum tree", err));
    if (count && tree->total == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "cannot draw from a sum tree with no weight");
    const nvb_sum_query_args args = {tree->view, d_draws, d_items};
    nvb_draw_item_each(stream, &args, count);
    return nvb_stream_finish(stream, err);
}
