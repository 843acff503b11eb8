/* The prefilter as a core runs it: on four words of a diagonal at once, and then on the blocks of
 * many diagonals at once. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/mapper/prefilter.h"

typedef uint64_t nvb_four_words __attribute__((vector_size(32), aligned(8), may_alias));

/* Adds up neighbouring fields of `bits` bits, which `mask` has every other one of. */
#define NVB_ADD_FIELDS(words, bits, mask) (((words) & (mask)) + ((words) >> (bits) & (mask)))
#define NVB_ADD_BASES(words)                                                                       \
    NVB_ADD_FIELDS(NVB_ADD_FIELDS(words, 2, 0x33 * NVB_EACH_BYTE), 4, 0x0f * NVB_EACH_BYTE)

enum {
    NVB_CHUNK_ROWS = 4 * NVB_BASES_PER_WORD,
    NVB_CHUNK_PAIRS = NVB_CHUNK_ROWS / NVB_FILTER_BLOCK / 2
};

/* For each block from row `at`: its mismatches in one byte, and their losses in the next.
 * NVB_SPARE_WORDS allows for the words past the string. */
static inline void nvb_compare_chunk(const nvb_align_problem *problem,
                                     const nvb_diagonal_view *view, uint32_t at, uint32_t *blocks) {
    typedef uint16_t fields __attribute__((vector_size(32)));
    const uint32_t w = at / NVB_BASES_PER_WORD, shift = 2 * (view->diagonal % NVB_BASES_PER_WORD);
    const uint64_t *text = problem->genome.bases + view->diagonal / NVB_BASES_PER_WORD + w;
    const nvb_four_words unknown = *(const nvb_four_words *)(view->string.unknown + w);
    const nvb_four_words changes = *(const nvb_four_words *)(view->string.bases + w) ^
                                   (*(const nvb_four_words *)text >> shift |
                                    *(const nvb_four_words *)(text + 1) << 1 << (63 - shift));
    nvb_four_words marks = (changes | changes >> 1 | unknown) & NVB_EACH_BASE;
    if (view->string.length - at < NVB_CHUNK_ROWS) {
        const uint32_t left = view->string.length - at;
        const nvb_four_words nth = {0, 1, 2, 3}, last = {0};
        marks &= (nvb_four_words)(nth < last + left / NVB_BASES_PER_WORD) |
                 ((nvb_four_words)(nth == last + left / NVB_BASES_PER_WORD) &
                  nvb_first_bases(left % NVB_BASES_PER_WORD));
    }

    const nvb_four_words *losses =
        (const nvb_four_words *)(nvb_losses_of(problem, &view->string) + w);
    const nvb_four_words both = marks | marks << 1;
    const nvb_four_words low =
        (nvb_four_words){losses[0][0], losses[0][2], losses[1][0], losses[1][2]} & both;
    const nvb_four_words high =
        (nvb_four_words){losses[0][1], losses[0][3], losses[1][1], losses[1][3]} & both;
    const fields lost = (fields)(NVB_ADD_BASES(low) + 4 * NVB_ADD_BASES(high));
    const fields counts = (fields)NVB_ADD_BASES(marks & ~unknown);
    const fields sums = ((lost + (lost << 8)) & 0xff00) | (counts + (counts << 8)) >> 8;
    memcpy(blocks, &sums, sizeof sums);
}

/* What nvb_prefilter_diagonal gives for each of up to a prefetch batch of views, were it plain. */
static inline void nvb_prefilter_batch(const nvb_align_problem *problem,
                                       const nvb_diagonal_view *views, uint32_t count,
                                       nvb_prefilter *out) {
    enum { BATCH = NVB_HOST_PREFETCH_BATCH };
    const nvb_filtering start = nvb_start_filtering(&problem->scoring, false);
    int32_t lengths[BATCH] = {0}, gains[BATCH] = {0}, earlier[BATCH], longest = 0;
    uint32_t mismatches[BATCH] = {0}, losses[BATCH] = {0}, blocks[BATCH][NVB_CHUNK_PAIRS] = {{0}};
    for (uint32_t k = 0; k < BATCH; k++) earlier[k] = start.earlier;
    for (uint32_t k = 0; k < count; k++) {
        lengths[k] = (int32_t)views[k].string.length;
        longest = NVB_MAX(longest, lengths[k]);
    }
    for (int32_t at = 0; at < longest; at += 2 * NVB_FILTER_BLOCK) {
        for (uint32_t k = 0; at % NVB_CHUNK_ROWS == 0 && k < count; k++)
            if (at < lengths[k]) nvb_compare_chunk(problem, &views[k], (uint32_t)at, blocks[k]);
        uint32_t pairs[BATCH];
        for (uint32_t k = 0; k < BATCH; k++)
            pairs[k] = blocks[k][at % NVB_CHUNK_ROWS / (2 * NVB_FILTER_BLOCK)];
        for (int32_t half = 0; half < 2; half++) {
            const int32_t row = at + half * NVB_FILTER_BLOCK,
                          floor = row ? INT32_MAX : start.latest;
            for (uint32_t k = 0; k < BATCH; k++) {
                const int32_t goes_on = -(row < lengths[k]);
                const uint32_t block = pairs[k] >> 16 * half & (uint32_t)goes_on;
                nvb_filtering f = start;
                f.gain = gains[k], f.latest = NVB_MIN(gains[k], floor), f.earlier = earlier[k];
                nvb_filter_block(&f, block & 0xff);
                gains[k] = (f.gain & goes_on) | (gains[k] & ~goes_on);
                earlier[k] = (f.earlier & goes_on) | (earlier[k] & ~goes_on);
                mismatches[k] += block & 0xff;
                losses[k] += block >> 8 & 0xff;
            }
        }
    }
    for (uint32_t k = 0; k < count; k++) {
        nvb_filtering f = start;
        f.gain = gains[k], f.earlier = earlier[k];
        f.result.mismatches = mismatches[k], f.result.ungapped_loss = losses[k];
        out[k] = nvb_end_filtering(&f, 0, views[k].string.length, views[k].string.length);
    }
}
