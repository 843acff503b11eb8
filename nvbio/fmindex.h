/* An FM-index of DNA contigs, which the mapper uses too.
 *
 * Patterns may be in any alphabet but protein, and are sought on the contigs' own strand. Only A,
 * C, G and T or U match. No occurrence spans two contigs or covers one of their Ns, and an empty
 * pattern has none. Lists of occurrences are in no set order, but the same on every device. */
#pragma once
#include "nvbio/strings.h"
NVB_BEGIN_DECLS

/* Lives on one device, and serves any stream of it. Immutable, so threads may share it. */
typedef struct nvb_index nvb_index;

typedef struct {
    size_t size;
    /* Allows extending to the right, and SMEMs, for half a byte a base. Reads the .rev.1 file. */
    bool bidirectional;
    /* About how many reads or patterns will come, or 0 if unknown. Few do not repay the time and
     * memory of the fastest form. It changes no result. */
    uint64_t expected_patterns;
} nvb_index_options;
#define NVB_INDEX_DEFAULTS                                                                         \
    { sizeof(nvb_index_options), false, 0 }

/* `name` is the prefix of Bowtie 2's or nvBWT's files, or else a FASTA file to index in memory.
 * `options` may be NULL. The caller releases *out, which on failure is NULL. */
NVB_API NVB_NODISCARD nvb_status nvb_index_from_files(nvb_stream *stream, const char *name,
                                                      const nvb_index_options *options,
                                                      nvb_index **out, nvb_error *err);

/* The same for contigs on the device, which need at least one base between them. `names` has a
 * distinct word for each, on the host; with NULL they are named by number. */
NVB_API NVB_NODISCARD nvb_status nvb_index_from_strings(nvb_stream *stream,
                                                        const nvb_strings *contigs,
                                                        const char *const *names,
                                                        const nvb_index_options *options,
                                                        nvb_index **out, nvb_error *err);

NVB_API void nvb_index_free(nvb_index *index); /* Accepts NULL. */

typedef struct {
    const char *name; /* The index's own memory, on the host. */
    uint64_t length;  /* Ns included. */
} nvb_contig_info;

NVB_API uint64_t nvb_index_contig_count(const nvb_index *index);

/* All zeros if there is no such contig. */
NVB_API nvb_contig_info nvb_index_contig(const nvb_index *index, uint64_t contig);

/* Writes `count` bases of a contig, from `offset` on, to host memory as A, C, G, T and N. */
NVB_API NVB_NODISCARD nvb_status nvb_index_fetch(nvb_stream *stream, const nvb_index *index,
                                                 uint64_t contig, uint64_t offset, uint64_t count,
                                                 char *sequence, nvb_error *err);

typedef struct {
    uint64_t offset; /* From the start of the contig, Ns included. */
    uint32_t contig, mismatches;
} nvb_occurrence;

enum { NVB_MOST_MISMATCHES = 7 };

/* Writes how often each pattern occurs with at most so many mismatches. An N in it is one. */
NVB_API NVB_NODISCARD nvb_status nvb_index_count(nvb_stream *stream, const nvb_index *index,
                                                 const nvb_strings *patterns, uint32_t mismatches,
                                                 uint64_t *d_counts, nvb_error *err);

/* Lists those occurrences, as nvb_occurrence. A pattern with more than `max` gets none; UINT64_MAX
 * sets no limit. A pattern with 2^32 or more to list is refused. */
NVB_API NVB_NODISCARD nvb_status nvb_index_locate(nvb_stream *stream, const nvb_index *index,
                                                  const nvb_strings *patterns, uint32_t mismatches,
                                                  uint64_t max, nvb_lists *out, nvb_error *err);

/* A maximal exact match: bases `begin` up to `end` of a pattern equal a contig's from `offset` on,
 * and the bases on both sides differ or are missing. */
typedef struct {
    uint64_t begin, end, contig, offset;
} nvb_mem;

/* Lists each pattern's, as nvb_mem in order of `begin`: those of at least `min_length` bases
 * whose first `min_length` occur at most `max` times. */
NVB_API NVB_NODISCARD nvb_status nvb_index_mems(nvb_stream *stream, const nvb_index *index,
                                                const nvb_strings *patterns, uint32_t min_length,
                                                uint64_t max, nvb_lists *out, nvb_error *err);

/* Lists each pattern's super-maximal exact matches of at least `min_length` bases, as nvb_infix
 * from left to right: the infixes that occur and lie in no longer one that does. To find where,
 * pass them to nvb_strings_infixes and nvb_index_locate. Needs a bidirectional index. */
NVB_API NVB_NODISCARD nvb_status nvb_index_smems(nvb_stream *stream, const nvb_index *index,
                                                 const nvb_strings *patterns, uint32_t min_length,
                                                 nvb_lists *out, nvb_error *err);

/* For searches of your own. The index's text is all contigs back to back without their Ns. Its
 * rows are its suffixes in Bowtie 2's order, where the end of the text sorts after T. */
typedef struct {
    uint64_t length;      /* Of a string. */
    uint64_t count;       /* Of its occurrences. */
    uint64_t row, rows;   /* Those that start with it: more than `count` if some span a join. */
    uint64_t reverse_row; /* The first for it reversed, in the reversed text. */
} nvb_index_range;

/* The range of the empty string, which has every row. Searches start here. */
NVB_API nvb_index_range nvb_index_root(const nvb_index *index);

typedef enum { NVB_EXTEND_LEFT, NVB_EXTEND_RIGHT } nvb_extension;

/* Adds a base, 0 to 3 for ACGT or more for N, to each range's string, in place. Once `rows` is 0,
 * `row` and `reverse_row` mean nothing. Extending to the right needs a bidirectional index. */
NVB_API NVB_NODISCARD nvb_status nvb_index_extend(nvb_stream *stream, const nvb_index *index,
                                                  nvb_extension side, const uint8_t *d_bases,
                                                  nvb_index_range *d_ranges, uint64_t count,
                                                  nvb_error *err);

/* Lists each range's occurrences, as nvb_index_locate does. */
NVB_API NVB_NODISCARD nvb_status nvb_index_locate_ranges(nvb_stream *stream, const nvb_index *index,
                                                         const nvb_index_range *d_ranges,
                                                         uint64_t count, uint64_t max,
                                                         nvb_lists *out, nvb_error *err);

/* Writes four numbers for each row, which may be one past the last: how often the BWT has A, C, G
 * and T before it. */
NVB_API NVB_NODISCARD nvb_status nvb_index_rank(nvb_stream *stream, const nvb_index *index,
                                                const uint64_t *d_rows, uint64_t count,
                                                uint64_t *d_ranks, nvb_error *err);

NVB_END_DECLS
