/* An index's genome as a temporary file with a .fai, the only form in which htslib takes one. */
#pragma once
#include "nvbio/file/pending_file.h"
#include "nvbio/output/writer.h"

typedef struct {
    nvb_pending_file *bases, *fai;
} nvb_genome_copy;

/* The bases' name is an absolute path. Call nvb_genome_copy_free afterwards, even on failure. */
NVB_NODISCARD nvb_status nvb_genome_copy_make(const nvb_index *index, nvb_device *device,
                                              const char *folder, nvb_genome_copy *copy,
                                              nvb_error *err);
void nvb_genome_copy_free(nvb_genome_copy *copy); /* Accepts all zeros. */

enum { NVB_MAX_FETCHED_BASES = 1 << 20 };

/* Formats a stretch of positions, in which an N reads as A. A failure is the stream's. */
void nvb_fetch_sequence(nvb_stream *stream, const nvb_index *index, uint64_t position, size_t count,
                        char *sequence);
