/* Contigs on a device as the literal sources that nvb_fasta_read takes. */
#pragma once
#include "nvbio/strings.h"

/* `names` may be NULL. On success the caller releases *out, with all its strings, by free(). */
NVB_NODISCARD nvb_status nvb_contig_literals(nvb_stream *stream, const nvb_strings *contigs,
                                             const char *const *names, const char ***out,
                                             nvb_error *err);
