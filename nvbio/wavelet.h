/* An FM-index of strings in any alphabet, such as proteins. It holds their BWT, as nvb_bwt gives
 * it, in a wavelet matrix. Every symbol matches itself alone, be it N or X. */
#pragma once
#include "nvbio/fmindex.h"
NVB_BEGIN_DECLS

/* Lives on one device, and serves any stream of it. Immutable, so threads may share it. */
typedef struct nvb_wavelet nvb_wavelet;

/* The index does not need the set afterwards. The caller releases *out; on failure it is NULL. */
NVB_API NVB_NODISCARD nvb_status nvb_wavelet_from_strings(nvb_stream *stream,
                                                          const nvb_strings *set, nvb_wavelet **out,
                                                          nvb_error *err);
NVB_API void nvb_wavelet_free(nvb_wavelet *index); /* Accepts NULL. */

/* One for each symbol and each string. */
NVB_API uint64_t nvb_wavelet_rows(const nvb_wavelet *index);

enum { NVB_END_MARKER = -1 }; /* Stands among symbols for the BWT's '$'. */

/* Writes the BWT's symbol in each row. */
NVB_API NVB_NODISCARD nvb_status nvb_wavelet_access(nvb_stream *stream, const nvb_wavelet *index,
                                                    const uint64_t *d_rows, uint64_t count,
                                                    int32_t *d_symbols, nvb_error *err);

/* Writes how often the BWT has each symbol before its row, which may be one past the last. */
NVB_API NVB_NODISCARD nvb_status nvb_wavelet_rank(nvb_stream *stream, const nvb_wavelet *index,
                                                  const int32_t *d_symbols, const uint64_t *d_rows,
                                                  uint64_t count, uint64_t *d_ranks,
                                                  nvb_error *err);

/* These two are as nvb_index_count and nvb_index_locate with no mismatches. The patterns are in the
 * index's alphabet, and an occurrence's `contig` is the number of its string. */
NVB_API NVB_NODISCARD nvb_status nvb_wavelet_count(nvb_stream *stream, const nvb_wavelet *index,
                                                   const nvb_strings *patterns, uint64_t *d_counts,
                                                   nvb_error *err);
NVB_API NVB_NODISCARD nvb_status nvb_wavelet_locate(nvb_stream *stream, const nvb_wavelet *index,
                                                    const nvb_strings *patterns, uint64_t max,
                                                    nvb_lists *out, nvb_error *err);

NVB_END_DECLS
