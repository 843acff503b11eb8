#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/device/kernel.h"
#include "nvbio/parallel/groups.h"
#include "nvbio/strings/strands.h"

typedef struct {
    const nvb_text_span *spans;
    uint32_t *word_counts;
    nvb_groups words; /* Of one strand. */
    uint64_t *bounds, *bases, *unknown;
    const char **qualities;
} nvb_pack_args;

NVB_HD void nvb_count_words(const nvb_pack_args *args, uint64_t span) {
    args->word_counts[span] = (uint32_t)nvb_divide_up(args->spans[span].length, NVB_BASES_PER_WORD);
}
NVB_KERNEL(nvb_count_words, nvb_pack_args)

NVB_HD void nvb_bound_strands(const nvb_pack_args *args, uint64_t span) {
    const uint64_t *words = &args->words.offsets[span];
    for (uint64_t strand = 0; strand < 2; strand++) {
        uint64_t *bounds = args->bounds + 4 * span + 2 * strand;
        bounds[0] = (words[0] + words[strand]) * NVB_BASES_PER_WORD;
        bounds[1] = bounds[0] + args->spans[span].length;
    }
    args->qualities[span] = args->spans[span].qualities;
}
NVB_KERNEL(nvb_bound_strands, nvb_pack_args)

NVB_HD void nvb_pack_word(const nvb_pack_args *args, uint64_t item) {
    const uint32_t owner = args->words.owners[item];
    const nvb_text_span span = args->spans[owner];
    const uint32_t first = (uint32_t)(item - args->words.offsets[owner]) * NVB_BASES_PER_WORD;
    const uint32_t count = NVB_MIN(span.length - first, (uint32_t)NVB_BASES_PER_WORD);
    uint64_t line[NVB_LINE_WORDS], bases[NVB_LINE_WORDS], unknown[NVB_LINE_WORDS];
    const uint32_t early = nvb_load_line(span.sequence, span.length, first, line);
    NVB_VECTORISE
    for (uint32_t w = 0; w < NVB_LINE_WORDS; w++) {
        const uint64_t sequence = line[w];
        /* As nvb_base_of, for eight letters: guesses from two bits, and checks the guess. U
         * differs from T in its lowest bit alone. */
        const uint64_t codes =
            (sequence >> 1 & 3 * NVB_EACH_BYTE) ^ (sequence >> 2 & NVB_EACH_BYTE);
        const uint64_t ignored = 0x20 * NVB_EACH_BYTE | (codes & codes >> 1 & NVB_EACH_BYTE);
        const uint64_t wrong = (sequence & ~ignored) ^ nvb_letters_of(codes, 0);
        const uint64_t low_bits = 0x7f * NVB_EACH_BYTE;
        const uint64_t flags = (((wrong & low_bits) + low_bits) | wrong) >> 7 & NVB_EACH_BYTE;
        bases[w] = nvb_join_pairs(codes);
        unknown[w] = nvb_join_pairs(flags);
    }
    const uint64_t word = item + args->words.offsets[owner];
    args->bases[word] = nvb_join_quarters(bases) >> 2 * early;
    args->unknown[word] = nvb_join_quarters(unknown) >> 2 * early & nvb_first_bases(count);
}
NVB_KERNEL(nvb_pack_word, nvb_pack_args)

NVB_HD void nvb_mirror_word(const nvb_pack_args *args, uint64_t item) {
    const uint32_t owner = args->words.owners[item];
    const uint64_t forward = 2 * args->words.offsets[owner];
    const uint32_t end = args->spans[owner].length -
                         (uint32_t)(item - args->words.offsets[owner]) * NVB_BASES_PER_WORD;
    const uint32_t count = NVB_MIN(end, (uint32_t)NVB_BASES_PER_WORD);
    const uint64_t word = item + args->words.offsets[owner + 1];
    args->bases[word] = ~nvb_reversed_before(args->bases + forward, end, count);
    args->unknown[word] = nvb_reversed_before(args->unknown + forward, end, count);
}
NVB_KERNEL(nvb_mirror_word, nvb_pack_args)
