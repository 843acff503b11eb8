#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"
#include "nvbio/parallel/call.h"
#include "nvbio/strings/alphabet.h"
#include "nvbio/strings/convert_kernels.h"

void nvb_check_strings(nvb_stream *stream, const nvb_strings *set) {
    if (!nvb_is_alphabet(set->alphabet) || (unsigned)set->layout > NVB_STRIDED)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT,
                        "a set of strings has an unknown alphabet or layout");
    if (set->count > UINT32_MAX)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "a set holds fewer than 2^32 strings");
}

void nvb_owned_strings_free(nvb_owned_strings *strings) {
    nvb_buffer_free(&strings->words);
    nvb_buffer_free(&strings->bounds);
    *strings = (nvb_owned_strings){0};
}

/* Returns how many words the copy has. */
static uint64_t lay_out(nvb_stream *stream, nvb_convert_args *args, nvb_owned_strings *out) {
    const uint64_t count = args->to.count;
    args->low_sizes = NVB_SCRATCH(stream, uint32_t, count);
    args->high_sizes = NVB_SCRATCH(stream, uint32_t, count);
    args->max_words = NVB_ZEROED(stream, uint64_t, 1);
    nvb_size_copy_each(stream, args, count);
    const nvb_groups low = nvb_scan(stream, args->low_sizes, count),
                     high = nvb_scan(stream, args->high_sizes, count);
    args->low_starts = low.offsets;
    args->high_starts = high.offsets;

    const uint64_t bounds = args->to.layout == NVB_SPARSE ? 2 * count : count + 1;
    args->to.d_bounds = args->bounds =
        nvb_stream_alloc(stream, bounds * sizeof(uint64_t), &out->bounds);
    nvb_bound_copy_each(stream, args, count + 1);
    if (args->to.layout != NVB_STRIDED)
        return nvb_divide_up(low.total + (high.total << 32),
                             nvb_symbols_per_word(args->to.alphabet)) +
               1;
    uint64_t rows = 0;
    nvb_fetch(stream, &rows, args->max_words, sizeof rows);
    args->to.stride = count;
    return (rows + 1) * count;
}

static void check_fault(nvb_stream *stream, const nvb_convert_args *args) {
    uint64_t fault[3];
    nvb_fetch(stream, fault, args->first_fault, sizeof *fault);
    if (*fault == 0) return;
    nvb_explain_fault_each(stream, args, 1);
    nvb_fetch(stream, fault, args->first_fault, sizeof fault);
    const unsigned char letter =
        (unsigned char)nvb_letter_for(args->from.alphabet, (uint32_t)fault[2]);
    nvb_stream_fail(stream, NVB_ERR_FORMAT,
                    "string %" PRIu64 ", offset %" PRIu64 ": '%c' (0x%02x) is not a letter of %s",
                    fault[0], fault[1], letter >= ' ' && letter <= '~' ? letter : '?', letter,
                    nvb_alphabet_name(args->to.alphabet));
}

static nvb_status convert(nvb_stream *stream, nvb_convert_args *args, nvb_owned_strings *out,
                          nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_owned_strings copy = {0};
    args->to.count = args->from.count;
    nvb_check_strings(stream, &args->from);
    nvb_check_strings(stream, &args->to);
    for (uint32_t symbol = 0; symbol < NVB_COUNT_OF(args->symbols); symbol++) {
        const char letter = nvb_letter_for(args->from.alphabet, symbol);
        args->symbols[symbol] = (int16_t)nvb_symbol_of(
            args->to.alphabet, args->reverses ? nvb_complement_letter(letter) : letter);
    }
    if (nvb_stream_ok(stream)) {
        const uint64_t words = lay_out(stream, args, &copy);
        args->to.d_words = args->words =
            nvb_stream_alloc(stream, words * sizeof(uint64_t), &copy.words);
        args->first_fault = NVB_ZEROED(stream, uint64_t, 3);
        nvb_copy_word_each(stream, args, words);
        check_fault(stream, args);
    }
    copy.view = args->to;
    const nvb_status status = nvb_end_call(stream, mark, err);
    if (status != NVB_OK) nvb_owned_strings_free(&copy);
    *out = copy;
    return status;
}

nvb_status nvb_strings_convert(nvb_stream *stream, const nvb_strings *from, nvb_alphabet alphabet,
                               nvb_layout layout, nvb_owned_strings *out, nvb_error *err) {
    nvb_convert_args args = {.from = *from, .to = {.alphabet = alphabet, .layout = layout}};
    return convert(stream, &args, out, err);
}

nvb_status nvb_strings_reverse_complement(nvb_stream *stream, const nvb_strings *from,
                                          nvb_owned_strings *out, nvb_error *err) {
    if (from->alphabet == NVB_PROTEIN || from->alphabet == NVB_ASCII)
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "%s has no other strand",
                        nvb_alphabet_name(from->alphabet));
    nvb_convert_args args = {.from = *from,
                             .to = {.alphabet = from->alphabet, .layout = from->layout},
                             .reverses = true};
    return convert(stream, &args, out, err);
}

nvb_status nvb_strings_upload(nvb_stream *stream, nvb_alphabet alphabet, const char *const *letters,
                              const uint64_t *lengths, uint64_t count, nvb_owned_strings *out,
                              nvb_error *err) {
    *out = (nvb_owned_strings){0};
    uint64_t *bounds = calloc(count + 1, sizeof *bounds);
    if (!bounds) return nvb_out_of_memory(err);
    for (uint64_t i = 0; i < count; i++)
        bounds[i + 1] = bounds[i] + (lengths ? lengths[i] : strlen(letters[i]));
    const size_t bytes = nvb_round_up(bounds[count] + 1, sizeof(uint64_t));
    char *text = nvb_host_alloc(stream, bytes);
    for (uint64_t i = 0; text && i < count; i++)
        if (bounds[i + 1] > bounds[i])
            memcpy(text + bounds[i], letters[i], bounds[i + 1] - bounds[i]);

    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_strings plain = {nvb_share(stream, text, bytes),
                               nvb_share(stream, bounds, (count + 1) * sizeof *bounds),
                               count,
                               0,
                               NVB_ASCII,
                               NVB_CONCATENATED};
    const nvb_status status =
        nvb_strings_convert(stream, &plain, alphabet, NVB_CONCATENATED, out, err);
    nvb_scratch_release(stream, mark);
    free(text);
    free(bounds);
    return status;
}
