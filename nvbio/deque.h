/* A bounded priority deque of 64-bit items, over the caller's memory, for one thread of the host or
 * of a kernel. Pack the priority into an item's high bits and any payload below it. It is a min-max
 * heap: both ends are read in constant time, and changed in logarithmic time. */
#pragma once
#include "nvbio/base.h"

/* Start with a size of 0. */
typedef struct {
    uint64_t *items;
    uint64_t capacity, size;
} nvb_deque;

/* Internal. Even levels of the heap are ordered by `item ^ 0`, and odd ones by `item ^ ~0`. */
NVB_HD uint64_t nvb_deque_flip_(uint64_t at) {
    uint64_t flip = 0;
    for (; at > 0; at = (at - 1) / 2) flip = ~flip;
    return flip;
}

NVB_HD uint64_t nvb_deque_max_at_(const nvb_deque *deque) {
    if (deque->size < 3) return deque->size - 1;
    return deque->items[1] >= deque->items[2] ? 1 : 2;
}

NVB_HD uint64_t nvb_deque_take_(nvb_deque *deque, uint64_t at) {
    uint64_t *items = deque->items;
    const uint64_t taken = items[at], flip = nvb_deque_flip_(at), size = --deque->size;
    uint64_t item = items[size];
    while (2 * at + 1 < size) {
        uint64_t best = 2 * at + 1;
        if (best + 1 < size && (items[best + 1] ^ flip) < (items[best] ^ flip)) best++;
        for (uint64_t i = 4 * at + 3; i < size && i < 4 * at + 7; i++)
            if ((items[i] ^ flip) <= (items[best] ^ flip)) best = i;
        if ((item ^ flip) <= (items[best] ^ flip)) break;
        const uint64_t parent = (best - 1) / 2, above = items[parent];
        items[at] = items[best];
        if (parent != at && (above ^ flip) < (item ^ flip)) {
            items[parent] = item;
            item = above;
        }
        at = best;
    }
    items[at] = item;
    return taken;
}

/* These four require size > 0. */
NVB_HD uint64_t nvb_deque_min(const nvb_deque *deque) { return deque->items[0]; }
NVB_HD uint64_t nvb_deque_max(const nvb_deque *deque) {
    return deque->items[nvb_deque_max_at_(deque)];
}
NVB_HD uint64_t nvb_deque_pop_min(nvb_deque *deque) { return nvb_deque_take_(deque, 0); }
NVB_HD uint64_t nvb_deque_pop_max(nvb_deque *deque) {
    return nvb_deque_take_(deque, nvb_deque_max_at_(deque));
}

/* A full deque keeps the smallest items: it drops its largest, or returns false if the new one is
 * no smaller. */
NVB_HD bool nvb_deque_push(nvb_deque *deque, uint64_t item) {
    if (deque->size == deque->capacity) {
        if (deque->size == 0 || item >= nvb_deque_max(deque)) return false;
        nvb_deque_pop_max(deque);
    }
    uint64_t *items = deque->items, at = deque->size++, flip = nvb_deque_flip_(at);
    if (at > 0 && (items[(at - 1) / 2] ^ flip) < (item ^ flip)) {
        items[at] = items[(at - 1) / 2];
        at = (at - 1) / 2;
        flip = ~flip;
    }
    for (; at > 2 && (item ^ flip) < (items[(at - 3) / 4] ^ flip); at = (at - 3) / 4)
        items[at] = items[(at - 3) / 4];
    items[at] = item;
    return true;
}
