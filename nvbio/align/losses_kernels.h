#pragma once
#include "nvbio/align/losses.h"
#include "nvbio/base/bytes.h"
#include "nvbio/device/kernel.h"

typedef struct {
    nvb_scoring scoring;
    nvb_strands strings;
    nvb_losses *losses;
} nvb_loss_args;

/* As nvb_mismatch_cost, plus the bonus, for the low byte of each 16 bits. */
NVB_HD uint64_t nvb_four_losses(const nvb_scoring *scoring, uint64_t qualities) {
    enum { SHIFT = 12 }; /* Enough that the rounding never shows. */
    const uint64_t each = UINT64_C(0x0001000100010001);
    const uint64_t range = (uint64_t)(scoring->mismatch_max - scoring->mismatch_min);
    const uint64_t least = (uint64_t)scoring->mismatch_min + (uint64_t)scoring->match;
    const uint64_t scaled = (qualities & 0xff * each) * (uint32_t)nvb_divide_up(range << SHIFT, 40);
    return (scaled >> SHIFT & NVB_MAX_LOSS * each) + least * each;
}

NVB_HD uint64_t nvb_eight_losses(const nvb_scoring *scoring, uint64_t letters) {
    const uint64_t is_middling = nvb_bytes_within(letters, NVB_PHRED_OFFSET, NVB_PHRED_OFFSET + 39);
    const uint64_t kept = (is_middling >> 7) * 0xff;
    const uint64_t qualities =
        ((letters & kept) | ((NVB_PHRED_OFFSET + 40) * NVB_EACH_BYTE & ~kept)) -
        NVB_PHRED_OFFSET * NVB_EACH_BYTE;
    return nvb_four_losses(scoring, qualities) | nvb_four_losses(scoring, qualities >> 8) << 8;
}

/* An item is a word of the reads as sequenced. Returns its number in its read. */
NVB_HD uint32_t nvb_word_of_item(const nvb_strands *strings, uint64_t item, nvb_string *read) {
    *read = nvb_string_at(strings, 2 * (uint64_t)strings->owners[item]);
    return (uint32_t)(item - (uint64_t)(read->bases - strings->bases.d_words) / 2);
}

NVB_HD void nvb_list_word_losses(const nvb_loss_args *args, uint64_t item) {
    nvb_string read;
    const uint32_t word = nvb_word_of_item(&args->strings, item, &read);
    uint64_t line[NVB_LINE_WORDS], lows[NVB_LINE_WORDS], highs[NVB_LINE_WORDS];
    const uint32_t early =
        nvb_load_line(read.qualities, read.length, word * NVB_BASES_PER_WORD, line);
    NVB_VECTORISE
    for (uint32_t w = 0; w < NVB_LINE_WORDS; w++) {
        const uint64_t eight = nvb_eight_losses(&args->scoring, line[w]);
        lows[w] = nvb_join_pairs(eight & 3 * NVB_EACH_BYTE);
        highs[w] = nvb_join_pairs(eight >> 2 & 3 * NVB_EACH_BYTE);
    }
    const uint64_t low = nvb_join_quarters(lows) >> 2 * early,
                   high = nvb_join_quarters(highs) >> 2 * early;
    const uint64_t ns = read.unknown[word];
    const uint32_t of_n = (uint32_t)(args->scoring.unknown + args->scoring.match);
    const nvb_losses losses = {(low & ~(3 * ns)) | (of_n & 3) * ns,
                               (high & ~(3 * ns)) | (of_n >> 2) * ns};
    args->losses[read.bases - args->strings.bases.d_words + word] = losses;
}
NVB_KERNEL(nvb_list_word_losses, nvb_loss_args)

NVB_HD void nvb_mirror_word_losses(const nvb_loss_args *args, uint64_t item) {
    nvb_string read;
    const uint32_t word = nvb_word_of_item(&args->strings, item, &read);
    const uint32_t words = (uint32_t)nvb_divide_up(read.length, NVB_BASES_PER_WORD);
    nvb_losses *forward = args->losses + (read.bases - args->strings.bases.d_words);
    const uint32_t last = words - 1 - word, spare = 2 * (words * NVB_BASES_PER_WORD - read.length);
    const nvb_losses own = forward[last], before = forward[last ? last - 1 : 0];
    const nvb_losses mirrored = {
        nvb_dna_reverse(own.low << spare | before.low >> 1 >> (63 - spare)),
        nvb_dna_reverse(own.high << spare | before.high >> 1 >> (63 - spare))};
    forward[words + word] = mirrored;
}
NVB_KERNEL(nvb_mirror_word_losses, nvb_loss_args)
