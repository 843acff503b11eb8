/* An FM-index of DNA contigs, which the mapper uses too. */
#pragma once
#include "nvbio/strings.h"
NVB_BEGIN_DECLS

/* Lives on one device, and serves any stream of it. Immutable, so threads may share it. */
typedef struct nvb_index nvb_index;

typedef struct {
    size_t size;
    /* About how many reads or patterns will come, or 0 if unknown. Few do not repay the time and
     * memory of the fastest form. It changes no result. */
    uint64_t expected_patterns;
} nvb_index_options;
#define NVB_INDEX_DEFAULTS                                                                         \
    { sizeof(nvb_index_options), 0 }

/* `name` is the prefix of Bowtie 2's or nvBWT's files, or else a FASTA file to index in memory.
 * `options` may be NULL. The caller releases *out, which on failure is NULL. */
NVB_API NVB_NODISCARD nvb_status nvb_index_from_files(nvb_stream *stream, const char *name,
                                                      const nvb_index_options *options,
                                                      nvb_index **out, nvb_error *err);

NVB_API void nvb_index_free(nvb_index *index); /* Accepts NULL. */

typedef struct {
    const char *name; /* The index's own memory, on the host, with no zero at its end. */
    size_t name_length;
    uint64_t length; /* Ns included. */
} nvb_contig_info;

NVB_API uint64_t nvb_index_contig_count(const nvb_index *index);

/* All zeros if there is no such contig. */
NVB_API nvb_contig_info nvb_index_contig(const nvb_index *index, uint64_t contig);

NVB_END_DECLS
