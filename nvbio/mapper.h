/* nvBowtie's mapper, for a program's own reads. Results are those of nvBowtie with the same
 * options, on every device. */
#pragma once
#include "nvbio/fmindex.h"
NVB_BEGIN_DECLS

typedef enum { NVB_VERY_FAST, NVB_FAST, NVB_SENSITIVE, NVB_VERY_SENSITIVE } nvb_preset;
typedef enum { NVB_FORWARD_REVERSE, NVB_REVERSE_FORWARD, NVB_FORWARD_FORWARD } nvb_orientation;

enum { NVB_REPORT_ALL = INT32_MAX };

/* Scores are Bowtie 2's defaults for the mode. */
typedef struct {
    size_t size;
    nvb_preset preset;
    bool local;                                   /* --local */
    uint32_t most_reported;                       /* -k, or NVB_REPORT_ALL; 0 for the best alone. */
    nvb_orientation orientation;                  /* --fr, --rf or --ff */
    uint32_t shortest_fragment, longest_fragment; /* -I and -X */
    uint64_t random_seed;                         /* --seed */
} nvb_mapper_options;
#define NVB_MAPPER_DEFAULTS                                                                        \
    { sizeof(nvb_mapper_options), NVB_SENSITIVE, false, 0, NVB_FORWARD_REVERSE, 0, 500, 0 }

/* Maps a FASTQ file, or two of mates, to SAM, or to BAM or CRAM if the output's name ends so. "-"
 * is standard input or output. `second_path` and `options` may be NULL. It runs on threads and
 * streams of its own, beside `stream`. */
NVB_API NVB_NODISCARD nvb_status nvb_map_fastq(nvb_stream *stream, const nvb_index *index,
                                               const nvb_mapper_options *options,
                                               const char *first_path, const char *second_path,
                                               const char *output_path, nvb_error *err);

/* For reads in memory. Immutable, so threads may share it, each with a stream of its own. */
typedef struct nvb_mapper nvb_mapper;

/* The index must outlive the mapper. `options` may be NULL; nvb_job_open_mapper takes all of
 * nvBowtie's. On failure *out is NULL. */
NVB_API NVB_NODISCARD nvb_status nvb_mapper_open(nvb_stream *stream, const nvb_index *index,
                                                 const nvb_mapper_options *options,
                                                 nvb_mapper **out, nvb_error *err);
NVB_API void nvb_mapper_free(nvb_mapper *mapper); /* Accepts NULL. */

/* Host text, each ending in a zero byte. */
typedef struct {
    const char *name;    /* May be NULL. With the bases, it picks among equally good alignments. */
    const char *letters; /* Up to 65,535. Of either case. U is T; all but ACGT are N. */
    const char *qualities; /* Phred+33, one for each letter; NULL for all 40. */
} nvb_sequenced_read;

/* One SAM record. Later releases may add to its end. */
typedef struct {
    uint64_t read;  /* Its position in the caller's array. */
    uint32_t flags; /* SAM's. If 4 is set, the read is unaligned and the rest is 0. */
    uint32_t mapq;
    uint64_t contig, position; /* From 0. */
    const uint32_t *cigar;     /* As in BAM: length << 4 | the operation's position in MIDNS. */
    uint32_t cigar_count;
    uint32_t edit_distance; /* NM */
    int32_t score;          /* AS */
    int64_t fragment_length;
} nvb_mapping;

/* The mapping and its CIGAR last until it returns. */
typedef void nvb_mapping_fn(void *context, const nvb_mapping *mapping);

/* Calls `take` for each record, in nvBowtie's order and on this thread. With `are_pairs`, mates are
 * neighbours and `count` is even. A GPU wants some 100,000 reads in a call. After a failure,
 * earlier reads may have been reported. */
NVB_API NVB_NODISCARD nvb_status nvb_map_reads(nvb_stream *stream, const nvb_mapper *mapper,
                                               const nvb_sequenced_read *reads, uint64_t count,
                                               bool are_pairs, nvb_mapping_fn *take, void *context,
                                               nvb_error *err);

/* Records as columns in host memory, with a row for each. */
typedef struct nvb_table nvb_table;

/* As nvb_map_reads, but many reads are shared among up to the stream's number of threads. The
 * caller frees *out, which on failure is NULL. */
NVB_API NVB_NODISCARD nvb_status nvb_map_to_table(nvb_stream *stream, const nvb_mapper *mapper,
                                                  const nvb_sequenced_read *reads, uint64_t count,
                                                  bool are_pairs, nvb_table **out, nvb_error *err);
NVB_API void nvb_table_free(nvb_table *table); /* Accepts NULL. */
NVB_API uint64_t nvb_table_rows(const nvb_table *table);

#define NVB_ABSENT INT64_MIN

/* NULL for an unknown name. The columns are "read", "flags", "contig", "position", "mapq",
 * "mate_contig", "mate_position", "fragment_length", "AS", "XS", "YS" and "NM". Positions count
 * from 0. What SAM would leave out is NVB_ABSENT.
 *
 * "cigar_offsets" and "md_offsets" have one number more. Row i's CIGAR or MD lies from offset i up
 * to offset i + 1 of the arrays below. */
NVB_API const int64_t *nvb_table_column(const nvb_table *table, const char *name);
NVB_API const uint32_t *nvb_table_cigars(const nvb_table *table); /* As in BAM. */
NVB_API const char *nvb_table_mds(const nvb_table *table);        /* With no zero bytes. */

NVB_END_DECLS
