/* An FM-index on a device, expanded from a BWT and a sparse suffix array. */
#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/fmindex/row_keys.h"
NVB_BEGIN_DECLS

/* Host bytes, at any alignment. The BWT comes in blocks: packed symbols for a multiple of 64 rows,
 * then four words that count each base before the block. */
typedef struct {
    uint64_t length, marker_row;
    const uint8_t *bwt, *samples;
    uint32_t word_bytes, block_bytes, sample_shift;
    uint64_t base_counts[4];
    /* Optional. It is called once the above have been read, perhaps on another thread while a GPU
     * is still busy with them. The text is not needed until it returns. */
    void (*after_reading)(void *context);
    void *context;
} nvb_fm_source;

/* How much memory to trade for speed. */
typedef struct {
    uint32_t prefix_length;        /* 1 to 15, or 0 to have the whole form chosen. */
    uint32_t sample_shift;         /* At most the source's. */
    bool wide;                     /* Required from 2^32 - 1 bases on. */
    uint64_t expected_reads;       /* Guides that choice; 0 if unknown. */
    bool with_joins, with_reverse; /* Parts of an nvb_index that the mapper has no use for. */
    bool with_keys; /* Row keys. Ignored on a GPU, and unless every row has a sample. */
} nvb_fm_density;

uint64_t nvb_fm_bytes(uint64_t length, nvb_fm_density density);

/* The form within `bytes` that takes least time to build and then search for about `reads` reads,
 * or the smallest if none fits. */
nvb_fm_density nvb_fm_choose_density(const nvb_fm_source *source, uint64_t bytes, uint64_t reads,
                                     bool on_gpu);

/* Immutable once made, so threads may share it. Start from all zeros. */
typedef struct {
    nvb_fm_view view;
    nvb_buffer blocks, superblocks, prefix_rows, samples; /* Any row keys follow the samples. */
} nvb_fm_index;

/* NULL if it has none. */
const nvb_row_key *nvb_fm_keys(const nvb_fm_index *index);

typedef enum { NVB_FM_VALID, NVB_FM_BAD_BWT, NVB_FM_BAD_SAMPLES, NVB_FM_BAD_TEXT } nvb_fm_result;

/* Builds the index, and checks the BWT against its counts. Making the samples denser walks the
 * whole text, which also checks the samples and the packed `d_text`; otherwise a part of it is
 * walked. With `recover_text`, d_text is all zeros and the walk writes it. Other failures are the
 * stream's. Always call nvb_fm_free. */
nvb_fm_result nvb_fm_expand(nvb_fm_index *index, nvb_stream *stream, const nvb_fm_source *source,
                            nvb_fm_density density, uint64_t *d_text, bool recover_text);

/* What it takes for a source with no samples, of which it builds only what the LF step needs. */
uint64_t nvb_fm_rank_bytes(uint64_t length);

void nvb_fm_free(nvb_fm_index *index);

NVB_END_DECLS
