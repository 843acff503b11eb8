/* The pairs that share a worker's lanes, and their memory. Include it after the lanes. */
#pragma once
#include "nvbio/align/pairs.h"

enum { STRIP_UNITS = NVB_STRIP / NVB_CELLS_PER_UNIT };

/* How a row's two keys and a column's key give a score. */
typedef enum {
    BY_COMPARING, /* Symbols are scaled so that any difference outweighs a match. */
    BY_MATRIX,
    BY_PERMUTING, /* Each half's scores against a text of four symbols are the bytes of one key. */
} score_lookup;

/* Constants where a strip is filled, so that each variety is compiled on its own. */
typedef struct {
    score_lookup lookup;
    bool local, tracing;
} strip_variety;

static inline score_lookup lookup_for(const nvb_pair_batch *batch) {
    if (LANES_PERMUTE && batch->text_symbols == 4) return BY_PERMUTING;
    return batch->matrix ? BY_MATRIX : BY_COMPARING;
}

/* A worker's memory, in words of lanes. A row has its keys and what enters from the last strip. */
enum { ROW_KEY, ROW_OTHER_KEY, ROW_BEST, ROW_DELETION, ROW_WORDS };

typedef struct {
    uint64_t profile, trace, words; /* Where these start, and where all ends. */
} strip_layout;

static inline strip_layout lay_out_strips(const nvb_pair_batch *batch) {
    const nvb_frame_totals *max = &batch->totals;
    strip_layout layout;
    layout.profile = (max->rows + 2) * ROW_WORDS; /* With the edge, and one to read ahead. */
    layout.trace = layout.profile +
                   (!LANES_PERMUTE && batch->matrix ? (batch->pattern_symbols + 1) * NVB_STRIP : 0);
    const uint64_t lines = nvb_divide_up(max->columns, NVB_STRIP) * max->rows;
    layout.words = layout.trace + (batch->tracing ? lines * STRIP_UNITS : 0);
    return layout;
}

/* Takes memory for up to *workers, and says how many it serves. */
static inline lanes *room_for_strips(nvb_stream *stream, const nvb_pair_batch *batch,
                                     const strip_layout *layout, uint64_t *workers) {
    const uint64_t bytes = layout->words * sizeof(lanes) * LANES_INTERLEAVED;
    const uint64_t wanted = NVB_MIN(*workers, nvb_divide_up(batch->totals.count, LANES));
    *workers = NVB_MIN(wanted, nvb_affordable_workers(stream, bytes) * LANES_INTERLEAVED);
    return (lanes *)nvb_scratch(stream, nvb_divide_up(*workers, LANES_INTERLEAVED) * bytes);
}

INLINE lanes *word_at(lanes *words, int64_t i) { return words + i * LANES_INTERLEAVED; }

/* The pairs in the lanes, and the frame that holds all of theirs. */
typedef struct {
    uint32_t pairs[LANES];
    uint32_t rows, columns;
    lanes lengths;
    lanes *row_words, *profile, *trace;
} strip_group;

INLINE lanes *row_at(const strip_group *group, uint32_t i) {
    return word_at(group->row_words, (int64_t)i * ROW_WORDS);
}

INLINE uint32_t four_scores(const nvb_pair_batch *batch, uint32_t symbol, int32_t mismatch) {
    uint32_t bytes = 0;
    for (uint32_t other = 0; other < 4; other++) {
        const int32_t score = batch->matrix ? batch->matrix[nvb_matrix_row(batch, symbol) + other]
                              : symbol == other ? batch->scoring.match
                                                : -mismatch;
        bytes |= ((uint32_t)score & 0xff) << (8 * other);
    }
    return bytes;
}

SELDOM void load_pattern(const nvb_pair_batch *batch, const strip_group *group, int l,
                         score_lookup lookup) {
    const uint32_t p = group->pairs[l], rows = batch->frames[p].rows;
    const nvb_text pattern = nvb_pattern_of(batch, p);
    for (uint32_t i = 0; i < group->rows; i++) {
        const uint32_t symbol = i < rows ? nvb_text_at(pattern, i) : (uint32_t)NVB_NO_ROW;
        const int32_t mismatch = i < rows ? nvb_pair_mismatch(batch, p, i) : 0;
        lanes *key = word_at(row_at(group, i + 1), ROW_KEY);
        lanes *other_key = word_at(row_at(group, i + 1), ROW_OTHER_KEY);
        if (lookup == BY_PERMUTING) {
            *(uint32_t *)(l ? other_key : key) = four_scores(batch, symbol, mismatch);
        } else {
            set_lane(key, l,
                     (int32_t)(lookup != BY_MATRIX ? symbol * NVB_STRIP_SPREAD
                               : LANES_PERMUTE     ? nvb_matrix_row(batch, symbol)
                                                   : NVB_MIN(symbol, batch->pattern_symbols)));
            set_lane(other_key, l, -mismatch);
        }
    }
}

INLINE void set_column_key(const nvb_pair_batch *batch, lanes *key, int l, uint32_t symbol,
                           score_lookup lookup) {
    if (lookup == BY_PERMUTING) { /* A byte and its sign, or past the end its sign twice. */
        const uint32_t picks = symbol == NVB_NO_COLUMN ? 0x88 : 0x80 + 0x11 * (symbol + 4 * l);
        *key |= splat((int32_t)picks << (8 * l));
    } else {
        set_lane(key, l,
                 (int32_t)(lookup == BY_MATRIX ? nvb_matrix_column(batch, symbol)
                                               : ~(symbol * NVB_STRIP_SPREAD)));
    }
}

INLINE lanes score_of(const nvb_pair_batch *batch, lanes key, lanes other_key, lanes column_key,
                      lanes past_match, score_lookup lookup) {
#if LANES_PERMUTE
    if (lookup == BY_PERMUTING) return permute(key, other_key, column_key);
    if (lookup == BY_MATRIX) return gather(batch->matrix, key + column_key);
#else
    (void)batch;
    if (lookup == BY_MATRIX) return column_key; /* See load_scores. */
#endif
    return sum_or(key ^ column_key, past_match, other_key); /* Equal symbols make -1. */
}

INLINE lanes first_gap(const nvb_pair_batch *batch) {
    return splat(-nvb_cost_of_gap(batch->scoring.deletion, 1));
}

/* Spare lanes repeat the last pair. */
SELDOM void load_pairs(const nvb_pair_batch *batch, uint64_t first, strip_group *group,
                       strip_variety variety) {
    group->rows = group->columns = 0;
    group->lengths = splat(0);
    NVB_UNROLL
    for (int l = 0; l < LANES; l++) {
        group->pairs[l] = (uint32_t)batch->chosen[NVB_MIN(first + l, batch->totals.count - 1)];
        const nvb_frame frame = batch->frames[group->pairs[l]];
        group->rows = NVB_MAX(group->rows, frame.rows);
        group->columns = NVB_MAX(group->columns, frame.columns);
        set_lane(&group->lengths, l, (int32_t)frame.rows);
    }
    for (uint32_t i = 1; i <= group->rows + 1; i++) {
        const lanes edge = splat(nvb_edge_score(batch, -(int32_t)i));
        lanes *row = row_at(group, i);
        *word_at(row, ROW_KEY) = *word_at(row, ROW_OTHER_KEY) = splat(0);
        *word_at(row, ROW_BEST) = edge;
        *word_at(row, ROW_DELETION) = plus(edge, first_gap(batch));
    }
    NVB_UNROLL
    for (int l = 0; l < LANES; l++) load_pattern(batch, group, l, variety.lookup);
}

typedef struct {
    lanes keys[NVB_STRIP], best[NVB_STRIP], insertions[NVB_STRIP];
} strip_row;

/* `before` columns precede the strip. */
SELDOM void load_columns(const nvb_pair_batch *batch, const strip_group *group, uint32_t before,
                         strip_row *row, score_lookup lookup) {
    LANES_UNROLL
    for (int j = 0; j < NVB_STRIP; j++) row->keys[j] = splat(0);
    NVB_UNROLL
    for (int l = 0; l < LANES; l++) {
        const nvb_text text = nvb_text_of(batch, group->pairs[l]);
        const uint32_t bits = lookup == BY_PERMUTING ? 2 : nvb_symbol_bits(text.alphabet);
        const int32_t left = (int32_t)text.length - (int32_t)before;
        uint64_t window = 0;
        LANES_UNROLL
        for (int j = 0; j < NVB_STRIP; j++, window >>= bits) {
            if (j % 8 == 0 && j * bits % 64 == 0 && j < left)
                window = nvb_text_window(text, before + j);
            const uint32_t symbol = (uint32_t)window & ((1U << bits) - 1);
            set_column_key(batch, &row->keys[j], l, j < left ? symbol : (uint32_t)NVB_NO_COLUMN,
                           lookup);
        }
    }
}

#if !LANES_PERMUTE
/* A vector cannot look its lanes up in a matrix. So each lane gets a *profile*: each symbol's
 * scores along the strip. A row's scores are then a transpose of what its lanes' symbols pick. */
SELDOM void make_profiles(const nvb_pair_batch *batch, const strip_group *group,
                          const strip_row *row) {
    for (int j = 0; j < NVB_STRIP; j += LANES) {
        lanes columns[LANES];
        memcpy(columns, row->keys + j, sizeof columns);
        transpose(columns);
        for (uint32_t symbol = 0; symbol <= batch->pattern_symbols; symbol++) {
            lanes table[4] = {0}; /* No alphabet here has 32 symbols. */
            for (uint32_t other = 0; other <= batch->text_symbols; other++)
                table[other / LANES][other % LANES] =
                    (int16_t)batch->matrix[nvb_matrix_row(batch, symbol) + other];
            for (int l = 0; l < LANES; l++) {
                lanes scores = shuffle(table[0], table[1], columns[l] & (2 * LANES - 1));
                if (LANES == 8)
                    scores = choose(columns[l] < 2 * LANES, scores,
                                    shuffle(table[2], table[3], columns[l] & (2 * LANES - 1)));
                group->profile[symbol * NVB_STRIP + j + l] = scores;
            }
        }
    }
}

SELDOM void load_scores(const strip_group *group, const lanes *symbols, strip_row *row) {
    for (int j = 0; j < NVB_STRIP; j += LANES) {
        lanes square[LANES];
#pragma GCC unroll 32
        for (int l = 0; l < LANES; l++)
            square[l] = group->profile[(*symbols)[l] * NVB_STRIP + j + l];
        transpose(square);
        memcpy(row->keys + j, square, sizeof square);
    }
}
#endif
