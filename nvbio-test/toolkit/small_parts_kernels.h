/* Kernels as a user would write them, on the inline parts of the public headers. */
#pragma once
#include "nvbio/bloom_filter.h"
#include "nvbio/deque.h"
#include "nvbio/device/kernel.h"

typedef enum { DEQUE_POP_MIN, DEQUE_POP_MAX, DEQUE_PUSH } deque_move; /* Or above, to push. */

typedef struct {
    const uint64_t *moves, *items; /* `length` for each deque, as are `answers` and `memory`. */
    uint64_t *answers, *memory;
    uint64_t length, capacities;
} deque_args;

/* A pop answers with its item, and a push with whether it was kept, plus both ends. */
NVB_HD void play_deque(const deque_args *args, uint64_t d) {
    nvb_deque deque = {args->memory + d * args->length, d % args->capacities, 0};
    for (uint64_t i = d * args->length; i < (d + 1) * args->length; i++) {
        uint64_t answer = 0;
        if (args->moves[i] >= DEQUE_PUSH) {
            answer = nvb_deque_push(&deque, args->items[i]);
            if (deque.size) answer += 3 * nvb_deque_min(&deque) + 5 * nvb_deque_max(&deque);
        } else if (deque.size) {
            answer = args->moves[i] == DEQUE_POP_MIN ? nvb_deque_pop_min(&deque)
                                                     : nvb_deque_pop_max(&deque);
        }
        args->answers[i] = answer;
    }
}
NVB_KERNEL(play_deque, deque_args)

typedef struct {
    nvb_bloom_view filter;
    const uint64_t *keys;
    uint8_t *found; /* NULL to add. */
} bloom_args;

NVB_HD void use_bloom_view(const bloom_args *args, uint64_t i) {
    if (args->found)
        args->found[i] = nvb_bloom_has(args->filter, args->keys[i]);
    else
        nvb_bloom_add(args->filter, args->keys[i]);
}
NVB_KERNEL(use_bloom_view, bloom_args)
