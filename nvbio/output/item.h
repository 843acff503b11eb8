/* What the sort sorts. An *item* is whole 32-bit words, of which the first two hold its size and
 * its key. The key is its kind, a position and a strand, so each kind comes out by itself. */
#pragma once
#include "nvbio/strings/genome.h"

typedef enum {
    NVB_SIGNATURES, /* To find duplicates by. */
    NVB_DEPTH_STEPS,
    NVB_FRAGMENTS,
    NVB_PACKED,
    NVB_ITEM_KINDS
} nvb_item_kind;

/* A genome's positions leave their top bit free, which makes room for the strand. */
enum {
    NVB_KIND_SHIFT = NVB_POSITION_BITS,
    NVB_KEY_BITS = NVB_KIND_SHIFT + 2,
    NVB_SIZE_BITS = 64 - NVB_KEY_BITS
};
enum { NVB_ITEM_SLACK = 8 }; /* Bytes that must follow the last item. */

/* Above every item's key, and the position that stands for none. */
#define NVB_LAST_KEY ((UINT64_C(1) << NVB_KEY_BITS) - 1)
#define NVB_UNPLACED ((UINT64_C(1) << (NVB_KIND_SHIFT - 1)) - 2)

/* `place` is twice the position, and 1 more on the reverse strand. */
NVB_HD uint64_t nvb_item_head(nvb_item_kind kind, uint64_t place, uint32_t words) {
    return ((uint64_t)kind << NVB_KIND_SHIFT | place) << NVB_SIZE_BITS | words;
}

/* Two words as one number. The head is field 0. */
NVB_HD uint64_t nvb_item_field(const uint32_t *item, uint32_t field) {
    return item[2 * field] | (uint64_t)item[2 * field + 1] << 32;
}

NVB_HD uint32_t nvb_item_words(const uint32_t *item) {
    return item[0] & ((1U << NVB_SIZE_BITS) - 1);
}
NVB_HD uint64_t nvb_item_key(const uint32_t *item) {
    return nvb_item_field(item, 0) >> NVB_SIZE_BITS;
}
NVB_HD uint32_t nvb_kind_of_key(uint64_t key) { return (uint32_t)(key >> NVB_KIND_SHIFT); }

NVB_HD uint64_t nvb_position_of_key(uint64_t key) {
    return (key & nvb_low_mask(NVB_KIND_SHIFT)) / 2;
}

/* Items in the order of their keys. The arrays are in scratch memory. */
typedef struct {
    uint64_t *d_keys;
    const uint32_t **d_items;
    uint64_t count;
} nvb_item_list;
