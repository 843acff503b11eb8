/* Copies a set of strings word by word of the result, so that no two threads write one word. */
#pragma once
#include "nvbio/base/bits.h"
#include "nvbio/device/kernel.h"
#include "nvbio/strings.h"

enum { NVB_NO_SYMBOL = -1 };

typedef struct {
    nvb_strings from, to;
    uint64_t *words, *bounds; /* Those of `to`. */
    /* Of the room that each string takes in the copy, in two parts: a scan sums 32-bit sizes. */
    uint32_t *low_sizes, *high_sizes;
    const uint64_t *low_starts, *high_starts;
    uint64_t *max_words;   /* Of any string. */
    uint64_t *first_fault; /* Inverted: the first word of `to` with a symbol that it lacks. */
    bool reverses;
    int16_t symbols[256];
} nvb_convert_args;

NVB_HD uint32_t nvb_symbols_per_word(nvb_alphabet alphabet) {
    return 64 / nvb_symbol_bits(alphabet);
}

NVB_HD void nvb_size_copy(const nvb_convert_args *args, uint64_t i) {
    const uint64_t length = nvb_strings_at(&args->from, i).length,
                   unit = nvb_symbols_per_word(args->to.alphabet);
    const uint64_t room = args->to.layout == NVB_CONCATENATED ? length : nvb_round_up(length, unit);
    args->low_sizes[i] = (uint32_t)room;
    args->high_sizes[i] = (uint32_t)(room >> 32);
    if (args->to.layout == NVB_STRIDED) nvb_atomic_max(args->max_words, room / unit);
}
NVB_KERNEL(nvb_size_copy, nvb_convert_args)

NVB_HD uint64_t nvb_start_of_copy(const nvb_convert_args *args, uint64_t i) {
    return args->low_starts[i] + (args->high_starts[i] << 32);
}

/* For each string, and once more for the end of the last. */
NVB_HD void nvb_bound_copy(const nvb_convert_args *args, uint64_t i) {
    if (args->to.layout == NVB_CONCATENATED) args->bounds[i] = nvb_start_of_copy(args, i);
    if (i == args->to.count) return;
    const uint64_t length = nvb_strings_at(&args->from, i).length;
    if (args->to.layout == NVB_STRIDED) args->bounds[i] = length;
    if (args->to.layout != NVB_SPARSE) return;
    args->bounds[2 * i] = nvb_start_of_copy(args, i);
    args->bounds[2 * i + 1] = args->bounds[2 * i] + length;
}
NVB_KERNEL(nvb_bound_copy, nvb_convert_args)

/* The last string that starts at or before a symbol of the copy. */
NVB_HD uint64_t nvb_string_holding(const nvb_convert_args *args, uint64_t symbol) {
    uint64_t low = 0;
    for (uint64_t high = args->to.count; high - low > 1;) {
        const uint64_t middle = (low + high) / 2;
        *(nvb_start_of_copy(args, middle) <= symbol ? &low : &high) = middle;
    }
    return low;
}

/* Returns the word. `fault` gets the first symbol of `from` that it has no place for, if any. */
NVB_HD uint64_t nvb_copied_word(const nvb_convert_args *args, uint64_t w, nvb_infix *fault) {
    const uint32_t bits = nvb_symbol_bits(args->to.alphabet);
    const bool is_strided = args->to.layout == NVB_STRIDED;
    uint64_t i = is_strided ? w % args->to.stride : nvb_string_holding(args, w * (64 / bits));
    uint64_t at = is_strided ? w / args->to.stride * (64 / bits)
                             : w * (64 / bits) - nvb_start_of_copy(args, i);
    uint64_t word = 0;
    for (uint32_t shift = 0; i < args->to.count && shift < 64; i++, at = 0) {
        const nvb_text text = nvb_strings_at(&args->from, i);
        for (; at < text.length && shift < 64; at++, shift += bits) {
            const uint64_t source = args->reverses ? text.length - 1 - at : at;
            const int32_t symbol = args->symbols[nvb_text_at(text, source)];
            if (symbol == NVB_NO_SYMBOL) {
                const nvb_infix here = {i, source, source + 1};
                *fault = here;
                return word;
            }
            word |= (uint64_t)symbol << shift;
        }
        if (args->to.layout != NVB_CONCATENATED) break;
    }
    return word;
}

NVB_HD void nvb_copy_word(const nvb_convert_args *args, uint64_t w) {
    nvb_infix fault = {0, 0, 0};
    args->words[w] = nvb_copied_word(args, w, &fault);
    if (fault.end) nvb_atomic_max(args->first_fault, ~w);
}
NVB_KERNEL(nvb_copy_word, nvb_convert_args)

/* Replaces the first three words at `first_fault` with the string, the offset and the symbol. */
NVB_HD void nvb_explain_fault(const nvb_convert_args *args, uint64_t once) {
    nvb_infix fault = {once, 0, 0};
    nvb_copied_word(args, ~*args->first_fault, &fault);
    args->first_fault[0] = fault.string;
    args->first_fault[1] = fault.begin;
    args->first_fault[2] = nvb_text_at(nvb_strings_at(&args->from, fault.string), fault.begin);
}
NVB_KERNEL(nvb_explain_fault, nvb_convert_args)
