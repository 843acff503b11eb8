/* The steps that find duplicates among a slice of signatures, and that flag their records. A *set*
 * is the signatures with the same ends and library. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/output/signature.h"

typedef enum {
    NVB_BY_CLUSTER,
    NVB_BY_OTHER_END,
    NVB_BY_END,
    NVB_SIGNATURE_ORDERS
} nvb_signature_order;

typedef struct {
    uint64_t rank, order; /* Of the best. */
    uint64_t flipped, optical;
} nvb_set_state;

typedef struct {
    uint32_t duplicates, optical;
    uint16_t library;
    bool has_pairs;
} nvb_set_result;

typedef struct {
    const nvb_group_entry *groups;
    uint32_t optical_distance;
    uint64_t *marks;

    const uint32_t **signatures;
    uint64_t *keys;
    uint64_t count;
    uint32_t *flags;
    nvb_signature_order order;

    const uint32_t *const *chosen_from;
    const uint32_t *starts;      /* Of each set. At first, of each signature that is chosen. */
    const uint64_t *sets_before; /* Each signature. */
    uint64_t set_count;
    nvb_set_state *sets;
    uint64_t *parents; /* In a tree for each optical cluster. Only a parent that is later counts. */
    nvb_set_result *results;
} nvb_duplicate_args;

/* Most signatures are alone at their end, and need no more thought. */
NVB_HD void nvb_flag_shared_end(const nvb_duplicate_args *args, uint64_t i) {
    const uint64_t *key = &args->keys[i];
    args->flags[i] = (i > 0 && key[-1] == *key) || (i + 1 < args->count && key[1] == *key);
}
NVB_KERNEL(nvb_flag_shared_end, nvb_duplicate_args)

NVB_HD uint64_t nvb_other_end(const uint32_t *signature) {
    return nvb_item_field(signature, NVB_SIGNATURE_MATE) & nvb_low_mask(NVB_GROUP_SHIFT);
}

NVB_HD uint32_t nvb_signature_group(const uint32_t *signature) {
    return (uint16_t)(nvb_item_field(signature, NVB_SIGNATURE_MATE) >> NVB_GROUP_SHIFT);
}

NVB_HD uint64_t nvb_signature_flip(const uint32_t *signature) {
    return nvb_item_field(signature, NVB_SIGNATURE_MATE) >> NVB_FLIP_SHIFT;
}

NVB_HD uint64_t nvb_signature_library(const nvb_duplicate_args *args, const uint32_t *signature) {
    return args->groups ? args->groups[nvb_signature_group(signature)].library : 0;
}

NVB_HD uint64_t nvb_signature_key(const nvb_duplicate_args *args, const uint32_t *signature,
                                  nvb_signature_order order) {
    if (order == NVB_BY_END) return nvb_item_key(signature);
    if (order == NVB_BY_OTHER_END)
        return nvb_signature_library(args, signature) << NVB_GROUP_SHIFT | nvb_other_end(signature);
    if (nvb_other_end(signature) == NVB_IS_OTHER_END) return 0;
    return (uint64_t)nvb_signature_group(signature) << NVB_CLUSTER_BITS |
           (~nvb_item_field(signature, NVB_SIGNATURE_RANK) & nvb_low_mask(NVB_CLUSTER_BITS));
}

NVB_HD void nvb_key_signature(const nvb_duplicate_args *args, uint64_t i) {
    if (args->order == 0) args->signatures[i] = args->chosen_from[args->starts[i]];
    args->keys[i] = nvb_signature_key(args, args->signatures[i], args->order);
}
NVB_KERNEL(nvb_key_signature, nvb_duplicate_args)

NVB_HD void nvb_flag_set_start(const nvb_duplicate_args *args, uint64_t i) {
    args->flags[i] = i == 0 || args->keys[i - 1] != args->keys[i] ||
                     nvb_signature_key(args, args->signatures[i - 1], NVB_BY_OTHER_END) !=
                         nvb_signature_key(args, args->signatures[i], NVB_BY_OTHER_END);
}
NVB_KERNEL(nvb_flag_set_start, nvb_duplicate_args)

NVB_HD uint64_t nvb_set_of(const nvb_duplicate_args *args, uint64_t i) {
    return args->sets_before[i + 1] - 1;
}

NVB_HD uint64_t nvb_set_end(const nvb_duplicate_args *args, uint64_t set) {
    return set + 1 < args->set_count ? args->starts[set + 1] : args->count;
}

NVB_HD void nvb_offer_rank(const nvb_duplicate_args *args, uint64_t i) {
    const uint32_t *signature = args->signatures[i];
    nvb_set_state *set = &args->sets[nvb_set_of(args, i)];
    if (nvb_other_end(signature) == NVB_IS_OTHER_END) return;
    nvb_atomic_max(&set->rank, nvb_item_field(signature, NVB_SIGNATURE_RANK));
    if (nvb_signature_flip(signature)) nvb_atomic_add(&set->flipped, 1);
}
NVB_KERNEL(nvb_offer_rank, nvb_duplicate_args)

NVB_HD uint64_t nvb_cluster_root(uint64_t *parents, uint64_t i) {
    uint64_t root = i;
    while (parents[root] > root) root = parents[root];
    if (root > i) nvb_atomic_max(&parents[i], root);
    return root;
}

/* If another thread has given the lower root a parent meanwhile, that is joined in its turn. */
NVB_HD void nvb_join_clusters(uint64_t *parents, uint64_t a, uint64_t b) {
    while ((a = nvb_cluster_root(parents, a)) != (b = nvb_cluster_root(parents, b))) {
        const uint64_t low = NVB_MIN(a, b);
        b = NVB_MAX(a, b);
        if ((a = nvb_atomic_max(&parents[low], b)) <= low) return;
    }
}

/* A set is in the order of read group, tile, x and y, so neighbours are just before. */
NVB_HD void nvb_join_neighbours(const nvb_duplicate_args *args, uint64_t i) {
    enum { MAX_PAIRS = 300000 }; /* As in Picard. */
    const uint64_t set = nvb_set_of(args, i), start = args->starts[set];
    const uint64_t flip = nvb_signature_flip(args->signatures[i]),
                   flipped = args->sets[set].flipped;
    const uint64_t own = nvb_signature_key(args, args->signatures[i], NVB_BY_CLUSTER);
    if ((uint16_t)(own >> 32) == NVB_NO_CLUSTER >> 32 ||
        (flip ? flipped : nvb_set_end(args, set) - start - flipped) > MAX_PAIRS)
        return;
    for (uint64_t j = i; j-- > start;) {
        const uint64_t other = nvb_signature_key(args, args->signatures[j], NVB_BY_CLUSTER);
        if (own >> 32 != other >> 32 || (own >> 16) - (other >> 16) > args->optical_distance)
            return;
        const int32_t y = (uint16_t)own - (uint16_t)other;
        if (nvb_signature_flip(args->signatures[j]) != flip ||
            (uint32_t)NVB_MAX(y, -y) > args->optical_distance)
            continue;
        nvb_join_clusters(args->parents, j, i);
        if (own == other) return;
    }
}

NVB_HD void nvb_offer_order(const nvb_duplicate_args *args, uint64_t i) {
    const uint32_t *signature = args->signatures[i];
    nvb_set_state *set = &args->sets[nvb_set_of(args, i)];
    if (nvb_other_end(signature) == NVB_IS_OTHER_END) return;
    if (nvb_item_field(signature, NVB_SIGNATURE_RANK) == set->rank)
        nvb_atomic_max(&set->order, nvb_item_field(signature, NVB_SIGNATURE_ORDER));
    if (nvb_other_end(signature) != NVB_NO_OTHER_END) nvb_join_neighbours(args, i);
}
NVB_KERNEL(nvb_offer_order, nvb_duplicate_args)

/* Single reads sort first at their end, so whatever follows them there belongs to a pair. */
NVB_HD bool nvb_yields_to_pair(const nvb_duplicate_args *args, uint64_t set) {
    const uint64_t end = nvb_set_end(args, set);
    const uint32_t *last = args->signatures[end - 1];
    return nvb_other_end(last) == NVB_NO_OTHER_END && end < args->count &&
           args->keys[end] == args->keys[end - 1] &&
           nvb_signature_library(args, args->signatures[end]) == nvb_signature_library(args, last);
}

NVB_HD void nvb_mark_duplicate(const nvb_duplicate_args *args, uint64_t i) {
    const uint64_t set = nvb_set_of(args, i);
    if (nvb_other_end(args->signatures[i]) == NVB_IS_OTHER_END) return;
    const uint64_t order = nvb_item_field(args->signatures[i], NVB_SIGNATURE_ORDER);
    const uint64_t number = ~order & nvb_low_mask(NVB_NUMBER_BITS);
    if (order != args->sets[set].order || nvb_yields_to_pair(args, set))
        nvb_atomic_or(&args->marks[number / 64], UINT64_C(1) << number % 64);
    if (args->parents[i] > i) nvb_atomic_add(&args->sets[set].optical, 1);
}
NVB_KERNEL(nvb_mark_duplicate, nvb_duplicate_args)

NVB_HD void nvb_sum_up_set(const nvb_duplicate_args *args, uint64_t set) {
    const uint32_t *first = args->signatures[args->starts[set]];
    const uint64_t size = nvb_set_end(args, set) - args->starts[set], other = nvb_other_end(first);
    nvb_set_result result;
    memset(&result, 0, sizeof result);
    result.duplicates =
        other == NVB_IS_OTHER_END ? 0 : (uint32_t)size - !nvb_yields_to_pair(args, set);
    result.optical = (uint32_t)args->sets[set].optical;
    result.library = (uint16_t)nvb_signature_library(args, first);
    result.has_pairs = other != NVB_NO_OTHER_END;
    args->results[set] = result;
}
NVB_KERNEL(nvb_sum_up_set, nvb_duplicate_args)

typedef struct {
    nvb_record *records;
    const uint64_t *numbers, *marks;
    uint32_t *keeps;
    uint64_t *reads;
} nvb_flag_args;

NVB_HD void nvb_flag_duplicate(const nvb_flag_args *args, uint64_t r) {
    if ((args->keeps[r] = !nvb_is_marked(args->marks, args->numbers[r]))) return;
    args->records[r].flags |= NVB_SAM_DUPLICATE;
    if (nvb_is_primary(&args->records[r])) nvb_atomic_add(args->reads, 1);
}
NVB_KERNEL(nvb_flag_duplicate, nvb_flag_args)
