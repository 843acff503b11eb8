/* Units that climb a binary tree. Each starts on its own leaf, writes its node's number, and goes
 * up a level if that is odd. A unit's first word holds its leaf and level; the rest is payload. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/device/kernel.h"

enum { TREE_LEVELS = 32 };

typedef struct {
    uint32_t *units, *goes_on;
    uint64_t unit_words, leaves, first_leaf;
    uint32_t *nodes; /* Level by level, from the leaves up. */
    uint32_t *log;   /* The first word of the unit in each slot of this pass. */
    uint64_t *faults;
    uint32_t *slot_leaves, *moved_leaves; /* State kept by slot; NULL without a mover. */
    const uint32_t *old_slots;
} tree_args;

NVB_HD uint32_t tree_payload(uint64_t leaf, uint64_t word) {
    return (uint32_t)nvb_mix(leaf << 16 | word);
}

NVB_HD void start_climb(const tree_args *args, uint64_t i) {
    const uint64_t leaf = args->first_leaf + i;
    uint32_t *unit = args->units + i * args->unit_words;
    unit[0] = (uint32_t)leaf * TREE_LEVELS;
    for (uint64_t w = 1; w < args->unit_words; w++) unit[w] = tree_payload(leaf, w);
}
NVB_KERNEL(start_climb, tree_args)

NVB_HD void climb_level(const tree_args *args, uint64_t slot) {
    uint32_t *unit = args->units + slot * args->unit_words;
    const uint32_t leaf = unit[0] / TREE_LEVELS, level = unit[0] % TREE_LEVELS;
    bool sound = leaf < args->leaves && leaf >> level < args->leaves >> level;
    for (uint64_t w = 1; w < args->unit_words; w++) sound &= unit[w] == tree_payload(leaf, w);
    if (args->slot_leaves) {
        if (level == 0) args->slot_leaves[slot] = leaf;
        sound &= args->slot_leaves[slot] == leaf;
    }
    args->log[slot] = unit[0]++;
    args->goes_on[slot] = sound && (leaf >> level) % 2;
    if (!sound) {
        nvb_atomic_add(args->faults, 1);
        return;
    }
    uint64_t level_start = 0;
    for (uint32_t below = 0; below < level; below++) level_start += args->leaves >> below;
    args->nodes[level_start + (leaf >> level)] = leaf >> level;
}
NVB_KERNEL(climb_level, tree_args)

NVB_HD void move_slot_state(const tree_args *args, uint64_t slot) {
    args->moved_leaves[slot] = args->slot_leaves[args->old_slots[slot]];
}
NVB_KERNEL(move_slot_state, tree_args)
