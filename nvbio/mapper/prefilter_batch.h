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
static inline nvb_four_words nvb_compare_chunk(const nvb_align_problem *problem,
                                               const nvb_diagonal_view *view, uint32_t at) {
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
    return (nvb_four_words)(((lost + (lost << 8)) & 0xff00) | (counts + (counts << 8)) >> 8);
}

typedef uint32_t nvb_eight_numbers __attribute__((vector_size(32), may_alias));

#ifdef __clang__
#define NVB_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define NVB_PICK(a, b, ...) __builtin_shuffle(a, b, (nvb_eight_numbers){__VA_ARGS__})
#endif

/* Makes number i of vector j what number j of vector i was. */
static inline void nvb_transpose_eight(nvb_eight_numbers v[8]) {
    nvb_eight_numbers t[8], u[8];
    for (int i = 0; i < 8; i += 2) {
        t[i] = NVB_PICK(v[i], v[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        t[i + 1] = NVB_PICK(v[i], v[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    for (int i = 0; i < 4; i++) {
        const nvb_eight_numbers a = t[i / 2 * 4 + i % 2], b = t[i / 2 * 4 + i % 2 + 2];
        u[2 * i] = NVB_PICK(a, b, 0, 1, 8, 9, 4, 5, 12, 13);
        u[2 * i + 1] = NVB_PICK(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
    }
    for (int i = 0; i < 4; i++) {
        v[i] = NVB_PICK(u[i], u[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        v[i + 4] = NVB_PICK(u[i], u[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}
#undef NVB_PICK

/* Compares a chunk of each view, and lists the results by pair of blocks. */
static inline void nvb_compare_chunks(const nvb_align_problem *problem,
                                      const nvb_diagonal_view *views, const int32_t *lengths,
                                      int32_t at,
                                      uint32_t pairs[NVB_CHUNK_PAIRS][NVB_HOST_PREFETCH_BATCH]) {
    for (uint32_t first = 0; first < NVB_HOST_PREFETCH_BATCH; first += 8) {
        nvb_eight_numbers square[8];
        for (uint32_t k = 0; k < 8; k++)
            square[k] =
                at < lengths[first + k]
                    ? (nvb_eight_numbers)nvb_compare_chunk(problem, &views[first + k], (uint32_t)at)
                    : (nvb_eight_numbers){0};
        nvb_transpose_eight(square);
        for (uint32_t pair = 0; pair < NVB_CHUNK_PAIRS; pair++)
            *(nvb_four_words *)&pairs[pair][first] = (nvb_four_words)square[pair];
    }
}

/* What nvb_prefilter_diagonal gives for each of up to a prefetch batch of views, were it plain. */
static inline void nvb_prefilter_batch(const nvb_align_problem *problem,
                                       const nvb_diagonal_view *views, uint32_t count,
                                       nvb_prefilter *out) {
    enum { BATCH = NVB_HOST_PREFETCH_BATCH };
    const nvb_filtering start = nvb_start_filtering(&problem->scoring, false);
    int32_t lengths[BATCH], gains[BATCH], earlier[BATCH], longest = 0;
    uint32_t mismatches[BATCH], losses[BATCH],
        chunk[NVB_CHUNK_PAIRS][BATCH] __attribute__((aligned(32)));
    for (uint32_t k = 0; k < BATCH; k++)
        lengths[k] = k < count ? (int32_t)views[k].string.length : 0;
    for (uint32_t k = 0; k < BATCH; k++) longest = NVB_MAX(longest, lengths[k]);
    /* Or GCC would fill each array with a slow string instruction. */
    NVB_UNROLL_EVERYWHERE
    for (uint32_t k = 0; k < BATCH; k++)
        earlier[k] = start.earlier, gains[k] = start.gain, mismatches[k] = losses[k] = 0;
    for (int32_t at = 0; at < longest; at += 2 * NVB_FILTER_BLOCK) {
        if (at % NVB_CHUNK_ROWS == 0) nvb_compare_chunks(problem, views, lengths, at, chunk);
        const uint32_t *pairs = chunk[at % NVB_CHUNK_ROWS / (2 * NVB_FILTER_BLOCK)];
        for (int32_t half = 0; half < 2; half++) {
            const int32_t row = at + half * NVB_FILTER_BLOCK,
                          floor = row ? INT32_MAX : start.latest;
            for (uint32_t k = 0; k < BATCH; k++) {
                const int32_t goes_on = -(row < lengths[k]);
                const uint32_t block = pairs[k] >> 16 * half; /* It is 0 past the end. */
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
        out[k] = nvb_end_filtering(&f, 0, (uint32_t)lengths[k], (uint32_t)lengths[k]);
    }
}
