/* Batches of pairwise alignments: a *pattern* against a *text*. */
#pragma once
#include "nvbio/strings.h"
NVB_BEGIN_DECLS

typedef enum {
    NVB_ALIGN_GLOBAL,      /* All of the pattern against all of the text. */
    NVB_ALIGN_SEMI_GLOBAL, /* All of the pattern against any part of the text. */
    NVB_ALIGN_LOCAL,       /* Any part against any part. With nothing above 0, both are empty. */
} nvb_align_mode;

#define NVB_ALIGN_FULL UINT64_MAX

/* Costs are subtracted. They and `match` lie between 0 and 1000. */
typedef struct {
    size_t size;
    nvb_align_mode mode;
    int32_t match, mismatch;      /* For equal symbols, even two Ns, and for unequal ones. */
    int32_t gap_open, gap_extend; /* A gap of n costs gap_open + n * gap_extend; gap_extend > 0. */

    /* If not NULL, Phred+33 in NVB_ASCII for each symbol of each pattern. A mismatch then costs
     * mismatch_least + (mismatch - mismatch_least) * min(quality, 40) / 40, rounded down. */
    int32_t mismatch_least;
    const nvb_strings *qualities;

    /* If not NULL, replaces `match` and `mismatch`, and rules out `qualities`. It is in host
     * memory, with a row for each symbol of the patterns' alphabet and a column for each of the
     * texts'. */
    const int8_t *matrix;

    /* How many diagonals an alignment may stray beyond those from the first corner of the matrix
     * to the last. After i symbols of a pattern of m and j of a text of n,
     * min(0, n - m) - band <= j - i <= max(0, n - m) + band. */
    uint64_t band;
} nvb_align_options;

#define NVB_ALIGN_DEFAULTS                                                                         \
    { sizeof(nvb_align_options), NVB_ALIGN_LOCAL, 2, 6, 5, 3, 2, NULL, NULL, NVB_ALIGN_FULL }

/* The score is minus the edit distance. Without a band, these costs are computed bit-parallel. */
#define NVB_ALIGN_EDIT_DISTANCE                                                                    \
    { sizeof(nvb_align_options), NVB_ALIGN_GLOBAL, 0, 1, 0, 1, 1, NULL, NULL, NVB_ALIGN_FULL }

/* A matrix for NVB_PROTEIN, which lasts for ever. */
NVB_API const int8_t *nvb_blosum62(void);

typedef struct {
    uint64_t pattern, text; /* Their numbers in their sets. */
} nvb_align_pair;

/* Symbols `begin` up to `end` of each string are aligned. Without CIGARs, the begins are 0. */
typedef struct {
    int64_t score;
    uint64_t pattern_begin, pattern_end, text_begin, text_end;
} nvb_align_result;

/* A CIGAR is a list of operations, each a uint32_t as in BAM. A match may be of unequal symbols; an
 * insertion has symbols of the pattern alone, and a deletion of the text alone. */
enum { NVB_EDIT_MATCH, NVB_EDIT_INSERT, NVB_EDIT_DELETE };

NVB_HD uint32_t nvb_edit_operation(uint32_t edit) { return edit & 15; }
NVB_HD uint32_t nvb_edit_length(uint32_t edit) { return edit >> 4; }

/* Finds the best alignment of each of `count` pairs, fewer than 2^32. With `d_pairs` NULL, pair i
 * is pattern i and text i. The sets share an alphabet, but DNA, RNA and DNA with N may be mixed.
 * `options` may be NULL. If `cigars` is not, it gets a CIGAR for each pair, and the caller frees
 * it.
 *
 * Of equal alignments, the one that ends first in the pattern wins, then first in the text. From
 * there backwards, a match goes before a deletion and that before an insertion, and a gap is as
 * short as it can be. A local alignment has no prefix that is worth 0, but takes a gap rather than
 * begin later for the same score.
 *
 * NVB_ERR_ARGUMENT names a pair whose lengths together, times the largest cost or score, reach
 * 2^28, or whose CIGAR needs a trace of more than 2^32 cells. On failure `d_results` means nothing
 * and `cigars` is all zeros. */
NVB_API NVB_NODISCARD nvb_status nvb_align(nvb_stream *stream, const nvb_strings *patterns,
                                           const nvb_strings *texts, const nvb_align_pair *d_pairs,
                                           uint64_t count, const nvb_align_options *options,
                                           nvb_align_result *d_results, nvb_lists *cigars,
                                           nvb_error *err);

NVB_END_DECLS
