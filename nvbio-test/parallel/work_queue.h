/* Units that climb a binary tree. Each starts on its own leaf, writes its node's number, and goes
 * up a level if that is odd. A unit's first word holds its leaf and level; the rest is payload. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/queue.h"

enum { TREE_LEVELS = 32, TREE_MOVER_WORDS = 4 };

typedef struct {
    uint32_t slot, unit; /* Its first word. */
} tree_step;

typedef struct {
    uint64_t leaves, slots;
    uint32_t words;  /* 1, 4, 16, 64 or 256. */
    bool has_mover;  /* Only with TREE_MOVER_WORDS. */
    uint32_t *nodes; /* Level by level, from the leaves up. */
    uint64_t *faults, *logged;
    tree_step *log;        /* Room for twice the leaves, or NULL. */
    uint32_t *slot_leaves; /* State kept by slot, or NULL. */
} tree_climb;

NVB_HD uint32_t tree_payload(uint32_t leaf, uint32_t word) { return (leaf + word) * 0x9e3779b1U; }

NVB_HD void tree_load(const tree_climb *climb, uint64_t leaf, uint64_t slot, uint32_t *unit,
                      uint32_t words) {
    unit[0] = (uint32_t)leaf * TREE_LEVELS;
    for (uint32_t w = 1; w < words; w++) unit[w] = tree_payload((uint32_t)leaf, w);
    if (climb->slot_leaves && slot < climb->slots) climb->slot_leaves[slot] = (uint32_t)leaf;
}

NVB_HD bool tree_rise(const tree_climb *climb, uint64_t slot, uint32_t *unit, uint32_t words) {
    const uint32_t leaf = unit[0] / TREE_LEVELS, level = unit[0] % TREE_LEVELS;
    bool is_valid = slot < climb->slots && leaf >> level < climb->leaves >> level;
    uint32_t damage = 0;
    for (uint32_t w = 1; w < words; w++) damage |= unit[w] ^ tree_payload(leaf, w);
    if (is_valid && climb->slot_leaves) is_valid = climb->slot_leaves[slot] == leaf;
    if (damage || !is_valid) {
        nvb_atomic_add(climb->faults, 1);
        return false;
    }
    if (climb->log) {
        const tree_step step = {(uint32_t)slot, unit[0]};
        climb->log[nvb_atomic_add(climb->logged, 1) % (2 * climb->leaves)] = step;
    }
    uint64_t level_start = 0;
    for (uint32_t below = 0; below < level; below++) level_start += climb->leaves >> below;
    climb->nodes[level_start + (leaf >> level)] = leaf >> level;
    unit[0]++;
    return (leaf >> level) % 2;
}

NVB_HD void tree_move(const tree_climb *climb, uint64_t from_slot, uint64_t to_slot) {
    if (from_slot >= climb->slots || to_slot >= climb->slots) {
        nvb_atomic_add(climb->faults, 1);
        return;
    }
    climb->slot_leaves[to_slot] = climb->slot_leaves[from_slot];
    climb->slot_leaves[from_slot] = UINT32_MAX;
}

NVB_BEGIN_DECLS
/* On either back end. */
nvb_status climb_tree(nvb_stream *stream, tree_climb *climb, const nvb_queue_options *options,
                      nvb_queue_stats *stats, nvb_error *err);

/* Through nvbio/queue.cuh, in builds with CUDA. */
nvb_status climb_by_template(nvb_stream *stream, const tree_climb *climb,
                             const nvb_queue_options *options, nvb_queue_stats *stats,
                             nvb_error *err);
NVB_END_DECLS
